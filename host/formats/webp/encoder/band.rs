//! A few rows of tiles, which one thread predicts and codes.

use std::ops::Range;

use super::{
    TILE, cache,
    group::Stretch,
    method::{Guess, Method},
    predict::{Picture, Predictor, green},
    repeats::{self, Repeat},
};

/// How many grades of noise green has, and how many red and blue have together.
const GRADES: [usize; 2] = [10, 6];
/// The kinds of tile.
pub const KINDS: usize = GRADES[0] * GRADES[1];

pub struct Band<const N: usize> {
    pub width: usize,
    /// Each pixel less its guess, with red and blue less green too.
    pub residuals: Vec<[u8; N]>,
    pub repeats: Vec<Repeat>,
    /// Whether each residual is in the cache. Empty if there is no cache.
    pub hits: Vec<bool>,
    /// The number of each tile's predictor.
    pub predictors: Vec<u8>,
    /// The kind of each tile.
    pub kinds: Vec<u8>,
}

/// `range` in steps of a tile.
fn tiles(range: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    let end = range.end;
    range
        .step_by(TILE)
        .map(move |start| start..end.min(start + TILE))
}

impl<const N: usize> Band<N> {
    pub(super) fn new(picture: Picture<N>, rows: Range<usize>, method: Method) -> Self {
        let (width, top) = (picture.width, rows.start);
        let mut residuals = vec![[0; N]; rows.len() * width];
        let (mut predictors, mut kinds) = (Vec::new(), Vec::new());
        for rows in tiles(rows) {
            for columns in tiles(0..width) {
                let predictor = match method.guess {
                    Guess::Nothing => Predictor::Black,
                    Guess::Uniform => Predictor::Gradient,
                    Guess::Quick => picture.choose(rows.clone(), columns.clone()),
                    Guess::Thorough => picture.choose_thoroughly(rows.clone(), columns.clone()),
                };
                let mut noise = [0; 2];
                for y in rows.clone() {
                    let out = &mut residuals[(y - top) * width..][columns.clone()];
                    picture.subtract(predictor, y, columns.start, out);
                    if y % 2 == 0 {
                        add_noise(out, &mut noise);
                    }
                }
                predictors.push(predictor as u8);
                let pixels = rows.len().div_ceil(2) * columns.len();
                // With no guess, tiles start out grouped by their level.
                kinds.push(match method.guess {
                    Guess::Nothing => (noise[0] / pixels * (KINDS - 1) / 128) as u8,
                    _ => kind(noise, pixels),
                });
            }
        }
        Self {
            width,
            repeats: repeats::find(&residuals, method.search.is_none()),
            hits: match method.has_cache {
                true => cache::hits(&residuals),
                false => Vec::new(),
            },
            residuals,
            predictors,
            kinds,
        }
    }

    /// Gives `visit` all that is to be written, in order, with the kind of tile that it starts in.
    pub fn for_each(&self, mut visit: impl FnMut(usize, Stretch<N>)) {
        self.for_each_by_tile(|tile, stretch| visit(self.kinds[tile].into(), stretch));
    }

    /// As [`for_each`](Self::for_each), with the number of the tile.
    pub fn for_each_by_tile(&self, mut visit: impl FnMut(usize, Stretch<N>)) {
        let (mut repeats, mut at) = (self.repeats.iter().peekable(), 0);
        for (y, left) in (0..self.residuals.len()).step_by(self.width).enumerate() {
            while at < left + self.width {
                let column = (at - left) / TILE;
                let tile = y / TILE * self.width.div_ceil(TILE) + column;
                if let Some(&repeat) = repeats.next_if(|repeat| repeat.start as usize == at) {
                    visit(tile, Stretch::Repeat(repeat));
                    at += repeat.length as usize;
                } else {
                    let next = repeats
                        .peek()
                        .map_or(usize::MAX, |repeat| repeat.start as usize);
                    let end = next.min(left + self.width.min((column + 1) * TILE));
                    let hits = self.hits.get(at..end).unwrap_or_default();
                    let run = hits.chunk_by(|a, b| a == b).next();
                    let pixels = &self.residuals[at..run.map_or(end, |run| at + run.len())];
                    match run {
                        Some([true, ..]) => visit(tile, Stretch::Cached(pixels)),
                        _ => visit(tile, Stretch::Pixels(pixels)),
                    }
                    at += pixels.len();
                }
            }
        }
    }
}

fn add_noise<const N: usize>(pixels: &[[u8; N]], [greens, others]: &mut [usize; 2]) {
    for pixel in pixels {
        let size = |sample: u8| usize::from((sample as i8).unsigned_abs());
        *greens += size(green(pixel));
        if let [red, _, blue, ..] = pixel[..] {
            *others += size(red) + size(blue);
        }
    }
}

/// Grades green's mean noise in half octaves from a half, and the rest's in octaves from a quarter.
fn kind([green, others]: [usize; 2], pixels: usize) -> u8 {
    let green = ((4 * green / pixels).pow(2) / 4).max(1).ilog2() as usize;
    let others = (4 * others / pixels).max(1).ilog2() as usize;
    (green.min(GRADES[0] - 1) * GRADES[1] + others.min(GRADES[1] - 1)) as u8
}
