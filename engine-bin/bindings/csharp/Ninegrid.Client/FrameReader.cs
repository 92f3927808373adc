#nullable enable
using System;
using System.Collections.Generic;

namespace Ninegrid.Client
{
    /// <summary>
    /// All that one client knows. Its events are raised in the frame's order, once all of the frame has been taken in.
    /// </summary>
    public sealed class FrameReader
    {
        /// <summary>How much of its error the clock makes up with each frame.</summary>
        private const double CatchingUp = 0.05;
        private readonly Dictionary<int, Entity> entities = new Dictionary<int, Entity>();
        private readonly List<Record> records = new List<Record>();
        private readonly Dictionary<int, bool> changed = new Dictionary<int, bool>();
        private readonly Queue<(What What, Entity Entity, int Slot, byte[] Bytes)> news =
            new Queue<(What, Entity, int, byte[])>();
        private MapInfo? map;
        private int own;
        /// <summary>The server's time when the client's was 0, in ticks.</summary>
        private double offset;

        /// <summary>It comes with its data and its parent. The client's own player is the first on each map.</summary>
        public event Action<Entity>? Created;

        /// <summary>On a change of map, after a resend and when the player is removed, that comes for all.</summary>
        public event Action<Entity>? Deleted;

        /// <summary>With the slot whose bytes have changed.</summary>
        public event Action<Entity, int>? DataChanged;

        /// <summary>With who has said it.</summary>
        public event Action<Entity, byte[]>? Said;

        /// <summary>By id, with the client's own player.</summary>
        public IReadOnlyDictionary<int, Entity> Entities => entities;

        /// <summary>The client's own, while that is in the world.</summary>
        public Entity? Player => entities.TryGetValue(own, out Entity? player) ? player : null;

        /// <summary>That of the latest frame.</summary>
        public long Tick { get; private set; }

        /// <summary>How many ticks the time stays behind the latest frame, so that a late one causes no stutter.</summary>
        public double Delay { get; set; } = 2;

        /// <summary>How many bytes the frame has that a stream starts with, or null while too few have come to tell.</summary>
        public static long? FrameLength(ReadOnlySpan<byte> start)
        {
            for (int index = 1; index < start.Length; index++)
            {
                if (start[index] < 0x80 || index == 7)
                {
                    return new Parser(start).Length();
                }
            }
            return null;
        }

        /// <summary>The time to draw, in ticks, when the clock that Read was given says this.</summary>
        public double Time(double now) => map == null ? 0 : now * map.TickRate + offset - Delay;

        /// <summary>Takes in one frame, which came at a time in seconds by any steady clock.</summary>
        /// <exception cref="DamagedFrameException">It is damaged, or does not follow from those before it.</exception>
        public void Read(ReadOnlySpan<byte> frame, double now)
        {
            records.Clear();
            var (tick, isCrowded) = new Parser(frame).Frame(records);
            bool enters = records[0].What == What.Enter;
            Check(tick, enters);
            Tick = tick;
            foreach (Record record in records)
            {
                Apply(record, isCrowded);
            }
            if (map != null)
            {
                double error = tick - now * map.TickRate - offset;
                offset += enters || Math.Abs(error) > map.TickRate ? error : CatchingUp * error;
            }
            while (news.Count > 0)
            {
                Raise(news.Dequeue());
            }
        }

        private void Raise((What What, Entity Entity, int Slot, byte[] Bytes) it)
        {
            switch (it.What)
            {
                case What.Create: Created?.Invoke(it.Entity); break;
                case What.Data: DataChanged?.Invoke(it.Entity, it.Slot); break;
                case What.Message: Said?.Invoke(it.Entity, it.Bytes); break;
                default: Deleted?.Invoke(it.Entity); break;
            }
        }

        /// <summary>Tries the records on the ids alone.</summary>
        private void Check(long tick, bool enters)
        {
            if (!enters && (map == null || tick <= Tick))
            {
                throw new DamagedFrameException(0, "it does not follow the frame before it; a new reader needs a resend");
            }
            changed.Clear();
            bool IsKnown(int id) => changed.TryGetValue(id, out bool isKnown) ? isKnown : !enters && entities.ContainsKey(id);
            for (int index = 0; index < records.Count; index++)
            {
                Record record = records[index];
                bool fits = record.What switch
                {
                    What.Enter => index == 0,
                    What.Leave => index == records.Count - 1,
                    _ => IsKnown(record.Id) != (record.What == What.Create),
                };
                if (!fits || record.Parent is int parent && !IsKnown(parent))
                {
                    throw new DamagedFrameException(record.Byte, "a record does not fit what the client knows");
                }
                if (record.What == What.Create || record.What == What.Delete)
                {
                    changed[record.Id] = record.What == What.Create;
                }
            }
        }

        private void Apply(in Record record, bool isCrowded)
        {
            if (record.What == What.Enter || record.What == What.Leave)
            {
                StartOver(record);
                return;
            }
            Entity entity = record.What == What.Create ? entities[record.Id] = new Entity(record, map!, Tick) : entities[record.Id];
            switch (record.What)
            {
                case What.Create: Attach(entity, record.Parent); break;
                case What.Delete: Delete(entity); break;
                case What.Data: entity.slots[record.Slot] = record.Bytes; break;
                case What.Parent: Attach(entity, record.Parent); return;
                case What.Place: entity.MoveTo(Tick, record.Place, Player, isCrowded); return;
            }
            news.Enqueue((record.What, entity, record.Slot, record.Bytes));
        }

        private void StartOver(in Record record)
        {
            var known = new List<Entity>(entities.Values);
            known.Sort((one, other) => one.Id.CompareTo(other.Id));
            foreach (Entity entity in known)
            {
                news.Enqueue((What.Delete, entity, 0, Array.Empty<byte>()));
            }
            entities.Clear();
            map = record.Map;
            own = record.Id;
        }

        private void Attach(Entity entity, int? parent)
        {
            entity.Parent = parent is int id ? entities[id] : null;
            if (entity.Parent != null)
            {
                entity.Parent.wasParent = true;
            }
        }

        private void Delete(Entity entity)
        {
            entities.Remove(entity.Id);
            if (!entity.wasParent)
            {
                return;
            }
            foreach (Entity child in entities.Values)
            {
                if (child.Parent == entity)
                {
                    child.Parent = null;
                }
            }
        }
    }
}
