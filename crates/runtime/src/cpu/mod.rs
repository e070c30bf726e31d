//! The CPU as a device: commands run at once, and rayon shares out a launch's blocks.

mod checker;
mod cores;
mod panics;

use std::alloc::{Layout, alloc_zeroed, dealloc};
use std::cell::Cell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{copy_nonoverlapping, with_exposed_provenance_mut};

use rayon::prelude::*;
use warpix_kernel::Tag;
use warpix_kernel::host::{Kernel, Task, observe};

use self::checker::Checker;
pub use self::cores::spare_cores;
use crate::backend::{Backend, Place, Rows, Shape, Transfer, Unit};
use crate::{Error, Result, pages};

const ALIGNMENT: usize = 256;
/// Idle cores share a large copy, and above all its first touches of memory, in pieces of this size.
const PIECE_BYTES: usize = pages::HUGE;

pub struct CpuQueue {
    /// What the allocator gave, by aligned address.
    allocations: BTreeMap<u64, Range<u64>>,
    checker: Option<Checker>,
    failure: Option<Error>,
}

fn pointer(address: u64) -> *mut u8 {
    with_exposed_provenance_mut(address as usize)
}

/// A larger alignment would make the allocator touch every page to zero it, so ask for slack instead.
fn layout(bytes: usize) -> Layout {
    Layout::array::<u8>(bytes + ALIGNMENT).expect("a buffer is far smaller than the address space")
}

impl CpuQueue {
    pub fn plain() -> Self {
        Self {
            allocations: BTreeMap::new(),
            checker: None,
            failure: None,
        }
    }

    pub fn checked() -> Self {
        Self {
            checker: Some(Checker::default()),
            ..Self::plain()
        }
    }
}

impl Backend for CpuQueue {
    fn allocate(&mut self, _: Place, bytes: usize) -> Result<u64> {
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc_zeroed(layout(bytes)) }.expose_provenance() as u64;
        if start == 0 {
            return Err(Error::OutOfMemory {
                memory: "host",
                bytes: bytes as u64,
            });
        }
        let address = start.next_multiple_of(ALIGNMENT as u64);
        // A kernel that walks down columns touches a page for each row.
        pages::prefer_huge(address..address + bytes as u64);
        self.allocations
            .insert(address, start..address + bytes as u64);
        Ok(address)
    }

    unsafe fn free(&mut self, _: Place, address: u64, bytes: usize) {
        self.checker
            .iter_mut()
            .for_each(|checker| checker.forget(address as usize));
        let allocation = self
            .allocations
            .remove(&address)
            .expect("only allocations are freed");
        // SAFETY: this is what `allocate` got, with the same layout.
        unsafe { dealloc(pointer(allocation.start), layout(bytes)) }
    }

    fn renew(&mut self, address: u64, bytes: usize) {
        // Its last life may have been a sparse one.
        pages::prefer_huge(address..address + bytes as u64);
        self.checker
            .iter_mut()
            .for_each(|checker| checker.renew(address as usize, bytes));
    }

    fn mark_sparse(&mut self, memory: Range<u64>) {
        pages::prefer_small(memory);
    }

    fn mark_padding(&mut self, start: Rows, bytes: usize, rows: usize) {
        if let Some(checker) = &mut self.checker {
            (0..rows).for_each(|row| checker.mark_written(start.start_of(row), bytes));
        }
    }

    fn first_unwritten(&self, transfer: Transfer) -> Option<usize> {
        self.checker.as_ref()?.first_unwritten(transfer)
    }

    fn allocation(&self, address: u64) -> Result<Range<u64>> {
        Ok(address..self.allocations[&address].end)
    }

    unsafe fn copy(&mut self, transfer: Transfer) -> Result<()> {
        let Transfer {
            from,
            to,
            row_bytes,
            rows,
        } = transfer;
        let pieces = row_bytes.div_ceil(PIECE_BYTES);
        let copy_piece = |piece: usize| {
            let (row, offset) = (piece / pieces, piece % pieces * PIECE_BYTES);
            let start = |side: Rows| pointer((side.start_of(row) + offset) as u64);
            // SAFETY: the caller vouches for both sides, and no two pieces overlap.
            unsafe {
                copy_nonoverlapping(start(from), start(to), PIECE_BYTES.min(row_bytes - offset))
            };
        };
        if row_bytes * rows > 2 * PIECE_BYTES && spare_cores() > 1 {
            let _busy = cores::Busy::new();
            (0..rows * pieces).into_par_iter().for_each(copy_piece);
        } else {
            (0..rows * pieces).for_each(copy_piece);
        }
        if let Some(checker) = &mut self.checker {
            checker.copy(transfer);
        }
        Ok(())
    }

    unsafe fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the caller vouches for the bytes.
        unsafe { pointer(address).write_bytes(0, bytes) };
        self.checker
            .iter_mut()
            .for_each(|checker| checker.mark_written(address as usize, bytes));
        Ok(())
    }

    unsafe fn launch(
        &mut self,
        kernel: &'static Kernel,
        shape: Shape,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        if self.failure.is_none() {
            let launch = Launch {
                kernel,
                shape,
                arguments: &arguments[1..],
            };
            self.failure = match &mut self.checker {
                Some(checker) => launch.run_checked(checker).err(),
                None => launch.run().err(),
            };
        }
        Ok(())
    }

    fn finish(&mut self) -> Result<()> {
        self.failure.take().map_or(Ok(()), Err)
    }
}

/// A kernel with arguments that `Backend::launch` was promised are its own.
struct Launch<'a> {
    kernel: &'static Kernel,
    shape: Shape,
    arguments: &'a [*mut c_void],
}

// SAFETY: the arguments are only read, and every `Argument` is `Sync`.
unsafe impl Sync for Launch<'_> {}

#[derive(Clone, Copy)]
#[repr(align(64))]
struct CacheLine(#[expect(dead_code, reason = "kernels reach it by address")] [u8; 64]);

thread_local! {
    static SHARED_MEMORY: Cell<Vec<CacheLine>> = const { Cell::new(Vec::new()) };
}

impl Launch<'_> {
    fn tasks_across(&self) -> u64 {
        if self.shape.unit == Unit::Item {
            self.shape.width.div_ceil(Task::ITEMS)
        } else {
            self.shape.width
        }
        .into()
    }

    fn tasks(&self) -> Range<u64> {
        0..self.tasks_across() * self.shape.height as u64
    }

    /// Runs `body` on task `number`, with this thread's shared memory.
    fn with_task(&self, number: u64, tag: Tag, body: impl FnOnce(Task)) -> Result<()> {
        let Shape {
            width,
            height,
            shared_bytes,
            ..
        } = self.shape;
        let mut shared = SHARED_MEMORY.take();
        shared.resize(
            shared.len().max(shared_bytes.div_ceil(64) as usize),
            CacheLine([0; 64]),
        );
        let task = Task {
            arguments: self.arguments.as_ptr(),
            block: [
                (number % self.tasks_across()) as u32,
                (number / self.tasks_across()) as u32,
            ],
            grid: [width, height],
            shared: shared.as_mut_ptr().cast(),
            shared_bytes,
            tag,
        };
        let result = panics::catch(self.kernel, || body(task));
        SHARED_MEMORY.set(shared);
        result
    }

    fn run(&self) -> Result<()> {
        // SAFETY: the arguments are the kernel's, and the shared memory is this thread's.
        let run =
            |number| self.with_task(number, Tag::DIRECT, |task| unsafe { self.kernel.run(task) });
        let (_busy, mut tasks) = (cores::Busy::new(), self.tasks());
        // Waking other threads costs more than a few blocks do. And where other streams keep the
        // cores busy, it would only take the data out of this one's cache.
        while tasks.end - tasks.start <= 2 || cores::share(0) < 2 {
            match tasks.next() {
                Some(number) => run(number)?,
                None => return Ok(()),
            }
        }
        tasks.into_par_iter().try_for_each(run)
    }

    fn run_checked(&self, checker: &mut Checker) -> Result<()> {
        checker.start_launch(self.tasks_across());
        self.tasks().try_for_each(|number| {
            self.with_task(number, Tag::OBSERVED, |task| {
                checker.start_block(number, task.shared.addr(), task.shared_bytes as usize);
                // SAFETY: as in `run`.
                observe(checker, || unsafe { self.kernel.run(task) });
            })
        })
    }
}
