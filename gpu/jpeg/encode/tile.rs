//! The units that a block has in shared memory.
//!
//! Each unit is a column of 64 values, and the same unit of neighbouring MCUs is in neighbouring
//! columns. So a lane works on a whole unit by itself, and nothing is ever transposed.

use warpix_kernel::lanes::{Ints, LANES, Shorts};
use warpix_kernel::prelude::*;
use warpix_kernel::{Scratch, Walk};

use super::layout::{Layout, TILE_UNITS};

/// The spare columns put the rows of one unit in different banks.
const COLUMNS: u32 = TILE_UNITS + 8;

/// Consecutive MCUs. An MCU's **slot** is its place in the tile.
#[derive(Clone, Copy)]
pub struct Tile<'b> {
    pub layout: Layout,
    /// The MCU in slot 1. Slot 0 has the one before it.
    pub first: u32,
    /// Samples in rows at first, and then quantised coefficients in zigzag order.
    values: Shared2d<'b, Shorts>,
    /// For each unit, the two halves of a mask of the coefficients that are not zero.
    nonzero: Shared2d<'b, Ints>,
}

#[device]
impl<'b> Tile<'b> {
    pub const BYTES: u32 = 64 * 2 * COLUMNS + 8 * TILE_UNITS;

    pub fn new<const THREADS: usize>(block: &mut Block<'b, THREADS>, layout: Layout) -> Self {
        Self {
            layout,
            first: 0,
            values: block.shared_2d(COLUMNS / LANES, 64),
            nonzero: block.shared_2d(TILE_UNITS / LANES, 2),
        }
    }

    /// The MCU in `slot`. Slots before or after the image repeat its nearest MCU.
    pub fn mcu_in(self, slot: u32) -> u32 {
        (self.first + slot)
            .saturating_sub(1)
            .min(self.layout.mcus() - 1)
    }

    /// A phase over the first `units` units of every MCU. `item(unit, slot)` takes a lane for each
    /// slot from that one on.
    pub fn for_each_unit<const THREADS: usize>(
        self,
        block: &mut Block<THREADS>,
        units: u32,
        item: impl Fn(u32, u32) + Sync,
    ) {
        let groups = self.layout.mcu.in_tile() / LANES;
        block.for_each_2d(groups, units, |group, unit| item(unit, group * LANES));
    }

    fn column(self, unit: u32, slot: u32) -> u32 {
        unit * self.layout.mcu.in_tile() + slot
    }

    /// One unit's values.
    pub fn values(self, unit: u32, slot: u32) -> Walk<'b, i16, Scratch> {
        self.values.cast().column(self.column(unit, slot), 0, 64)
    }

    /// [`values`](Self::values), for a slot in each lane.
    pub fn values_in_lanes(self, unit: u32, slot: u32) -> Walk<'b, Shorts, Scratch> {
        self.values.column(self.column(unit, slot) / LANES, 0, 64)
    }

    /// The halves of one unit's mask, the low one first.
    pub fn nonzero(self, unit: u32, slot: u32) -> Walk<'b, u32, Scratch> {
        self.nonzero.cast().column(self.column(unit, slot), 0, 2)
    }

    /// [`nonzero`](Self::nonzero), for a slot in each lane.
    pub fn nonzero_in_lanes(self, unit: u32, slot: u32) -> Walk<'b, Ints, Scratch> {
        self.nonzero.column(self.column(unit, slot) / LANES, 0, 2)
    }
}
