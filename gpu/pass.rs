//! One pass over an image, in which each group of pixels makes the same group of the result.
//!
//! A block takes a run of groups, padding and all. A lane's results lie a whole group apart, and a
//! GPU is slow to store like that, so they go through shared memory and leave in order.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

use crate::pixels::Pixels;
use crate::sample::Sample;

/// GPU threads in a block.
pub const THREADS: usize = 128;
/// Groups for each block, which needs shared memory for their results.
pub const GROUPS: PerDevice<u32> = PerDevice {
    gpu: THREADS as u32,
    cpu: 1024,
};

/// An image and its result, which have the same size and type of sample.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Pass<'a> {
    /// The image's padded rows, as one run.
    pub source: In<'a, Quad>,
    /// The result's.
    pub out: Out<'a, Quad>,
    /// The channels of the image, and of the result.
    pub channels: [u32; 2],
    /// Groups in the image.
    pub groups: u32,
    /// Groups in a padded row.
    pub groups_in_row: u32,
}

/// Where each lane's first pixel lies in the image.
#[derive(Clone, Copy)]
pub struct Place {
    /// Its column.
    pub x: Ints,
    /// Its row.
    pub y: Ints,
}

#[device]
impl Pass<'_> {
    /// Stores what `change` makes of this block's pixels.
    pub fn run<S: Sample>(
        self,
        block: &mut Block<THREADS>,
        change: impl Fn(&mut Pixels<S>, Place) + Sync,
    ) {
        // Blocks start from the bottom, where the kernel before may have left rows in the cache.
        let first = (block.grid()[0] - 1 - block.x()) * GROUPS.here();
        let (groups, [from, to]) = (GROUPS.here().min(self.groups - first), self.channels);
        let (source, out) = (
            self.source.slice(first * from, groups * from),
            self.out.slice(first * to, groups * to),
        );
        let in_row = self.groups_in_row.max(1);
        let staged = block.shared::<Quad>(groups * to);

        block.for_each(groups.div_ceil(LANES), |item| {
            let mut pixels = Pixels::<S>::load(source, item * LANES, from);
            let group = |lane: usize| first + item * LANES + lane as u32;
            let x = Ints::from_fn(|lane| (group(lane) % in_row * Pixels::<S>::COUNT) as i32);
            let y = Ints::from_fn(|lane| (group(lane) / in_row) as i32);
            change(&mut pixels, Place { x, y });
            pixels.store(staged, item * LANES, to);
        });

        let (staged, out) = (staged.rows(groups, to), out.rows(groups, to));
        block.for_each(groups, |x| {
            unrolled::<4>(|y| {
                if (y as u32) < to {
                    out.set(x, y as u32, staged.get(x, y as u32));
                }
            });
        });
    }
}
