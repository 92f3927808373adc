#nullable enable
using System;
using System.Runtime.InteropServices;

namespace Ninegrid
{
    /// <summary>A call was refused and changed nothing, or the engine has failed.</summary>
    public sealed class NinegridException : Exception
    {
        private NinegridException(Status status, string? message) : base(message) => Status = status;

        /// <summary>The sort of error. The wording of the message may change between releases.</summary>
        public Status Status { get; }

        internal static unsafe void Check(Status status)
        {
            if (status != Status.Ok)
            {
                byte* message = Native.ng_last_error_in((uint)Language.Csharp);
                throw new NinegridException(status, Marshal.PtrToStringUTF8((IntPtr)message));
            }
        }
    }
}
