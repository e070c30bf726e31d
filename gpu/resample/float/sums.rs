//! Tables of weights, and the sums of a group of outputs.

use warpix_kernel::lanes::Floats;
use warpix_kernel::prelude::*;

use crate::sample::Sample;

/// Neighbouring outputs that share one window of the source, and so its loads.
pub const GROUP: usize = 4;

/// For each of four neighbouring source samples, what it weighs in each output of a group.
#[derive(Clone, Copy, Default, Portable)]
#[repr(C, align(16))]
pub struct Batch(pub [[f32; GROUP]; 4]);

/// The weights along one axis.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Axis<'a> {
    /// Where each group's window starts. They never go down.
    pub first: In<'a, i32>,
    /// The source sample nearest to each output of each group.
    pub centers: In<'a, [u32; GROUP]>,
    /// `batches` entries for each group.
    pub weights: In<'a, Batch>,
    /// A quarter of the length of a window.
    pub batches: u32,
    /// From one group's weights to the next one's: zero if they are all alike, as in a blur.
    pub stride: u32,
}

/// One group's part of an [`Axis`].
#[derive(Clone, Copy)]
pub(super) struct Window<'a> {
    pub first: i32,
    centers: In<'a, [u32; GROUP]>,
    group: u32,
    pub weights: In<'a, Batch>,
}

#[device]
impl<'a> Axis<'a> {
    /// The rows of a last tile may ask for a group past the end, and get the last.
    pub(super) fn window(&self, group: u32) -> Window<'a> {
        let group = group.min(self.first.len() - 1);
        Window {
            first: self.first.get(group),
            centers: self.centers,
            group,
            weights: self.weights.slice(group * self.stride, self.batches),
        }
    }
}

/// `N` sums for each output of a group.
#[derive(Clone, Copy)]
pub(super) struct Sums<const N: usize> {
    sums: [[Floats; N]; GROUP],
    /// Whether each sum is of differences from its base, the source sample nearest to it. A flat
    /// colour then stays exactly flat, however long the window.
    from_bases: bool,
    bases: [[Floats; N]; GROUP],
    /// Whether samples can be NaN or infinite, and so must be left out where they weigh nothing.
    skips_zeros: bool,
}

#[device]
impl<const N: usize> Sums<N> {
    /// `samples(place)` reads the source.
    pub fn new<S: Sample, const THOROUGH: bool>(
        window: Window,
        samples: impl Fn(u32) -> [Floats; N],
    ) -> Self {
        let zeros = [[Floats::splat(0.0); N]; GROUP];
        let (from_bases, mut bases) = (THOROUGH && S::BITS > 8, zeros);
        if from_bases {
            let centers = window.centers.get(window.group);
            gpu_unrolled::<GROUP>(|output| bases[output] = samples(centers[output]));
        }
        Self {
            sums: zeros,
            from_bases,
            bases,
            skips_zeros: THOROUGH && S::BITS == 32,
        }
    }

    pub fn add(&mut self, samples: [Floats; N], weights: [f32; GROUP]) {
        unrolled::<GROUP>(|output| {
            if self.skips_zeros && weights[output] == 0.0 {
                return;
            }
            self.sums[output] = array(|k| {
                let term = match self.from_bases {
                    true => samples[k] - self.bases[output][k],
                    false => samples[k],
                };
                term.fma(Floats::splat(weights[output]), self.sums[output][k])
            });
        });
    }

    pub fn total(&self) -> [[Floats; N]; GROUP] {
        match self.from_bases {
            true => array(|output| array(|k| self.bases[output][k] + self.sums[output][k])),
            false => self.sums,
        }
    }
}
