//! Chooses how PNG and TIFF deflate their pixels.
//!
//! Deflate spends most of its time looking for repeats, and the noise of a photograph has almost
//! none. Coding it with a fixed table alone is several times faster, for a slightly larger file.
//! Drawings and screenshots need the search, so a sample of the rows decides.

use std::io::Write;

use flate2::write::ZlibEncoder;

use super::Compression;
use crate::raster::Raster;

const QUICK_SEARCH: Method = Method::Search { level: 2 };
/// How much larger the sample may come out without the search, in percent.
const WORTHWHILE_GROWTH: usize = 15;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Method {
    FixedTable,
    /// One of zlib's levels.
    Search {
        level: u8,
    },
}

impl Method {
    /// How to deflate `raster`, if at all.
    pub fn choose(compression: Compression, raster: &Raster) -> Option<Self> {
        match compression {
            Compression::None => None,
            Compression::Fast if Trial::of(raster).grows_at_most(WORTHWHILE_GROWTH) => {
                Some(Self::FixedTable)
            }
            Compression::Fast => Some(QUICK_SEARCH),
            Compression::Best => Some(Self::Search { level: 9 }),
        }
    }

    /// `bytes` as a zlib stream.
    pub fn compress(self, bytes: &[u8]) -> Vec<u8> {
        match self {
            Self::FixedTable => fdeflate::compress_to_vec(bytes),
            Self::Search { level } => {
                let mut encoder =
                    ZlibEncoder::new(Vec::new(), flate2::Compression::new(level.into()));
                encoder
                    .write_all(bytes)
                    .and_then(|()| encoder.finish())
                    .expect("a vector takes any bytes")
            }
        }
    }
}

/// Appends each byte's difference from the one `distance` before it.
pub(super) fn differences(bytes: &[u8], distance: usize, out: &mut Vec<u8>) {
    out.extend_from_slice(&bytes[..distance]);
    out.extend(
        bytes[distance..]
            .iter()
            .zip(bytes)
            .map(|(now, before)| now.wrapping_sub(*before)),
    );
}

/// What both methods make of up to eight pairs of rows, a sixteenth of the picture at most.
pub(super) struct Trial {
    pixels: usize,
    fixed_bytes: usize,
    searched_bytes: usize,
}

impl Trial {
    pub fn of(raster: &Raster) -> Self {
        let (pixel_bytes, height) = (raster.pixel_type().bytes(), raster.size().height as usize);
        let row_bytes = raster.size().width as usize * pixel_bytes;
        let (bands, mut sample) = ((height / 32).min(8), Vec::new());
        for band in 0..bands {
            let top = (2 * band + 1) * height / (2 * bands);
            differences(
                &raster.bytes()[top * row_bytes..][..2 * row_bytes],
                pixel_bytes,
                &mut sample,
            );
        }
        let length = |method: Method| {
            if bands > 0 {
                method.compress(&sample).len()
            } else {
                0
            }
        };
        Self {
            pixels: sample.len() / pixel_bytes,
            fixed_bytes: length(Method::FixedTable),
            searched_bytes: length(QUICK_SEARCH),
        }
    }

    /// Whether the sample comes out at most `percent` larger without the search, as noise does.
    pub fn grows_at_most(&self, percent: usize) -> bool {
        self.pixels > 0 && 100 * self.fixed_bytes <= (100 + percent) * self.searched_bytes
    }

    /// Whether even the search leaves over two bits for each pixel.
    pub fn is_detailed(&self) -> bool {
        4 * self.searched_bytes > self.pixels
    }
}
