//! A table that gives [`read`](super::read) up to two coefficients, and the end of their
//! block, with one load.
//!
//! Each look-up waits for the one before, so their number bounds its speed. A **leap** is
//! found by the next [`BITS`] bits. Those must hold all of it but the last value's lower bits, which
//! only add to what the table says.

use core::mem::offset_of;

use warpix_kernel::prelude::*;

use super::code::{Code, Kind, Tables, Window};

/// The bits that choose a leap.
pub const BITS: u32 = 10;
/// The most bits in a leap, so that the 57 of one load hold three.
const LONGEST: u32 = 19;
/// The tables: luma has one for a block's start and one for its rest, and so has chroma.
pub const TABLES: u32 = 4;
/// The leaps in a table.
pub const LEAPS: u32 = 1 << BITS;

/// Some codes of one block. Places count from the next coefficient's.
#[derive(Clone, Copy, Portable)]
#[repr(C, align(8))]
pub struct Leap {
    /// The second value, less the leap's bits as a number.
    offset: i16,
    first: i8,
    /// The places of its two values. A lone value is the second, and both have its place.
    places: [u8; 2],
    /// The bits of all its codes and values, and 64 less those.
    bits: u8,
    other_bits: u8,
    /// All ones if the end of the block follows them, and otherwise 0.
    ends: i8,
}

/// A [`Leap`] where it lies. A core loads each field sooner than it takes a word apart.
#[derive(Clone, Copy)]
pub(super) struct Found<'a>(In<'a, i16>);

#[device]
impl<'a> Found<'a> {
    pub fn at(leaps: In<'a, Leap>, index: u32) -> Self {
        Self(leaps.slice(index, 1).cast())
    }

    fn field(self, offset: usize) -> u32 {
        self.0.cast::<u8>().get(offset as u32) as u32
    }

    pub fn place(self, value: usize) -> u32 {
        self.field(offset_of!(Leap, places) + value)
    }

    pub fn first(self) -> i16 {
        self.field(offset_of!(Leap, first)) as i8 as i16
    }

    /// The second value, if the leap starts at the top of `window`.
    pub fn second(self, window: u64) -> i16 {
        let bits = window.wrapping_shr(self.field(offset_of!(Leap, other_bits)));
        (bits as i16).wrapping_add(self.0.get(offset_of!(Leap, offset) as u32 / 2))
    }

    pub fn bits(self) -> u32 {
        self.field(offset_of!(Leap, bits))
    }

    pub fn ends(self) -> u32 {
        self.field(offset_of!(Leap, ends)) as i8 as u32
    }
}

/// Fills the tables. A value of more bits than its table's `most_bits` is left out, so that no
/// leap gives a coefficient that is too large.
#[kernel]
pub fn find_leaps(i: Index, tables: Tables, most_bits: In<u32>, leaps: Out<Leap>) {
    let (table, window) = (i.x / LEAPS, (i.x % LEAPS) << (32 - BITS));
    let component = (table / 2).min(tables.sets() - 1);
    let from = |at: u32| Window(window << at);
    let code_at = |at: u32, kind: Kind| {
        let code = tables.code(component, kind, from(at));
        // The first bit of a value is its sign.
        let is_shown = at + code.bits() - code.value_bits().saturating_sub(1) <= BITS;
        let most = most_bits.get(table & 2 | matches!(kind, Kind::Ac) as u32);
        if is_shown && code.value_bits() <= most && at + code.bits() <= LONGEST {
            code
        } else {
            Code::INVALID
        }
    };
    let is_value = |code: Code| code.advance() < Code::END_OF_BLOCK;

    let head = code_at(
        0,
        if table.is_multiple_of(2) {
            Kind::Dc
        } else {
            Kind::Ac
        },
    );
    let (mut bits, mut advance) = (head.bits(), head.advance());
    let (mut places, mut values) = ([0; 2], [0; 2]);
    if is_value(head) {
        (places, values) = ([advance - 1; 2], [head.value(from(0)); 2]);
        let mut next = code_at(bits, Kind::Ac);
        if is_value(next) && head.value_bits() < 8 {
            (places[1], values[1]) = (advance + next.advance() - 1, next.value(from(bits)));
            (bits, advance) = (bits + next.bits(), advance + next.advance());
            next = code_at(bits, Kind::Ac);
        }
        if next.advance() == Code::END_OF_BLOCK {
            (bits, advance) = (bits + next.bits(), Code::END_OF_BLOCK);
        }
    }
    let leap = Leap {
        offset: (values[1] - (window >> (32 - bits)) as i32) as i16,
        first: values[0] as i8,
        // A code that is too rare for a leap seems to overrun its block.
        places: array(|k| {
            if advance > Code::END_OF_BLOCK {
                63
            } else {
                places[k] as u8
            }
        }),
        bits: bits as u8,
        other_bits: 64 - bits as u8,
        ends: -((advance == Code::END_OF_BLOCK) as i8),
    };
    leaps.set(i, leap);
}
