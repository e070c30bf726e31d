//! Turns the levels of a band, as [`read`](super::read) leaves them, into samples.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

use super::half::Halves;
use super::idct::write_samples;
use super::layout::{Layout, Plane};
use super::transform::Quantizer;
use crate::jpeg::RANKS;

/// The first levels in zigzag order, which lie in four columns. Most blocks of chroma have no others.
const FEW: usize = 10;

/// Rows of MCUs, as levels.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Band<'a> {
    /// From the first MCU that is wanted on.
    pub levels: In<'a, Quad>,
    /// The picture that the wanted MCUs make.
    pub layout: Layout,
    /// The MCUs from one row of levels to the next.
    pub stride: u32,
    /// The picture's row of MCUs with which the band starts.
    pub top: u32,
}

#[device]
impl Band<'_> {
    /// A phase over a component's part of this block's row of MCUs. `item` gets an 8x8 block for
    /// each lane, and the first one's place among the component's.
    fn for_each_block(
        &self,
        block: &mut Block<32>,
        component: u32,
        item: impl Fn([In<Quad>; LANES as usize], [u32; 2]) + Sync,
    ) {
        let (row, mcu_blocks) = (block.x(), self.layout.mcu_blocks());
        let ([across, down], skipped) = self.layout.blocks_of(component);
        // A row's last lanes take the blocks that follow, or spare ones, which fall in its padding.
        let offsets: [u32; LANES as usize] = array(|lane| {
            let lane = lane as u32;
            8 * ((lane >> (across / 2)) * mcu_blocks + (lane & (across - 1)))
        });
        let items = (self.layout.mcus_along(0) * across).div_ceil(LANES);
        block.for_each_2d(items, down, |x, y| {
            let mcu = row * self.stride + ((x * LANES) >> (across / 2));
            let in_mcu = skipped + y * across + ((x * LANES) & (across - 1));
            let first = 8 * (mcu * mcu_blocks + in_mcu);
            let blocks = array(|lane| self.levels.slice(first + offsets[lane], 8));
            item(blocks, [x * LANES, (self.top + row) * down + y]);
        });
    }
}

/// Writes the samples of a row of MCUs for each block.
#[kernel(shared = 3 * 64 * 4)]
pub fn transform_band(
    block: &mut Block<32>,
    band: Band,
    quantizers: In<Quantizer>,
    planes: Out2d<u8>,
) {
    // Each step is in the half of its word where its level is.
    let steps = block.shared::<i32>(quantizers.len());
    block.fill(steps, |k| quantizers.get(k).step() << (k % 2 * 16));

    for component in 0..band.layout.components {
        let (plane, steps) = (
            band.layout.plane(planes, component),
            steps.slice(64 * component, 64),
        );
        band.for_each_block(block, component, |blocks, at| {
            transform(blocks, steps, plane, at)
        });
    }
}

/// [`transform_band`] at [`half`](super::half) the size.
#[kernel]
pub fn halve_band(block: &mut Block<32>, band: Band, halves: Halves) {
    for component in 0..band.layout.components {
        band.for_each_block(block, component, |blocks, at| {
            let quad = |k: usize| Ints::from_quads(|lane| blocks[lane].get(k as u32));
            halves.write(
                &band.layout,
                component,
                at,
                quad,
                are_zeros(later_levels(blocks)),
            );
        });
    }
}

/// The bits of all the levels of `blocks` after their first 16.
#[device]
fn later_levels(blocks: [In<Quad>; LANES as usize]) -> Ints {
    let mut bits = Ints::splat(0);
    unrolled::<{ LANES as usize }>(|lane| {
        let rest = blocks[lane].slice(2, 6).cast::<Ints>();
        unrolled::<{ 24 / LANES as usize }>(|k| bits = bits | rest.get(k as u32));
    });
    bits
}

#[device]
fn are_zeros(words: Ints) -> bool {
    let zero = Ints::splat(0);
    !(words | (zero - words)).less(zero).any()
}

/// Writes the samples of a block in each lane.
#[device]
fn transform(blocks: [In<Quad>; LANES as usize], steps: Shared<i32>, plane: Plane, at: [u32; 2]) {
    let zero = Ints::splat(0);
    let quad = |k: usize| Ints::from_quads(|lane| blocks[lane].get(k as u32));
    let coefficient = |pairs: &[[Ints; 4]], rank: u32| {
        pairs.as_flattened()[rank as usize / 2].dot_pairs(Ints::splat(steps.get(rank)))
    };

    let first: [_; 2] = array(quad);
    let mut others = later_levels(blocks);
    unrolled::<{ 8 - FEW / 2 }>(|k| others = others | first.as_flattened()[FEW / 2 + k]);
    if are_zeros(others) {
        write_samples::<4>(plane, at, |u, v| match RANKS[u][v] {
            rank if rank < FEW as u32 => coefficient(&first, rank),
            _ => zero,
        });
    } else {
        let pairs: [_; 8] = array(|k| if k < 2 { first[k] } else { quad(k) });
        write_samples::<8>(plane, at, |u, v| coefficient(&pairs, RANKS[u][v]));
    }
}
