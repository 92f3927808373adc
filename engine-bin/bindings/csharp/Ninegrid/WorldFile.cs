#nullable enable
using System;
using System.Collections.Generic;
using static Ninegrid.NinegridException;

namespace Ninegrid
{
    /// <summary>
    /// The maps and spawns of a Tiled map, a spawn table, a 3D level or a scenario. What it has put into engines stays
    /// after it is disposed of.
    /// </summary>
    public sealed unsafe class WorldFile : IDisposable
    {
        private readonly Settings engineSettings;
        private readonly List<Ground> grounds = new List<Ground>();
        private readonly ulong firstTag;
        private WorldFileHandle* handle;

        /// <summary>Reads it as the ninegrid command does. A mesh is baked here. Warnings go to <see cref="Engine.OnWarning"/>.</summary>
        /// <param name="path">The file.</param>
        /// <param name="firstTag">The tag of its first spawn. Give each file of an engine a range of its own.</param>
        public WorldFile(string path, ulong firstTag = 1)
        {
            this.firstTag = firstTag;
            using var pins = new Pins();
            WorldFileHandle* opened;
            FileContents* contents;
            Check(Native.ng_world_file_open(pins.Text(path), firstTag, true, &opened));
            handle = opened;
            Check(Native.ng_world_file_contents(handle, &contents));

            engineSettings = Ninegrid.Settings.Read(contents->engine_settings, contents->engine_setting_count);
            foreach (Setting it in new ReadOnlySpan<Setting>(contents->engine_settings, (int)contents->engine_setting_count))
            {
                if ((Sort)it.Sort == Sort.Ground)
                {
                    grounds.Add(new Ground((GroundHandle*)it.Whole));
                }
            }
            var maps = new WorldMap[(int)contents->map_count];
            for (int index = 0; index < maps.Length; index++)
            {
                maps[index] = new WorldMap(contents->maps[index]);
            }
            var spawns = new WorldSpawn[(int)contents->spawn_count];
            for (int index = 0; index < spawns.Length; index++)
            {
                spawns[index] = new WorldSpawn(contents->spawns[index]);
            }
            Maps = maps;
            Spawns = spawns;
            Warnings = Pins.Read(contents->warnings).Split('\n', StringSplitOptions.RemoveEmptyEntries);
            foreach (string warning in Warnings)
            {
                Engine.OnWarning(warning);
            }
        }

        /// <summary>In the order of the file.</summary>
        public IReadOnlyList<WorldMap> Maps { get; }

        /// <summary>In the order of their tags.</summary>
        public IReadOnlyList<WorldSpawn> Spawns { get; }

        /// <summary>What may not mean what it says, each with its place.</summary>
        public IReadOnlyList<string> Warnings { get; }

        private WorldFileHandle* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(WorldFile));

        /// <summary>New settings with a scenario's tick rate and seed, and the grounds that saves of its maps need.</summary>
        public EngineSettings Settings() => new EngineSettings
        {
            TickRate = (double?)engineSettings["tick_rate"],
            Seed = (ulong?)engineSettings["seed"],
            Grounds = grounds.ToArray(),
        };

        /// <summary>The spawn with this tag, if the file has one.</summary>
        public WorldSpawn? SpawnOf(ulong tag) => tag >= firstTag && tag - firstTag < (ulong)Spawns.Count ? Spawns[(int)(tag - firstTag)] : null;

        /// <summary>
        /// Adds every map, each with these settings over its own, and spawns every entity. Returns an id for each. Called
        /// again, it makes another instance.
        /// </summary>
        public (ulong[] Maps, ulong[] Entities) SpawnAll(Engine engine, Settings? mapSettings = null)
        {
            using var pins = new Pins();
            var maps = new ulong[Maps.Count];
            var entities = new ulong[Spawns.Count];
            fixed (ulong* mapIds = maps, entityIds = entities)
            {
                Check(Native.ng_spawn_all(engine.Handle, Handle, pins.Of(mapSettings, out nuint count), count, mapIds, entityIds));
            }
            engine.PassOnWarnings();
            return (maps, entities);
        }

        /// <inheritdoc cref="Native.ng_respawn"/>
        public ulong Respawn(Engine engine, ulong tag, ulong map)
        {
            ulong entity;
            Check(Native.ng_respawn(engine.Handle, Handle, tag, map, &entity));
            return entity;
        }

        /// <inheritdoc cref="Native.ng_world_file_free"/>
        public void Dispose()
        {
            grounds.ForEach(ground => ground.Dispose());
            Check(Native.ng_world_file_free(handle));
            handle = null;
        }
    }
}
