//! Who made a picture and what it shows, and where each kind of metadata keeps that.

use super::xmp::{DUBLIN_CORE, PHOTOSHOP, Property, Shape};
use crate::formats::ifd::tag;

/// A fact that moves to another block where an output has no place for its own.
pub(super) struct Credit {
    pub png_keyword: Option<&'static str>,
    /// Its number in IPTC's second record.
    pub iptc: u8,
    pub exif: Option<u16>,
    pub xmp: Property,
}

#[rustfmt::skip]
pub(super) const CREDITS: [Credit; 7] = [
    credit(Some("Author"),      80,  Some(tag::ARTIST),      (DUBLIN_CORE, "creator"),     Shape::List),
    credit(Some("Copyright"),   116, Some(tag::COPYRIGHT),   (DUBLIN_CORE, "rights"),      Shape::Translated),
    credit(Some("Description"), 120, Some(tag::DESCRIPTION), (DUBLIN_CORE, "description"), Shape::Translated),
    credit(Some("Title"),       5,   None,                   (DUBLIN_CORE, "title"),       Shape::Translated),
    credit(None,                105, None,                   (PHOTOSHOP, "Headline"),      Shape::Text),
    credit(None,                110, None,                   (PHOTOSHOP, "Credit"),        Shape::Text),
    credit(None,                115, None,                   (PHOTOSHOP, "Source"),        Shape::Text),
];

const fn credit(
    png_keyword: Option<&'static str>,
    iptc: u8,
    exif: Option<u16>,
    name: (&'static str, &'static str),
    shape: Shape,
) -> Credit {
    let xmp = Property { name, shape };
    Credit {
        png_keyword,
        iptc,
        exif,
        xmp,
    }
}
