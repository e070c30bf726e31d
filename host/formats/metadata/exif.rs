//! EXIF: the camera's fields, which are also the descriptive fields of a TIFF page.

use memchr::memmem;

use super::{
    Density,
    text::{self, is_machine_data},
};
use crate::{
    formats::{
        Orientation,
        ifd::{ByteOrder, Directory, Kind, Layout, Reader, Value, Writer, tag},
    },
    raster::Size,
};

/// The first directory of an EXIF block, with its children. The second one, which holds the
/// preview, is never read.
#[derive(Clone, Debug, Default)]
pub struct Exif {
    pub root: Directory,
    /// Kept because a maker note is in its block's order, and can't be converted.
    pub order: ByteOrder,
}

impl Exif {
    /// What stands before the block in JPEG, and by mistake in other formats too.
    pub const PREFIX: &[u8] = b"Exif\0\0";

    /// Reads a block. What is damaged is left out, as the picture is still good.
    pub fn read(block: &[u8]) -> Self {
        let read = || {
            let (mut reader, first) =
                Reader::new(block.strip_prefix(Self::PREFIX).unwrap_or(block))?;
            Some(Self {
                root: reader.directory(first)?.0,
                order: reader.layout.order,
            })
        };
        read().unwrap_or_default()
    }

    /// The block, unless it has no fields.
    pub fn write(&self) -> Option<Vec<u8>> {
        (!self.root.is_empty()).then(|| {
            let mut writer = Writer::new(
                Layout {
                    order: self.order,
                    big: false,
                },
                &self.root,
            );
            writer.push(&self.root);
            writer.finish()
        })
    }

    /// The block in at most `limit` bytes, for which it gives up its longest fields.
    pub fn write_within(mut self, limit: usize) -> Option<Vec<u8>> {
        fn longest(directory: &Directory) -> usize {
            let fields = directory.fields.values().map(|value| value.bytes.len());
            fields
                .chain(directory.children.values().map(longest))
                .max()
                .unwrap_or(0)
        }
        fn shed(directory: &mut Directory, length: usize) {
            directory
                .fields
                .retain(|_, value| value.bytes.len() < length);
            directory
                .children
                .values_mut()
                .for_each(|child| shed(child, length));
        }
        loop {
            match self.write()? {
                block if block.len() <= limit => return Some(block),
                _ => {
                    let length = longest(&self.root);
                    shed(&mut self.root, length);
                }
            }
        }
    }

    pub fn orientation(&self) -> Orientation {
        orientation_in(&self.root)
    }

    /// The text of a field, unless it is blank. A NUL parts a photographer's copyright from an editor's.
    pub(super) fn text(&self, tag: u16) -> Option<String> {
        let text = text::decode(self.root.bytes(tag)?);
        let parts = text
            .split('\0')
            .map(str::trim)
            .filter(|part| !part.is_empty());
        Some(parts.collect::<Vec<_>>().join("; ")).filter(|text| !text.is_empty())
    }

    /// The fields that an upright output of `size` keeps.
    pub(super) fn keep(&self, safe: bool, size: Size) -> Self {
        let mut root = filter(&self.root, |tag| {
            if safe {
                is_safe_in_root(tag)
            } else {
                !is_storage(tag)
            }
        });
        root.fields
            .entry(tag::ORIENTATION)
            .and_modify(|turn| *turn = Value::short(1));
        if safe && root.bytes(tag::DESCRIPTION).is_some_and(is_machine_data) {
            root.fields.remove(&tag::DESCRIPTION);
        }
        if let Some(gps) = self.root.children.get(&tag::GPS).filter(|_| !safe) {
            root.children.insert(tag::GPS, filter(gps, |_| true));
        }
        if let Some(source) = self.root.children.get(&tag::EXIF) {
            let mut exif = filter(source, |tag| !safe || is_safe_in_exif(tag));
            exif.fields
                .entry(tag::EXIF_WIDTH)
                .and_modify(|side| *side = Value::long(size.width));
            exif.fields
                .entry(tag::EXIF_HEIGHT)
                .and_modify(|side| *side = Value::long(size.height));
            exif.fields
                .values_mut()
                .for_each(|value| blank_previews(&mut value.bytes));
            if let Some(child) = source.children.get(&tag::INTEROPERABILITY) {
                // Its first two fields are how a camera says Adobe RGB without a profile.
                exif.children
                    .insert(tag::INTEROPERABILITY, filter(child, |tag| tag <= 2));
            }
            exif.children.retain(|_, child| !child.is_empty());
            root.children.insert(tag::EXIF, exif);
        }
        root.fields
            .values_mut()
            .for_each(|value| blank_previews(&mut value.bytes));
        root.children.retain(|_, child| !child.is_empty());
        Self {
            root,
            order: self.order,
        }
    }
}

/// The turn that a directory asks for.
pub fn orientation_in(fields: &Directory) -> Orientation {
    let number = fields
        .number(tag::ORIENTATION)
        .and_then(|number| u8::try_from(number).ok());
    number
        .and_then(Orientation::from_exif)
        .unwrap_or(Orientation::NoTransforms)
}

/// The density that a directory gives.
pub fn density_in(fields: &Directory) -> Option<Density> {
    let fraction = |tag| {
        let mut numbers = fields
            .fields
            .get(&tag)
            .filter(|value| value.kind == Kind::RATIONAL)?
            .iter();
        Some(numbers.next()? as f64 / numbers.next()? as f64)
    };
    let units = match fields.number(tag::RESOLUTION_UNIT) {
        None | Some(2) => Density::INCH,
        Some(3) => Density::CENTIMETRE,
        Some(_) => return None,
    };
    Density::new(
        fraction(tag::X_RESOLUTION)?,
        fraction(tag::Y_RESOLUTION)?,
        units,
    )
}

/// Sets the resolution fields. Without a density they say only that the pixels are square.
pub fn set_density(fields: &mut Directory, density: Option<Density>) {
    const PARTS: u64 = 1000;
    let Density { x, y } = density.unwrap_or(Density { x: 1.0, y: 1.0 });
    for (tag, dpi) in [(tag::X_RESOLUTION, x), (tag::Y_RESOLUTION, y)] {
        let parts = (dpi * PARTS as f64).round() as u32;
        fields.set(tag, Value::numbers(Kind::RATIONAL, [parts.into(), PARTS]));
    }
    fields.set(
        tag::RESOLUTION_UNIT,
        Value::short(if density.is_some() { 2 } else { 1 }),
    );
}

fn filter(directory: &Directory, keeps: impl Fn(u16) -> bool) -> Directory {
    let kept = directory
        .fields
        .iter()
        .filter(|&(&tag, value)| keeps(tag) && !value.kind.is_pointer());
    Directory {
        fields: kept.map(|(&tag, value)| (tag, value.clone())).collect(),
        ..Directory::default()
    }
}

/// Overwrites the JPEG previews that maker notes hold, and moves nothing around them.
fn blank_previews(bytes: &mut [u8]) {
    let starts_jpeg = |at: &usize| {
        matches!(
            bytes.get(at + 3),
            Some(0xC0 | 0xC4 | 0xDB | 0xE0..=0xEF | 0xFE)
        )
    };
    if bytes.len() > 128
        && let Some(start) = memmem::find_iter(bytes, b"\xFF\xD8\xFF").find(starts_jpeg)
    {
        let length = memmem::rfind(&bytes[start..], b"\xFF\xD9").map_or(0, |end| end + 2);
        bytes[start..][..length].fill(0);
    }
}

/// Whether a field tells how its own file stores pixels, or holds a block that travels apart.
fn is_storage(tag: u16) -> bool {
    matches!(
        tag,
        254..=266 | 273 | 277..=281 | 284 | 288..=293 | 297 | 301 // size, samples, strips, page number
        | 317 | 320..=347 | 400..=435 | 512..=530 | 532 // predictor, palette, tiles, inks, JPEG, YCbCr
        | 0x5010..=0x503B // a thumbnail, as Windows writes it
        | 37724 // Photoshop's layers
        | 50706..=52544 // a raw file's data and previews
        | tag::XMP | tag::IPTC | tag::PHOTOSHOP | tag::ICC_PROFILE
    )
}

fn is_safe_in_root(tag: u16) -> bool {
    matches!(
        tag,
        tag::DESCRIPTION | tag::ARTIST | tag::COPYRIGHT | tag::ORIENTATION
        | tag::X_RESOLUTION | tag::Y_RESOLUTION | tag::RESOLUTION_UNIT
        | 271 | 272 | 305 | 306 // make, model, software, date
        | 318 | 319 | 531 // white point, primaries, chroma position
        | 0x9C9B | 0x9C9D | 0x9C9F // title, author and subject, as Windows writes them
    )
}

fn is_safe_in_exif(tag: u16) -> bool {
    matches!(
        tag,
        0x829A | 0x829D | 0x8822 | 0x8827 | 0x8830..=0x8835 // time, aperture, program, sensitivity
        | 0x9000 | 0x9101 | 0xA000 // versions, components
        | 0x9003 | 0x9004 | 0x9010..=0x9012 | 0x9290..=0x9292 // dates, their zones and fractions
        | 0x9201..=0x920A // exposure values, metering, flash, focal length
        | tag::COLOR_SPACE | tag::EXIF_WIDTH | tag::EXIF_HEIGHT | 0xA500 // gamma
        | 0xA215 | 0xA217 | 0xA300 | 0xA301 | 0xA401..=0xA40A | 0xA40C // sensor and shooting modes
        | 0xA432..=0xA434 // the lens, without its serial number
        | 0xA436..=0xA438 // title, photographer, editor
    )
}
