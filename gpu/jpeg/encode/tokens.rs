//! Coefficients become tokens: a Huffman symbol each, and the bits that follow its code.
//!
//! A mask says which of a unit's coefficients get a token, so the zeros between cost nothing. The
//! two special symbols need no special code, because each is what a zero gives at the right place:
//! "sixteen zeros" after 15 others, and "end of block" right after the last value.
//!
//! Tokens travel four at a time, in a [`Quad`]. Blanks fill a unit's last one.

use warpix_kernel::prelude::*;
use warpix_kernel::{List, Output};

use super::tile::Tile;

/// Stands for the run of a DC coefficient, which has none.
pub const DC_RUN: u32 = 16;
/// The symbols of all four tables.
pub const SYMBOLS: u32 = symbol(DC_RUN + 1, 0, 0);

/// The number, across all tables, of the symbol for a value of `size` bits after `run` zeros.
#[device]
pub const fn symbol(run: u32, class: u32, size: u32) -> u32 {
    32 * run + 16 * class + size
}

/// The most quads that one unit gives.
pub const UNIT_QUADS: u32 = 16;

/// A symbol in the high half, and the bits that follow it in the low half.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Token(pub(super) u32);

#[device]
impl Token {
    /// Fills a quad. Its symbol is one past the real ones, and has a code of no bits.
    pub(super) const BLANK: Self = Self(SYMBOLS << 16);
    /// The values that tokens can stand for, half of them negative.
    const VALUES: u32 = 1 << 12;

    /// The token for each value, in luma and after no zeros. Looking it up is quicker than making it.
    pub fn table() -> impl Iterator<Item = Self> {
        let half = Self::VALUES as i32 / 2;
        (0..half).chain(-half..0).map(|value| {
            let size = u32::BITS - value.unsigned_abs().leading_zeros();
            // A negative value is sent as its ones' complement.
            let bits = (value + (value >> 31)) as u32 & ((1 << size) - 1);
            Self(symbol(0, 0, size) << 16 | bits)
        })
    }

    /// The token for `value` after `run` zeros, and a blank if no symbol has so long a run.
    fn look_up(table: In<Self>, run: u32, class: u32, value: i32) -> Self {
        let Self(plain) = table
            .slice(0, Self::VALUES)
            .get(value as u32 % Self::VALUES);
        Self((plain + (symbol(run, class, 0) << 16)).min(Self::BLANK.0))
    }

    pub(super) fn symbol(self) -> u32 {
        self.0 >> 16
    }

    pub(super) fn bits(self) -> u32 {
        self.0 & 0xffff
    }
}

/// A phase that appends the tokens of `tile` to `quads`, and counts their symbols.
#[device]
pub(super) fn tokenize<const THREADS: usize>(
    block: &mut Block<THREADS>,
    tile: Tile,
    table: In<Token>,
    quads: &mut List<Quad, Output>,
    counts: Shared<u32>,
) {
    let mcu = tile.layout.mcu;
    let mcus = mcu.coded_in_tile().min(tile.layout.mcus() - tile.first);
    let measure = |i: u32| {
        let (unit, slot) = (i % mcu.units(), 1 + i / mcu.units());
        let [low, high] = tile.nonzero(unit, slot).get_group(0);
        let coded = coded(u64::from(high) << 32 | u64::from(low));
        (coded.count_ones().div_ceil(4), (unit, slot, coded))
    };
    let write = |(unit, slot, mut coded): (u32, u32, u64), quads: &mut List<Quad, Output>| {
        let (levels, class) = (tile.values(unit, slot), mcu.class(unit));
        // These two are zero after the first token, which is for DC.
        let (mut dc_run, mut prediction) = (DC_RUN, predict(tile, unit, slot));
        let mut next = 0;
        while coded != 0 {
            let tokens: [_; 4] = array(|_| {
                // Past the last coefficient the run is 32, which gives a blank.
                let run = (coded as u32).trailing_zeros();
                let value = i32::from(levels.get((next + run) % 64)) - prediction;
                let token = Token::look_up(table, run + dc_run, class, value);
                (coded, next) = (coded >> 1 >> run, next + run + 1);
                (dc_run, prediction) = (0, 0);
                token
            });
            quads.push(Quad(array(|k| tokens[k].0)));
            unrolled::<4>(|k| _ = counts.atomic_add(tokens[k].symbol(), 1));
        }
    };
    block.append(quads, mcus * mcu.units(), measure, write);
}

/// The coefficients that get a token, given those that are not zero.
#[device]
fn coded(nonzero: u64) -> u64 {
    let mut coded = nonzero | 1;
    let through_last = u64::MAX >> coded.leading_zeros();
    // The zeros before the last value that end a run of 16.
    let mut run_ends = !coded & through_last;
    unrolled::<4>(|doubling| run_ends &= run_ends << (1 << doubling));
    while run_ends != 0 {
        let first = run_ends & run_ends.wrapping_neg();
        coded |= first;
        run_ends &= !first.wrapping_mul(0xffff);
    }
    coded | through_last.wrapping_add(1)
}

/// The DC coefficient of the channel's previous unit.
#[device]
fn predict(tile: Tile, unit: u32, slot: u32) -> i32 {
    let last_luma = tile.layout.mcu.luma_units() - 1;
    let (unit, slot) = if (1..=last_luma).contains(&unit) {
        (unit - 1, slot)
    } else {
        (unit.max(last_luma), slot - 1)
    };
    let level = tile.values(unit, slot).get(0).into();
    if tile.first + slot == 0 { 0 } else { level }
}

/// A phase that makes the luma units outside the image as cheap as can be: flat, and as predicted.
#[device]
pub(super) fn blank_outside_units<const THREADS: usize>(block: &mut Block<THREADS>, tile: Tile) {
    let layout = tile.layout;
    block.for_each(layout.mcu.in_tile(), |slot| {
        for unit in 1..layout.mcu.luma_units() {
            let [x, y] = layout.corner(tile.mcu_in(slot), unit);
            if x >= layout.width || y >= layout.height {
                let levels = tile.values(unit, slot);
                levels.set(0, tile.values(unit - 1, slot).get(0));
                // This one becomes the end of the block.
                levels.set(1, 0);
                unrolled::<2>(|half| tile.nonzero(unit, slot).set(half as u32, 0));
            }
        }
    });
}
