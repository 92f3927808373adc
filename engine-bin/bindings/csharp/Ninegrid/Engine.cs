#nullable enable
using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;
using static Ninegrid.NinegridException;

namespace Ninegrid
{
    /// <summary>Whether the line is clear. It must not call the engine.</summary>
    public delegate bool Veto(in Sightline line);

    /// <summary>
    /// A world of maps and entities, whose ids are numbers that are never 0. Any thread may use it, one at a time.
    /// It has no finalizer, since spans lead into its memory: dispose of it.
    /// </summary>
    public sealed unsafe partial class Engine : IDisposable
    {
        private static readonly Native.ng_tick_with_veto_delegate AskVeto = Ask;
        private EngineHandle* handle;
        private Veto? veto;
        private ExceptionDispatchInfo? thrown;

        /// <inheritdoc cref="Native.ng_engine_new"/>
        public Engine(Settings? settings = null)
        {
            using var pins = new Pins();
            EngineHandle* made;
            Check(Native.ng_engine_new(pins.Of(settings, out nuint count), count, &made));
            handle = made;
            Check(Native.ng_keep_warnings(handle));
        }

        private Engine(EngineHandle* made)
        {
            handle = made;
            Check(Native.ng_keep_warnings(handle));
        }

        /// <summary>Is told of each setting that can have no effect. By default it writes to standard error.</summary>
        public static Action<string> OnWarning { get; set; } =
            warning => Console.Error.WriteLine($"ninegrid: warning: {warning}");

        /// <inheritdoc cref="Native.ng_version"/>
        public static string Version => Marshal.PtrToStringUTF8((IntPtr)Native.ng_version())!;

        internal ulong LatestTick { get; private set; }

        internal EngineHandle* Handle => handle != null ? handle : throw new ObjectDisposedException(nameof(Engine));

        /// <inheritdoc cref="Native.ng_engine_free"/>
        public void Dispose()
        {
            Check(Native.ng_engine_free(handle));
            Marshal.FreeHGlobal(scratch);
            handle = null;
            scratch = IntPtr.Zero;
            LatestTick = 0;
        }

        /// <inheritdoc cref="Native.ng_tick"/>
        public Tick Tick()
        {
            Events* events;
            Check(Native.ng_tick(Handle, &events));
            LatestTick = events->Tick;
            PassOnWarnings();
            return new Tick(this, *events);
        }

        /// <summary>
        /// Runs one tick, and asks about each line of sight of a monster with "ask_host" that passes every other
        /// rule. What the veto throws fails the engine, and is thrown on from here.
        /// </summary>
        public Tick Tick(Veto isClear)
        {
            Events* events;
            EngineHandle* own = Handle;
            GCHandle context = GCHandle.Alloc(this);
            Veto? outer = veto;
            veto = isClear;
            thrown = null;
            Status status = Native.ng_tick_with(own, AskVeto, (void*)GCHandle.ToIntPtr(context), &events);
            veto = outer;
            context.Free();
            thrown?.Throw();
            Check(status);
            LatestTick = events->Tick;
            PassOnWarnings();
            return new Tick(this, *events);
        }

        internal void PassOnWarnings()
        {
            byte* warning;
            while (Native.ng_next_warning(handle, (uint)Language.Csharp, &warning) == Status.Ok && warning != null)
            {
                OnWarning(Marshal.PtrToStringUTF8((IntPtr)warning)!);
            }
        }

#if ENABLE_IL2CPP
        [AOT.MonoPInvokeCallback(typeof(Native.ng_tick_with_veto_delegate))]
#endif
        private static int Ask(void* context, Sightline* line)
        {
            var engine = (Engine)GCHandle.FromIntPtr((IntPtr)context).Target!;
            try
            {
                return engine.veto!(in *line) ? 1 : 0;
            }
            catch (Exception exception)
            {
                engine.thrown = ExceptionDispatchInfo.Capture(exception);
                return -1;
            }
        }
    }
}
