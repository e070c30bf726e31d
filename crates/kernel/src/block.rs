//! A block of threads, and the phases that it runs.

use core::marker::PhantomData;

use crate::fault::{Cause, check};
use crate::lanes::BYTES;
use crate::space::Pointer;
use crate::target::{self, SharedAddress};
use crate::{
    Blocks, Plain, Shared, Shared2d, Tag, View, View2d, Worker, Writable, device, unrolled,
};

/// One block of a launch, with `THREADS` threads on a GPU.
///
/// Each method that takes a closure is a **phase**. On a GPU the threads share its items, and then
/// wait for each other. On the CPU it is a plain loop. What one phase writes, the next can read.
///
/// Code between phases runs on every thread alike, so it may read memory but must not write it,
/// and the next phase must not overwrite what it read. The checked mode reports both mistakes.
pub struct Block<'b, const THREADS: usize = 256> {
    pub(crate) x: u32,
    pub(crate) y: u32,
    pub(crate) grid: [u32; 2],
    /// The shared memory not yet taken.
    pub(crate) free: SharedAddress,
    pub(crate) free_bytes: u32,
    pub(crate) tag: Tag,
    pub(crate) borrow: PhantomData<&'b mut u8>,
}

/// A value for each thread that lives from one phase to the next: on a GPU, in its registers.
pub struct PerThread<T, const THREADS: usize = 256>(target::Values<T, THREADS>);

impl<const THREADS: usize> Worker<Blocks> for Block<'_, THREADS> {
    const THREADS: u32 = {
        assert!(
            THREADS.is_multiple_of(32) && THREADS >= 32 && THREADS <= 1024,
            "a block has 32 to 1024 threads, in steps of 32"
        );
        THREADS as u32
    };

    #[inline(always)]
    unsafe fn run(start: target::Start, body: impl Fn(Self)) {
        target::run_block(start, body);
    }
}

#[device]
impl<'b, const THREADS: usize> Block<'b, THREADS> {
    #[doc(hidden)]
    pub fn confine(self, _life: &'b ()) -> Self {
        self
    }

    /// This block's place in its row of the grid.
    pub fn x(&self) -> u32 {
        self.x
    }

    /// This block's row of the grid.
    pub fn y(&self) -> u32 {
        self.y
    }

    /// The grid's width and height, in blocks.
    pub fn grid(&self) -> [u32; 2] {
        self.grid
    }

    /// Takes `len` elements of shared memory, not yet written. Each call takes a multiple of 32 bytes.
    #[track_caller]
    pub fn shared<T: Plain>(&mut self, len: u32) -> Shared<'b, T> {
        const {
            assert!(
                align_of::<T>() <= 32,
                "shared memory is aligned to 32 bytes"
            )
        };
        let bytes = (len as u64 * size_of::<T>() as u64 + 31) & !31;
        check(bytes <= self.free_bytes as u64, Cause::SharedMemory);
        let address = self.free;
        self.free = address.offset(bytes as i64);
        self.free_bytes -= bytes as u32;
        // SAFETY: these bytes are aligned, inside the block's memory, and handed out once.
        unsafe { View::new(address, len, self.tag) }
    }

    /// Takes `width` by `height` elements of shared memory, not yet written.
    #[track_caller]
    pub fn shared_2d<T: Plain>(&mut self, width: u32, height: u32) -> Shared2d<'b, T> {
        self.shared(width.wrapping_mul(height)).rows(width, height)
    }

    /// A phase: `item(i)` for each `i` below `count`, in any order.
    #[track_caller]
    pub fn for_each(&mut self, count: u32, item: impl Fn(u32) + Sync) {
        target::for_each::<THREADS>(self.tag, count, item);
    }

    /// A phase: `item(x, y)` for each place in a rectangle. Neighbouring threads get neighbouring `x`.
    #[track_caller]
    pub fn for_each_2d(&mut self, width: u32, height: u32, item: impl Fn(u32, u32) + Sync) {
        target::for_each_2d::<THREADS>(self.tag, width, height, item);
    }

    /// A phase that sets each element of `view` to `element(i)`. Its writes can't race in the block.
    #[track_caller]
    pub fn fill<T: Plain, S: Writable>(
        &mut self,
        view: View<T, S>,
        element: impl Fn(u32) -> T + Sync,
    ) {
        self.for_each(view.len(), |i| view.set(i, element(i)));
    }

    /// [`fill`](Self::fill) in two dimensions.
    #[track_caller]
    pub fn fill_2d<T: Plain, S: Writable>(
        &mut self,
        view: View2d<T, S>,
        element: impl Fn(u32, u32) -> T + Sync,
    ) {
        self.fill_rows(view, |x, y| [element(x, y)]);
    }

    /// As [`fill_2d`](Self::fill_2d), but item `(x, group)` gives column `x` of `ROWS` rows at once.
    #[track_caller]
    pub fn fill_rows<T: Plain, S: Writable, const ROWS: usize>(
        &mut self,
        view: View2d<T, S>,
        elements: impl Fn(u32, u32) -> [T; ROWS] + Sync,
    ) {
        check(view.height().is_multiple_of(ROWS as u32), Cause::Shape);
        self.for_each_2d(view.width(), view.height() / ROWS as u32, |x, group| {
            let elements = elements(x, group);
            // SAFETY: `x` is below the width, and each group's rows are below the height.
            unrolled::<ROWS>(|row| unsafe {
                view.set_unchecked(x, group * ROWS as u32 + row as u32, elements[row])
            });
        });
    }

    /// A phase that gives each thread a value to keep.
    pub fn per_thread<T: Copy>(
        &mut self,
        value: impl Fn(u32) -> T + Sync,
    ) -> PerThread<T, THREADS> {
        PerThread(target::create(self.tag, value))
    }

    /// A phase in which each thread works on its own value.
    pub fn with<T: Copy>(
        &mut self,
        values: &mut PerThread<T, THREADS>,
        item: impl Fn(u32, &mut T) + Sync,
    ) {
        target::with(self.tag, &mut values.0, item);
    }

    /// A phase that combines `value(i)` for each `i` below `count`, and gives every thread the result.
    ///
    /// `combine` must be commutative. The order is fixed, so a float sum is the same on every device.
    pub fn reduce<T: Plain>(
        &mut self,
        count: u32,
        identity: T,
        combine: impl Fn(T, T) -> T + Sync,
        value: impl Fn(u32) -> T + Sync,
    ) -> T {
        const { assert_exchangeable::<T>() };
        target::reduce::<T, THREADS>(self.tag, count, identity, combine, value)
    }

    /// A prefix sum over one item for each thread, with any associative `combine`.
    ///
    /// In a first phase `value(i)` gives a value, and a state to keep. In a second, `then` gets `i`,
    /// the combination of the values before it, and the state. The result combines them all.
    pub fn scan<T: Plain, State: Copy>(
        &mut self,
        identity: T,
        combine: impl Fn(T, T) -> T + Sync,
        value: impl Fn(u32) -> (T, State) + Sync,
        then: impl Fn(u32, T, State) + Sync,
    ) -> T {
        const { assert_exchangeable::<T>() };
        target::scan::<T, State, THREADS>(self.tag, identity, combine, value, then)
    }

    /// A phase that turns [`BYTES`] long rows of `from` into the columns of `to`, whose rows are one
    /// vector each. The length of the long rows must be a multiple of [`BYTES`].
    #[track_caller]
    pub fn transpose(&mut self, from: Shared2d<u8>, to: Shared2d<u8>) {
        let turned =
            (from.height() == BYTES) & (to.width() == BYTES) & (to.height() == from.width());
        check(turned & from.width().is_multiple_of(BYTES), Cause::Shape);
        // SAFETY: the shapes were just checked.
        unsafe { target::transpose(self, from, to) }
    }

    /// The reverse of [`transpose`](Self::transpose). `to` may lack the last rows, and its width
    /// must be a multiple of 4 on a GPU and of [`BYTES`] on the CPU.
    #[track_caller]
    pub fn transpose_back<S: Writable>(&mut self, from: Shared2d<u8>, to: View2d<u8, S>) {
        let turned =
            (from.width() == BYTES) & (to.height() <= BYTES) & (to.width() <= from.height());
        check(
            turned & to.width().is_multiple_of(target::TRANSPOSE_STORE),
            Cause::Shape,
        );
        // SAFETY: the shapes were just checked.
        unsafe { target::transpose_back(self, from, to) }
    }
}

const fn assert_exchangeable<T>() {
    assert!(
        size_of::<T>().is_multiple_of(4) && size_of::<T>() <= 64,
        "threads exchange 4 to 64 bytes, in steps of 4"
    );
}
