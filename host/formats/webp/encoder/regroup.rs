//! Moves each tile to the group of codes that writes it in the fewest bits.

use super::{
    band::{Band, KINDS},
    costs::Costs,
};

/// About what it costs to state another kind than the last tile's.
const CHANGE: u32 = 6 * 16;

/// One step of k-means.
pub fn regroup<const N: usize>(band: &mut Band<N>, costs: &Costs) {
    let mut totals = vec![[0u32; KINDS]; band.kinds.len()];
    band.for_each_by_tile(|tile, stretch| {
        // A stretch is at most a row of a tile, which costs less than 2^16.
        let mut sums = [0u16; KINDS];
        stretch.for_each_symbol(|symbol| {
            let pairs = sums.iter_mut().zip(costs.by_kind(symbol));
            pairs.for_each(|(sum, cost)| *sum += cost)
        });
        totals[tile]
            .iter_mut()
            .zip(sums)
            .for_each(|(total, sum)| *total += u32::from(sum));
    });
    let mut last = 0;
    for (kind, totals) in band.kinds.iter_mut().zip(totals) {
        let cost = |&kind: &u8| totals[usize::from(kind)] + if kind == last { 0 } else { CHANGE };
        last = (0..KINDS as u8).min_by_key(cost).unwrap_or(0);
        *kind = last;
    }
}
