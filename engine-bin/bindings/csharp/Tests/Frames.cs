using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Ninegrid.Client;
using static System.FormattableString;
using static Ninegrid.Tests.Program;

namespace Ninegrid.Tests
{
    /// <summary>Frames, from the engine and from the files that every reader must agree on.</summary>
    internal static class Frames
    {
        public static void Run()
        {
            TheyCarryDataAndMessages();
            TheFrozenOnesReadAsInTheOtherLanguages("town");
            TheFrozenOnesReadAsInTheOtherLanguages("hills");
        }

        private static void TheyCarryDataAndMessages()
        {
            using var engine = new Engine(new EngineSettings { Frames = true });
            ulong map = engine.AddMap(new Point(99, 99));
            ulong ada = engine.Spawn(EntityKind.Player, map, new Point(1, 1));
            ulong rat = engine.Spawn(EntityKind.Monster, map, new Point(5, 1));
            ReadOnlySpan<byte> bytes = stackalloc byte[] { 9, 8 };
            engine.SetData(rat, 2, bytes);
            engine.Say(rat, bytes.Slice(1));
            var reader = new FrameReader();
            string heard = "";
            reader.Said += (speaker, said) => heard += $"{speaker.Kind} {Hex(speaker.Data(2).ToArray())} {Hex(said)}";
            reader.Read(engine.Tick().Frames[0].Bytes, 0);
            var data = new List<byte>();
            engine.DataOf(rat, 2, data);
            Expect(heard == "Monster 0908 08" && data.Count == 2, $"the client heard {heard}");
            Expect(engine.KnownAs(ada, engine.FrameId(rat)) == rat, "the rat is not known");

            engine.Move(ada, new Point(2, 1));
            long allocated = GC.GetAllocatedBytesForCurrentThread();
            int size = engine.Tick().Frames[0].Bytes.Length;
            Expect(GC.GetAllocatedBytesForCurrentThread() == allocated && size == 9, "a frame made garbage");
        }

        private static void TheFrozenOnesReadAsInTheOtherLanguages(string name)
        {
            string path = Path.Combine(Environment.GetEnvironmentVariable("NINEGRID_FROZEN_FRAMES")!, name);
            var lines = new List<string>();
            var reader = new FrameReader();
            reader.Created += it => lines.Add(
                $"create {it.Id} {it.Kind.ToString().ToLowerInvariant()} "
                + string.Join(",", Enumerable.Range(0, 8).Select(slot => Hex(it.Data(slot).ToArray()))));
            reader.Deleted += it => lines.Add($"delete {it.Id}");
            reader.DataChanged += (it, slot) => lines.Add($"data {it.Id} {slot} ({Hex(it.Data(slot).ToArray())})");
            reader.Said += (it, bytes) => lines.Add($"message {it.Id} ({Hex(bytes)})");
            ReadOnlySpan<byte> rest = File.ReadAllBytes(path + ".frames");
            for (double now = 0; FrameReader.FrameLength(rest) is long length; now += 1.0 / 16)
            {
                byte[] frame = rest.Slice(0, (int)length).ToArray();
                rest = rest.Slice(frame.Length);
                Thrown<DamagedFrameException>(() => reader.Read(frame.AsSpan(0, frame.Length - 1), 0));
                reader.Read(frame, now);
                lines.Add(Invariant($"tick {reader.Tick} as {reader.Player?.Id ?? -1} at {Fixed(reader.Time(now))}"));
                lines.AddRange(reader.Entities.Values.OrderBy(it => it.Id).Select(it => Describe(it, reader.Tick)));
            }
            Expect(lines.SequenceEqual(File.ReadAllLines(path + ".txt")), $"{name} reads as\n{string.Join("\n", lines)}");
        }

        private static string Describe(Client.Entity entity, double tick)
        {
            string line = Invariant($"{entity.Id} on {entity.Parent?.Id ?? -1}");
            foreach (double time in new[] { tick - 1.5, tick - 0.25, tick + 1 })
            {
                Client.Place at = entity.PlaceAt(time);
                line += Invariant($" | {Fixed(at.X)} {Fixed(at.Y)} {Fixed(at.Z)} {Fixed(entity.FacingAt(time))}");
            }
            if (entity.Leg(tick) is { } leg)
            {
                line += Invariant($" | to {Fixed(leg.To.X)} at {Fixed(leg.Arrives)}");
            }
            return entity.Teleported == tick ? line + " | jumped" : line;
        }

        private static long Fixed(double number) => (long)Math.Floor(number * 1024 + 0.5);

        private static string Hex(byte[] bytes) => string.Concat(bytes.Select(it => Invariant($"{it:x2}")));
    }
}
