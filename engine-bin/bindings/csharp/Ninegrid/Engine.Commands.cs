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
            return map;
        }

        /// <inheritdoc cref="Native.ng_remove_map"/>
        public void RemoveMap(ulong map) => Check(Native.ng_remove_map(Handle, map));

        /// <inheritdoc cref="Native.ng_set_wall"/>
        public void SetWall(ulong map, Area area, Obstacle obstacle, bool blocked) =>
            Check(Native.ng_set_wall(Handle, map, area, (uint)obstacle, blocked));

        /// <inheritdoc cref="Native.ng_spawn"/>
        public ulong Spawn(EntityKind kind, ulong map, Point at, Settings? settings = null)
        {
            using var pins = new Pins();
            ulong entity;
            Check(Native.ng_spawn(Handle, (uint)kind, map, at, pins.Of(settings, out nuint count), count, &entity));
            return entity;
        }

        /// <inheritdoc cref="Native.ng_despawn"/>
        public void Despawn(ulong entity) => Check(Native.ng_despawn(Handle, entity));

        /// <inheritdoc cref="Native.ng_set"/>
        public void Set(ulong entity, Settings settings)
        {
            using var pins = new Pins();
            Check(Native.ng_set(Handle, entity, pins.Of(settings, out nuint count), count));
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

        /// <inheritdoc cref="Native.ng_resend"/>
        public void Resend(ulong player) => Check(Native.ng_resend(Handle, player));

        /// <inheritdoc cref="Native.ng_push"/>
        public void Push(ulong entity, Pose to) => Check(Native.ng_push(Handle, entity, to));

        /// <inheritdoc cref="Native.ng_walk"/>
        public void Walk(ulong entity, Pose to) => Check(Native.ng_walk(Handle, entity, to));

        /// <inheritdoc cref="Native.ng_ground_changed"/>
        public void GroundChanged(ulong map, Area area) => Check(Native.ng_ground_changed(Handle, map, area));

        /// <inheritdoc cref="Native.ng_attach"/>
        public void Attach(ulong child, ulong parent, Point3 offset = default) =>
            Check(Native.ng_attach(Handle, child, parent, offset));

        /// <inheritdoc cref="Native.ng_detach"/>
        public void Detach(ulong child) => Check(Native.ng_detach(Handle, child));

        /// <inheritdoc cref="Native.ng_force"/>
        public void Force(ulong viewer, ulong subject, Visibility visibility) =>
            Check(Native.ng_force(Handle, viewer, subject, (uint)visibility));

        /// <inheritdoc cref="Native.ng_provoke"/>
        public void Provoke(ulong monster, ulong by, double threat = 0) =>
            Check(Native.ng_provoke_with(Handle, monster, by, threat));

        /// <inheritdoc cref="Native.ng_noise"/>
        public void Noise(ulong map, Point3 at, float radius, ulong by = 0) =>
            Check(Native.ng_noise(Handle, map, at, radius, by));

        /// <inheritdoc cref="Native.ng_forget"/>
        public void Forget(ulong monster, ulong subject, double seconds = 0) =>
            Check(Native.ng_forget(Handle, monster, subject, seconds));

        /// <inheritdoc cref="Native.ng_target"/>
        public void Target(ulong chaser, ulong subject, double seconds = 0) =>
            Check(Native.ng_taunt(Handle, chaser, subject, seconds));
    }
}
