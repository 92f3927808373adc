#nullable enable
using System;
using System.Collections.Generic;
using System.Globalization;
using System.Runtime.InteropServices;
using System.Text;

namespace Ninegrid
{
    /// <summary>
    /// Settings of an engine, a map or an entity, by key. A value is of the type that <see cref="TypedSettings"/> give
    /// it, or any number, a string for a word, or a flat array of floats for a list. Null unsets a setting.
    /// </summary>
    public sealed class Settings : Dictionary<string, object?>
    {
        internal static unsafe Settings Read(Setting* first, nuint count)
        {
            var settings = new Settings();
            foreach (Setting it in new ReadOnlySpan<Setting>(first, (int)count))
            {
                settings[Pins.Read(it.key)] = (Sort)it.Sort switch
                {
                    Sort.Number => it.Number,
                    Sort.Whole => it.Whole,
                    Sort.Flag => it.Whole != 0,
                    Sort.Word => Pins.Read(it.word),
                    Sort.List => new ReadOnlySpan<float>(it.list, (int)it.count).ToArray(),
                    Sort.Places => new ReadOnlySpan<Point3>(it.list, (int)it.count / 3).ToArray(),
                    _ => null,
                };
            }
            return settings;
        }
    }

    /// <summary>Keeps arguments where the library can read them, for one call.</summary>
    internal sealed unsafe class Pins : IDisposable
    {
        private readonly List<GCHandle> handles = new List<GCHandle>();

        public static string Read(byte* text) => Marshal.PtrToStringUTF8((IntPtr)text)!;

        public byte* Text(string text) => text.Contains('\0', StringComparison.Ordinal)
            ? throw new ArgumentException("The text has a zero character.", nameof(text))
            : (byte*)Pin(Encoding.UTF8.GetBytes(text + '\0'));

        public Setting* Of(Settings? settings, out nuint count)
        {
            var raw = new List<Setting>();
            foreach (var (key, value) in settings ?? new Settings())
            {
                if (value is Ground or Ground[])
                {
                    foreach (Ground ground in value as Ground[] ?? new[] { (Ground)value })
                    {
                        raw.Add(new Setting { key = Text(key), Sort = (uint)Sort.Ground, Whole = ground.Address });
                    }
                    continue;
                }
                Setting setting = value switch
                {
                    null => new Setting { Sort = (uint)Sort.Unset },
                    bool on => new Setting { Sort = (uint)Sort.Flag, Whole = on ? 1UL : 0UL },
                    ulong whole => new Setting { Sort = (uint)Sort.Whole, Whole = whole },
                    long whole and > 0 => new Setting { Sort = (uint)Sort.Whole, Whole = (ulong)whole },
                    _ when Modes.Word(value) is string mode => new Setting { Sort = (uint)Sort.Word, word = Text(mode) },
                    string word => new Setting { Sort = (uint)Sort.Word, word = Text(word) },
                    float[] list => Floats(Sort.List, list, list.Length),
                    int[] members => Floats(Sort.List, Array.ConvertAll(members, member => (float)member), members.Length),
                    Point point => Floats(Sort.List, new[] { point }, 2),
                    Point[] points => Floats(Sort.List, points, 2 * points.Length),
                    Area[] areas => Floats(Sort.List, areas, 4 * areas.Length),
                    Point3[] places => Floats(Sort.Places, places, 3 * places.Length),
                    IConvertible number => new Setting { Sort = (uint)Sort.Number, Number = number.ToDouble(CultureInfo.InvariantCulture) },
                    _ => throw new ArgumentException($"{key} cannot be a {value.GetType()}.", nameof(settings)),
                };
                setting.key = Text(key);
                raw.Add(setting);
            }
            count = (nuint)raw.Count;
            return (Setting*)Pin(raw.ToArray());
        }

        public void Dispose() => handles.ForEach(handle => handle.Free());

        private Setting Floats(Sort sort, Array items, int count) =>
            new Setting { Sort = (uint)sort, list = (float*)Pin(items), count = (nuint)count };

        private void* Pin(Array items)
        {
            var handle = GCHandle.Alloc(items, GCHandleType.Pinned);
            handles.Add(handle);
            return (void*)handle.AddrOfPinnedObject();
        }
    }
}
