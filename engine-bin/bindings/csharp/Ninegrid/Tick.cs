using System;

namespace Ninegrid
{
    /// <summary>
    /// The events of one tick, read in place. They, and the spans and batches taken from them, must not be used
    /// after the engine's next tick or its disposal.
    /// </summary>
    public readonly unsafe ref struct Tick
    {
        private readonly Engine engine;
        private readonly Events events;

        internal Tick(Engine engine, Events events)
        {
            this.engine = engine;
            this.events = events;
        }

        /// <summary>Ticks count from 1.</summary>
        public ulong Number => events.Tick;

        /// <summary>An observer's alerts stand together, its ends before its begins.</summary>
        public ReadOnlySpan<Alert> Alerts => Span(events.alerts, events.alert_count);

        /// <summary>One for each player whose client has something to delete or create.</summary>
        public ReadOnlySpan<ViewBatch> Views => Span(events.views, events.view_count);

        /// <summary>One for each player whose client must be sent a place. Needs the setting "updates".</summary>
        public ReadOnlySpan<UpdateBatch> Updates => Span(events.updates, events.update_count);

        /// <summary>One for each player whose client has news. Needs the setting "frames".</summary>
        public ReadOnlySpan<Frame> Frames => Span(events.frames, events.frame_count);

        private ReadOnlySpan<T> Span<T>(T* items, nuint count) where T : unmanaged => engine.LatestTick == Number
            ? new ReadOnlySpan<T>(items, checked((int)count))
            : throw new InvalidOperationException("The engine has ticked again, or is disposed.");
    }

    public unsafe partial struct ViewBatch
    {
        /// <summary>What to delete.</summary>
        public readonly ReadOnlySpan<Change> Disappeared => new ReadOnlySpan<Change>(disappeared, (int)disappeared_count);

        /// <summary>What to create.</summary>
        public readonly ReadOnlySpan<Change> Appeared => new ReadOnlySpan<Change>(appeared, (int)appeared_count);
    }

    public unsafe partial struct Frame
    {
        /// <summary>What to send.</summary>
        public readonly ReadOnlySpan<byte> Bytes => new ReadOnlySpan<byte>(data, checked((int)size));
    }

    public unsafe partial struct UpdateBatch
    {
        /// <summary>The places to send.</summary>
        public readonly ReadOnlySpan<Update> Moves => new ReadOnlySpan<Update>(moves, (int)move_count);
    }
}
