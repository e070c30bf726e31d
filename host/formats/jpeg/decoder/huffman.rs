//! A Huffman table, from the file's form to the kernels'.

use std::iter::repeat_n;

use warpix_gpu::jpeg::decode::code::{Code, Kind, TableShape, Window};

const SHORT_BITS: u32 = TableShape::SHORT_BITS;
/// The most bits in a difference between two DCs of 8-bit samples.
const MAX_DC_BITS: u32 = 11;
/// The symbol for no difference in a DC table, and for the end of a block in an AC table.
const NOTHING_MORE: u8 = 0;

/// A table as a DHT segment holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Table<'a> {
    is_ac: bool,
    /// How many codes have 1 bit, 2 bits and so on.
    counts: &'a [u8; 16],
    /// What the codes stand for, the shortest first.
    symbols: &'a [u8],
}

/// One of a table's codes.
struct Entry {
    /// The code, padded with zeros to 16 bits.
    pattern: u32,
    bits: u32,
    symbol: u8,
}

impl Entry {
    /// The first pattern after all that start with this code.
    fn end(&self) -> u32 {
        self.pattern + (1 << (16 - self.bits))
    }
}

impl<'a> Table<'a> {
    /// Takes a table off `data`. `None` if it is cut short or breaks the standard's rules.
    pub fn take(data: &mut &'a [u8], is_ac: bool) -> Option<Self> {
        let (counts, rest) = data.split_first_chunk::<16>()?;
        let len = counts.iter().map(|&count| usize::from(count)).sum();
        let (symbols, rest) = rest.split_at_checked(len)?;
        *data = rest;
        let table = Self {
            is_ac,
            counts,
            symbols,
        };
        // No code may be all ones, as those pad the last byte.
        let is_valid = len <= 256
            && table.entries().last()?.end() < 1 << 16
            && (is_ac || symbols.iter().all(|&bits| bits <= 15));
        is_valid.then_some(table)
    }

    fn entries(&self) -> impl Iterator<Item = Entry> {
        let lengths = (1..).zip(self.counts);
        let lengths = lengths.flat_map(|(bits, &count)| repeat_n(bits, count.into()));
        lengths.zip(self.symbols).scan(0, |next, (bits, &symbol)| {
            let entry = Entry {
                pattern: *next,
                bits,
                symbol,
            };
            *next = entry.end();
            Some(entry)
        })
    }

    /// The bits that this table spends on each block of a flat area, if it can code one.
    pub fn flat_bits(&self) -> Option<u32> {
        let entry = self.entries().find(|entry| entry.symbol == NOTHING_MORE)?;
        Some(entry.bits)
    }

    fn meaning(&self, &Entry { bits, symbol, .. }: &Entry) -> Code {
        let (zeros, value_bits) = (u32::from(symbol >> 4), u32::from(symbol & 15));
        match (self.is_ac, zeros, value_bits) {
            (false, _, ..=MAX_DC_BITS) => Code::new(bits, value_bits, 1),
            (true, 0, 0) => Code::new(bits, 0, Code::END_OF_BLOCK),
            (true, 15, _) | (true, _, 1..) => Code::new(bits, value_bits, zeros + 1),
            _ => Code::INVALID,
        }
    }

    fn expand(&self, shape: TableShape, codes: &mut [Code]) {
        let slot = |pattern: u32| shape.slot(Window(pattern << 16)) as usize;
        codes.fill(Code::INVALID);
        for entry in self.entries() {
            codes[slot(entry.pattern)..=slot(entry.end() - 1)].fill(self.meaning(&entry));
        }
    }
}

/// Writes every [`Kind`] of table for a pair of a DC and an AC table. Unless they `are_walked`, a
/// stride is just one code.
pub(super) fn expand(
    [dc, ac]: &[Table; 2],
    shape: TableShape,
    are_walked: bool,
    codes: &mut [Code],
) {
    let mut tables = codes.chunks_mut(shape.len as usize);
    let [dc_strides, ac_strides, ac_codes, dc_codes] =
        [(); Kind::COUNT as usize].map(|()| tables.next().expect("there is room for each kind"));
    dc.expand(shape, dc_codes);
    ac.expand(shape, ac_codes);
    let ac_code = |window| ac_codes[shape.slot(window) as usize];
    let extended = if are_walked { shape.short_slots() } else { 0 };
    for (strides, firsts) in [(dc_strides, &*dc_codes), (ac_strides, &*ac_codes)] {
        strides.copy_from_slice(firsts);
        for (bits, stride) in (0..extended).zip(strides) {
            *stride = stride.extended(Window(bits << (32 - SHORT_BITS)), SHORT_BITS, ac_code);
        }
    }
}

/// The smallest shape that suits all of `tables`.
pub(super) fn shape_for(tables: &[Table]) -> TableShape {
    let last_short = (1 << 16) - (1 << (16 - SHORT_BITS));
    let long = |table: &Table| {
        let mut entries = table.entries();
        Some(entries.find(|entry| entry.bits > SHORT_BITS)?.pattern)
    };
    TableShape::new(tables.iter().filter_map(long).fold(last_short, u32::min))
}
