#nullable enable
using System;
using System.Collections.Generic;
using static Ninegrid.NinegridException;

namespace Ninegrid
{
    public sealed unsafe partial class Engine
    {
        /// <inheritdoc cref="Native.ng_add_map"/>
        public ulong AddMap(Point size, Settings? settings = null)
        {
            using var pins = new Pins();
            ulong map;
            Check(Native.ng_add_map(Handle, size, pins.Of(settings, out nuint count), count, &map));
            PassOnWarnings();
            return map;
        }

        /// <inheritdoc cref="Native.ng_set_wall"/>
        public void SetWall(ulong map, Area area, Obstacle obstacle, bool blocked) =>
            Check(Native.ng_set_wall(Handle, map, area, (uint)obstacle, blocked));

        /// <inheritdoc cref="Native.ng_set_wall_between"/>
        public void SetWallBetween(ulong map, Area area, float low, float high, Obstacle obstacle, bool blocked) =>
            Check(Native.ng_set_wall_between(Handle, map, area, low, high, (uint)obstacle, blocked));

        /// <inheritdoc cref="Native.ng_spawn"/>
        public ulong Spawn(EntityKind kind, ulong map, Point at, Settings? settings = null)
        {
            using var pins = new Pins();
            ulong entity;
            Check(Native.ng_spawn(Handle, (uint)kind, map, at, pins.Of(settings, out nuint count), count, &entity));
            PassOnWarnings();
            return entity;
        }

        /// <inheritdoc cref="Native.ng_set"/>
        public void Set(ulong entity, Settings settings)
        {
            using var pins = new Pins();
            Check(Native.ng_set(Handle, entity, pins.Of(settings, out nuint count), count));
            PassOnWarnings();
        }

        /// <inheritdoc cref="Native.ng_move"/>
        public void Move(ulong entity, Pose to) => Check(Native.ng_move(Handle, entity, to));

        /// <inheritdoc cref="Native.ng_move_to_map"/>
        public void MoveToMap(ulong entity, ulong map, Pose to) =>
            Check(Native.ng_move_to_map(Handle, entity, map, to));

        /// <inheritdoc cref="Native.ng_move_many"/>
        public void MoveMany(ReadOnlySpan<Step> steps)
        {
            fixed (Step* first = steps)
            {
                Check(Native.ng_move_many(Handle, first, (nuint)steps.Length));
            }
        }

        /// <inheritdoc cref="Native.ng_advance_many"/>
        public void AdvanceMany(ReadOnlySpan<Step> steps)
        {
            fixed (Step* first = steps)
            {
                Check(Native.ng_advance_many(Handle, first, (nuint)steps.Length));
            }
        }

        /// <summary>Makes every move that can be made, and lists the others.</summary>
        public void MoveEach(ReadOnlySpan<Step> steps, List<Refusal> refusals)
        {
            nuint refused;
            fixed (Step* first = steps)
            {
                Check(Native.ng_move_each(Handle, first, (nuint)steps.Length, &refused));
            }
            Refusals(refusals);
        }

        /// <inheritdoc cref="Native.ng_refusals"/>
        public void Refusals(List<Refusal> into)
        {
            nuint count;
            while (!Took(Native.ng_refusals(Handle, (Refusal*)scratch, Room<Refusal>(), &count), count, into)) { }
        }
    }
}
