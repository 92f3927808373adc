namespace Ninegrid
{
    public partial struct Point
    {
        public Point(float x, float y) => (X, Y) = (x, y);
    }

    public partial struct Point3
    {
        public Point3(float x, float y, float z) => (X, Y, Z) = (x, y, z);
    }

    public partial struct Area
    {
        public Area(float x0, float y0, float x1, float y1) => (X0, Y0, X1, Y1) = (x0, y0, x1, y1);
    }

    public partial struct Step
    {
        public Step(ulong entity, Pose to) => (Entity, To) = (entity, to);
    }

    public partial struct Pose
    {
        public static implicit operator Pose(Point at) => new Pose { X = at.X, Y = at.Y };

        public static implicit operator Pose(Point3 at) => new Pose { X = at.X, Y = at.Y, Z = at.Z, HasZ = true };

        /// <summary>The same place, with a facing in degrees.</summary>
        public readonly Pose WithFacing(float degrees) =>
            new Pose { X = X, Y = Y, Z = Z, HasZ = HasZ, Facing = degrees, HasFacing = true };
    }

    public partial struct Refusal
    {
        /// <summary>Which of the steps.</summary>
        public readonly int Index => (int)index;
    }

    public partial struct Filter
    {
        public Filter(EntityKind kind = default, ulong layers = 0, ulong except = 0) =>
            (Kind, Layers, Except) = ((uint)kind, layers, except);
    }
}
