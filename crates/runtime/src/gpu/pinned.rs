//! Host memory that the GPU copies to and from by itself.
//!
//! The driver's own allocator takes half a millisecond for each megabyte, and holds up every other
//! thread meanwhile. Huge pages that are merely registered with it take a tenth of that.

use std::alloc::{Layout, alloc, dealloc};

use cust::error::{CudaError, CudaResult};
use cust::memory::{cuda_free_locked, cuda_malloc_locked};
use cust::sys::{self, CUresult};

use crate::pages::{self, HUGE};

fn in_huge_pages(bytes: usize) -> Option<Layout> {
    (Layout::from_size_align(bytes, HUGE).ok()).filter(|_| bytes.is_multiple_of(HUGE))
}

/// `bytes` of zeros, which must be more than none. The GPU must be entered.
pub fn allocate(bytes: usize) -> CudaResult<*mut u8> {
    let Some(layout) = in_huge_pages(bytes) else {
        // SAFETY: any bits are bytes, and the driver hands out pinned pages zeroed.
        return unsafe { cuda_malloc_locked(bytes) };
    };
    // SAFETY: the layout is not empty, and only what it allocates is written and registered.
    unsafe {
        let start = alloc(layout);
        if start.is_null() {
            return Err(CudaError::OutOfMemory);
        }
        pages::prefer_huge(start.addr() as u64..(start.addr() + bytes) as u64);
        start.write_bytes(0, bytes);
        if sys::cuMemHostRegister_v2(start.cast(), bytes, 0) != CUresult::CUDA_SUCCESS {
            dealloc(start, layout);
            return Err(CudaError::OutOfMemory);
        }
        Ok(start)
    }
}

/// # Safety
/// The memory must come from [`allocate`] with this size, and no copy may be using it.
pub unsafe fn free(start: *mut u8, bytes: usize) {
    // SAFETY: the caller's promise. If the context is lost, so is its hold on the memory.
    unsafe {
        if let Some(layout) = in_huge_pages(bytes) {
            let _ = sys::cuMemHostUnregister(start.cast());
            dealloc(start, layout);
        } else {
            let _ = cuda_free_locked(start);
        }
    }
}
