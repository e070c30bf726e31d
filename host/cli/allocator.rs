//! Keeps what the C library's allocator holds back within `--memory`.

use std::num::NonZeroUsize;

/// glibc keeps up to 64 MiB of freed memory for each thread. Where `jobs` threads could so keep
/// over a quarter of `memory`, this makes it give large blocks back at once.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
pub(super) fn fit_within(memory: u64, jobs: NonZeroUsize) {
    let kept = memory / 4 / jobs.get() as u64;
    if kept < 64 << 20 {
        let kept = kept.max(256 << 10) as libc::c_int;
        // SAFETY: it takes only numbers, and no worker has started.
        unsafe {
            libc::mallopt(libc::M_TRIM_THRESHOLD, kept);
            libc::mallopt(libc::M_MMAP_THRESHOLD, kept / 2);
        }
    }
}

/// Leaves other allocators as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(super) fn fit_within(_: u64, _: NonZeroUsize) {}
