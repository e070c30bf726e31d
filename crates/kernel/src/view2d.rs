//! Bounds-checked rows of elements, and lines through them.

use core::marker::PhantomData;

use crate::fault::{Cause, check, check_range};
use crate::layout::Layout;
use crate::space::Pointer;
use crate::view::{cast_len, check_alignment, view_arguments};
use crate::{
    Argument, Input, Output, Plain, Portable, Scratch, Space, Tag, View, Writable, device,
};

/// Rows that a kernel reads.
pub type In2d<'a, T> = View2d<'a, T, Input>;
/// Rows that a kernel writes, and may read.
pub type Out2d<'a, T> = View2d<'a, T, Output>;
/// Rows in a block's shared memory.
pub type Shared2d<'a, T> = View2d<'a, T, Scratch>;

/// A [`View`] with two dimensions: an [`In2d`], an [`Out2d`] or a [`Shared2d`].
#[derive(Clone, Copy)]
#[repr(C)]
pub struct View2d<'a, T, S: Space> {
    address: S::Address,
    width: u32,
    height: u32,
    /// Bytes from one row to the next.
    pitch: u32,
    tag: Tag,
    borrow: PhantomData<&'a T>,
}

// SAFETY: as for `View`.
unsafe impl<T: Plain, S: Space> Send for View2d<'_, T, S> {}
// SAFETY: as for `View`.
unsafe impl<T: Plain, S: Space> Sync for View2d<'_, T, S> {}

view_arguments!(In2d, Out2d);

#[device]
impl<'a, T: Plain, S: Space> View2d<'a, T, S> {
    /// # Safety
    /// Each of the `height` rows must be aligned for `T`, and hold `width` elements for `'a`.
    pub(crate) unsafe fn new(
        address: S::Address,
        width: u32,
        height: u32,
        pitch: u32,
        tag: Tag,
    ) -> Self {
        Self {
            address,
            width,
            height,
            pitch,
            tag,
            borrow: PhantomData,
        }
    }

    /// Elements in a row.
    pub fn width(self) -> u32 {
        self.width
    }

    /// The number of rows.
    pub fn height(self) -> u32 {
        self.height
    }

    fn address_of(self, x: u32, y: u32) -> S::Address {
        self.address
            .offset((y as u64 * self.pitch as u64) as i64)
            .offset(x as i64 * size_of::<T>() as i64)
    }

    /// # Safety
    /// `x` and `y` must be in range.
    #[track_caller]
    pub(crate) unsafe fn get_unchecked(self, x: u32, y: u32) -> T {
        // SAFETY: the caller's promise.
        unsafe { S::load(self.address_of(x, y), self.tag) }
    }

    /// Reads element `x` of row `y`.
    #[track_caller]
    pub fn get(self, x: u32, y: u32) -> T {
        check((x < self.width) & (y < self.height), Cause::OutOfRange);
        // SAFETY: just checked.
        unsafe { self.get_unchecked(x, y) }
    }

    /// Hints that this element is read soon. It needn't be in range. A GPU, which has other
    /// threads to run while one waits, ignores it.
    pub fn prefetch(self, x: u32, y: u32) {
        vector!(
            avx2: _mm_prefetch::<_MM_HINT_T1>(core::ptr::without_provenance(self.address_of(x, y).bits() as usize)),
            each: _ = (x, y),
        );
    }

    /// Row `y`.
    #[track_caller]
    pub fn row(self, y: u32) -> View<'a, T, S> {
        check(y < self.height, Cause::OutOfRange);
        // SAFETY: the row is one of ours.
        unsafe { View::new(self.address_of(0, y), self.width, self.tag) }
    }

    /// All elements as one run. The rows must follow each other with no gap, as a buffer's do.
    #[track_caller]
    pub fn flatten(self) -> View<'a, T, S> {
        let len = self.width as u64 * self.height as u64;
        check(
            (self.pitch as u64 == self.width as u64 * size_of::<T>() as u64)
                & (len <= u32::MAX as u64),
            Cause::Shape,
        );
        // SAFETY: the rows are one run of `len` elements.
        unsafe { View::new(self.address, len as u32, self.tag) }
    }

    /// `width` by `height` elements, with their top left at `x`, `y`.
    #[track_caller]
    pub fn window(self, x: u32, y: u32, width: u32, height: u32) -> Self {
        check_range(x, width, self.width);
        check_range(y, height, self.height);
        // SAFETY: just checked.
        unsafe { self.window_unchecked(x, y, width, height) }
    }

    /// As [`window`](Self::window), but cut off at the right and bottom edges.
    #[track_caller]
    pub fn tile(self, x: u32, y: u32, width: u32, height: u32) -> Self {
        check((x <= self.width) & (y <= self.height), Cause::OutOfRange);
        let (width, height) = (width.min(self.width - x), height.min(self.height - y));
        // SAFETY: the corner is checked, and the sides stop at the edges.
        unsafe { self.window_unchecked(x, y, width, height) }
    }

    /// # Safety
    /// The window must lie inside.
    unsafe fn window_unchecked(self, x: u32, y: u32, width: u32, height: u32) -> Self {
        Self {
            address: self.address_of(x, y),
            width,
            height,
            ..self
        }
    }

    /// `len` elements from `x`, `y` downwards.
    #[track_caller]
    pub fn column(self, x: u32, y: u32, len: u32) -> Walk<'a, T, S> {
        check(x < self.width, Cause::OutOfRange);
        check_range(y, len, self.height);
        Walk {
            address: self.address_of(x, y),
            step: self.pitch as i64,
            len,
            tag: self.tag,
            borrow: PhantomData,
        }
    }

    /// `len` elements from `x`, `y` on, each `step` from the last.
    #[track_caller]
    pub fn walk(self, x: u32, y: u32, step: [i32; 2], len: u32) -> Walk<'a, T, S> {
        let inside = |from: u32, step: i32, limit: u32| {
            (from < limit)
                & (((from as i64 + step as i64 * (len as i64 - 1)) as u64) < limit as u64)
        };
        check(
            inside(x, step[0], self.width) & inside(y, step[1], self.height),
            Cause::OutOfRange,
        );
        let step = (step[1] as i64 * self.pitch as i64)
            .wrapping_add(step[0] as i64 * size_of::<T>() as i64);
        Walk {
            address: self.address_of(x, y),
            step,
            len,
            tag: self.tag,
            borrow: PhantomData,
        }
    }

    /// The same rows as whole elements of `U`. Each must start aligned for `U`.
    #[track_caller]
    pub fn cast<U: Plain>(self) -> View2d<'a, U, S> {
        check_alignment::<T, U>(self.address.bits());
        check_alignment::<T, U>(self.pitch as u64);
        // SAFETY: the rows are aligned, and their length is rounded down.
        unsafe {
            View2d::new(
                self.address,
                cast_len::<T, U>(self.width),
                self.height,
                self.pitch,
                self.tag,
            )
        }
    }
}

#[device]
impl<T: Plain, S: Writable> View2d<'_, T, S> {
    /// # Safety
    /// `x` and `y` must be in range.
    #[track_caller]
    pub(crate) unsafe fn set_unchecked(self, x: u32, y: u32, value: T) {
        // SAFETY: the caller's promise.
        unsafe { S::store(self.address_of(x, y), self.tag, value) }
    }

    /// Writes element `x` of row `y`.
    #[track_caller]
    pub fn set(self, x: u32, y: u32, value: T) {
        check((x < self.width) & (y < self.height), Cause::OutOfRange);
        // SAFETY: just checked.
        unsafe { self.set_unchecked(x, y, value) }
    }
}

/// Evenly spaced elements of a [`View2d`], such as part of a column. Both ends are checked once.
#[derive(Clone, Copy)]
pub struct Walk<'a, T, S: Space> {
    address: S::Address,
    /// Bytes from one element to the next.
    step: i64,
    len: u32,
    tag: Tag,
    borrow: PhantomData<&'a T>,
}

// SAFETY: as for `View`.
unsafe impl<T: Plain, S: Space> Sync for Walk<'_, T, S> {}

#[device]
impl<T: Plain, S: Space> Walk<'_, T, S> {
    #[track_caller]
    fn address_of(self, index: u32) -> S::Address {
        check(index < self.len, Cause::OutOfRange);
        self.address.offset(self.step.wrapping_mul(index as i64))
    }

    /// Reads an element.
    #[track_caller]
    pub fn get(self, index: u32) -> T {
        // SAFETY: the address is checked.
        unsafe { S::load(self.address_of(index), self.tag) }
    }

    /// Reads elements `N * group` to `N * group + N - 1`, with one check.
    #[track_caller]
    pub fn get_group<const N: usize>(self, group: u32) -> [T; N] {
        check(group < self.len / N as u32, Cause::OutOfRange);
        let first = self
            .address
            .offset(self.step.wrapping_mul(N as i64).wrapping_mul(group as i64));
        // SAFETY: the whole group is in range.
        crate::array(|k| unsafe {
            S::load(first.offset(self.step.wrapping_mul(k as i64)), self.tag)
        })
    }

    /// Calls `step` with each element of `beside`, and the next two of these, with one check for all.
    #[track_caller]
    pub fn for_each_pair<U: Plain>(
        self,
        beside: View<U, impl Space>,
        mut step: impl FnMut([T; 2], U),
    ) {
        check(beside.len() <= self.len / 2, Cause::OutOfRange);
        let mut next = self.address;
        crate::repeat(beside.len(), |index| {
            // SAFETY: there are two elements for each of `beside`, and `repeat` goes in order.
            let pair = unsafe {
                [
                    S::load(next, self.tag),
                    S::load(next.offset(self.step), self.tag),
                ]
            };
            S::read_ahead(next);
            S::read_ahead(next.offset(self.step));
            next = next.offset(self.step.wrapping_mul(2));
            step(pair, beside.get(index));
        });
    }

    /// Writes an element.
    #[track_caller]
    pub fn set(self, index: u32, value: T)
    where
        S: Writable,
    {
        // SAFETY: the address is checked.
        unsafe { S::store(self.address_of(index), self.tag, value) }
    }
}
