//! Huffman codes, and the form in which a file states them.

use std::{cmp::Reverse, collections::BinaryHeap};

use super::bits::Bits;

/// The order in which the code for code lengths is stated.
pub const LENGTH_ORDER: [usize; 19] = [
    17, 18, 0, 1, 2, 3, 4, 5, 16, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15,
];

/// A symbol's bits, in the order in which they are written.
#[derive(Clone, Copy, Default)]
pub struct Code {
    pub bits: u16,
    pub length: u16,
}

impl Code {
    pub fn write(self, out: &mut Bits) {
        out.put(self.bits.into(), self.length.into());
    }
}

/// The length of an ideal code for one chance in `odds`, in sixteenths of a bit. It is read from an
/// exponent, as `log2` differs between machines.
pub fn bits_for(odds: f64) -> u16 {
    let power = (0..4).fold(odds, |power, _| power * power);
    ((power.to_bits() >> 52) as u16).saturating_sub(1023)
}

/// States the best code for symbols that occur `counts` times, and gives it in `codes`.
pub fn state(counts: &[u32], codes: &mut [Code], out: &mut Bits) {
    let mut used = (0..).zip(counts).filter(|&(_, &count)| count > 0);
    if let (only @ ..256, None) = (used.next().map_or(0, |(symbol, _)| symbol), used.next()) {
        // The simple form, for one symbol of eight bits. It then takes none.
        return out.put(only << 3 | 0b101, 11);
    }
    assign(counts, 15, codes);

    // Each step is a length or a repeat, and the value and the count of the bits that follow it.
    let mut steps = Vec::new();
    for run in codes[..counts.len()].chunk_by(|a, b| a.length == b.length) {
        let (length, mut left) = (usize::from(run[0].length), run.len() as u64);
        while left > 0 {
            let (step, taken) = match (length, left) {
                (0, 11..) => ((18, left.min(138) - 11, 7), left.min(138)),
                (0, 3..) => ((17, left - 3, 3), left),
                (_, 3..) if left < run.len() as u64 => ((16, left.min(6) - 3, 2), left.min(6)),
                _ => ((length, 0, 0), 1),
            };
            steps.push(step);
            left -= taken;
        }
    }
    let (mut step_counts, mut step_codes) = ([0; 19], [Code::default(); 19]);
    steps.iter().for_each(|&(step, ..)| step_counts[step] += 1);
    assign(&step_counts, 7, &mut step_codes);
    // The normal form, with all 19 lengths, and then steps for every symbol.
    out.put(15 << 1, 5);
    LENGTH_ORDER
        .iter()
        .for_each(|&step| out.put(step_codes[step].length.into(), 3));
    out.put(0, 1);
    for (step, extra, extra_bits) in steps {
        step_codes[step].write(out);
        out.put(extra, extra_bits);
    }
}

/// Canonical codes of at most `longest` bits, for two symbols or more.
fn assign(counts: &[u32], longest: u16, codes: &mut [Code]) {
    let mut symbols = Vec::from_iter((0..counts.len()).filter(|&symbol| counts[symbol] > 0));
    if let [only] = symbols[..] {
        symbols.push((only + 1) % counts.len());
    }
    // Raising the rarest counts makes the tree shallower.
    let lengths = (0..32)
        .map(|floor| depths(symbols.iter().map(|&symbol| counts[symbol].max(1 << floor))))
        .find(|lengths| lengths.iter().all(|&length| length <= longest))
        .expect("equal counts give a shallow tree");
    let mut sorted = Vec::from_iter(lengths.into_iter().zip(symbols));
    sorted.sort_unstable();
    // The next code, in the highest bits.
    let mut next = 0u16;
    for (length, symbol) in sorted {
        codes[symbol] = Code {
            bits: next.reverse_bits(),
            length,
        };
        next = next.wrapping_add(1 << (16 - length));
    }
}

/// The depth of each leaf in Huffman's tree.
fn depths(counts: impl Iterator<Item = u32>) -> Vec<u16> {
    let mut roots = BinaryHeap::from_iter(counts.map(u64::from).zip(0..).map(Reverse));
    let leaves = roots.len();
    let mut parents = vec![0; leaves];
    while let (Some(Reverse(a)), Some(Reverse(b))) = (roots.pop(), roots.pop()) {
        let node = parents.len();
        (parents[a.1], parents[b.1]) = (node, node);
        parents.push(0);
        roots.push(Reverse((a.0 + b.0, node)));
    }
    let mut depths = vec![0; parents.len()];
    for node in (0..parents.len() - 1).rev() {
        depths[node] = depths[parents[node]] + 1;
    }
    depths.truncate(leaves);
    depths
}
