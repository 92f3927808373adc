#nullable enable
using System;
using static Ninegrid.NinegridException;

namespace Ninegrid
{
    public sealed unsafe partial class Engine
    {
        /// <inheritdoc cref="Native.ng_save"/>
        public byte[] Save()
        {
            Bytes answer;
            Check(Native.ng_save(Handle, &answer));
            return Copy(answer);
        }

        /// <inheritdoc cref="Native.ng_save_recording"/>
        public byte[] SaveRecording()
        {
            Bytes answer;
            Check(Native.ng_save_recording(Handle, &answer));
            return Copy(answer);
        }

        /// <inheritdoc cref="Native.ng_engine_restore"/>
        public static Engine Restore(ReadOnlySpan<byte> save, Settings? settings = null)
        {
            fixed (byte* data = save)
            {
                var bytes = new Bytes { data = data, size = (nuint)save.Length };
                using var pins = new Pins();
                EngineHandle* made;
                Check(Native.ng_engine_restore(bytes, pins.Of(settings, out nuint count), count, &made));
                return new Engine(made);
            }
        }

        /// <inheritdoc cref="Native.ng_save_map"/>
        public byte[] SaveMap(ulong map)
        {
            Bytes answer;
            Check(Native.ng_save_map(Handle, map, &answer));
            return Copy(answer);
        }

        /// <inheritdoc cref="Native.ng_take_map"/>
        public byte[] TakeMap(ulong map)
        {
            Bytes answer;
            Check(Native.ng_take_map(Handle, map, &answer));
            return Copy(answer);
        }

        /// <inheritdoc cref="Native.ng_put_map"/>
        public (ulong Map, Renamed[] Entities) PutMap(ReadOnlySpan<byte> save)
        {
            fixed (byte* data = save)
            {
                var bytes = new Bytes { data = data, size = (nuint)save.Length };
                Arrival arrival;
                Check(Native.ng_put_map(Handle, bytes, &arrival));
                return (arrival.Map, Copy(arrival));
            }
        }

        /// <inheritdoc cref="Native.ng_take_entity"/>
        public byte[] TakeEntity(ulong entity)
        {
            Bytes answer;
            Check(Native.ng_take_entity(Handle, entity, &answer));
            return Copy(answer);
        }

        /// <inheritdoc cref="Native.ng_put_entity"/>
        public Renamed[] PutEntity(ReadOnlySpan<byte> save, ulong map, Point at)
        {
            fixed (byte* data = save)
            {
                var bytes = new Bytes { data = data, size = (nuint)save.Length };
                Arrival arrival;
                Check(Native.ng_put_entity(Handle, bytes, map, at, &arrival));
                return Copy(arrival);
            }
        }

        private static byte[] Copy(Bytes save) => new ReadOnlySpan<byte>(save.data, checked((int)save.size)).ToArray();

        private static Renamed[] Copy(Arrival arrival) =>
            new ReadOnlySpan<Renamed>(arrival.entities, (int)arrival.entity_count).ToArray();
    }
}
