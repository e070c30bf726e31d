//! Writes JPEG files straight from coefficients, so that tests can choose every detail of a stream.

use fastrand::Rng;
use warpix::formats::jpeg::{Segment, marker};

/// Blocks of luma across and down an MCU. `None` is grey.
pub type Sampling = Option<[u32; 2]>;

pub const SAMPLINGS: [Sampling; 6] = [
    None,
    Some([1, 1]),
    Some([2, 1]),
    Some([2, 2]),
    Some([1, 2]),
    Some([4, 1]),
];

/// How many codes have each length, for luma's DC and AC tables and then chroma's.
pub type Lengths = [[u8; 16]; 4];

/// Like the standard's example tables, with many long codes.
pub const USUAL: Lengths = [
    [0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0],
    [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125],
    [0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0],
    [0, 2, 1, 2, 4, 4, 3, 4, 7, 5, 4, 4, 0, 1, 2, 119],
];

/// Like tables optimised for a white background, where a flat MCU is a few zero bits.
pub const STEEP: Lengths = [
    [1, 0, 3, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0],
    [1, 0, 1, 2, 3, 4, 5, 5, 5, 5, 4, 4, 4, 4, 4, 111],
    [1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0],
    [1, 1, 0, 1, 2, 3, 4, 5, 5, 5, 4, 4, 4, 4, 4, 115],
];

#[derive(Clone, Copy, Debug)]
pub enum Content {
    /// Coefficients that thin out, as a photo's do.
    Photo,
    /// All 64 coefficients in every block.
    Noise,
    /// A photo in the middle fifth, and nothing around it.
    Product,
    /// One MCU over and over.
    Tiles,
}

#[derive(Clone, Copy, Debug)]
pub struct File {
    pub size: [u32; 2],
    pub sampling: Sampling,
    /// MCUs between restarts, or 0.
    pub interval: u16,
    pub content: Content,
    pub lengths: Lengths,
    /// Whether chroma uses luma's tables.
    pub shares_tables: bool,
    /// The bit that fills the last byte of an interval.
    pub padding: bool,
}

/// A code of one of the four tables, and the bits after it.
struct Token {
    table: usize,
    symbol: u8,
    value: i32,
}

impl File {
    pub fn new(size: [u32; 2], sampling: Sampling) -> Self {
        Self {
            size,
            sampling,
            interval: 0,
            content: Content::Photo,
            lengths: USUAL,
            shares_tables: false,
            padding: true,
        }
    }

    /// The component of each block of an MCU.
    fn components(&self) -> Vec<usize> {
        match self.sampling {
            None => vec![0],
            Some([across, down]) => [vec![0; (across * down) as usize], vec![1, 2]].concat(),
        }
    }

    fn first_table(&self, component: usize) -> usize {
        2 * usize::from(component > 0 && !self.shares_tables)
    }

    /// In zigzag order.
    fn coefficients(&self, rng: &mut Rng, mcu: [u32; 2], mcus: [u32; 2]) -> [i32; 64] {
        let is_middle = (0..2).all(|axis| 5 * mcu[axis] / mcus[axis] == 2);
        let reach = match self.content {
            Content::Product if !is_middle => return [0; 64],
            Content::Noise => return std::array::from_fn(|_| rng.i32(-15..=15) | 1),
            _ => rng.usize(1..40),
        };
        std::array::from_fn(|k| match k {
            0 => rng.i32(-300..300),
            _ if k < reach && rng.bool() => rng.i32(-64..=64) / k as i32,
            _ => i32::from(rng.u8(..) == 0),
        })
    }

    /// The tokens of each restart interval.
    fn intervals(&self) -> Vec<Vec<Token>> {
        let sampling = self.sampling.unwrap_or([1, 1]);
        let mcus = [0, 1].map(|axis| self.size[axis].div_ceil(8 * sampling[axis]));
        let (mut rng, components) = (Rng::with_seed(mcus[0].into()), self.components());
        let (mut intervals, mut predictions) = (Vec::new(), [0; 3]);
        for mcu in 0..mcus[0] * mcus[1] {
            if mcu.is_multiple_of(self.interval.into()) {
                intervals.push(Vec::new());
                predictions = [0; 3];
            }
            if let Content::Tiles = self.content {
                rng.seed(1);
            }
            for &component in &components {
                let mut block = self.coefficients(&mut rng, [mcu % mcus[0], mcu / mcus[0]], mcus);
                let dc = block[0];
                block[0] -= std::mem::replace(&mut predictions[component], dc);
                tokenize(
                    &block,
                    self.first_table(component),
                    intervals.last_mut().unwrap(),
                );
            }
        }
        intervals
    }

    pub fn write(&self) -> Vec<u8> {
        let intervals = self.intervals();
        let mut out = vec![0xFF, marker::SOI];
        let mut codes = [[(0, 0); 256]; 4];
        for (table, lengths) in self.lengths.iter().enumerate() {
            let symbols = ranked_symbols(&intervals, table);
            let name = (table % 2 * 16 + table / 2) as u8;
            Segment::write(&mut out, marker::DHT, &[&[name], lengths, &symbols]);
            let (mut symbols, mut code) = (symbols.into_iter(), 0);
            for (bits, &count) in (1..).zip(lengths) {
                for symbol in symbols.by_ref().take(count.into()) {
                    codes[table][usize::from(symbol)] = (code, bits);
                    code += 1;
                }
                code *= 2;
            }
        }
        self.write_headers(&mut out);

        for (number, tokens) in intervals.iter().enumerate() {
            if number > 0 {
                out.extend([0xFF, marker::RST0 + ((number - 1) % 8) as u8]);
            }
            let mut bits = Vec::new();
            for token in tokens {
                let value = (token.value - i32::from(token.value < 0), token.symbol & 15);
                for (number, len) in [codes[token.table][usize::from(token.symbol)], value] {
                    bits.extend((0..len).rev().map(|bit| number >> bit & 1 == 1));
                }
            }
            bits.resize(bits.len().next_multiple_of(8), self.padding);
            for byte in bits.chunks(8) {
                match byte.iter().fold(0, |byte, &bit| 2 * byte + u8::from(bit)) {
                    0xFF => out.extend([0xFF, 0]),
                    byte => out.push(byte),
                }
            }
        }
        out.extend([0xFF, marker::EOI]);
        out
    }

    fn write_headers(&self, out: &mut Vec<u8>) {
        let count = if self.sampling.is_some() { 3 } else { 1 };
        let [width, height] = self.size.map(|side| (side as u16).to_be_bytes());
        let (mut frame, mut scan) = (vec![count], vec![count]);
        for component in 0..count {
            let steps: [u8; 64] = std::array::from_fn(|k| 2 + (k as u8 + component) % 3);
            Segment::write(out, marker::DQT, &[&[component], &steps]);
            let [across, down] = self.sampling.filter(|_| component == 0).unwrap_or([1, 1]);
            frame.extend([component + 1, (16 * across + down) as u8, component]);
            scan.extend([
                component + 1,
                self.first_table(component.into()) as u8 / 2 * 17,
            ]);
        }
        Segment::write(out, marker::SOF0, &[&[8], &height, &width, &frame]);
        Segment::write(out, marker::DRI, &[&self.interval.to_be_bytes()]);
        Segment::write(out, marker::SOS, &[&scan, &[0, 63, 0]]);
    }
}

fn tokenize(block: &[i32; 64], dc_table: usize, tokens: &mut Vec<Token>) {
    let mut push = |table, zeros: u8, value: i32| {
        let symbol = 16 * zeros + (32 - value.abs().leading_zeros()) as u8;
        tokens.push(Token {
            table,
            symbol,
            value,
        });
    };
    push(dc_table, 0, block[0]);
    let mut zeros = 0;
    for &value in &block[1..] {
        if value == 0 {
            zeros += 1;
            continue;
        }
        (0..zeros / 16).for_each(|_| push(dc_table + 1, 15, 0));
        push(dc_table + 1, zeros % 16, value);
        zeros = 0;
    }
    if zeros > 0 {
        push(dc_table + 1, 0, 0);
    }
}

/// Every symbol that a baseline table can hold, the commonest first.
fn ranked_symbols(intervals: &[Vec<Token>], table: usize) -> Vec<u8> {
    let mut uses = [0; 256];
    let tokens = intervals.iter().flatten();
    for token in tokens.filter(|token| token.table == table) {
        uses[usize::from(token.symbol)] -= 1;
    }
    let is_valid = |symbol: &u8| match table % 2 {
        0 => *symbol <= 11,
        _ => matches!(symbol, 0 | 0xF0) || (1..=10).contains(&(symbol & 15)),
    };
    let mut symbols: Vec<u8> = (0..=255).filter(is_valid).collect();
    symbols.sort_by_key(|&symbol| uses[usize::from(symbol)]);
    symbols
}

/// Files of one sampling with every remainder of an MCU across and down, and many intervals.
pub fn remainders(sampling: Sampling) -> impl Iterator<Item = File> {
    (0..32).map(move |k| File {
        interval: k as u16 % 8,
        ..File::new([5 + k + k % 2 * 32, 1 + k], sampling)
    })
}
