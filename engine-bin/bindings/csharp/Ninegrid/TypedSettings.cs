#nullable enable

namespace Ninegrid
{
    /// <summary>
    /// Settings with a property for each, which serve wherever <see cref="Settings"/> do. They hold only those that
    /// were named. Null unsets a setting that can follow another, and leaves any other unnamed.
    /// </summary>
    public abstract class TypedSettings
    {
        private readonly Settings named = new Settings();

        private protected TypedSettings() { }

        /// <summary>The same settings, by key. It is no copy.</summary>
        public static implicit operator Settings(TypedSettings typed) => typed.named;

        private protected object? Get(string key) => named.TryGetValue(key, out object? value) ? value : null;

        private protected void SetOrUnset(string key, object? value) => named[key] = value;

        private protected void Set(string key, object? value)
        {
            if (value is null)
            {
                named.Remove(key);
            }
            else
            {
                named[key] = value;
            }
        }
    }
}
