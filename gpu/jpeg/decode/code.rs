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

    /// The bits of the code and its value together.
    pub(super) fn bits(self) -> u32 {
        self.0 as u32 & 31
    }

    /// The coefficients that it accounts for: some zeros, and the one that has its value.
    pub(super) fn advance(self) -> u32 {
        self.0 as u32 >> 9
    }

    /// The value that follows the code at the start of `window`. A first bit of 0 makes it negative.
    pub(super) fn value(self, window: Window) -> i32 {
        let size = self.0 as u32 >> 5 & 15;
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
    /// Entries in each table: a multiple of 8, so that they move as quads.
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
        let len = ((1 << 16) - bias).next_multiple_of(8);
        Self { len, bias }
    }

    /// The entry for the code at the start of `window`.
    pub fn slot(self, window: Window) -> u32 {
        let short = (window.0 >> (32 - Self::SHORT_BITS)) as i32;
        short.max((window.0 >> 16) as i32 - self.bias as i32) as u32
    }
}

/// An image's tables, one after the other: luma's DC and AC, then in colour chroma's DC and AC.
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
    /// Where the DC table of luma or of chroma starts. The AC table follows it.
    pub(super) fn start(&self, is_chroma: bool) -> u32 {
        if is_chroma { 2 * self.shape.len } else { 0 }
    }

    pub(super) fn dc(&self, component: u32) -> In<'a, Code> {
        self.codes.slice(self.start(component > 0), self.shape.len)
    }

    pub(super) fn ac(&self, component: u32) -> In<'a, Code> {
        let len = self.shape.len;
        self.codes.slice(self.start(component > 0) + len, len)
    }
}

/// A phase that copies `codes` to shared memory.
#[device]
pub(super) fn share<'b>(block: &mut Block<'b>, codes: In<Code>) -> Shared<'b, Code> {
    let quads = codes.cast::<Quad>();
    let copy = block.shared::<Quad>(quads.len());
    block.fill(copy, |i| quads.get(i));
    copy.cast()
}
