//! Huffman codes, and the tables that decode any of them with one load.

use warpix_kernel::prelude::*;

/// The next 32 bits of the stream, the first highest. They hold any code with its value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Window(pub u32);

#[device]
impl Window {
    /// The bits from `position % 32` on, of two neighbouring words.
    pub(super) fn across(high: u32, low: u32, position: u32) -> Self {
        Self(((((high as u64) << 32 | low as u64) << (position % 32)) >> 32) as u32)
    }

    /// The bits of `words` from `position` on.
    pub(super) fn at<S: Space>(words: View<u32, S>, position: u32) -> Self {
        let pair = words.slice(position / 32, 2);
        Self::across(pair.get(0), pair.get(1), position)
    }
}

/// What a code means, packed into 16 bits so that the tables fit in shared memory.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Code(u16);

#[device]
impl Code {
    /// The [`advance`](Self::advance) of the code that ends a block.
    pub const END_OF_BLOCK: u32 = 64;
    /// Stands for bits that are in no table. It is as long as the longest code, and ends the block.
    pub const INVALID: Self = Self::new(16, 0, Self::END_OF_BLOCK + 1);

    /// A code of `bits`, with a value of `value_bits` after it.
    pub const fn new(bits: u32, value_bits: u32, advance: u32) -> Self {
        Self((advance << 9 | value_bits << 5 | (bits + value_bits)) as u16)
    }

    /// One stride, which has no value, of this code at the start of `window` and the AC codes that
    /// follow within its first `bits`.
    pub fn extended(mut self, window: Window, bits: u32, ac_code: impl Fn(Window) -> Self) -> Self {
        while self.bits() < bits && self.advance() <= Kind::STRIDE_REACH {
            let next = ac_code(Window(window.0 << self.bits()));
            let both = self.bits() + next.bits();
            if both - next.value_bits() > bits {
                break;
            }
            self = Self::new(both, 0, self.advance() + next.advance());
        }
        self
    }

    /// The bits of the code and its value together.
    pub fn bits(self) -> u32 {
        self.0 as u32 & 31
    }

    /// The bits of the value alone.
    pub fn value_bits(self) -> u32 {
        self.0 as u32 >> 5 & 15
    }

    /// The coefficients that it accounts for: some zeros, and the one that has its value.
    pub fn advance(self) -> u32 {
        self.0 as u32 >> 9
    }

    /// The value that follows the code at the start of `window`. A first bit of 0 makes it negative.
    pub(super) fn value(self, window: Window) -> i32 {
        let size = self.value_bits();
        let bits = window.0.wrapping_shl(self.bits() - size);
        let value = Window::across(0, bits, size).0 as i32;
        if (bits as i32) < 0 {
            value
        } else {
            value + 1 - (1 << size)
        }
    }
}

/// How an image's tables are indexed.
///
/// Short codes are found by their first [`SHORT_BITS`](Self::SHORT_BITS). The few long ones all
/// start with many ones, so 16 bits less a bias finds them in a short range right after those.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct TableShape {
    /// Entries in each table: a multiple of 16, which keeps them aligned.
    pub len: u32,
    bias: u32,
}

#[device]
impl TableShape {
    /// The bits of the longest short code.
    pub const SHORT_BITS: u32 = 10;

    /// The shape for tables whose long codes, padded to 16 bits, are `first_long` or more.
    pub fn new(first_long: u32) -> Self {
        let bias = first_long - (first_long >> (16 - Self::SHORT_BITS));
        let len = ((1 << 16) - bias).next_multiple_of(16);
        Self { len, bias }
    }

    /// The first entries, which are found by their short bits.
    pub fn short_slots(self) -> u32 {
        self.bias / ((1 << (16 - Self::SHORT_BITS)) - 1)
    }

    /// The bytes of one table.
    pub fn bytes(self) -> u32 {
        self.len * size_of::<Code>() as u32
    }

    /// The entry for the code at the start of `window`.
    pub fn slot(self, window: Window) -> u32 {
        let short = (window.0 >> (32 - Self::SHORT_BITS)) as i32;
        short.max((window.0 >> 16) as i32 - self.bias as i32) as u32
    }
}

/// The tables of luma or of chroma, in their order in memory.
///
/// Walking the bits needs no values, so it takes **strides**: as many codes of one block as the
/// short bits show, joined into one. That about halves the steps.
#[derive(Clone, Copy)]
pub enum Kind {
    /// A stride that starts with a DC code.
    DcStride,
    /// A stride of AC codes.
    AcStride,
    /// One AC code.
    Ac,
    /// One DC code.
    Dc,
}

#[device]
impl Kind {
    /// The tables for each of luma and chroma.
    pub const COUNT: u32 = 4;
    /// The first of those, which a walk uses.
    pub(super) const WALKED: u32 = 3;
    /// The most coefficients that the codes of a stride account for, before its last.
    const STRIDE_REACH: u32 = 15;

    /// The table for one code, from `coefficient` on.
    pub(super) fn of_code(coefficient: u32) -> Self {
        if coefficient == 0 { Self::Dc } else { Self::Ac }
    }

    /// The table for a walk's next step. A block that fills up has no code to end it, so near its
    /// end a stride could run on into the next.
    pub(super) fn for_walk(coefficient: u32) -> u32 {
        (coefficient > 0) as u32 + (coefficient + Self::STRIDE_REACH >= 63) as u32
    }
}

/// An image's tables: each [`Kind`] for luma, and then in colour for chroma.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Tables<'a> {
    /// Their entries.
    pub codes: In<'a, Code>,
    /// The shape of each.
    pub shape: TableShape,
}

#[device]
impl<'a> Tables<'a> {
    /// `count` tables of `component`, from that of `kind` on.
    pub(super) fn of(&self, component: u32, kind: Kind, count: u32) -> In<'a, Code> {
        let first = component.min(1) * Kind::COUNT + kind as u32;
        (self.codes).slice(first * self.shape.len, count * self.shape.len)
    }

    /// The entry for the start of `window`, in one table.
    pub(super) fn code(&self, component: u32, kind: Kind, window: Window) -> Code {
        self.of(component, kind, 1).get(self.shape.slot(window))
    }

    /// 1 for grey, and 2 with chroma.
    pub(super) fn sets(&self) -> u32 {
        1 + (self.codes.len() > Kind::COUNT * self.shape.len) as u32
    }
}

/// A phase that copies `codes` to shared memory.
#[device]
pub(super) fn share(block: &mut Block, codes: In<Code>, copy: Shared<Code>) {
    block.fill(copy.cast::<Quad>(), |i| codes.cast().get(i));
}
