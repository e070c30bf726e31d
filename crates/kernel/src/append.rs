//! A phase whose items each add a varying amount to one output, in order.
//!
//! On a GPU the threads measure their items, a scan tells each where its part goes, and they all
//! write at once. The CPU takes the items in order, so it just writes. The checked mode does what
//! the GPU does, and so finds a wrong measure.

use crate::fault::{Cause, check};
use crate::{Block, Out, PerDevice, Plain, Tag, View, Writable, device, target};

/// What [`Block::append`] extends: a [`List`] or [`Bits`].
pub trait Appendable: Copy + Sync {
    /// Whether neighbouring parts can share a word of memory.
    #[doc(hidden)]
    const HAS_SEAMS: bool = false;

    /// How many elements or bits have been appended.
    fn count(&self) -> u32;

    /// A writer that starts `offset` further on.
    #[doc(hidden)]
    fn part(&self, offset: u32) -> Self;

    /// Writes what is pending, except to a word that an earlier part began.
    #[doc(hidden)]
    fn flush(&mut self) {}

    /// Adds this part's share to that word, in a later phase.
    #[doc(hidden)]
    fn close_seam(&self) {}
}

#[device]
fn is_in_order(tag: Tag) -> bool {
    const ONE_THREAD: PerDevice<bool> = PerDevice {
        gpu: false,
        cpu: true,
    };
    ONE_THREAD.here() && tag == Tag::DIRECT
}

#[device]
impl<const THREADS: usize> Block<'_, THREADS> {
    /// A phase that extends `to` by each of `count` items, in order.
    ///
    /// `measure(i)` says how many elements or bits item `i` adds, and gives a state, from which
    /// `write` must add just that many. An item is measured before it or a later one is written, so
    /// the output may overwrite the input, as long as it never gets ahead of it.
    #[track_caller]
    pub fn append<A: Appendable, State: Copy>(
        &mut self,
        to: &mut A,
        count: u32,
        measure: impl Fn(u32) -> (u32, State) + Sync,
        write: impl Fn(State, &mut A) + Sync,
    ) {
        if is_in_order(self.tag) {
            for i in 0..count {
                write(measure(i).1, to);
            }
            return to.flush();
        }
        let mut all_measured = true;
        for round in 0..count.div_ceil(THREADS as u32) {
            let (first, start) = (round * THREADS as u32, *to);
            let mut parts = target::Values::<A, THREADS>::splat(start.part(0));
            let total = target::scan::<u32, _, THREADS>(
                self.tag,
                0,
                |a, b| a.wrapping_add(b),
                |thread| {
                    let item = (thread < count - first).then(|| measure(first + thread));
                    (item.map_or(0, |(len, _)| len), item)
                },
                |thread, before, item| {
                    let Some((len, state)) = item else { return };
                    let mut part = start.part(before);
                    let end = part.count().wrapping_add(len);
                    write(state, &mut part);
                    all_measured &= part.count() == end;
                    part.flush();
                    *parts.of(thread) = part;
                },
            );
            if A::HAS_SEAMS {
                target::with(self.tag, &mut parts, |_, part| part.close_seam());
            }
            *to = start.part(total);
        }
        check(all_measured, Cause::Measure);
    }
}

/// A view that fills from its start, element by element.
#[derive(Clone, Copy)]
pub struct List<'a, T, S: Writable> {
    room: View<'a, T, S>,
    count: u32,
}

// SAFETY: it is a view and a number.
unsafe impl<T: Plain, S: Writable> Sync for List<'_, T, S> {}

#[device]
impl<'a, T: Plain, S: Writable> List<'a, T, S> {
    /// An empty list that may fill `room`.
    pub fn new(room: View<'a, T, S>) -> Self {
        Self { room, count: 0 }
    }

    /// Adds an element, inside [`Block::append`].
    #[track_caller]
    pub fn push(&mut self, value: T) {
        self.room.set(self.count, value);
        self.count += 1;
    }

    /// The elements so far.
    #[track_caller]
    pub fn filled(&self) -> View<'a, T, S> {
        self.room.slice(0, self.count)
    }
}

#[device]
impl<T: Plain, S: Writable> Appendable for List<'_, T, S> {
    fn count(&self) -> u32 {
        self.count
    }

    fn part(&self, offset: u32) -> Self {
        Self {
            count: self.count.wrapping_add(offset),
            ..*self
        }
    }
}

/// Words that fill bit by bit, each from its top. The rest of the last word is zero.
///
/// The thread that has a word's first bit stores the word, and the others add theirs afterwards, so
/// the words needn't be cleared.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    room: Out<'a, u64>,
    count: u32,
    /// Our bits of the word that is filling.
    pending: u64,
    /// The word that an earlier part began, or `NO_SEAM`, and our bits of it.
    seam: (u32, u64),
}

const NO_SEAM: u32 = u32::MAX;

#[device]
impl<'a> Bits<'a> {
    /// No bits yet. `room` must hold at least one bit more than is put.
    pub fn new(room: Out<'a, u64>) -> Self {
        Self {
            room,
            count: 0,
            pending: 0,
            seam: (NO_SEAM, 0),
        }
    }

    /// Adds `value`, which fits in `len` bits, inside [`Block::append`]. `len` is at most 64.
    #[track_caller]
    pub fn put(&mut self, value: u64, len: u32) {
        let (top, used) = (value.wrapping_shl(64 - len), self.count % 64);
        self.pending |= top >> used;
        let is_full = used + len >= 64;
        // A needless store costs the CPU less than a branch that it can't predict.
        if is_full || is_in_order(self.room.tag) {
            self.store();
        }
        self.pending =
            core::hint::select_unpredictable(is_full, top << 1 << (63 - used), self.pending);
        self.count += len;
    }

    /// The words so far.
    #[track_caller]
    pub fn filled(&self) -> Out<'a, u64> {
        self.room.slice(0, self.count.div_ceil(64))
    }

    #[track_caller]
    fn store(&mut self) {
        if self.count / 64 == self.seam.0 {
            self.seam.1 = self.pending;
        } else {
            self.room.set(self.count / 64, self.pending);
        }
    }
}

#[device]
impl Appendable for Bits<'_> {
    const HAS_SEAMS: bool = true;

    fn count(&self) -> u32 {
        self.count
    }

    fn part(&self, offset: u32) -> Self {
        let count = self.count.wrapping_add(offset);
        let is_aligned = count.is_multiple_of(64);
        Self {
            count,
            seam: (if is_aligned { NO_SEAM } else { count / 64 }, 0),
            ..Self::new(self.room)
        }
    }

    fn flush(&mut self) {
        if !self.count.is_multiple_of(64) {
            self.store();
        }
    }

    fn close_seam(&self) {
        let (word, bits) = self.seam;
        if bits != 0 {
            self.room.atomic_or(word, bits);
        }
    }
}
