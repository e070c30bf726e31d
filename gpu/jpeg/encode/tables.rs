//! The second kernel: counts of symbols become the best Huffman codes of at most 16 bits.
//!
//! Huffman's method is serial, and knows no limit on length. Larmore and Hirschberg's package-merge
//! has neither fault. Start with the symbols, the **leaves**, sorted by count. Fifteen times, pair
//! up the list into packages, and merge those with the leaves again. Of the last list take the
//! first 2n - 2 entries: a leaf's code has one bit for each time that it occurs in them.
//!
//! Each merge is one phase, in which every entry finds its own place by binary search. A block
//! builds one table. Building them here, not on the host, saves a wait.

use core::hint::select_unpredictable;

use warpix_kernel::List;
use warpix_kernel::prelude::*;

use super::tokens::{self, DC_RUN, Token};

/// The most bits in a code.
pub const LONGEST: u32 = 16;
/// Baseline JPEG has 162 AC symbols. One more leaf takes the code of all ones, which it forbids.
const LEAVES: u32 = 162 + 1;
/// The room for a table as a file has it: the number of codes of each length, then the symbols.
pub const TABLE_BYTES: u32 = LONGEST + LEAVES - 1;

/// A symbol's code with room below for the bits that follow it, and then their length together.
#[derive(Clone, Copy, Default, Portable)]
#[repr(C)]
pub struct Code(u32);

#[device]
impl Code {
    const LENGTH_BITS: u32 = 5;

    fn new(symbol: u32, code: u32, length: u32) -> Self {
        let following = symbol % 16;
        Self(code << following << Self::LENGTH_BITS | (length + following))
    }

    /// All the bits of `token`, whose code this is: at most 27.
    pub(super) fn spell(self, token: Token) -> Spelling {
        Spelling {
            bits: (self.0 >> Self::LENGTH_BITS | token.bits()).into(),
            len: self.0 % (1 << Self::LENGTH_BITS),
        }
    }
}

/// The bits of one or more tokens.
#[derive(Clone, Copy)]
pub(super) struct Spelling {
    pub bits: u64,
    pub len: u32,
}

#[device]
impl Spelling {
    /// These bits, and then those of `next`. Together they must fit in 64.
    pub fn then(self, next: Self) -> Self {
        Self {
            bits: self.bits << next.len | next.bits,
            len: self.len + next.len,
        }
    }
}

/// A count in the high half and its symbol in the low half, so that no two are equal.
type Leaf = u64;

/// Builds a class's AC table in each even block, and its DC table in the next. Sets the `codes` of
/// the symbols that occur, writes each table to its part of `tables`, and clears `histogram`.
#[kernel(shared = 12 << 10)]
pub fn build_tables(block: &mut Block, histogram: Out<u32>, codes: Out<Code>, tables: Out<u8>) {
    let (class, is_dc) = (block.x() / 2, block.x() % 2 == 1);
    let (first_run, runs) = if is_dc { (DC_RUN, 1) } else { (0, 16) };
    // In a file, a symbol is a byte: its run and its size.
    let index_of = |byte: u32| tokens::symbol(first_run + byte / 16, class, byte % 16);
    let table = tables.slice(block.x() * TABLE_BYTES, TABLE_BYTES);

    let leaves = sort_leaves(block, 16 * runs, |symbol| histogram.get(index_of(symbol)));
    let longer = code_lengths(block, leaves);
    let with_length = |length: u32| longer.get(length - 1) - longer.get(length);

    // Leaf 0 is the stand-in, which has the longest code and is left out.
    block.fill(table.slice(0, LONGEST), |bits| {
        (longer.get(bits).max(1) - longer.get(bits + 1).max(1)) as u8
    });
    // Codes count up from the commonest symbol, and double where they get longer.
    block.for_each(leaves.len() - 1, |place| {
        let leaf = leaves.len() - 1 - place;
        let (mut length, mut first_code) = (1, 0);
        while leaf < longer.get(length) {
            (length, first_code) = (length + 1, 2 * (first_code + with_length(length)));
        }
        let (symbol, code) = (
            leaves.get(leaf) as u32,
            first_code + longer.get(length - 1) - 1 - leaf,
        );
        codes.set(index_of(symbol), Code::new(symbol, code, length));
        table.set(LONGEST + place, symbol as u8);
        histogram.set(index_of(symbol), 0);
    });
}

/// A stand-in of no weight, and then the symbols that occur, the rarest first.
#[device]
fn sort_leaves<'b>(
    block: &mut Block<'b>,
    symbols: u32,
    count_of: impl Fn(u32) -> u32 + Sync,
) -> Shared<'b, Leaf> {
    let mut found = List::new(block.shared::<Leaf>(LEAVES - 1));
    let measure = |symbol: u32| {
        let count = count_of(symbol);
        ((count != 0) as u32, (count, symbol))
    };
    block.append(&mut found, symbols, measure, |(count, symbol), found| {
        if count != 0 {
            found.push(Leaf::from(count) << 32 | Leaf::from(symbol));
        }
    });

    let found = found.filled();
    let sorted = block.shared(LEAVES).slice(0, found.len() + 1);
    block.for_each(found.len(), |index| {
        if index == 0 {
            sorted.set(0, 0);
        }
        let (leaf, mut place) = (found.get(index), 1);
        repeat(found.len(), |other| {
            place += (found.get(other) < leaf) as u32
        });
        sorted.set(place, leaf);
    });
    sorted
}

/// For each number of bits up to [`LONGEST`], how many leaves have a longer code: the first ones.
#[device]
fn code_lengths<'b>(block: &mut Block<'b>, leaves: Shared<Leaf>) -> Shared<'b, u32> {
    let count = leaves.len();
    let weight = |leaf: u32| (leaves.get(leaf) >> 32) as u32;
    // The weights in the last list, and in the next.
    let lists = block.shared_2d::<u32>(2 * LEAVES, 2);
    // For each list and each place in it, how many leaves it has up to and including that place.
    let leaves_through = block.shared_2d::<u8>(2 * LEAVES, LONGEST);

    let mut packages = 0;
    for level in 0..LONGEST {
        let (pairs, merged) = (
            lists.row(level % 2).cast::<[u32; 2]>(),
            lists.row(1 - level % 2),
        );
        let package = |index: u32| {
            let [left, right] = pairs.get(index);
            left.saturating_add(right)
        };
        block.for_each(count + packages, |entry| {
            let (own, leaves_before, packages_before, is_leaf);
            if entry < count {
                (own, leaves_before, is_leaf) = (weight(entry), entry, 1);
                packages_before = partition_point(packages, |other| package(other) < own);
            } else {
                (own, packages_before, is_leaf) = (package(entry - count), entry - count, 0);
                leaves_before = partition_point(count, |leaf| weight(leaf) <= own);
            }
            let place = leaves_before + packages_before;
            merged.set(place, own);
            leaves_through.set(place, level, leaves_before as u8 + is_leaf);
        });
        packages = (count + packages) / 2;
    }

    // Each package that is taken from a list takes two entries of the list before.
    let longer = block.shared::<u32>(LONGEST + 1);
    block.for_each(1, |_| {
        let mut taken = 2 * count - 2;
        for bits in 0..=LONGEST {
            let leaves = match taken {
                0 => 0,
                _ => leaves_through.get(taken - 1, LONGEST - 1 - bits).into(),
            };
            longer.set(bits, leaves);
            taken = 2 * (taken - leaves);
        }
    });
    longer
}

/// How many of `0..len` pass `test`, which holds for the first ones only.
#[device]
fn partition_point(len: u32, test: impl Fn(u32) -> bool) -> u32 {
    let (mut passed, mut unknown) = (0, len);
    while unknown > 0 {
        let half = unknown.div_ceil(2);
        passed = select_unpredictable(test(passed + half - 1), passed + half, passed);
        unknown -= half;
    }
    passed
}
