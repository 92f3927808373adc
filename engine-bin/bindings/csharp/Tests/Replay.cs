using System;
using System.Diagnostics;
using System.IO;
using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;

namespace Ninegrid.Tests
{
    /// <summary>Replays a workload as the C library's examples/replay.rs does, and prints the same two numbers.</summary>
    internal static class Replay
    {
        public static void Run(string file)
        {
            ReadOnlySpan<int> words = MemoryMarshal.Cast<byte, int>(File.ReadAllBytes(file).AsSpan());
            var (players, ids, times) = (words[0], new ulong[words[1]], new long[words[2]]);
            using var engine = new Engine(new Settings { ["threads"] = 1, ["updates"] = true });
            ulong map = engine.AddMap(At(words[3], words[3]), new Settings { ["view"] = "radius" });
            words = words[4..];
            for (int tag = 0; tag < ids.Length; tag++, words = words[2..])
            {
                EntityKind kind = tag < players ? EntityKind.Player : EntityKind.Monster;
                ids[tag] = engine.Spawn(kind, map, At(words[0], words[1]), new Settings { ["tag"] = tag });
            }

            var (sum, steps, garbage) = (0UL, new Step[ids.Length], 0L);
            for (int tick = 0; tick < times.Length; tick++, words = words[(1 + (3 * words[0]))..])
            {
                var (allocated, started) = (GC.GetAllocatedBytesForCurrentThread(), Stopwatch.GetTimestamp());
                engine.MoveMany(Steps(words.Slice(1, 3 * words[0]), ids, steps));
                sum = Digest(sum, engine.Tick());
                times[tick] = Stopwatch.GetTimestamp() - started;
                garbage += tick > 0 ? GC.GetAllocatedBytesForCurrentThread() - allocated : 0;
            }
            Program.Expect(garbage == 0, $"steady ticks made {garbage} bytes of garbage");
            Array.Sort(times);
            Console.WriteLine($"{sum} {times[times.Length / 2] * 1_000_000 / Stopwatch.Frequency}");
        }

        private static Point At(int x, int y) => new(BitConverter.Int32BitsToSingle(x), BitConverter.Int32BitsToSingle(y));

        // The run is too short for the runtime to optimise these by itself.
#if NET
        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
#endif
        private static ReadOnlySpan<Step> Steps(ReadOnlySpan<int> moves, ulong[] ids, Step[] steps)
        {
            for (int at = 0; at < moves.Length; at += 3)
            {
                steps[at / 3] = new Step(ids[moves[at]], At(moves[at + 1], moves[at + 2]));
            }
            return steps.AsSpan(0, moves.Length / 3);
        }

        private static ulong Add(ulong sum, EntityRef observer, EntityRef subject, uint detail) =>
            (sum * 31) + ((observer.Tag << 40) ^ (subject.Tag << 20) ^ detail);

#if NET
        [MethodImpl(MethodImplOptions.AggressiveOptimization)]
#endif
        private static ulong Digest(ulong sum, Tick tick)
        {
            foreach (ref readonly Alert alert in tick.Alerts)
            {
                sum = Add(sum, alert.Observer, alert.Subject, alert.Kind == AlertKind.Spotted ? 1U : 0U);
            }
            foreach (ref readonly ViewBatch view in tick.Views)
            {
                foreach (ref readonly Change change in view.Disappeared)
                {
                    sum = Add(sum, view.Viewer, change.Subject, 2);
                }
                foreach (ref readonly Change change in view.Appeared)
                {
                    sum = Add(sum, view.Viewer, change.Subject, 3);
                }
            }
            foreach (ref readonly UpdateBatch batch in tick.Updates)
            {
                foreach (ref readonly Update it in batch.Moves)
                {
                    sum = Add(sum, batch.Viewer, it.Subject, (uint)((it.At.X * 64) + (it.At.Y * 128)));
                }
            }
            return sum;
        }
    }
}
