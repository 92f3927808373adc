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
            return Settings.Read(new ReadOnlySpan<Setting>(first, (int)count));
        }

        /// <inheritdoc cref="Native.ng_find"/>
        public ulong Find(ulong tag)
        {
            ulong answer;
            Check(Native.ng_find(Handle, tag, &answer));
            return answer;
        }

        /// <inheritdoc cref="Native.ng_line_of_sight"/>
        public bool LineOfSight(ulong map, Pose from, Pose to)
        {
            bool answer;
            Check(Native.ng_line_of_sight(Handle, map, from, to, &answer));
            return answer;
        }

        /// <inheritdoc cref="Native.ng_in_wall"/>
        public bool InWall(ulong map, Point at)
        {
            bool answer;
            Check(Native.ng_in_wall(Handle, map, at, &answer));
            return answer;
        }

        /// <inheritdoc cref="Native.ng_explain"/>
        public string Explain(ulong observer, ulong subject)
        {
            byte* answer;
            Check(Native.ng_explain(Handle, observer, subject, &answer));
            return Marshal.PtrToStringUTF8((IntPtr)answer)!;
        }

        /// <inheritdoc cref="Native.ng_nearest"/>
        public ulong Nearest(ulong map, Point to, Filter filter = default)
        {
            ulong answer;
            Check(Native.ng_nearest(Handle, map, to, filter, &answer));
            return answer;
        }

        /// <summary>Every map. Like each list, it takes the place of what <paramref name="into"/> held.</summary>
        public void Maps(List<ulong> into)
        {
            nuint count;
            while (!Took(Native.ng_maps(Handle, (ulong*)scratch, Room<ulong>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_route"/>
        public void Route(ulong map, Pose from, Pose to, List<Point3> into)
        {
            nuint count;
            while (!Took(Native.ng_route(Handle, map, from, to, (Point3*)scratch, Room<Point3>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_route_of"/>
        public void RouteOf(ulong entity, List<Point3> into)
        {
            nuint count;
            while (!Took(Native.ng_route_of(Handle, entity, (Point3*)scratch, Room<Point3>(), &count), count, into)) { }
        }

        /// <summary>The height of the floor at a place, if there is one. Of several, the nearest to the place's own height, or else to 0.</summary>
        public float? Floor(ulong map, Pose at)
        {
            float answer;
            Check(Native.ng_floor(Handle, map, at, &answer));
            return float.IsNaN(answer) ? null : answer;
        }

        /// <inheritdoc cref="Native.ng_entities"/>
        public void Entities(List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_entities(Handle, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_moved"/>
        public void Moved(List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_moved(Handle, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_viewers_of"/>
        public void ViewersOf(ulong entity, List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_viewers_of(Handle, entity, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_view_of"/>
        public void ViewOf(ulong player, List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_view_of(Handle, player, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_spotted_by"/>
        public void SpottedBy(ulong monster, List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_spotted_by(Handle, monster, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_within"/>
        public void Within(ulong map, Point centre, float radius, Filter filter, List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_within(Handle, map, centre, radius, filter, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_within_sphere"/>
        public void WithinSphere(ulong map, Point3 centre, float radius, Filter filter, List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_within_sphere(Handle, map, centre, radius, filter, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_threat_of"/>
        public void ThreatOf(ulong monster, List<Threat> into)
        {
            nuint count;
            while (!Took(Native.ng_threat_of(Handle, monster, (Threat*)scratch, Room<Threat>(), &count), count, into)) { }
        }

        /// <inheritdoc cref="Native.ng_inside"/>
        public void Inside(ulong map, Area area, Filter filter, List<Entity> into)
        {
            nuint count;
            while (!Took(Native.ng_inside(Handle, map, area, filter, (Entity*)scratch, Room<Entity>(), &count), count, into)) { }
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
                (scratch, scratchBytes) = (larger, bytes);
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
