//! Host memory in huge pages, where the system has them.

use std::ops::Range;
use std::ptr::with_exposed_provenance_mut;

/// The bytes of a huge page.
pub const HUGE: usize = 2 << 20;

/// Asks for huge pages wherever one fits in `memory`. A first touch then costs one fault, not 512.
pub fn prefer_huge(memory: Range<u64>) {
    let start = (memory.start as usize).next_multiple_of(HUGE);
    let end = memory.end as usize / HUGE * HUGE;
    if start < end {
        // SAFETY: advice changes no contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(
                with_exposed_provenance_mut(start),
                end - start,
                libc::MADV_HUGEPAGE,
            )
        };
    }
}
