//! TIFF and BigTIFF. The directories are read by [`super::ifd`], which EXIF needs too, and the
//! compressed data by a library for each compression.
//!
//! A page goes from its strips or tiles ([`chunks`]) to numbers ([`samples`]) to colours
//! ([`photometric`]).

mod chunks;
mod codec;
mod encode;
mod page;
mod photometric;
mod predictor;
mod samples;

use std::{borrow::Cow, collections::HashSet, ops::Range};

pub(super) use encode::encode;
use page::Page;

use super::{
    Document, Error, ExtraBands, Format, Header, Metadata, Result,
    ifd::{Directory, Reader, tag},
    memory,
    metadata::{self, Exif},
};
use crate::raster::Samples;

fn damaged(cause: &str) -> Error {
    Error::damaged(Format::Tiff, cause)
}

fn unsupported(feature: impl std::fmt::Display) -> Error {
    Error::unsupported(Format::Tiff, feature)
}

pub(super) fn probe(bytes: &[u8]) -> Result<Header> {
    let pages = pages(bytes)?;
    Ok(Header {
        frames: pages.len() as u32,
        pixels: pages
            .iter()
            .map(|page| page.size.area())
            .fold(0, u64::saturating_add),
        ..pages[0].header()
    })
}

pub(super) fn decode(
    file: Cow<[u8]>,
    wanted: Range<usize>,
    extra_bands: Option<ExtraBands>,
) -> Result<Document> {
    let mut pages = pages(&file)?;
    if extra_bands == Some(ExtraBands::Alpha) {
        pages.iter_mut().for_each(Page::take_band_as_alpha);
    }
    let frame = |page: &Page, samples: Samples| {
        if extra_bands != Some(ExtraBands::Drop) && photometric::would_lose_band(page, &samples) {
            let could_be_alpha = page.has_one_extra_band();
            return Err(Error::ExtraBand { could_be_alpha });
        }
        Ok(page.header().frame(photometric::interpret(page, samples)?))
    };
    let (last, others) = pages[wanted.clone()]
        .split_last()
        .expect("a page is wanted");
    let others = others
        .iter()
        .map(|page| frame(page, samples::decode(page, &file)?));
    let mut frames = others.collect::<Result<Vec<_>>>()?;
    // The file is gone before the last page's samples become colours.
    let samples = match chunks::verbatim(last, &file) {
        Some(range) => memory::cut_out(file, range),
        None => samples::decode(last, &{ file })?,
    };
    frames.push(frame(last, samples)?);
    Ok(Document {
        frames,
        metadata: metadata(&pages[0].fields, &pages[wanted]),
        ..Document::default()
    })
}

/// The pages, of which there is at least one. Previews, pyramid levels and masks aren't pages.
fn pages(bytes: &[u8]) -> Result<Vec<Page>> {
    const REDUCED_OR_MASK: u64 = 0b101;
    const TRUNCATED: Error = Error::Truncated(Format::Tiff);
    let (mut reader, mut offset) = Reader::new(bytes).ok_or(TRUNCATED)?;
    let order = reader.layout.order;
    let (mut pages, mut seen) = (Vec::new(), HashSet::new());
    while offset != 0 && seen.insert(offset) {
        let (fields, next) = reader
            .directory(offset)
            .filter(|_| !reader.cut_short)
            .ok_or(TRUNCATED)?;
        let is_extra = fields.number(tag::SUBFILE_TYPE).unwrap_or(0) & REDUCED_OR_MASK != 0;
        let is_first = pages.is_empty();
        if fields.fields.contains_key(&tag::DNG_VERSION)
            || is_first && is_extra && fields.fields.contains_key(&tag::SUB_IFDS)
        {
            return Err(unsupported("a camera's raw file"));
        }
        // A preview can stand before its picture, but a file that holds only one is still read.
        if !is_extra || is_first && next == 0 {
            pages.push(Page::new(fields, order)?);
        }
        offset = next;
    }
    if pages.is_empty() {
        return Err(damaged("it has no page"));
    }
    if let [only] = &pages[..]
        && is_imagej_stack(&only.fields)
    {
        return Err(unsupported(
            "an ImageJ stack that lists only its first page; save it as OME-TIFF or BigTIFF",
        ));
    }
    Ok(pages)
}

fn is_imagej_stack(fields: &Directory) -> bool {
    let description = String::from_utf8_lossy(fields.bytes(tag::DESCRIPTION).unwrap_or_default());
    let images = |line: &str| line.strip_prefix("images=")?.parse::<u64>().ok();
    description.starts_with("ImageJ=") && description.lines().find_map(images) > Some(1)
}

/// The metadata in the first page's `fields`, with the densities of the pages that are `read`.
fn metadata(fields: &Directory, read: &[Page]) -> Metadata {
    let density = |page: &Page| metadata::density_in(&page.fields);
    let mut root = fields.clone();
    if density(&read[0]) != metadata::density_in(fields) {
        metadata::set_density(&mut root, density(&read[0]));
    }
    let in_resources = || metadata::iptc_from_photoshop(fields.bytes(tag::PHOTOSHOP)?);
    Metadata {
        exif: Exif {
            root,
            ..Exif::default()
        },
        xmp: fields
            .bytes(tag::XMP)
            .map(<[u8]>::to_vec)
            .into_iter()
            .collect(),
        iptc: fields
            .bytes(tag::IPTC)
            .or_else(in_resources)
            .unwrap_or_default()
            .to_vec(),
        page_densities: read.iter().map(density).collect(),
        ..Metadata::default()
    }
}
