//! Turns the levels of a band, as [`read`](super::read) leaves them, into samples.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

use super::idct::write_samples;
use super::layout::{Layout, Plane};
use super::transform::Quantizer;
use crate::jpeg::RANKS;

/// The first levels in zigzag order, which lie in four columns. Most blocks of chroma have no others.
const FEW: usize = 10;

/// Writes the samples of a row of MCUs for each block. The band starts with row `top`.
#[kernel(shared = 3 * 64 * 4)]
pub fn transform_band(
    block: &mut Block<32>,
    levels: In<Quad>,
    quantizers: In<Quantizer>,
    layout: Layout,
    top: u32,
    planes: Out2d<u8>,
) {
    // Each step is in the half of its word where its level is.
    let steps = block.shared::<i32>(quantizers.len());
    block.fill(steps, |k| quantizers.get(k).step() << (k % 2 * 16));

    let (row, mcus_across, mcu_blocks) = (block.x(), layout.mcus_along(0), layout.mcu_blocks());
    for component in 0..layout.components {
        let ([across, down], skipped) = layout.blocks_of(component);
        let (plane, steps) = (
            layout.plane(planes, component),
            steps.slice(64 * component, 64),
        );
        // A row's last lanes take blocks of the next row, or spare ones, which fall in its padding.
        let offsets: [u32; LANES as usize] = array(|lane| {
            let lane = lane as u32;
            8 * ((lane >> (across / 2)) * mcu_blocks + (lane & (across - 1)))
        });
        let items = (mcus_across * across).div_ceil(LANES);
        block.for_each_2d(items, down, |item, y| {
            let mcu = row * mcus_across + ((item * LANES) >> (across / 2));
            let in_mcu = skipped + y * across + ((item * LANES) & (across - 1));
            let first = 8 * (mcu * mcu_blocks + in_mcu);
            let blocks: [_; LANES as usize] = array(|lane| levels.slice(first + offsets[lane], 8));
            transform(blocks, steps, plane, [item * LANES, (top + row) * down + y]);
        });
    }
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
    let mut others = zero;
    unrolled::<{ 8 - FEW / 2 }>(|k| others = others | first.as_flattened()[FEW / 2 + k]);
    unrolled::<{ LANES as usize }>(|lane| {
        let rest = blocks[lane].slice(2, 6).cast::<Ints>();
        unrolled::<{ 24 / LANES as usize }>(|k| others = others | rest.get(k as u32));
    });
    if !(others | (zero - others)).less(zero).any() {
        write_samples::<4>(plane, at, |u, v| match RANKS[u][v] {
            rank if rank < FEW as u32 => coefficient(&first, rank),
            _ => zero,
        });
    } else {
        let pairs: [_; 8] = array(|k| if k < 2 { first[k] } else { quad(k) });
        write_samples::<8>(plane, at, |u, v| coefficient(&pairs, RANKS[u][v]));
    }
}
