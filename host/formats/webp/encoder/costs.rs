//! What each symbol takes in each kind of tile, in sixteenths of a bit.

use super::{
    band::KINDS,
    group::{Group, SYMBOLS},
    prefix::bits_for,
};

/// What a symbol that a group has never seen counts as.
const UNSEEN: f64 = 0.2;

pub struct Costs(Vec<[u16; KINDS]>);

impl Costs {
    /// Those of the codes that suit the `counts` of each kind.
    pub fn of(counts: &[Group<u32>]) -> Self {
        let mut costs = vec![[0; KINDS]; SYMBOLS];
        for (kind, group) in counts.iter().enumerate() {
            for (symbol, count, all) in group.shares() {
                // A group that is nearly empty knows little, and must not look cheap.
                let odds = f64::from(all.max(4096)) / f64::from(count).max(UNSEEN);
                costs[symbol][kind] = bits_for(odds);
            }
        }
        Self(costs)
    }

    pub fn by_kind(&self, symbol: usize) -> &[u16; KINDS] {
        &self.0[symbol]
    }
}
