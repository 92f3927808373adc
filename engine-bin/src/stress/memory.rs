//! How much memory this process has used.

/// The most resident bytes so far on Linux; elsewhere those resident now.
pub fn peak() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let kibibytes = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:")?.trim().strip_suffix(" kB")?.parse::<u64>().ok());
    kibibytes.map(|count| count * 1024).or_else(|| Some(memory_stats::memory_stats()?.physical_mem as u64))
}

/// Starts the peak afresh where Linux allows it, so that each run of a tour reports its own.
pub fn reset_peak() {
    _ = std::fs::write("/proc/self/clear_refs", "5");
}
