#nullable enable
using System;
using System.Runtime.InteropServices;
using static Ninegrid.NinegridException;

namespace Ninegrid
{
    /// <summary>A level of the host's own. The same question must get the same answer, and no method may call the engine.</summary>
    public interface IGround
    {
        /// <summary>That of the floor at a place, if one can stand there. Of several floors, the nearest to <paramref name="around"/>.</summary>
        float? Height(Point at, float around);

        /// <summary>Whether nothing is in the way of a line.</summary>
        bool IsClear(Point3 one, Point3 other);

        /// <summary>
        /// Writes the corners after the start, as many as fit, and returns how many there are, or 0 for no route. The
        /// route may end as near to the goal as a walker can get.
        /// </summary>
        int Route(in RouteQuery query, Span<Point3> corners);
    }

    public unsafe partial struct RouteQuery
    {
        /// <summary>The map's walls, barriers and shut doors. A route that crosses one counts as none.</summary>
        public readonly ReadOnlySpan<Area> Obstacles => new ReadOnlySpan<Area>(walls, (int)wall_count);

        /// <summary>For each of those, the lowest (X) and the highest (Y) that a walker's feet are barred at. Most are infinite.</summary>
        public readonly ReadOnlySpan<Point> ObstacleHeights => new ReadOnlySpan<Point>(wall_heights, (int)wall_count);

        /// <summary>One for each of the corners that Route was given, all false. Set those to which an off-mesh link leads.</summary>
        public readonly Span<bool> LinksOf(Span<Point3> corners) => new Span<bool>(links, corners.Length);
    }

    /// <summary>
    /// The floors and geometry of a level: the setting "ground" of a map. An engine that is to take saves of such maps needs
    /// it too, alone or in an array. Those that have it keep it after it is disposed of.
    /// </summary>
    public sealed unsafe class Ground : IDisposable
    {
        private static readonly Native.ng_ground_new_height_delegate AskHeight = Height;
        private static readonly Native.ng_ground_new_is_clear_delegate AskIsClear = IsClear;
        private static readonly Native.ng_ground_new_route_delegate AskRoute = Route;
        private static readonly Native.ng_ground_new_release_delegate LetGo = Release;
        private readonly IGround? own;
        private readonly bool isOfAFile;
        private GroundHandle* handle;

        /// <summary>A save names it by <paramref name="fingerprint"/>: a hash of the level. Any thread may ask it, one at a time unless it is thread-safe.</summary>
        public Ground(ulong fingerprint, IGround own, bool isThreadSafe = false)
        {
            this.own = own;
            GroundHandle* made;
            void* context = (void*)GCHandle.ToIntPtr(GCHandle.Alloc(this));
            Check(Native.ng_ground_new(fingerprint, context, AskHeight, AskIsClear, AskRoute, LetGo, isThreadSafe, &made));
            handle = made;
        }

        /// <inheritdoc cref="Native.ng_ground_from_heights"/>
        public Ground(Area area, ReadOnlySpan<float> heights, int columns, float maxSlope = 45)
        {
            fixed (float* first = heights)
            {
                GroundHandle* made;
                Check(Native.ng_ground_from_heights(area, first, (nuint)heights.Length, (nuint)columns, maxSlope, &made));
                handle = made;
            }
        }

        internal Ground(GroundHandle* ofAFile)
        {
            handle = ofAFile;
            isOfAFile = true;
        }

        /// <summary>What the host's ground has thrown, which fails the engine that asked.</summary>
        public Exception? Thrown { get; private set; }

        internal ulong Address => handle != null ? (ulong)handle : throw new ObjectDisposedException(nameof(Ground));

        /// <inheritdoc cref="Native.ng_ground_free"/>
        public void Dispose()
        {
            Check(Native.ng_ground_free(isOfAFile ? null : handle));
            handle = null;
        }

        private static Ground Of(void* context) => (Ground)GCHandle.FromIntPtr((IntPtr)context).Target!;

        private static int GiveUp(void* context, Exception exception)
        {
            Of(context).Thrown = exception;
            return -1;
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.ng_ground_new_height_delegate))]
#endif
        private static int Height(void* context, Point at, float around, float* height)
        {
            try
            {
                float? found = Of(context).own!.Height(at, around);
                *height = found ?? 0;
                return found.HasValue ? 1 : 0;
            }
            catch (Exception exception)
            {
                return GiveUp(context, exception);
            }
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.ng_ground_new_is_clear_delegate))]
#endif
        private static int IsClear(void* context, Point3 from, Point3 to)
        {
            try
            {
                return Of(context).own!.IsClear(from, to) ? 1 : 0;
            }
            catch (Exception exception)
            {
                return GiveUp(context, exception);
            }
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.ng_ground_new_route_delegate))]
#endif
        private static int Route(void* context, RouteQuery* query, Point3* corners, nuint capacity)
        {
            try
            {
                return Of(context).own!.Route(in *query, new Span<Point3>(corners, (int)capacity));
            }
            catch (Exception exception)
            {
                return GiveUp(context, exception);
            }
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.ng_ground_new_release_delegate))]
#endif
        private static void Release(void* context) => GCHandle.FromIntPtr((IntPtr)context).Free();
    }
}
