//! What a file says besides its pixels, and which of it an output keeps.
//!
//! Every block is taken apart and written anew, never copied whole, so that nothing rides along
//! in its gaps. [`MetadataPolicy::Safe`] keeps only what is on a list: an unknown field is dropped.

mod credit;
mod exif;
mod iptc;
mod text;
mod xmp;

use std::str::FromStr;

pub(super) use exif::{Exif, density_in, orientation_in, set_density};
pub(super) use iptc::{from_photoshop as iptc_from_photoshop, to_photoshop as iptc_to_photoshop};
pub(super) use text::{Text, decode as decode_text};
pub(super) use xmp::{extended_packet, wrap as wrap_xmp};

use self::credit::CREDITS;
use super::{Format, InvalidValue, Orientation, ifd::Value, png::ColorChunks};
use crate::raster::Size;

/// Which metadata an output keeps. An embedded preview never is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MetadataPolicy {
    /// The profile, author, copyright, caption, date, camera, exposure and resolution.
    #[default]
    Safe,
    /// Everything, with location, serial numbers and maker notes.
    All,
    /// Nothing. The colours are converted to sRGB first.
    None,
}

impl FromStr for MetadataPolicy {
    type Err = InvalidValue;

    fn from_str(text: &str) -> Result<Self, InvalidValue> {
        match text {
            "safe" => Ok(Self::Safe),
            "all" => Ok(Self::All),
            "none" => Ok(Self::None),
            _ => Err(InvalidValue("safe, all or none")),
        }
    }
}

/// A file's metadata, in a form that belongs to no format.
#[derive(Clone, Debug, Default)]
pub struct Metadata {
    pub(super) exif: Exif,
    /// XMP packets, which together describe the image.
    pub(super) xmp: Vec<Vec<u8>>,
    /// IPTC datasets.
    pub(super) iptc: Vec<u8>,
    /// PNG's text chunks, and JPEG's comments.
    pub(super) texts: Vec<Text>,
    pub(super) density: Option<Density>,
    /// The density of each page of a TIFF.
    pub(super) page_densities: Vec<Option<Density>>,
    pub(super) png_color: ColorChunks,
}

/// Pixels to the inch.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Density {
    pub x: f64,
    pub y: f64,
}

impl Density {
    pub const INCH: f64 = 1.0;
    pub const CENTIMETRE: f64 = 2.54;
    pub const METRE: f64 = 0.0254;

    /// From pixels per unit, with `units` of those to the inch.
    pub fn new(x: f64, y: f64, units: f64) -> Option<Self> {
        (x.is_normal() && y.is_normal()).then_some(Self {
            x: x * units,
            y: y * units,
        })
    }
}

/// The metadata of one output, after the policy. What is empty isn't written.
#[derive(Debug, Default)]
pub(super) struct Kept {
    pub exif: Exif,
    /// An `x:xmpmeta` element; [`wrap_xmp`] makes it a packet.
    pub xmp: Option<String>,
    pub iptc: Vec<u8>,
    pub texts: Vec<Text>,
    pub density: Option<Density>,
    pub page_densities: Vec<Option<Density>>,
}

impl Kept {
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.texts
            .iter()
            .filter(|text| text.keyword == Text::COMMENT)
            .map(|text| text.text.as_str())
    }

    /// Puts the credits that `format` has no place for in EXIF's free fields, and returns them for
    /// XMP too: cameras fill EXIF's caption with their own name.
    fn move_credits(&mut self, format: Format) -> Vec<(xmp::Property, Vec<String>)> {
        let holds_iptc = matches!(format, Format::Jpeg | Format::Png | Format::Tiff);
        let mut moved = Vec::new();
        for credit in CREDITS {
            let keyword = credit.png_keyword.filter(|_| format != Format::Png);
            let mut values: Vec<_> = (self.texts.iter())
                .filter(|text| keyword.is_some_and(|keyword| text.is(keyword)))
                .map(|text| text.text.clone())
                .collect();
            if values.is_empty() && !holds_iptc {
                values = iptc::texts(&self.iptc, credit.iptc);
            }
            match credit.exif.map(|tag| (tag, self.exif.text(tag))) {
                Some((_, Some(text))) if values.is_empty() && format == Format::Gif => {
                    values.push(text);
                }
                Some((tag, None)) if !values.is_empty() => {
                    self.exif.root.set(tag, Value::text(&values.join("; ")));
                }
                _ => {}
            }
            if !values.is_empty() {
                moved.push((credit.xmp, values));
            }
        }
        moved
    }
}

impl Metadata {
    /// The turn that the EXIF block asks for.
    pub(super) fn orientation(&self) -> Orientation {
        self.exif.orientation()
    }

    /// What an upright output of `format` and `size` keeps under `policy`.
    pub(super) fn keep(&self, policy: MetadataPolicy, format: Format, size: Size) -> Kept {
        let safe = match policy {
            MetadataPolicy::None => return Kept::default(),
            policy => policy == MetadataPolicy::Safe,
        };
        let mut kept = Kept {
            exif: self.exif.keep(safe, size),
            xmp: None,
            iptc: iptc::keep(&self.iptc, safe),
            texts: self
                .texts
                .iter()
                .filter(|text| !safe || text.is_safe())
                .cloned()
                .collect(),
            density: self.density.or_else(|| density_in(&self.exif.root)),
            page_densities: self.page_densities.clone(),
        };
        let credits = kept.move_credits(format);
        kept.xmp = xmp::keep(&self.xmp, safe, &credits);
        kept
    }
}
