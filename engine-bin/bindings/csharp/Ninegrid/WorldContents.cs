#nullable enable
using System;
using System.Collections.Generic;

namespace Ninegrid
{
    /// <summary>One map of a <see cref="WorldFile"/>.</summary>
    public sealed class WorldMap
    {
        internal unsafe WorldMap(in FileMap map)
        {
            Name = Pins.Read(map.name);
            Bounds = map.Bounds;
            Properties = Settings.Read(map.properties, map.property_count);
            var markers = new WorldMarker[(int)map.marker_count];
            for (int index = 0; index < markers.Length; index++)
            {
                markers[index] = new WorldMarker(map.markers[index]);
            }
            Markers = markers;
        }

        /// <summary>As a scenario or a table names it, or else its file's name without the extension.</summary>
        public string Name { get; }

        /// <summary>The rectangle that it covers.</summary>
        public Area Bounds { get; }

        /// <summary>Those of a Tiled map. Each is a double, a bool or a string.</summary>
        public IReadOnlyDictionary<string, object?> Properties { get; }

        /// <summary>In the order of the file.</summary>
        public IReadOnlyList<WorldMarker> Markers { get; }
    }

    /// <summary>An object of a Tiled map that is no spawn: a warp, a start, a region.</summary>
    public sealed class WorldMarker
    {
        internal unsafe WorldMarker(in FileMarker marker)
        {
            Id = marker.Id;
            Name = Pins.Read(marker.name);
            Kind = Pins.Read(marker.kind);
            Layer = Pins.Read(marker.layer);
            At = marker.At;
            Area = marker.Area;
            Points = new ReadOnlySpan<Point>(marker.points, (int)marker.point_count).ToArray();
            Properties = Settings.Read(marker.properties, marker.property_count);
        }

        /// <summary>Tiled's number for it, which is the value of a property that refers to it.</summary>
        public uint Id { get; }

        /// <summary>Empty if it has none.</summary>
        public string Name { get; }

        /// <summary>Its class.</summary>
        public string Kind { get; }

        /// <summary>The name of its layer.</summary>
        public string Layer { get; }

        /// <summary>The middle of its area.</summary>
        public Point At { get; }

        /// <summary>The rectangle around it.</summary>
        public Area Area { get; }

        /// <summary>The corners of a polygon or a polyline.</summary>
        public IReadOnlyList<Point> Points { get; }

        /// <summary>Each is a double, a bool or a string.</summary>
        public IReadOnlyDictionary<string, object?> Properties { get; }
    }

    /// <summary>One entity of a <see cref="WorldFile"/>.</summary>
    public sealed class WorldSpawn
    {
        internal unsafe WorldSpawn(in FileSpawn spawn)
        {
            Tag = spawn.Tag;
            Name = Pins.Read(spawn.name);
            Kind = Pins.Read(spawn.kind);
            EntityKind = spawn.EntityKind;
            Map = (int)spawn.Map;
            At = spawn.At;
            Z = spawn.Z;
            Area = spawn.Area;
            Settings = Settings.Read(spawn.settings, spawn.setting_count);
            Properties = Settings.Read(spawn.properties, spawn.property_count);
        }

        /// <summary>The tag that it is spawned with.</summary>
        public ulong Tag { get; }

        /// <summary>Such as "rat-3".</summary>
        public string Name { get; }

        /// <summary>The file's word for its kind, such as "rat".</summary>
        public string Kind { get; }

        /// <summary>Only a scenario has any but monsters.</summary>
        public EntityKind EntityKind { get; }

        /// <summary>The index of its map.</summary>
        public int Map { get; }

        /// <summary>Where on the ground it is first spawned.</summary>
        public Point At { get; }

        /// <summary>Its height there.</summary>
        public float Z { get; }

        /// <summary>Around where it is scattered. For one that has one place, that point.</summary>
        public Area Area { get; }

        /// <summary>Those that its file names, and its tag. A waypoint's height is its third number.</summary>
        public Settings Settings { get; }

        /// <summary>The columns of its row, or the properties of its object, that are not settings. A table's are all strings.</summary>
        public IReadOnlyDictionary<string, object?> Properties { get; }
    }
}
