//! The stream's bits, and the Huffman codes in them.

use super::{super::encoder::LENGTH_ORDER, require};

const MAX_LENGTH: usize = 15;
/// A code of at most this many bits is found in one step.
const SHORT_BITS: usize = 9;

/// The lowest bit comes first. Zeros follow the end.
#[derive(Clone, Copy)]
pub struct Bits<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, at: 0 }
    }

    /// Whether all that was read was there.
    pub fn is_sound(&self) -> bool {
        self.at <= 8 * self.bytes.len()
    }

    /// The next 57 bits or more.
    #[inline(always)]
    pub fn window(&self) -> u64 {
        #[cold]
        fn padded(bytes: &[u8], start: usize) -> [u8; 8] {
            std::array::from_fn(|index| bytes.get(start + index).copied().unwrap_or(0))
        }
        let start = self.at / 8;
        let word = self
            .bytes
            .get(start..start + 8)
            .and_then(|word| word.try_into().ok());
        u64::from_le_bytes(word.unwrap_or_else(|| padded(self.bytes, start))) >> (self.at % 8)
    }

    #[inline(always)]
    pub fn take(&mut self, count: usize) -> usize {
        let number = self.window() & ((1 << count) - 1);
        self.at += count;
        number as usize
    }

    pub fn flag(&mut self) -> bool {
        self.take(1) == 1
    }

    #[inline(always)]
    pub fn symbol(&mut self, code: &Code) -> usize {
        self.symbol_in(&mut self.window(), code)
    }

    /// Takes a symbol off `window` too. One window is enough for three.
    #[inline(always)]
    pub fn symbol_in(&mut self, window: &mut u64, code: &Code) -> usize {
        let entry = match code.short[*window as usize % (1 << SHORT_BITS)] {
            LONG => code.find_long(*window),
            entry => entry,
        };
        *window >>= entry % 16;
        self.at += usize::from(entry % 16);
        usize::from(entry / 16)
    }
}

/// A symbol times 16, plus the length of its code.
type Entry = u16;
const LONG: Entry = Entry::MAX;

/// A Huffman code in which any bits are some symbol.
pub struct Code {
    short: [Entry; 1 << SHORT_BITS],
    /// The other entries, in the order of their codes.
    long: Vec<Entry>,
    /// The first pattern after all codes of each length. It has 15 bits, the first highest.
    ends: [u16; MAX_LENGTH + 1],
}

impl Code {
    /// Reads the statement of a code for `symbols`.
    pub fn read(bits: &mut Bits, symbols: usize) -> Option<Self> {
        let mut lengths = vec![0; symbols];
        if bits.flag() {
            let (has_second, first_is_wide) = (bits.flag(), bits.flag());
            *lengths.get_mut(bits.take(if first_is_wide { 8 } else { 1 }))? = 1;
            if has_second {
                *lengths.get_mut(bits.take(8))? = 1;
            }
        } else {
            read_lengths(bits, &mut lengths)?;
        }
        require(bits.is_sound()).and(Self::new(&lengths))
    }

    fn new(lengths: &[usize]) -> Option<Self> {
        let used = lengths.iter().zip(0..).filter(|(length, _)| **length > 0);
        let mut used: Vec<(&usize, Entry)> = used.collect();
        used.sort_unstable();
        let (mut short, mut long, mut ends) = ([LONG; _], Vec::new(), [0; _]);
        if let [(_, only)] = used[..] {
            short.fill(16 * only);
            return Some(Self { short, long, ends });
        }
        let mut next = 0u16;
        for (&length, symbol) in used {
            require(next < 1 << MAX_LENGTH)?;
            let entry = 16 * symbol + length as Entry;
            if length <= SHORT_BITS {
                let slots = short[usize::from(next.reverse_bits() >> 1)..].iter_mut();
                slots.step_by(1 << length).for_each(|slot| *slot = entry);
            } else {
                long.push(entry);
            }
            next += 1 << (MAX_LENGTH - length);
            ends[length..].fill(next);
        }
        (next == 1 << MAX_LENGTH).then_some(Self { short, long, ends })
    }

    #[cold]
    fn find_long(&self, window: u64) -> Entry {
        let bits = (window as u16).reverse_bits() >> 1;
        let passed = |length: usize| {
            let [start, end] = [length - 1, length].map(|length| self.ends[length].min(bits));
            usize::from((end - start) >> (MAX_LENGTH - length))
        };
        self.long[(SHORT_BITS + 1..MAX_LENGTH + 1).map(passed).sum::<usize>()]
    }
}

/// The lengths have a code of their own, with steps that repeat the last one, or zero.
fn read_lengths(bits: &mut Bits, mut lengths: &mut [usize]) -> Option<()> {
    let mut step_lengths = [0; LENGTH_ORDER.len()];
    for &step in &LENGTH_ORDER[..4 + bits.take(4)] {
        step_lengths[step] = bits.take(3);
    }
    let (code, mut steps, mut last) = (Code::new(&step_lengths)?, lengths.len(), 8);
    if bits.flag() {
        let width = 2 + 2 * bits.take(3);
        steps = 2 + bits.take(width);
        require(steps <= lengths.len())?;
    }
    while steps > 0 && !lengths.is_empty() {
        let (length, count) = match bits.symbol(&code) {
            16 => (last, 3 + bits.take(2)),
            17 => (0, 3 + bits.take(3)),
            18 => (0, 11 + bits.take(7)),
            length => (length, 1),
        };
        lengths.split_off_mut(..count)?.fill(length);
        (last, steps) = (if length > 0 { length } else { last }, steps - 1);
    }
    Some(())
}
