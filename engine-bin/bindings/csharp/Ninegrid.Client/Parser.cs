#nullable enable
using System;
using System.Buffers.Binary;
using System.Collections.Generic;

namespace Ninegrid.Client
{
    /// <summary>Says why a frame was refused. It has changed nothing.</summary>
    public sealed class DamagedFrameException : Exception
    {
        internal DamagedFrameException(int at, string cause) : base($"the frame is refused at byte {at}: {cause}") { }
    }

    /// <summary>What a client is told on entering a map.</summary>
    internal sealed class MapInfo
    {
        public double TickRate, Precision;
        public bool IsYUp;
        public readonly List<(double Distance, double Period)> Rings = new List<(double, double)>();
    }

    /// <summary>In multiples of the precision, with the height last.</summary>
    internal struct PlaceRecord
    {
        /// <summary>Unless it is whole, only the low 16 bits of each.</summary>
        public Place At;
        public bool HasHeight, IsWhole, IsTeleport, HasLeg, IsLink;
        public double Facing;
        /// <summary>How far its leg goes.</summary>
        public Place Way;
        public double Ticks;
    }

    internal enum What { Enter, Leave, Delete, Create, Place, Parent, Data, Message }

    /// <summary>Each sort has some of the fields.</summary>
    internal struct Record
    {
        public int Byte, Id, Slot;
        public What What;
        public Kind Kind;
        public int? Parent;
        public PlaceRecord Place;
        public byte[] Bytes;
        public byte[][] Data;
        public MapInfo Map;
    }

    /// <summary>Reads a frame's records. It knows nothing of the world.</summary>
    internal ref struct Parser
    {
        private const int Version = 1;
        private const int LongestNumber = 7;
        private readonly ReadOnlySpan<byte> bytes;
        private int at;

        public Parser(ReadOnlySpan<byte> bytes)
        {
            this.bytes = bytes;
            at = 0;
        }

        /// <summary>Of the whole frame.</summary>
        public long Length()
        {
            Require(Byte() == Version, "it is of another version than 1");
            return Number() + at;
        }

        public (long Tick, bool IsCrowded) Frame(List<Record> records)
        {
            Require(Length() == bytes.Length, "it is not as long as it says");
            long tick = Number();
            do
            {
                records.Add(NextRecord());
            }
            while (at < bytes.Length);
            return (tick >> 1, (tick & 1) == 1);
        }

        private readonly void Require(bool holds, string cause)
        {
            if (!holds)
            {
                throw new DamagedFrameException(at, cause);
            }
        }

        private ReadOnlySpan<byte> Take(long count)
        {
            Require(count <= bytes.Length - at, "it ends too early");
            at += (int)count;
            return bytes.Slice(at - (int)count, (int)count);
        }

        private byte Byte() => Take(1)[0];

        private double Short() => BinaryPrimitives.ReadUInt16LittleEndian(Take(2));

        private double Float() => BitConverter.Int32BitsToSingle(BinaryPrimitives.ReadInt32LittleEndian(Take(4)));

        private double Facing() => unchecked((sbyte)Byte()) * (360.0 / 256.0);

        private byte[] Sized() => Take(Number()).ToArray();

        private long Number()
        {
            long number = 0;
            for (int index = 0; index < LongestNumber; index++)
            {
                byte next = Byte();
                number |= (long)(next & 0x7F) << (7 * index);
                if (next < 0x80)
                {
                    return number;
                }
            }
            throw new DamagedFrameException(at, "a number is too long");
        }

        private double Signed()
        {
            long number = Number();
            Require(number < 1L << 33, "a place is too far out");
            return (number >> 1) ^ -(number & 1);
        }

        private readonly int Id(long number)
        {
            Require(number < 1 << 24, "an id is too large");
            return (int)number;
        }

        private int? Parent()
        {
            long number = Number();
            return number == 0 ? (int?)null : Id(number - 1);
        }

        private Place Whole(bool hasHeight) => new Place(Signed(), Signed(), hasHeight ? Signed() : 0);

        private PlaceRecord Step(bool hasHeight)
        {
            double x = Short(), y = Short(), facing = Facing();
            return new PlaceRecord { At = new Place(x, y, hasHeight ? Short() : 0), HasHeight = hasHeight, Facing = facing };
        }

        private PlaceRecord NextPlace()
        {
            byte flags = Byte();
            Require(flags < 32, "a place has an unknown flag");
            var place = new PlaceRecord
            {
                HasHeight = (flags & 1) != 0,
                IsWhole = (flags & 2) != 0,
                IsTeleport = (flags & 4) != 0,
                HasLeg = (flags & 8) != 0,
                IsLink = (flags & 16) != 0,
            };
            place.At = place.IsWhole ? Whole(place.HasHeight) : new Place(Short(), Short(), place.HasHeight ? Short() : 0);
            place.Facing = Facing();
            if (place.HasLeg)
            {
                place.Way = Whole(place.HasHeight);
                place.Ticks = Number() / 256.0;
            }
            return place;
        }

        private Record Create(Kind kind)
        {
            var record = new Record { What = What.Create, Kind = kind, Parent = Parent(), Place = NextPlace() };
            Require(record.Place.IsWhole, "a create has only part of its place");
            byte filled = Byte();
            record.Data = new byte[8][];
            for (int slot = 0; slot < record.Data.Length; slot++)
            {
                record.Data[slot] = (filled >> slot & 1) == 1 ? Sized() : Array.Empty<byte>();
            }
            return record;
        }

        private MapInfo Map()
        {
            double tickRate = BitConverter.Int64BitsToDouble(BinaryPrimitives.ReadInt64LittleEndian(Take(8)));
            double precision = Float();
            byte up = Byte();
            Require(tickRate > 0 && tickRate <= 1000 && precision > 0 && precision <= 1 << 20 && up < 2, "its map cannot be");
            var map = new MapInfo { TickRate = tickRate, Precision = precision, IsYUp = up == 1 };
            for (long left = Number(); left > 0; left--)
            {
                double distance = Float(), period = Byte();
                Require(period > 0, "its map cannot be");
                map.Rings.Add((distance, period));
            }
            return map;
        }

        private Record Other()
        {
            byte sort = Byte();
            Require(sort < 16, "a record is of an unknown sort");
            return sort switch
            {
                0 => new Record { What = What.Delete },
                1 => Create(Kind.Player),
                2 => Create(Kind.Monster),
                3 => Create(Kind.Object),
                4 => new Record { What = What.Parent, Parent = Parent() },
                5 => new Record { What = What.Message, Bytes = Sized() },
                6 => new Record { What = What.Enter, Map = Map() },
                7 => new Record { What = What.Leave },
                _ => new Record { What = What.Data, Slot = sort - 8, Bytes = Sized() },
            };
        }

        private Record NextRecord()
        {
            int start = at;
            long first = Number();
            int id = Id(first >> 2);
            long form = first & 3;
            Record record = form == 3
                ? Other()
                : new Record { What = What.Place, Place = form == 2 ? NextPlace() : Step(form == 1) };
            record.Byte = start;
            record.Id = id;
            return record;
        }
    }
}
