//! Chooses how a picture is written, from a sample of its rows.

use std::collections::HashSet;

use rayon::prelude::*;

use super::{TILE, search::Reach};
use crate::{
    formats::{Compression, deflate::Trial},
    raster::{Raster, Samples, Size},
};

/// Below this many pixels, the codes take more room than they save.
const SMALL: u64 = 1 << 16;
/// From this many, libwebp would take too much memory for any picture.
pub const LARGE: u64 = 8_000_000;
/// How much a photograph may grow, in percent, when Deflate doesn't search. A drawing grows far more.
const PHOTO_GROWTH: usize = 40;

/// How each tile's predictor is picked.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guess {
    /// There is none. Differences would hide the repeats of a drawing, and double a dither's noise.
    Nothing,
    /// One for all tiles, so that the steps of a computed gradient repeat.
    Uniform,
    Quick,
    Thorough,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Method {
    pub(super) guess: Guess,
    /// Whether colours, as against their numbers, go through the cache.
    pub(super) has_cache: bool,
    /// How often tiles move to better codes, and again after a search.
    pub(super) regroupings: usize,
    /// A picture that is searched also gets a palette, if it can.
    pub(super) search: Option<Reach>,
}

impl Method {
    pub(super) const PHOTO: Self = Self {
        guess: Guess::Quick,
        has_cache: false,
        regroupings: 0,
        search: None,
    };

    pub(super) const fn thorough_photo(has_cache: bool) -> Self {
        Self {
            guess: Guess::Thorough,
            has_cache,
            regroupings: 3,
            search: None,
        }
    }

    pub(super) fn searched(guess: Guess, compression: Compression) -> Self {
        let (regroupings, reach) = match compression {
            Compression::Best => (2, Reach::FAR),
            _ => (1, Reach::NEAR),
        };
        Self {
            guess,
            has_cache: true,
            regroupings,
            search: Some(reach),
        }
    }

    /// Those worth using on `raster`, in 8-bit RGB or RGBA. There are none if libwebp does better.
    pub fn choose(raster: &Raster, compression: Compression) -> Vec<Self> {
        let (area, is_best) = (raster.size().area(), compression == Compression::Best);
        if !is_best && area >= SMALL && is_photo(raster) {
            return vec![Self::PHOTO];
        }
        if area < LARGE {
            return Vec::new();
        }
        let photos = match is_best {
            true => [false, true].map(Self::thorough_photo).to_vec(),
            false => vec![Self::PHOTO],
        };
        let sample = sample(raster);
        let length = |method| super::encode(&sample, &[method]).len();
        let tried = |guess| (length(Self::searched(guess, Compression::Fast)), guess);
        let ((searched, guess), unsearched) = rayon::join(
            || {
                let tries = [Guess::Nothing, Guess::Uniform, Guess::Thorough]
                    .into_par_iter()
                    .map(tried);
                (tries.min_by_key(|&(length, _)| length)).expect("there are three")
            },
            || length(photos[0]),
        );
        // A search takes several times as long, so it has to be worth that.
        let percent = if is_best { 90 } else { 75 };
        match 100 * searched < percent * unsearched {
            true => vec![Self::searched(guess, compression)],
            false => photos,
        }
    }

    /// The rows in a band. No repeat reaches into another, so a search needs many.
    pub(super) fn band_rows(self, width: usize) -> usize {
        const SEARCHED_PIXELS: usize = 1 << 21;
        match self.search {
            Some(_) => (SEARCHED_PIXELS / width).next_multiple_of(TILE),
            None => 2 * TILE,
        }
    }
}

fn is_photo(raster: &Raster) -> bool {
    let trial = Trial::of(raster);
    trial.grows_at_most(PHOTO_GROWTH) && trial.is_detailed() && !is_artificial(raster)
}

/// Whether some pixels, spread over the picture, nearly all equal the next, or have at most 256
/// colours and not only greys.
fn is_artificial(raster: &Raster) -> bool {
    let bytes = raster.pixel_type().bytes();
    let pairs = raster.bytes().chunks_exact(2 * bytes);
    let step = (pairs.len() / 4096) | 1;
    let pairs = pairs.step_by(step).map(|pair| pair.split_at(bytes));
    let flat = pairs.clone().filter(|(left, right)| left == right).count();
    let is_flat = 4 * flat > 3 * pairs.len();
    let colors = HashSet::<_>::from_iter(pairs.map(|(left, _)| left));
    let is_gray = colors.len() > 64 && colors.iter().all(|color| color[..2] == color[1..3]);
    is_flat || colors.len() <= 256 && !is_gray
}

/// Rows of tiles from all over a large picture, about one in 32.
fn sample(raster: &Raster) -> Raster {
    let (Size { width, height }, pixel) = (raster.size(), raster.pixel_type());
    let (height, row_bytes) = (height as usize, width as usize * pixel.bytes());
    let count = (height / (32 * TILE)).max(4);
    let strip = |index: usize| {
        let top = (2 * index + 1) * height / (2 * count);
        &raster.bytes()[top * row_bytes..][..TILE * row_bytes]
    };
    let bytes = Vec::from_iter((0..count).map(strip)).concat();
    let size = Size::new(width, (count * TILE) as u32);
    Raster::new(size, pixel.channels, Samples::U8(bytes))
}
