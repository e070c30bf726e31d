//! Host memory in huge pages, where the system has them.

use std::alloc::{GlobalAlloc, Layout, System};
use std::ops::Range;

/// The bytes of a huge page.
pub const HUGE: usize = 2 << 20;

/// Asks for huge pages wherever one fits in `memory`. A first touch then costs one fault, not 512.
pub fn prefer_huge(memory: Range<u64>) {
    advise(memory, true);
}

/// Asks for small pages, so that a touch takes little of `memory` that is never used.
pub fn prefer_small(memory: Range<u64>) {
    advise(memory, false);
}

fn advise(memory: Range<u64>, huge: bool) {
    const PAGE: usize = 4 << 10;
    let (start, end) = (memory.start as usize, memory.end as usize);
    if start.next_multiple_of(HUGE) + HUGE <= end {
        // Advice for only a part would split the mapping, which could then not grow in place.
        let start = start / PAGE * PAGE;
        // SAFETY: advice changes no contents.
        #[cfg(target_os = "linux")]
        unsafe {
            libc::madvise(
                std::ptr::with_exposed_provenance_mut(start),
                end - start,
                if huge {
                    libc::MADV_HUGEPAGE
                } else {
                    libc::MADV_NOHUGEPAGE
                },
            )
        };
    }
}

/// The system's allocator, with huge pages for large blocks. A device's buffers always get those.
///
/// ```
/// #[global_allocator]
/// static ALLOCATOR: warpix_runtime::HugePages = warpix_runtime::HugePages;
/// ```
pub struct HugePages;

fn advised(block: *mut u8, bytes: usize) -> *mut u8 {
    if bytes >= 2 * HUGE && !block.is_null() {
        let start = block.expose_provenance() as u64;
        prefer_huge(start..start + bytes as u64);
    }
    block
}

// SAFETY: every block is the system allocator's, and each caller's promises pass on to it.
unsafe impl GlobalAlloc for HugePages {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, bytes: usize) -> *mut u8 {
        // SAFETY: as above.
        advised(unsafe { System.realloc(block, layout, bytes) }, bytes)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}
