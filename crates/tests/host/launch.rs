//! A launch allocates nothing.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

use warpix_runtime::{Items, Result, Stream};
use warpix_test_kernels::races::copy;
use warpix_testing::device_test;

thread_local! {
    static ALLOCATIONS: Cell<usize> = const { Cell::new(0) };
}

struct Counting;

#[global_allocator]
static ALLOCATOR: Counting = Counting;

// SAFETY: the system's allocator does the work.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        // SAFETY: the caller's promise.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, start: *mut u8, layout: Layout) {
        // SAFETY: the caller's promise.
        unsafe { System.dealloc(start, layout) }
    }
}

#[device_test(cpu, gpu)]
fn only_the_first_launch_allocates(stream: &Stream) -> Result<()> {
    let at_start = ALLOCATIONS.get();
    let (from, mut to) = (stream.zeroed(1)?, stream.buffer(1)?);
    let mut launch = |_| stream.launch(Items::new(1), copy(from.view(), to.view_mut()));
    launch(0)?;
    let after_one = ALLOCATIONS.get();
    (1..10_000).try_for_each(launch)?;
    stream.finish()?;
    assert!(after_one > at_start, "the counter must work");
    assert_eq!(ALLOCATIONS.get(), after_one);
    Ok(())
}
