//! How a block starts on the CPU, and how it stops when something is wrong.

use core::ffi::c_void;
use core::marker::PhantomData;
use core::ops::Range;
use core::panic::Location;
use std::boxed::Box;
use std::string::{String, ToString};

use super::{Address, observer};
use crate::{Argument, Block, Cause, Index, Tag};

/// One block of a launch, as the runtime hands it to a CPU entry.
#[derive(Clone, Copy)]
pub struct Task {
    /// A pointer to each argument.
    pub arguments: *const *mut c_void,
    /// The block's place in the grid.
    pub block: [u32; 2],
    /// The launch's width and height, in items or blocks.
    pub grid: [u32; 2],
    /// The block's shared memory: initialised, and aligned to 32 bytes.
    pub shared: *mut u8,
    /// The size of `shared`.
    pub shared_bytes: u32,
    /// [`Tag::DIRECT`] or [`Tag::OBSERVED`].
    pub tag: Tag,
}

impl Task {
    /// The items of a row that one task handles, for a kernel that takes an [`Index`].
    pub const ITEMS: u32 = 4096;

    /// Reads an argument, and makes its views usable.
    ///
    /// # Safety
    /// Argument `place` must be a `T`.
    #[inline(always)]
    pub unsafe fn argument<T: Argument>(&self, place: usize) -> T {
        // SAFETY: the caller's promise.
        let mut argument = unsafe { self.arguments.add(place).read().cast::<T>().read() };
        // SAFETY: each tag lies in our copy of the argument.
        argument.visit_views(&mut |tag| unsafe { *tag = self.tag });
        argument
    }

    #[inline(always)]
    fn items(&self) -> Range<u32> {
        let first = self.block[0] * Self::ITEMS;
        first..first.saturating_add(Self::ITEMS).min(self.grid[0])
    }
}

#[inline(always)]
pub fn run_items(task: Task, body: impl Fn(Index)) {
    for x in task.items() {
        observer::thread(task.tag, x);
        body(Index {
            x,
            y: task.block[1],
        });
    }
}

#[inline(always)]
pub fn run_block<'b, const THREADS: usize>(task: Task, body: impl Fn(Block<'b, THREADS>)) {
    let Task {
        block: [x, y],
        grid,
        shared,
        shared_bytes: free_bytes,
        tag,
        ..
    } = task;
    body(Block {
        x,
        y,
        grid,
        free: Address::from_pointer(shared),
        free_bytes,
        tag,
        borrow: PhantomData,
    });
}

/// What a kernel unwinds with when one of the toolkit's checks fails.
#[derive(Debug)]
pub struct Failure {
    /// What went wrong.
    pub message: String,
    /// The line of the kernel that did it.
    pub location: &'static Location<'static>,
}

impl Failure {
    /// Unwinds to the runtime, without the noise of a panic.
    #[cold]
    #[inline(never)]
    pub fn raise(message: String, location: &'static Location<'static>) -> ! {
        std::panic::resume_unwind(Box::new(Self { message, location }))
    }
}

#[cold]
#[inline(never)]
#[track_caller]
pub fn fail(cause: Cause) -> ! {
    Failure::raise(cause.to_string(), Location::caller())
}

#[cold]
#[inline(never)]
#[track_caller]
pub fn fail_misaligned(address: u64, alignment: usize) -> ! {
    Failure::raise(
        std::format!(
            "{}: {address:#x} is not a multiple of {alignment}",
            Cause::Misaligned
        ),
        Location::caller(),
    )
}

pub fn print(line: &core::ffi::CStr) {
    std::println!("{}", line.to_string_lossy());
}
