//! Memory accesses in which neighbouring lanes take neighbouring elements.

use super::LANES;
use crate::fault::{Cause, check};
use crate::{Plain, Space, View, Writable, device};

/// An element for each lane.
pub type Run<T> = [T; LANES as usize];

#[device]
impl<T: Plain, S: Space> View<'_, T, S> {
    /// How many lanes have an element, from `first` on.
    #[track_caller]
    fn lanes_from(self, first: u32) -> u32 {
        check(first < self.len(), Cause::OutOfRange);
        if LANES == 1 {
            1
        } else {
            (self.len() - first).min(LANES)
        }
    }

    /// Gives lane `l` element `first + l`, in one load, which needs only the alignment of `T`.
    ///
    /// Only the first lane must be in range. Lanes past the end get the last element.
    #[track_caller]
    pub fn get_run(self, first: u32) -> Run<T> {
        let lanes = self.lanes_from(first);
        if lanes == LANES {
            // SAFETY: every lane is in range.
            return unsafe { S::load(self.address_of(first), self.tag) };
        }
        self.get_short_run(first, lanes)
    }

    /// The reverse of [`get_run`](Self::get_run). Lanes past the end write nothing.
    #[track_caller]
    pub fn set_run(self, first: u32, run: Run<T>)
    where
        S: Writable,
    {
        let lanes = self.lanes_from(first);
        if lanes == LANES {
            // SAFETY: every lane is in range.
            return unsafe { S::store(self.address_of(first), self.tag, run) };
        }
        self.set_short_run(first, lanes, run);
    }
}

// Only the end of a view needs these, so they stay out of a kernel's loops.
impl<T: Plain, S: Space> View<'_, T, S> {
    #[cold]
    #[inline(never)]
    #[track_caller]
    fn get_short_run(self, first: u32, lanes: u32) -> Run<T> {
        core::array::from_fn(|lane| self.get(first + (lane as u32).min(lanes - 1)))
    }

    #[cold]
    #[inline(never)]
    #[track_caller]
    fn set_short_run(self, first: u32, lanes: u32, run: Run<T>)
    where
        S: Writable,
    {
        (0..lanes).for_each(|lane| self.set(first + lane, run[lane as usize]));
    }
}
