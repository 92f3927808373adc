#nullable enable
using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;
using static Ninegrid.NinegridException;

namespace Ninegrid
{
    public sealed unsafe partial class Engine
    {
        private IntPtr scratch;
        private nuint scratchBytes;

        /// <inheritdoc cref="Native.ng_counter"/>
        public ulong Counter(string name)
        {
            using var pins = new Pins();
            ulong answer;
            Check(Native.ng_counter(Handle, pins.Text(name), &answer));
            return answer;
        }

        /// <inheritdoc cref="Native.ng_get"/>
        public EntityInfo Get(ulong entity)
        {
            EntityInfo answer;
            Check(Native.ng_get(Handle, entity, &answer));
            return answer;
        }

        /// <summary>Every setting of an entity.</summary>
        public Settings GetSettings(ulong entity)
        {
            Setting* first;
            nuint count;
            Check(Native.ng_get_settings(Handle, entity, &first, &count));
            return Settings.Read(first, count);
        }

        /// <inheritdoc cref="Native.ng_find"/>
        public ulong Find(ulong tag)
        {
            ulong answer;
            Check(Native.ng_find(Handle, tag, &answer));
            return answer;
        }

        /// <inheritdoc cref="Native.ng_explain"/>
        public string Explain(ulong observer, ulong subject)
        {
            byte* answer;
            Check(Native.ng_explain(Handle, observer, subject, &answer));
            return Marshal.PtrToStringUTF8((IntPtr)answer)!;
        }

        /// <summary>Every map. Like each list, it takes the place of what <paramref name="into"/> held.</summary>
        public void Maps(List<ulong> into)
        {
            nuint count;
            while (!Took(Native.ng_maps(Handle, (ulong*)scratch, Room<ulong>(), &count), count, into)) { }
        }

        private nuint Room<T>() where T : unmanaged => scratchBytes / (nuint)sizeof(T);

        /// <summary>Copies an answer out, or makes room for it to be asked again.</summary>
        private bool Took<T>(Status status, nuint count, List<T> into) where T : unmanaged
        {
            if (status == Status.TooSmall)
            {
                nuint bytes = 2 * count * (nuint)sizeof(T);
                IntPtr larger = Marshal.AllocHGlobal((nint)bytes);
                Marshal.FreeHGlobal(scratch);
                scratch = larger;
                scratchBytes = bytes;
                return false;
            }
            Check(status);
            into.Clear();
            foreach (T item in new ReadOnlySpan<T>((void*)scratch, (int)count))
            {
                into.Add(item);
            }
            return true;
        }
    }
}
