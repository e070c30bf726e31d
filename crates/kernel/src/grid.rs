//! How much work a launch is, and which part of it a kernel is handed.

use crate::target;

/// A launch of a kernel that takes an [`Index`]: one call for each item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Items {
    /// Items in a row.
    pub width: u32,
    /// Rows of items.
    pub height: u32,
}

impl Items {
    /// `count` items in a row.
    pub const fn new(count: u32) -> Self {
        Self::new_2d(count, 1)
    }

    /// `width` by `height` items.
    pub const fn new_2d(width: u32, height: u32) -> Self {
        Self { width, height }
    }
}

/// A launch of a kernel that takes a [`Block`](crate::Block).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Blocks {
    /// Blocks in a row.
    pub width: u32,
    /// Rows of blocks.
    pub height: u32,
    /// Bytes of shared memory for each block, besides those that the kernel declares.
    pub shared: u32,
}

impl Blocks {
    /// `count` blocks in a row.
    pub const fn new(count: u32) -> Self {
        Self::new_2d(count, 1)
    }

    /// `width` by `height` blocks.
    pub const fn new_2d(width: u32, height: u32) -> Self {
        Self {
            width,
            height,
            shared: 0,
        }
    }

    /// Gives each block `bytes` more of shared memory.
    pub const fn with_shared(self, bytes: u32) -> Self {
        Self {
            shared: bytes,
            ..self
        }
    }
}

/// The one item that a call of a simple kernel handles. It indexes a view by its `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Index {
    /// The item's place in its row.
    pub x: u32,
    /// The item's row.
    pub y: u32,
}

/// The hidden first parameter of every PTX entry.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Header {
    /// Where a failing thread leaves its location. The builder relies on this coming first.
    pub fault_slot: u64,
    /// The grid's width, in items or in blocks. The builder relies on this coming second.
    pub width: u32,
    /// The grid's height.
    pub height: u32,
}

/// A kernel's first parameter: [`Index`] or [`Block`](crate::Block).
#[diagnostic::on_unimplemented(
    message = "a kernel's first parameter is `i: Index` or `block: &mut Block`"
)]
pub trait Worker<Grid>: Sized {
    /// GPU threads in a block.
    const THREADS: u32;

    /// Calls `body` for this thread's or this task's share of the launch.
    ///
    /// # Safety
    /// Only a kernel's entry may call this, once.
    #[doc(hidden)]
    unsafe fn run(start: target::Start, body: impl Fn(Self));
}

impl Worker<Items> for Index {
    const THREADS: u32 = 256;

    #[inline(always)]
    unsafe fn run(start: target::Start, body: impl Fn(Self)) {
        target::run_items(start, body);
    }
}
