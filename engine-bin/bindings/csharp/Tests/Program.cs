using System;
using System.Collections.Generic;
using System.Linq;

namespace Ninegrid.Tests
{
    /// <summary>With a file, replays it. Without, tries what the package adds to the C library.</summary>
    internal static class Program
    {
        public static void Expect(bool holds, string complaint)
        {
            if (!holds)
            {
                throw new InvalidOperationException(complaint);
            }
        }

        private static void Main(string[] arguments)
        {
            if (arguments.Length > 0)
            {
                Replay.Run(arguments[0]);
                return;
            }
            SettingsGoInAndComeOut();
            TypedSettingsReachTheEngine();
            ErrorsAndWarningsHaveTheNamesAndNumbersOfCsharp();
            ListsGrowAndWorldsTravel();
            TheVetoMakesNoGarbageAndWhatItThrowsComesOut();
            WhatIsGoneIsNotRead();
            ClientsGetPosesWithYUp();
            ATauntTakesTheHighestThreat();
            MonstersAreHeldAndScared();
            AGroundAnswersAndMayThrow();
            AFileGivesItsContentsAndItsGrounds();
            Frames.Run();
        }

        private static void AFileGivesItsContentsAndItsGrounds()
        {
            using var fort = new WorldFile(Environment.GetEnvironmentVariable("NINEGRID_FORT")!);
            using var keep = new WorldFile(Environment.GetEnvironmentVariable("NINEGRID_KEEP")!);
            Expect(fort.Maps[0].Markers[0].Points.Count == 4 && fort.Maps[0].Markers[2].Kind == "start", "markers");
            Expect(fort.SpawnOf(3)!.Properties["gold"] is 25.0 && fort.SpawnOf(8) == null, "properties");
            using var engine = new Engine();
            ulong map = fort.SpawnAll(engine, new MapSettings { ViewRadius = 9 }).Maps[0];
            Expect(engine.Get(fort.Respawn(engine, 3, map)).Entity.At.X == 33, "a respawn");
            ulong sentry = keep.SpawnAll(engine).Entities[0];
            using var twin = Engine.Restore(engine.Save(), keep.Settings());
            Expect(twin.Get(sentry).Entity.At.Z == keep.Spawns[0].Z, "a level");
            using var later = new WorldFile(Environment.GetEnvironmentVariable("NINEGRID_FORT")!, 100);
            Expect(later.SpawnOf(1) == null && later.SpawnOf(100)?.Tag == 100, "a first tag");
        }

        private sealed class Quicksand : IGround
        {
            public float? Height(Point at, float around) => 2;

            public bool IsClear(Point3 one, Point3 other) => throw new KeyNotFoundException();

            public int Route(in RouteQuery query, Span<Point3> corners)
            {
                corners[0] = query.To;
                query.LinksOf(corners)[0] = true;
                return query.Obstacles.Length;
            }
        }

        private static void AGroundAnswersAndMayThrow()
        {
            using var hills = new Ground(new Area(0, 0, 40, 9), new float[] { 0, 8, 0, 0, 8, 0 }, 3);
            using var marsh = new Ground(1, new Quicksand());
            using var first = new Engine();
            ulong ridge = first.AddMap(new Point(40, 9), new Settings { ["ground"] = hills });
            ulong swamp = first.AddMap(new Point(9, 9), new Settings { ["ground"] = marsh, ["walls"] = new float[] { 7, 7, 8, 8 } });
            using var engine = Engine.Restore(first.Save(), new Settings { ["ground"] = new[] { hills, marsh } });
            var route = new List<Point3>();
            engine.Route(swamp, new Point(1, 1), new Point(3, 1), route);
            Expect(engine.Floor(ridge, new Point(10, 1)) == 4 && route.Single().Z == 2, "the ground was not asked");
            ulong frog = engine.Spawn(EntityKind.Monster, swamp, new Point(1, 1));
            Expect(engine.LegOf(frog) == null, "it stands");
            engine.Walk(frog, new Point(5, 1));
            engine.Tick();
            Expect(engine.LegOf(frog)?.IsLink == true, "the link was not marked");
            Thrown<NinegridException>(() => engine.LineOfSight(swamp, new Point(1, 1), new Point(2, 2)));
            Expect(marsh.Thrown is KeyNotFoundException, "what the ground threw is lost");
        }

        public static T Thrown<T>(Action call) where T : Exception
        {
            try
            {
                call();
            }
            catch (T exception)
            {
                return exception;
            }
            throw new InvalidOperationException($"no {typeof(T)} was thrown");
        }

        private static void SettingsGoInAndComeOut()
        {
            using var engine = new Engine();
            ulong map = engine.AddMap(new Point(99, 99), new Settings { ["walls"] = new float[] { 5, 0, 6, 9 } });
            var settings = new Settings { ["tag"] = ulong.MaxValue, ["z"] = -3, ["pack"] = 4L, ["sees"] = new float[] { 2 } };
            ulong guard = engine.Spawn(EntityKind.Monster, map, new Point(1, 1), settings);
            engine.Set(guard, new Settings { ["pack"] = null, ["chase"] = true });
            Settings read = engine.GetSettings(guard);
            Expect(read["pack"] is null && read["chase"] is true && read["z"] is -3.0, "the settings differ");
            Expect(read["sees"] is float[] sees && sees.Single() == 2 && engine.Find(ulong.MaxValue) == guard, "the lists differ");
            Expect(engine.InWall(map, new Point(5.5f, 1)) && !engine.InWall(map, new Point(1, 1)), "the wall is missing");

            var refusal = Thrown<NinegridException>(() => engine.Set(guard, new Settings { ["größe"] = 1 }));
            Expect(refusal.Status == Status.InvalidValue && refusal.Message.Contains("größe"), refusal.Message);
            Thrown<ArgumentException>(() => engine.Set(guard, new Settings { ["z\0"] = 1 }));
            Thrown<ArgumentException>(() => engine.Set(guard, new Settings { ["sees"] = new string[1] }));
        }

        private static void TypedSettingsReachTheEngine()
        {
            using var engine = new Engine(new EngineSettings { Up = UpMode.Y, TickRate = 10 });
            var land = new MapSettings { Origin = new Point(-9, -9), View = ViewMode.Off, Walls = new[] { new Area(5, 0, 6, 9) } };
            ulong map = engine.AddMap(new Point(99, 99), land);
            int[] layers = { 3, 63 };
            var settings = new EntitySettings { Tag = ulong.MaxValue, Z = 4, Layers = layers, Sees = layers, Faction = 65535 };
            ulong guard = engine.Spawn(EntityKind.Monster, map, new Point(-1, -1), settings);
            engine.Set(guard, new EntitySettings { Sees = null, Level = null, Speed = 10, Path = new[] { new Point(-1, 9) } });
            engine.Tick();
            Settings read = engine.GetSettings(guard);
            Expect(read["sees"] is null && read["faction"] is 65535UL && read["layers"] is float[] on && on[1] == 63, "the settings differ");
            Expect(engine.Get(guard).Entity.At is { Y: 4, Z: 0 } && engine.InWall(map, new Point(5.5f, 1)), "the places differ");
            Expect(settings.Z == 4 && settings.Radius is null && land.View == ViewMode.Off, "the settings do not read back");
        }

        private static void ErrorsAndWarningsHaveTheNamesAndNumbersOfCsharp()
        {
            using var engine = new Engine();
            ulong map = engine.AddMap(new Point(99, 99));
            // The script that runs this looks for its warning on standard error.
            ulong guard = engine.Spawn(EntityKind.Monster, map, new Point(1, 1), new EntitySettings { AskHost = true, Leash = 9 });
            void ExpectRefusal(string words, Action call)
            {
                string message = Thrown<NinegridException>(call).Message;
                Expect(message.Contains(words), message);
            }
            ExpectRefusal("has AskHost, and there is nobody to ask; use Tick(isClear), or", () => engine.Tick());
            ExpectRefusal("NearRadius must not", () => engine.Set(guard, new EntitySettings { NearRadius = -1 }));
            ExpectRefusal("\"near_radios\"", () => engine.Set(guard, new Settings { ["near_radios"] = 1 }));

            var warnings = new List<string>();
            Action<string> usual = Engine.OnWarning;
            Engine.OnWarning = warnings.Add;
            engine.Set(guard, new EntitySettings { HelpRadius = 9 });
            Engine.OnWarning = usual;
            Expect(warnings.Single() == $"entity {guard}: HelpRadius has no effect without chase", warnings[0]);
            engine.Despawn(guard);
            ExpectRefusal($"entity {guard} is not", () => engine.Detach(guard));
        }

        private static void ClientsGetPosesWithYUp()
        {
            using var engine = new Engine(new Settings { ["up"] = "y" });
            ulong map = engine.AddMap(new Point(99, 99));
            ulong ada = engine.Spawn(EntityKind.Player, map, new Point(1, 1));
            ulong bat = engine.Spawn(EntityKind.Object, map, new Point(2, 2));
            engine.Tick();
            var refusals = new List<Refusal>();
            Pose aloft = new Point3(3, 500, 4);
            engine.MoveEach(new[] { new Step(bat, aloft.WithFacing(90)), new Step(ada, new Point(3, 500)) }, refusals);
            Expect(refusals.Single() is { Index: 1, Status: Status.OffMap }, "the wrong moves were refused");
            engine.Resend(ada);
            Change create = engine.Tick().Views[0].Appeared[0];
            Expect(create is { Reason: Reason.Resend, Facing: 90, At: { Y: 500, Z: 4 } }, "the create differs");
        }

        private static void MonstersAreHeldAndScared()
        {
            using var engine = new Engine();
            ulong map = engine.AddMap(new Point(99, 99));
            ulong wolf = engine.Spawn(EntityKind.Monster, map, new Point(50, 50), new Settings { ["chase"] = true });
            ulong ada = engine.Spawn(EntityKind.Player, map, new Point(55, 50));
            engine.Flee(wolf, ada, 2);
            engine.Tick();
            var legs = new List<Leg>();
            engine.Legs(legs);
            Expect(engine.Get(wolf).State == State.Fleeing && legs[0].To.X == 45, "the wolf does not flee");
            engine.Hold(wolf, 1, true);
            Expect(engine.Get(wolf).IsStunned && !engine.WouldEvade(wolf, ada), "the wolf is not stunned");
        }

        private static void ATauntTakesTheHighestThreat()
        {
            using var engine = new Engine();
            ulong map = engine.AddMap(new Point(99, 99));
            ulong boss = engine.Spawn(EntityKind.Monster, map, new Point(1, 1), new Settings { ["chase"] = true });
            ulong mage = engine.Spawn(EntityKind.Player, map, new Point(5, 1));
            ulong tank = engine.Spawn(EntityKind.Player, map, new Point(1, 7));
            engine.Provoke(boss, mage, 40);
            engine.Tick();
            engine.Target(boss, tank, 3);
            engine.Tick();
            var threats = new List<Threat>();
            engine.ThreatOf(boss, threats);
            Expect(threats.Count(it => it.Amount == 40) == 2 && engine.Get(boss).Goal.Y == 7, "the taunt failed");
        }

        private static void ListsGrowAndWorldsTravel()
        {
            using var first = new Engine();
            ulong map = first.AddMap(new Point(99, 99));
            for (int x = 0; x < 99; x++)
            {
                first.Spawn(x % 3 == 0 ? EntityKind.Player : EntityKind.Object, map, new Point(x, 1));
            }
            first.Tick();
            var found = new List<Entity>();
            first.Within(map, new Point(0, 1), 2, default, found);
            Expect(found.Count == 3, $"{found.Count} are near");
            first.Inside(map, new Area(0, 0, 99, 99), new Filter(EntityKind.Object), found);
            Expect(found.Count == 66, $"{found.Count} objects are inside");
            first.WithinCone(map, new Point(10, 1), 180, 30, 2, default, found);
            Expect(found.Count == 3, $"{found.Count} are in the cone");
            first.Along(map, new Point(20, 1), new Point(0, 1), 0, new Filter(EntityKind.Player), found);
            Expect(found.Count == 7 && first.Ray(map, new Point(0, 1), new Point(9, 1)) == null, "the line misses some");

            using var second = Engine.Restore(first.Save(), new Settings { ["record"] = 10 });
            Expect(second.Tick().Number == 2, "the restored engine starts anew");
            Expect(second.SaveRecording().Length > first.Save().Length, "the recording lacks the world");
            Renamed moved = second.PutEntity(first.TakeEntity(found[0].Id), map, new Point(7, 7)).Single();
            Expect(moved.Before == found[0].Id && second.Get(moved.Now).Entity.At.Y == 7, "the entity did not arrive");
            Expect(second.PutMap(first.TakeMap(map)).Entities.Length == 99, "the map did not arrive");
        }

        private static void TheVetoMakesNoGarbageAndWhatItThrowsComesOut()
        {
            using var engine = new Engine();
            ulong map = engine.AddMap(new Point(99, 99));
            engine.Spawn(EntityKind.Monster, map, new Point(1, 1), new Settings { ["ask_host"] = true });
            engine.Spawn(EntityKind.Player, map, new Point(2, 1));
            Veto isClear = (in Sightline line) => line.To.X == 2;
            Expect(engine.Tick((in Sightline line) => false).Alerts.IsEmpty, "the veto was ignored");
            long allocated = GC.GetAllocatedBytesForCurrentThread();
            Expect(engine.Tick(isClear).Alerts.Length == 1, "the line was not clear");
            Expect(GC.GetAllocatedBytesForCurrentThread() == allocated, "the veto made garbage");

            Thrown<KeyNotFoundException>(() => engine.Tick((in Sightline line) => throw new KeyNotFoundException()));
            Expect(Thrown<NinegridException>(() => engine.Tick()).Status == Status.Panic, "the engine went on");
        }

        private static void WhatIsGoneIsNotRead()
        {
            var engine = new Engine();
            Thrown<InvalidOperationException>(() =>
            {
                Tick old = engine.Tick();
                engine.Tick();
                _ = old.Alerts;
            });
            engine.Dispose();
            engine.Dispose();
            Thrown<ObjectDisposedException>(() => engine.Tick());
        }
    }
}
