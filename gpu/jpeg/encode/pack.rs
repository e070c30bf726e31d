//! The third kernel: a chunk's tokens become bits.
//!
//! A token takes 32 bits and spells at most 27, so the bits overwrite the tokens as they go.
//!
//! In the file, a zero must follow every byte of all ones. Which bytes those are depends on where in
//! a byte the chunk starts, which no block knows yet. So each counts them for all eight answers.

use warpix_kernel::prelude::*;
use warpix_kernel::{Appendable, Bits};

use super::tables::{Code, Spelling};
use super::tokens::{SYMBOLS, Token};

/// Quads for each item. On a GPU they share the cost of a scan.
const QUADS: usize = PerDevice { gpu: 2, cpu: 1 }.here();

/// A power of two, so that taking a remainder is a check of bounds.
const TABLE_ROOM: u32 = SYMBOLS.next_power_of_two();

/// What it takes to place a chunk in the scan, without reading its bits.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Packed {
    /// The number of bits.
    pub bits: u32,
    /// The first eight, with ones for any that are lacking.
    pub head: u16,
    /// The last eight.
    pub tail: u16,
    /// How many whole bytes are all ones, if the first starts at this bit.
    pub full_bytes: [u32; 8],
}

/// The 64 bits of `words` from bit `start` on, with zeros past the end.
#[device]
pub(super) fn bits_from(words: View<u64, impl Space>, start: u32) -> u64 {
    let [first, second] = array(|k| {
        let index = start / 64 + k as u32;
        if index < words.len() {
            words.get(index)
        } else {
            0
        }
    });
    first << (start % 64) | second >> 1 >> (63 - start % 64)
}

/// Turns one of `rows` into bits for each block, and describes them in `chunks`.
#[kernel(shared = 4 * (TABLE_ROOM + 8))]
pub fn pack(
    block: &mut Block<128>,
    codes: In<Code>,
    lengths: In<u32>,
    rows: Out2d<Quad>,
    chunks: Out<Packed>,
) {
    let chunk = block.x();
    let quads = rows.row(chunk).slice(0, lengths.get(chunk));
    let (table, full_bytes) = (block.shared::<Code>(TABLE_ROOM), block.shared::<u32>(8));
    block.fill(table.slice(0, SYMBOLS + 1), |symbol| {
        if symbol < SYMBOLS {
            codes.get(symbol)
        } else {
            Code::default()
        }
    });
    block.fill(full_bytes, |_| 0);

    let bits = spell_in_place(block, quads, table);

    // An item tests the bytes that start at 56 bits. The last of them ends within the next 8.
    let (words, count) = (bits.filled(), bits.count());
    block.for_each(count.div_ceil(56), |item| {
        let mut starts = bits_from(words, 56 * item);
        unrolled::<3>(|doubling| starts &= starts << (1 << doubling));
        starts >>= 8;
        while starts != 0 {
            full_bytes.atomic_add(7 - starts.trailing_zeros() % 8, 1);
            starts &= starts - 1;
        }
    });

    block.for_each(1, |_| {
        let kept = count.min(8);
        let packed = Packed {
            bits: count,
            head: (bits_from(words, 0) >> 56) as u16 | 0xff >> kept,
            tail: (bits_from(words, count - kept) >> 56) as u16 >> (8 - kept),
            full_bytes: array(|start| full_bytes.get(start as u32)),
        };
        chunks.set(chunk, packed);
    });
}

/// A phase that overwrites `quads` with the bits of their tokens.
#[device]
fn spell_in_place<'a>(
    block: &mut Block<128>,
    quads: Out<'a, Quad>,
    table: Shared<Code>,
) -> Bits<'a> {
    let spell = |token: Token| table.get(token.symbol() % TABLE_ROOM).spell(token);
    let measure = |item: u32| {
        let mut len = 0;
        let halves: [[Spelling; 2]; QUADS] = array(|k| {
            let index = item * QUADS as u32 + k as u32;
            let blanks = Quad([Token::BLANK.0; 4]);
            let Quad(tokens) = if k == 0 || index < quads.len() {
                quads.get(index)
            } else {
                blanks
            };
            let [a, b, c, d] = array(|k| spell(Token(tokens[k])));
            len += a.len + b.len + c.len + d.len;
            [a.then(b), c.then(d)]
        });
        (len, halves)
    };
    let write = |halves: [[Spelling; 2]; QUADS], bits: &mut Bits| {
        unrolled::<QUADS>(|k| {
            // Nearly every quad fits in one word.
            let [first, mut rest] = halves[k];
            if first.len + rest.len <= 64 {
                rest = first.then(rest);
            } else {
                bits.put(first.bits, first.len);
            }
            bits.put(rest.bits, rest.len);
        });
    };
    let mut bits = Bits::new(quads.cast());
    block.append(
        &mut bits,
        quads.len().div_ceil(QUADS as u32),
        measure,
        write,
    );
    bits
}
