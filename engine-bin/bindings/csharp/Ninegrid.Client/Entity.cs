#nullable enable
using System;
using System.Collections.Generic;
using System.Diagnostics.CodeAnalysis;

namespace Ninegrid.Client
{
    /// <summary>What an entity was spawned as.</summary>
    [SuppressMessage("Naming", "CA1720", Justification = "It is the engine's own word.")]
    public enum Kind { Player, Monster, Object }

    /// <summary>In the server's order: the height is Z, or Y if its "up" is "y".</summary>
    public readonly struct Place
    {
        public Place(double x, double y, double z) => (X, Y, Z) = (x, y, z);

        public double X { get; }
        public double Y { get; }
        public double Z { get; }
    }

    /// <summary>An even motion. Its places are in multiples of the precision, with the height last.</summary>
    internal struct Stretch
    {
        public double Starts, Ends, FromFacing, ToFacing;
        public Place From, To;

        public readonly Place At(double time)
        {
            double share = Share(time);
            return new Place(
                From.X + (To.X - From.X) * share, From.Y + (To.Y - From.Y) * share, From.Z + (To.Z - From.Z) * share);
        }

        public readonly double Facing(double time) => Wrapped(FromFacing + Wrapped(ToFacing - FromFacing) * Share(time));

        private static double Wrapped(double degrees) => degrees - 360 * Math.Floor((degrees + 180) / 360);

        private readonly double Share(double time) => time >= Ends ? 1 : time > Starts ? (time - Starts) / (Ends - Starts) : 0;
    }

    /// <summary>An entity that the client knows. Times are in ticks, and facings from -180 to 180 degrees.</summary>
    public sealed class Entity
    {
        internal readonly byte[][] slots;
        internal bool wasParent;
        private readonly MapInfo map;
        /// <summary>The last second's, oldest first. Each holds until the next starts.</summary>
        private readonly List<Stretch> drawn = new List<Stretch>();
        /// <summary>From the latest record on.</summary>
        private Stretch told;
        private bool isLink;

        internal Entity(in Record create, MapInfo map, double tick)
        {
            (Id, Kind, slots, this.map) = (create.Id, create.Kind, create.Data, map);
            Tell(tick, create.Place);
            drawn.Add(told);
        }

        /// <summary>The number by which the server's KnownAs finds it. Another may have it once this one is deleted.</summary>
        public int Id { get; }

        public Kind Kind { get; }

        /// <summary>What carries it, if the client knows that.</summary>
        public Entity? Parent { get; internal set; }

        /// <summary>The tick that told of its latest teleport.</summary>
        public double? Teleported { get; private set; }

        /// <summary>Its facing by its latest news.</summary>
        public double ToldFacing => told.ToFacing;

        /// <summary>The bytes in one of its slots, from 0 to 7.</summary>
        public ReadOnlySpan<byte> Data(int slot) => slots[slot];

        /// <summary>Where to draw it at the reader's time, or up to a second before.</summary>
        public Place PlaceAt(double time) => InUnits(Drawn(time).At(time));

        /// <summary>Which way to draw it facing.</summary>
        public double FacingAt(double time) => Drawn(time).Facing(time);

        /// <summary>Where it is by its latest news, at a time from then on. Nothing is smoothed.</summary>
        public Place ToldPlace(double time) => InUnits(told.At(time));

        /// <summary>The leg that it is on at a time, by its latest news. A link is a jump or a ladder.</summary>
        public (Place To, double Arrives, bool IsLink)? Leg(double time)
        {
            if (told.Ends > Math.Max(time, told.Starts))
            {
                return (InUnits(told.To), told.Ends, isLink);
            }
            return null;
        }

        internal void MoveTo(double tick, in PlaceRecord place, Entity? viewer, bool isCrowded)
        {
            Stretch earlier = told;
            Tell(tick, place);
            if (place.IsTeleport)
            {
                Teleported = tick;
            }
            else
            {
                // It glides for as long as its next update should take. Legs are never late.
                bool walks = place.HasLeg || earlier.Ends > earlier.Starts;
                double ticks = walks ? 1 : Math.Min(Period(tick, viewer, isCrowded), tick - earlier.Starts);
                double starts = tick - 1;
                Stretch last = Drawn(starts);
                drawn.Add(new Stretch
                {
                    Starts = starts,
                    Ends = starts + ticks,
                    From = last.At(starts),
                    To = told.From,
                    FromFacing = last.Facing(starts),
                    ToFacing = place.Facing,
                });
            }
            if (place.IsTeleport || place.HasLeg)
            {
                drawn.Add(told);
            }
            int over = 0;
            while (over + 1 < drawn.Count && drawn[over + 1].Starts < tick - Math.Max(map.TickRate, 4))
            {
                over++;
            }
            drawn.RemoveRange(0, over);
        }

        /// <summary>The nearest number with these low 16 bits.</summary>
        private static double Near(double before, double low) =>
            Math.Floor(before) + unchecked((short)((long)low - (long)Math.Floor(before)));

        private void Tell(double tick, in PlaceRecord place)
        {
            Place at = place.At, before = told.At(tick - 1);
            if (!place.IsWhole)
            {
                at = new Place(Near(before.X, at.X), Near(before.Y, at.Y), place.HasHeight ? Near(before.Z, at.Z) : 0);
            }
            told = new Stretch
            {
                Starts = tick,
                Ends = tick + place.Ticks,
                From = at,
                To = new Place(at.X + place.Way.X, at.Y + place.Way.Y, at.Z + place.Way.Z),
                FromFacing = place.Facing,
                ToFacing = place.Facing,
            };
            isLink = place.IsLink;
        }

        /// <summary>How many ticks apart its updates may be.</summary>
        private double Period(double tick, Entity? viewer, bool isCrowded)
        {
            if (viewer == null || viewer == this)
            {
                return 1;
            }
            Place from = viewer.told.At(tick);
            double dx = (told.From.X - from.X) * map.Precision, dy = (told.From.Y - from.Y) * map.Precision;
            double period = 1;
            foreach (var ring in map.Rings)
            {
                period = ring.Period;
                if (dx * dx + dy * dy <= ring.Distance * ring.Distance)
                {
                    break;
                }
            }
            return isCrowded ? Math.Max(period, map.TickRate) : period;
        }

        private Stretch Drawn(double time)
        {
            int index = drawn.Count - 1;
            while (index > 0 && !(drawn[index].Starts <= time))
            {
                index--;
            }
            return drawn[index];
        }

        private Place InUnits(Place cell)
        {
            double x = cell.X * map.Precision, y = cell.Y * map.Precision, z = cell.Z * map.Precision;
            return map.IsYUp ? new Place(x, z, y) : new Place(x, y, z);
        }
    }
}
