//! The allocator, which counts the bytes in use so that a search can stop at the memory limit.

use cap::Cap;
use mimalloc::MiMalloc;
use relish::MemoryLimit;

pub const DEFAULT_MIB: u64 = 2048;

// The engine polls the count. A limit set here would abort the process, and lose the REPL's definitions.
#[global_allocator]
static ALLOCATOR: Cap<MiMalloc> = Cap::new(MiMalloc, usize::MAX);

pub fn limit(mib: u64) -> MemoryLimit {
    let bytes = usize::try_from(mib.saturating_mul(1 << 20)).unwrap_or(usize::MAX);
    MemoryLimit { bytes, in_use: || ALLOCATOR.allocated() }
}

/// The process's largest resident size so far, where the system tells it.
pub fn peak_mib() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kib = status.lines().find_map(|line| line.strip_prefix("VmHWM:"))?.trim().strip_suffix(" kB")?;
    Some(kib.parse::<f64>().ok()? / 1024.0)
}
