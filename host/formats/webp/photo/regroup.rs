//! Moves each tile to the group of codes that writes it in the fewest bits.

use rayon::prelude::*;

use super::{
    band::{Band, KINDS, Stretch},
    group::{self, Group, SYMBOLS},
    prefix::bits_for,
};

/// What a symbol that a group has never seen counts as.
const UNSEEN: f64 = 0.2;

/// One step of k-means, from the `counts` of the kinds as they are.
pub fn regroup<const N: usize>(counts: &[Group<u32>], bands: &mut [Band<N>]) {
    let mut costs = vec![[0u16; KINDS]; SYMBOLS];
    for (kind, group) in counts.iter().enumerate() {
        for (symbol, count, all) in group.shares() {
            // A group that is nearly empty knows little, and must not look cheap.
            let odds = f64::from(all.max(4096)) / f64::from(count).max(UNSEEN);
            costs[symbol][kind] = bits_for(odds);
        }
    }
    bands.par_iter_mut().for_each(|band| {
        let mut totals = vec![[0u32; KINDS]; band.kinds.len()];
        band.for_each_by_tile(|tile, stretch| {
            // A stretch is at most a row of a tile, which costs less than 2^16.
            let mut sums = [0u16; KINDS];
            let add = |symbol: usize| {
                sums.iter_mut()
                    .zip(&costs[symbol])
                    .for_each(|(sum, cost)| *sum += cost)
            };
            match stretch {
                Stretch::Pixels(pixels) => pixels.iter().flat_map(group::symbols).for_each(add),
                Stretch::Cached(pixels) => pixels
                    .iter()
                    .copied()
                    .map(group::cached_symbol)
                    .for_each(add),
                Stretch::Repeat(_) => return,
            }
            totals[tile]
                .iter_mut()
                .zip(sums)
                .for_each(|(total, sum)| *total += u32::from(sum));
        });
        for (kind, totals) in band.kinds.iter_mut().zip(totals) {
            *kind = (0..KINDS as u8)
                .min_by_key(|&kind| totals[usize::from(kind)])
                .unwrap_or(0);
        }
    });
}
