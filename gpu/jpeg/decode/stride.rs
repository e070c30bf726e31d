//! Tables that take [`skip`](super::skip) over several codes with one addition.
//!
//! They hold the strides of [`Kind`], found by more bits than a GPU's shared memory has room for.

use warpix_kernel::prelude::*;

use super::code::{Code, Kind, Tables, Window};

/// The bits that choose a stride.
pub(super) const BITS: u32 = 12;
/// The entries of all the tables: those that a walk uses, for luma and then for chroma.
pub const STRIDES: u32 = (2 * Kind::WALKED) << BITS;

/// A [`Code`] as a number to add to a [`Place`].
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Stride(u16);

#[device]
impl Stride {
    /// Stands for a code that is too rare for the tables, and goes nowhere.
    const RARE: Self = Self(0);
    /// The advance of a stride that ends its block. No overrun goes so far.
    const END_OF_BLOCK: u32 = 192;

    pub(super) fn new(code: Code, ends_block: bool) -> Self {
        let advance = match ends_block {
            true => Self::END_OF_BLOCK,
            false => code.advance(),
        };
        Self((code.bits() << Place::AT | advance) as u16)
    }

    pub(super) fn bits(self) -> u32 {
        self.0 as u32 >> Place::AT
    }

    pub(super) fn is_rare(self) -> bool {
        self.0 == Self::RARE.0
    }
}

/// Where a walk is, and what it has passed, in one register.
///
/// From the lowest bits up: the next coefficient, the block's place in its MCU, the next bit, the
/// blocks that have ended, and the faults. The first two together are its **phase**.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Place(u64);

#[device]
impl Place {
    const BLOCK: u32 = 8;
    const AT: u32 = 11;
    const ENDED: u32 = 32;
    const FAULTS: u32 = 49;
    pub const PHASES: u32 = 1 << Self::AT;
    /// The counts can't overflow in this many bits, as a block takes two and a fault over four.
    pub const LONGEST_WALK: u32 = 1 << 17;

    /// At the start of an MCU.
    pub fn new(at: u32) -> Self {
        Self((at as u64) << Self::AT)
    }

    pub fn at(self) -> u32 {
        self.0 as u32 >> Self::AT
    }

    /// Whether it is short of a place that [`new`](Self::new) made.
    pub fn is_before(self, end: Self) -> bool {
        (self.0 as u32) < end.0 as u32
    }

    pub fn phase(self) -> u32 {
        self.0 as u32 % Self::PHASES
    }

    pub fn block(self) -> u32 {
        self.phase() >> Self::BLOCK
    }

    pub fn coefficient(self) -> u32 {
        self.0 as u8 as u32
    }

    /// The blocks that have ended, unless there was a fault.
    pub fn ended(self) -> Option<u32> {
        (self.0 >> Self::FAULTS == 0).then_some((self.0 >> Self::ENDED) as u32)
    }

    /// The same place with nothing passed.
    pub fn afresh(self) -> Self {
        Self(self.0 as u32 as u64)
    }

    /// The same place, counted from `bits` later.
    pub fn less(self, bits: u32) -> Self {
        Self(self.0 - Self::new(bits).0)
    }

    /// After `stride`, and before the [`turn`](Self::turn) that must follow it.
    pub fn after(self, stride: Stride) -> Self {
        Self(self.0.wrapping_add(stride.0 as u64))
    }

    /// Starts the next block if this one has ended. `turn` is from [`turn_for`](Self::turn_for).
    pub fn turn(self, turn: u64) -> Self {
        Self(self.0.wrapping_add(turn))
    }

    /// What a place of `phase` must add to turn, and the place that this makes of the phase alone.
    pub fn turn_for(phase: u32, mcu_blocks: u32) -> (u64, Self) {
        let from = Self(phase as u64);
        let following = ((from.block() + 1) % mcu_blocks.max(1)) << Self::BLOCK;
        let to = match from.coefficient() {
            ..64 => from.0,
            64 | Stride::END_OF_BLOCK.. => following as u64 | 1 << Self::ENDED,
            // The code is in no table, or overruns the block.
            _ => following as u64 | 1 << Self::FAULTS,
        };
        (to.wrapping_sub(from.0), Self(to))
    }
}

/// What [`find_strides`] wrote.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Strides<'a> {
    /// The tables.
    pub strides: In<'a, Stride>,
    /// The difference of DCs in each entry.
    pub differences: In<'a, i16>,
}

/// Fills the tables, and gives each stride's difference of DCs, or 0 if it has none.
#[kernel]
pub fn find_strides(i: Index, tables: Tables, strides: Out<Stride>, differences: Out<i16>) {
    let (table, window) = (i.x >> BITS, Window(i.x << (32 - BITS)));
    let (component, kind) = (
        (table / Kind::WALKED).min(tables.sets() - 1),
        table % Kind::WALKED,
    );
    let code_in = |window: Window, kind: Kind| tables.code(component, kind, window);
    let is_dc = kind == Kind::DcStride as u32;
    let mut code = code_in(window, if is_dc { Kind::Dc } else { Kind::Ac });
    let is_shown = code.bits() - if is_dc { 0 } else { code.value_bits() } <= BITS;
    let difference = if is_dc && is_shown {
        code.value(window)
    } else {
        0
    };
    if kind != Kind::Ac as u32 {
        code = code.extended(window, BITS, |window| code_in(window, Kind::Ac));
    }
    let stride = Stride::new(code, code.advance() >= Code::END_OF_BLOCK);
    strides.set(i, if is_shown { stride } else { Stride::RARE });
    differences.set(i, difference as i16);
}
