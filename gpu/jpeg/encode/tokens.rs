//! Coefficients become tokens: a Huffman symbol each, and the bits that follow its code.
//!
//! A mask says which of a unit's coefficients get a token, so the zeros between cost nothing. The
//! two special symbols need no special code, because each is what a zero gives at the right place:
//! "sixteen zeros" after 15 others, and "end of block" right after the last value.
//!
//! Tokens travel four at a time, in a [`Quad`]. Blanks fill a unit's last one.

use core::hint::select_unpredictable;

use warpix_kernel::prelude::*;
use warpix_kernel::{List, Output};

use super::tile::Tile;

/// The AC symbols of a class come first: 16 times a run of zeros, plus the size of a value.
pub const AC_SYMBOLS: u32 = 256;
/// Its DC symbols follow: the size of a difference.
pub const DC_SYMBOLS: u32 = 16;
/// The symbols of luma, or of chroma.
pub const CLASS_SYMBOLS: u32 = AC_SYMBOLS + DC_SYMBOLS;
/// The symbols of both classes.
pub const SYMBOLS: u32 = 2 * CLASS_SYMBOLS;
/// The most quads that one unit gives.
pub const UNIT_QUADS: u32 = 16;

/// A symbol in the high half, and the bits that follow it in the low half.
#[derive(Clone, Copy)]
pub(super) struct Token(pub u32);

#[device]
impl Token {
    /// Fills a quad. Its symbol is one past the real ones, and has a code of no bits.
    pub const BLANK: Self = Self(SYMBOLS << 16);

    /// The token whose symbol is `base` plus the size of `value`.
    fn new(base: u32, value: i32) -> Self {
        let size = u32::BITS - value.unsigned_abs().leading_zeros();
        // A negative value is sent as its ones' complement.
        let bits = (value + (value >> 31)) as u32 & ((1 << size) - 1);
        Self((base + size) << 16 | bits)
    }

    pub fn symbol(self) -> u32 {
        self.0 >> 16
    }

    pub fn bits(self) -> u32 {
        self.0 & 0xffff
    }
}

/// A phase that appends the tokens of `tile` to `quads`, and counts their symbols.
#[device]
pub(super) fn tokenize<const THREADS: usize>(
    block: &mut Block<THREADS>,
    tile: Tile,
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
        let (levels, ac_base) = (tile.values(unit, slot), mcu.class(unit) * CLASS_SYMBOLS);
        // Only the first token, for DC, has another base and a prediction.
        let (mut base, mut prediction) = (ac_base + AC_SYMBOLS, predict(tile, unit, slot));
        let mut next = 0;
        while coded != 0 {
            quads.push(Quad(array(|_| {
                let run = (coded as u32).trailing_zeros();
                let value = i32::from(levels.get((next + run) % 64)) - prediction;
                let token = Token::new(base + 16 * run, value);
                let token = select_unpredictable(coded as u32 != 0, token, Token::BLANK);
                counts.atomic_add(token.symbol(), 1);
                (coded, next) = (coded >> 1 >> run, next + run + 1);
                (base, prediction) = (ac_base, 0);
                token.0
            })));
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
