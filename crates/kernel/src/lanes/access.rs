//! Memory accesses in which each lane has its own address.

use super::{Floats, Ints, LANES};
use crate::fault::{Cause, check};
use crate::{Plain, Quad, Space, View, Writable, array, device, target};

#[device]
impl<S: Space> View<'_, Quad, S> {
    /// Gives lane `l` the four words of quad `first + l * stride`.
    ///
    /// Only the first lane must be in range. Lanes past the end get the first lane's words.
    #[track_caller]
    pub fn get_lanes(self, first: u32, stride: u32) -> [Ints; 4] {
        check(first < self.len(), Cause::OutOfRange);
        let quads: [Quad; LANES as usize] = array(|lane| {
            let index = first as u64 + lane as u64 * stride as u64;
            let index = if index < self.len() as u64 {
                index as u32
            } else {
                first
            };
            // SAFETY: either index is in range.
            unsafe { S::load(self.address_of(index), self.tag) }
        });
        let words = target::quads_to_lanes(quads);
        array(|k| Ints(words[k]))
    }

    /// The reverse of [`get_lanes`](Self::get_lanes). Lanes past the end write nothing.
    #[track_caller]
    pub fn set_lanes(self, first: u32, stride: u32, words: [Ints; 4])
    where
        S: Writable,
    {
        check(first < self.len(), Cause::OutOfRange);
        let quads = target::lanes_to_quads(array(|k| words[k].0));
        crate::unrolled::<{ LANES as usize }>(|lane| {
            let index = first as u64 + lane as u64 * stride as u64;
            if index < self.len() as u64 {
                // SAFETY: just tested.
                unsafe { S::store(self.address_of(index as u32), self.tag, quads[lane]) }
            }
        });
    }

    /// Gives each lane the four words of the quad that it names.
    #[track_caller]
    pub fn gather(self, indices: Ints) -> [Ints; 4] {
        let words = target::quads_to_lanes(self.gather_elements(indices));
        array(|k| Ints(words[k]))
    }

    /// As [`gather`](Self::gather), but an index out of range gives the last quad, with no branch.
    #[track_caller]
    pub fn gather_clamped(self, indices: Ints) -> [Ints; 4] {
        let words = target::quads_to_lanes(self.gather_elements_clamped(indices));
        array(|k| Ints(words[k]))
    }
}

#[device]
impl<S: Writable> View<'_, u32, S> {
    /// Adds 1, atomically, to the element that each lane names: a histogram.
    #[track_caller]
    pub fn tally(self, indices: Ints) {
        for lane in 0..LANES as usize {
            self.atomic_add(indices.lane(lane) as u32, 1);
        }
    }
}

#[device]
impl<T: Plain, S: Space> View<'_, T, S> {
    #[track_caller]
    fn check_lanes(self, indices: Ints) {
        let len = self.len().min(i32::MAX as u32);
        let inside = vector!(
            avx2: !Ints::splat(len as i32 - 1).less(Ints(_mm256_min_epu32(indices.0, _mm256_set1_epi32(i32::MAX)))).any(),
            each: (0..LANES as usize).all(|lane| (indices.lane(lane) as u32) < len),
        );
        check(inside, Cause::OutOfRange);
    }

    #[track_caller]
    fn gather_elements(self, indices: Ints) -> [T; LANES as usize] {
        self.check_lanes(indices);
        // SAFETY: every index is in range.
        array(|lane| unsafe { S::load(self.address_of(indices.lane(lane) as u32), self.tag) })
    }

    #[track_caller]
    fn gather_elements_clamped(self, indices: Ints) -> [T; LANES as usize] {
        check(!self.is_empty(), Cause::OutOfRange);
        let last = self.len() - 1;
        let indices = vector!(
            avx2: Ints(_mm256_min_epu32(indices.0, _mm256_set1_epi32(last as i32))),
            each: Ints::from_fn(|lane| last.min(indices.lane(lane) as u32) as i32),
        );
        // SAFETY: no index is past the last.
        array(|lane| unsafe { S::load(self.address_of(indices.lane(lane) as u32), self.tag) })
    }
}

macro_rules! gathers {
    ($($element:ty => $lanes:ident),*) => {$(
        #[device]
        impl<S: Space> View<'_, $element, S> {
            /// Gives each lane the element that it names: a look-up in a table.
            #[track_caller]
            pub fn gather(self, indices: Ints) -> $lanes {
                let elements = self.gather_elements(indices);
                $lanes::from_fn(|lane| elements[lane].into())
            }

            /// As [`gather`](Self::gather), but an index out of range gives the last element, with
            /// no branch.
            #[track_caller]
            pub fn gather_clamped(self, indices: Ints) -> $lanes {
                let elements = self.gather_elements_clamped(indices);
                $lanes::from_fn(|lane| elements[lane].into())
            }
        }
    )*};
}

gathers!(u8 => Ints, u16 => Ints, i32 => Ints, f32 => Floats);
