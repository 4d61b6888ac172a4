//! The memory limit, and how much memory was used.

use relish::{Limits, MemoryLimit};

use crate::allocator;

pub const DEFAULT_MIB: u64 = 2048;

/// Limits that bound memory alone. The engine polls it. An allocator that refused would abort the
/// process, and lose the REPL's definitions.
pub fn limits(mib: u64) -> Limits {
    let bytes = usize::try_from(mib.saturating_mul(1 << 20)).unwrap_or(usize::MAX);
    let mut limits = Limits::default();
    limits.max_memory = Some(MemoryLimit::new(bytes, allocator::bytes_in_use));
    limits
}

/// The process's largest resident size so far, where the system tells it.
pub fn peak_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}
