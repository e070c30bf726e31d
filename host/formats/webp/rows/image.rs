//! Coded pixels: literal ones, copies of earlier ones, and picks from a cache of recent colours.

use super::codes::{Bits, Code};
use super::require;

/// No copy reaches further back.
const HISTORY: usize = 1 << 20;
/// Green's symbols are its levels, then the lengths of copies, then the places in the cache.
const FIRST_COPY: usize = 256;
const FIRST_CACHED: usize = FIRST_COPY + 24;
/// More than libwebp ever writes.
const MAX_GROUPS: usize = 4096;

/// A small image with a pixel for each square tile of the picture.
pub struct Tiles {
    /// A tile's side is 2 to this power.
    pub shift: usize,
    across: usize,
    pixels: Vec<u32>,
}

impl Tiles {
    pub fn read(bits: &mut Bits, size: [usize; 2]) -> Option<Self> {
        let shift = 2 + bits.take(3);
        let size = size.map(|side| side.div_ceil(1 << shift));
        let (across, pixels) = (size[0], Image::read_whole(bits, size)?);
        Some(Self {
            shift,
            across,
            pixels,
        })
    }

    /// Those that the picture's row `y` crosses.
    pub fn row(&self, y: usize) -> &[u32] {
        &self.pixels[(y >> self.shift) * self.across..][..self.across]
    }
}

/// An image that is being read, in ARGB.
pub struct Image {
    width: usize,
    area: usize,
    /// The codes for green, red, blue, alpha and distances.
    groups: Vec<[Code; 5]>,
    /// Which group each tile has, if there are several.
    choices: Option<Tiles>,
    /// How far back the first distance symbols reach.
    neighbours: Vec<usize>,
    /// Empty, or a power of two long.
    cache: Vec<u32>,
    /// A ring, a power of two long.
    history: Vec<u32>,
    /// A copy can take `decoded` beyond what was asked for and `given`.
    decoded: usize,
    given: usize,
}

impl Image {
    /// Reads what stands before the pixels. Only the picture itself can have several groups.
    pub fn start(bits: &mut Bits, size: [usize; 2], is_picture: bool) -> Option<Self> {
        let mut cache = Vec::new();
        if bits.flag() {
            let power = Some(bits.take(4)).filter(|power| (1..=11).contains(power))?;
            cache.resize(1 << power, 0);
        }
        let mut choices = None;
        if is_picture && bits.flag() {
            choices = Some(Tiles::read(bits, size)?);
        }
        let chosen = choices.iter().flat_map(|tiles| &tiles.pixels);
        let last = chosen.map(|&pixel| group_of(pixel)).max().unwrap_or(0);
        require(last < MAX_GROUPS)?;
        let group = |_| {
            let sizes = [FIRST_CACHED + cache.len(), 256, 256, 256, 40].into_iter();
            let codes: Option<Vec<_>> = sizes.map(|size| Code::read(bits, size)).collect();
            codes?.try_into().ok()
        };
        let (width, area) = (size[0], size[0] * size[1]);
        Some(Self {
            width,
            area,
            groups: (0..=last).map(group).collect::<Option<_>>()?,
            choices,
            neighbours: neighbours(width),
            cache,
            history: vec![0; area.next_power_of_two().min(HISTORY)],
            decoded: 0,
            given: 0,
        })
    }

    pub fn read_whole(bits: &mut Bits, size: [usize; 2]) -> Option<Vec<u32>> {
        let (mut image, mut pixels) = (Self::start(bits, size, false)?, Vec::new());
        while pixels.len() < image.area {
            image.read(bits, HISTORY / 2, &mut pixels)?;
        }
        Some(pixels)
    }

    /// Appends the next `count` pixels, or all that are left. `count` is at most half the history.
    pub fn read(&mut self, bits: &mut Bits, count: usize, out: &mut Vec<u32>) -> Option<()> {
        let end = self.area.min(self.given + count);
        while self.decoded < end {
            let (x, y) = (self.decoded % self.width, self.decoded / self.width);
            self.read_row(bits, x, y)?;
        }
        let (wrapped, first) = self.history.split_at(self.given % self.history.len());
        let before_wrap = first.len().min(end - self.given);
        out.extend_from_slice(&first[..before_wrap]);
        out.extend_from_slice(&wrapped[..end - self.given - before_wrap]);
        self.given = end;
        require(bits.is_sound() && self.decoded <= self.area)
    }

    /// Decodes from column `x` to the end of row `y`, or beyond.
    fn read_row(&mut self, shared_bits: &mut Bits, x: usize, y: usize) -> Option<()> {
        // Copies of the state can stay in registers.
        let (mut bits, mut at, start) = (*shared_bits, self.decoded, self.decoded - x);
        let (history, cache) = (&mut self.history[..], &mut self.cache[..]);
        let (mask, cache_shift) = (history.len().checked_sub(1)?, cache.len().trailing_zeros());
        let (shift, choices) = match &self.choices {
            Some(tiles) => (tiles.shift, tiles.row(y)),
            None => (14, &[0][..]),
        };
        while at - start < self.width {
            let tile = (at - start) >> shift;
            let [green, red, blue, alpha, distance] = &self.groups[group_of(choices[tile])];
            let end = start + self.width.min((tile + 1) << shift);
            while at < end {
                let mut window = bits.window();
                let pixel = match bits.symbol_in(&mut window, green) {
                    green @ ..FIRST_COPY => {
                        let red = bits.symbol_in(&mut window, red);
                        let blue = bits.symbol_in(&mut window, blue);
                        (bits.symbol(alpha) << 24 | red << 16 | green << 8 | blue) as u32
                    }
                    symbol @ FIRST_CACHED.. => cache[symbol - FIRST_CACHED],
                    symbol => {
                        let length = 1 + ranged(&mut bits, symbol - FIRST_COPY);
                        let symbol = bits.symbol(distance);
                        let back = ranged(&mut bits, symbol);
                        let near = self.neighbours.get(back).copied();
                        let back = near.unwrap_or_else(|| back + 1 - self.neighbours.len());
                        let from = at.checked_sub(back)?;
                        copy(history, from, at, length);
                        if !cache.is_empty() {
                            (at..at + length)
                                .for_each(|at| remember(cache, cache_shift, history[at & mask]));
                        }
                        at += length;
                        continue;
                    }
                };
                history[at & mask] = pixel;
                remember(cache, cache_shift, pixel);
                at += 1;
            }
        }
        (*shared_bits, self.decoded) = (bits, at);
        Some(())
    }
}

/// Copies pixel by pixel in a ring, so a copy that overlaps its source repeats it.
#[inline(always)]
fn copy(ring: &mut [u32], from: usize, to: usize, length: usize) {
    let mask = ring.len() - 1;
    let (from, to) = (from & mask, to & mask);
    if length > 8 && from + length <= to && to + length <= ring.len() {
        ring.copy_within(from..from + length, to);
    } else {
        (0..length).for_each(|step| ring[(to + step) & mask] = ring[(from + step) & mask]);
    }
}

fn group_of(choice: u32) -> usize {
    usize::from((choice >> 8) as u16)
}

#[inline(always)]
fn remember(cache: &mut [u32], power: u32, pixel: u32) {
    if !cache.is_empty() {
        cache[(pixel.wrapping_mul(0x1E35_A7BD) >> (32 - power)) as usize] = pixel;
    }
}

/// A number whose `symbol` gives its range, and whose further bits follow.
#[inline(always)]
fn ranged(bits: &mut Bits, symbol: usize) -> usize {
    match symbol / 2 {
        0 => symbol,
        half => ((2 + symbol % 2) << (half - 1)) + bits.take(half - 1),
    }
}

/// The distances to 120 pixels to the left and above, the nearest first.
pub fn neighbours(width: usize) -> Vec<usize> {
    let around = (0..8).flat_map(|up| (-7..=8).map(move |left| (up, left)));
    let mut steps: Vec<(isize, isize)> = around.filter(|&step| step > (0, 0)).collect();
    steps.sort_by_key(|&(up, left)| (up * up + left * left, left.abs(), left < 0));
    let distance = |(up, left): (isize, isize)| (up * width as isize + left).max(1) as usize;
    steps.into_iter().map(distance).collect()
}
