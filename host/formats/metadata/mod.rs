//! What a file says besides its pixels, and which of it an output keeps.
//!
//! Every block is taken apart and written anew, never copied whole, so that nothing rides along
//! in its gaps. [`MetadataPolicy::Safe`] keeps only what is on a list: an unknown field is dropped.

mod exif;
mod iptc;
mod xmp;

use std::str::FromStr;

pub(super) use exif::{Exif, orientation_in, set_density};
pub(super) use iptc::{from_photoshop as iptc_from_photoshop, to_photoshop as iptc_to_photoshop};
pub(super) use xmp::{extended_packet, wrap as wrap_xmp};

use super::{Format, InvalidValue, Orientation};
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
    /// PNG's text chunks, and the comments of JPEG and GIF.
    pub(super) texts: Vec<Text>,
    pub(super) density: Option<Density>,
    /// PNG's `gAMA`, `cHRM` and `sRGB` chunks, which only PNG has a place for.
    pub(super) png_color: Vec<([u8; 4], Vec<u8>)>,
}

/// Free text under a keyword.
#[derive(Clone, Debug)]
pub(super) struct Text {
    pub keyword: String,
    pub text: String,
}

impl Text {
    pub const COMMENT: &str = "Comment";

    pub fn comment(bytes: &[u8]) -> Self {
        Self {
            keyword: Self::COMMENT.into(),
            text: String::from_utf8_lossy(bytes).into_owned(),
        }
    }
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

/// The facts that every kind of metadata has a field for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Credit {
    Author,
    Copyright,
    Caption,
}

impl Credit {
    const ALL: [Self; 3] = [Self::Author, Self::Copyright, Self::Caption];

    fn png_keyword(self) -> &'static str {
        match self {
            Self::Author => "Author",
            Self::Copyright => "Copyright",
            Self::Caption => "Description",
        }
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
}

impl Kept {
    pub fn comments(&self) -> impl Iterator<Item = &str> {
        self.texts
            .iter()
            .filter(|text| text.keyword == Text::COMMENT)
            .map(|text| text.text.as_str())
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
        let is_safe = |text: &&Text| {
            [
                "Author",
                "Copyright",
                "Description",
                "Title",
                "Creation Time",
                "Source",
            ]
            .contains(&text.keyword.as_str())
        };
        let mut kept = Kept {
            exif: self.exif.keep(safe, size),
            xmp: None,
            iptc: iptc::keep(&self.iptc, safe),
            texts: self
                .texts
                .iter()
                .filter(|text| !safe || is_safe(text))
                .cloned()
                .collect(),
            density: self.density.or_else(|| self.exif.density()),
        };
        // Where a format has no place for the block that holds a credit, another block takes it.
        let holds_iptc = matches!(format, Format::Jpeg | Format::Png | Format::Tiff);
        let mut credits_for_xmp = Vec::new();
        for credit in Credit::ALL {
            let in_text = kept
                .texts
                .iter()
                .find(|text| format != Format::Png && text.keyword == credit.png_keyword());
            let in_iptc = || iptc::credit(&kept.iptc, credit).filter(|_| !holds_iptc);
            let homeless = in_text.map(|text| text.text.clone()).or_else(in_iptc);
            match (kept.exif.credit(credit), homeless) {
                (Some(text), _) | (_, Some(text)) if format == Format::Gif => {
                    credits_for_xmp.push((credit, text))
                }
                (None, Some(text)) => kept.exif.set_credit(credit, &text),
                _ => {}
            }
        }
        kept.xmp = xmp::keep(&self.xmp, safe, &credits_for_xmp);
        kept
    }
}
