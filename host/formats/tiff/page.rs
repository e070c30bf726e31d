//! What a page's fields say about its pixels.

use super::{codec::Codec, damaged, predictor::Predictor, unsupported};
use crate::{
    formats::{
        Format, Header, Profile, Result,
        ifd::{ByteOrder, Directory, tag},
        metadata,
    },
    raster::{Channels, Depth, PixelType, Size},
};

/// What the colour samples mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Photometric {
    WhiteIsZero,
    BlackIsZero,
    Palette,
    Rgb,
    /// Turned into RGB as each chunk is decoded.
    YCbCr,
    Cmyk,
}

impl Photometric {
    pub fn samples(self) -> usize {
        match self {
            Self::WhiteIsZero | Self::BlackIsZero | Self::Palette => 1,
            Self::Rgb | Self::YCbCr => 3,
            Self::Cmyk => 4,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Unsigned,
    Signed,
    Float,
}

/// Which sample of a pixel is alpha.
#[derive(Clone, Copy, Debug)]
pub struct Alpha {
    pub index: usize,
    pub premultiplied: bool,
}

pub struct Page {
    pub fields: Directory,
    pub order: ByteOrder,
    pub size: Size,
    /// Samples in a pixel, with the extra ones.
    pub samples: usize,
    pub bits: usize,
    pub number: Number,
    /// One, or one for each sample.
    pub planes: usize,
    pub photometric: Photometric,
    pub alpha: Option<Alpha>,
    pub codec: Codec,
    pub predictor: Predictor,
}

impl Page {
    pub fn new(fields: Directory, order: ByteOrder) -> Result<Self> {
        let side = |tag| {
            fields
                .number(tag)
                .and_then(|side| u32::try_from(side).ok())
                .filter(|&side| side > 0)
        };
        let (width, height) = side(tag::WIDTH)
            .zip(side(tag::HEIGHT))
            .ok_or(damaged("a page has no size"))?;
        let samples = fields.number(tag::SAMPLES_PER_PIXEL).unwrap_or(1) as usize;
        let bits = fields.number(tag::BITS_PER_SAMPLE).unwrap_or(1) as usize;
        if fields
            .numbers(tag::BITS_PER_SAMPLE)
            .take(samples)
            .any(|other| other != bits as u64)
        {
            return Err(unsupported("samples of different widths"));
        }
        let number = match (fields.number(tag::SAMPLE_FORMAT).unwrap_or(1), bits) {
            (1 | 4, 1..=16 | 32) => Number::Unsigned,
            (2, 8 | 16 | 32) => Number::Signed,
            (3, 16 | 32 | 64) => Number::Float,
            (kind, _) => return Err(unsupported(format!("{bits}-bit samples of format {kind}"))),
        };
        let photometric =
            match fields
                .number(tag::PHOTOMETRIC)
                .unwrap_or(if samples < 3 { 1 } else { 2 })
            {
                0 => Photometric::WhiteIsZero,
                1 => Photometric::BlackIsZero,
                2 => Photometric::Rgb,
                3 if number == Number::Unsigned && bits <= 16 => Photometric::Palette,
                5 => Photometric::Cmyk,
                6 if (samples, bits) == (3, 8) => Photometric::YCbCr,
                8..=10 => return Err(unsupported("Lab colour")),
                other => return Err(unsupported(format!("photometric interpretation {other}"))),
            };
        // Colour images may carry a few saved selections. More samples than that are a
        // measurement's bands, and no one of them is the picture.
        let colors = photometric.samples();
        if !(colors..=if colors == 1 { 2 } else { colors + 4 }).contains(&samples) {
            return Err(unsupported(format!("{samples} bands")));
        }
        let codec = Codec::new(&fields)?;
        Ok(Self {
            order,
            size: Size::new(width, height),
            samples,
            bits,
            number,
            planes: if fields.number(tag::PLANAR_CONFIGURATION) == Some(2) {
                samples
            } else {
                1
            },
            photometric,
            alpha: alpha(&fields, colors, samples),
            predictor: Predictor::new(
                fields
                    .number(tag::PREDICTOR)
                    .filter(|_| codec.takes_predictor()),
                bits,
            )?,
            codec,
            fields,
        })
    }

    /// Whether a pixel has one sample besides its colours.
    pub fn has_one_extra_band(&self) -> bool {
        self.samples == self.photometric.samples() + 1
    }

    /// Makes the only extra band alpha, however it is marked.
    pub fn take_band_as_alpha(&mut self) {
        if self.has_one_extra_band() {
            self.alpha.get_or_insert(Alpha {
                index: self.samples - 1,
                premultiplied: false,
            });
        }
    }

    /// Samples of one pixel in one plane.
    pub fn plane_samples(&self) -> usize {
        self.samples / self.planes
    }

    /// Bytes in `width` pixels of one plane's row.
    pub fn row_bytes(&self, width: u32) -> usize {
        (width as usize * self.plane_samples() * self.bits).div_ceil(8)
    }

    pub fn profile(&self) -> Option<Profile> {
        Profile::embedded(self.fields.bytes(tag::ICC_PROFILE)?.to_vec())
    }

    pub fn header(&self) -> Header {
        let depth = match (self.number, self.bits) {
            _ if self.photometric == Photometric::Palette => Depth::U8,
            (Number::Unsigned, ..=8) => Depth::U8,
            (Number::Unsigned, ..=16) => Depth::U16,
            _ => Depth::F32,
        };
        let gray = matches!(
            self.photometric,
            Photometric::WhiteIsZero | Photometric::BlackIsZero
        );
        let pixel = PixelType::new(Channels::new(!gray, self.alpha.is_some()), depth);
        Header {
            orientation: metadata::orientation_in(&self.fields),
            profile: self.profile(),
            ..Header::still(Format::Tiff, self.size, pixel)
        }
    }
}

/// The first extra sample that is marked as alpha, or the only one if none is described.
fn alpha(fields: &Directory, colors: usize, samples: usize) -> Option<Alpha> {
    if !fields.fields.contains_key(&tag::EXTRA_SAMPLES) {
        return (samples == colors + 1).then_some(Alpha {
            index: colors,
            premultiplied: false,
        });
    }
    let mut extras = (colors..samples).zip(fields.numbers(tag::EXTRA_SAMPLES));
    extras
        .find(|&(_, kind)| kind != 0)
        .map(|(index, kind)| Alpha {
            index,
            premultiplied: kind == 1,
        })
}
