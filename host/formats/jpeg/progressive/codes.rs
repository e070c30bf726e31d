//! A scan's bits, and the Huffman codes in them.

use super::{marker, require};

/// A code of at most this many bits is found in one step.
const SHORT_BITS: u32 = 9;

/// A Huffman code, and what it stands for.
#[derive(Clone, Copy, Default)]
pub struct Code {
    /// Padded with zeros to 16 bits.
    pub pattern: u16,
    pub bits: u8,
    pub symbol: u8,
}

#[derive(Clone)]
pub struct Table {
    /// In the order of their patterns.
    pub codes: Vec<Code>,
    /// By their first bits. A longer code has an entry of no bits.
    short: Box<[Code; 1 << SHORT_BITS]>,
}

impl Table {
    /// Takes the counts and the symbols of a DHT segment's table off `data`.
    pub fn take(data: &mut &[u8]) -> Option<Self> {
        let mut table = Self {
            codes: Vec::new(),
            short: Box::new([Code::default(); _]),
        };
        let mut next = 0;
        for (bits, &count) in (1..).zip(data.split_off(..16)?) {
            for &symbol in data.split_off(..count.into())? {
                let pattern: u16 = next;
                // No code may be all ones.
                next = pattern.checked_add(1 << (16 - bits))?;
                let code = Code {
                    pattern,
                    bits,
                    symbol,
                };
                let [from, to] = [pattern, next].map(|end| usize::from(end >> (16 - SHORT_BITS)));
                if u32::from(bits) <= SHORT_BITS {
                    table.short[from..to].fill(code);
                }
                table.codes.push(code);
            }
        }
        Some(table)
    }

    #[cold]
    fn find_long(&self, window: u16) -> Option<Code> {
        let reached = self.codes.partition_point(|code| code.pattern <= window);
        let code = *self.codes[..reached].last()?;
        require((window - code.pattern) >> (16 - code.bits) == 0).map(|()| code)
    }
}

/// A scan's data without its stuffing and markers. Zeros follow its end.
pub struct Bits {
    bytes: Vec<u8>,
    /// The bit at which each restart interval ends. The current one is last.
    stops: Vec<usize>,
    at: usize,
}

impl Bits {
    pub fn new(mut coded: &[u8]) -> Option<Self> {
        let (mut bytes, mut stops) = (Vec::with_capacity(coded.len() + 8), Vec::new());
        while let Some(at) = memchr::memchr(0xFF, coded) {
            bytes.extend_from_slice(&coded[..at]);
            match *coded.get(at + 1)? {
                0 => bytes.push(0xFF),
                next if next == marker::RST0 + stops.len() as u8 % 8 => stops.push(8 * bytes.len()),
                _ => return None,
            }
            coded = &coded[at + 2..];
        }
        bytes.extend_from_slice(coded);
        stops.push(8 * bytes.len());
        stops.reverse();
        bytes.extend([0; 8]);
        Some(Self {
            bytes,
            stops,
            at: 0,
        })
    }

    /// Whether there is a current interval, and all that was read of it was there.
    pub fn is_sound(&self) -> bool {
        self.stops.last().is_some_and(|&stop| self.at <= stop)
    }

    /// Goes on to the next interval, past less than a byte of padding.
    pub fn restart(&mut self) -> Option<()> {
        let stop = self.stops.pop()?;
        require(stop.checked_sub(self.at)? < 8).map(|()| self.at = stop)
    }

    /// The next 57 bits or more, the first highest.
    #[inline]
    fn window(&self) -> u64 {
        let bytes = self.bytes.get(self.at / 8..self.at / 8 + 8);
        let word = bytes.and_then(|bytes| bytes.try_into().ok());
        word.map_or(0, u64::from_be_bytes) << (self.at % 8)
    }

    /// A number of up to 15 bits.
    #[inline]
    pub fn number(&mut self, bits: usize) -> i32 {
        let number = self.window() >> 1 >> (63 - bits);
        self.at += bits;
        number as i32
    }

    /// The same, but negative if it starts with a zero.
    #[inline]
    pub fn signed(&mut self, bits: usize) -> i32 {
        let (number, largest) = (self.number(bits), (1 << bits) - 1);
        number - largest * i32::from(number <= largest / 2)
    }

    #[inline]
    pub fn symbol(&mut self, table: &Table) -> Option<u8> {
        let window = self.window();
        let code = match table.short[(window >> (64 - SHORT_BITS)) as usize] {
            Code { bits: 0, .. } => table.find_long((window >> 48) as u16)?,
            code => code,
        };
        self.at += usize::from(code.bits);
        Some(code.symbol)
    }
}
