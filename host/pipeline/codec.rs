//! The two ends of the pipeline: from a file's bytes to a device, and back.

use std::borrow::Cow;

use super::picture::{Page, Picture};
use super::shortcut::Shortcut;
use super::{Recipe, Result, Step};
use crate::device::Stream;
use crate::formats::jpeg::{self, Markers, decoder};
use crate::formats::{
    self, DecodeOptions, Document, EncodeOptions, Format, Header, Loops, Metadata, Profile,
};
use crate::frame::Frame;

/// An encoder of more bytes of pixels than this needs the memory that the stream keeps for reuse.
const LARGE: usize = 16 << 20;
/// On the CPU, the library is done with fewer pixels than this before the kernels have made up
/// for building their tables. Its pixels are the same.
const FEW_PIXELS: u64 = 100_000;

/// Decodes `file` onto the device of `stream`.
pub(super) fn decode(stream: &Stream, file: Cow<[u8]>, options: &DecodeOptions) -> Result<Picture> {
    if let Some(picture) = decode_jpeg_in_kernels(stream, &file, options)? {
        return Ok(picture);
    }
    upload(stream, formats::decode(file, options)?)
}

/// Moves `document` onto the device of `stream`.
pub(super) fn upload(stream: &Stream, document: Document) -> Result<Picture> {
    let pages = document.frames.into_iter().map(|frame| {
        Ok(Page {
            pixels: Frame::absorb(stream, frame.raster)?,
            orientation: frame.orientation,
            profile: frame.profile,
            duration: frame.duration,
        })
    });
    Ok(Picture {
        pages: pages.collect::<Result<_>>()?,
        loops: document.loops,
        metadata: document.metadata,
    })
}

/// Without AVX2 the kernels go lane by lane, at a fraction of the library's speed.
fn lacks_vectors() -> bool {
    #[cfg(target_arch = "x86_64")]
    return !is_x86_feature_detected!("avx2");
    #[cfg(not(target_arch = "x86_64"))]
    return false;
}

/// `None` unless `file` is a clean JPEG of a kind that the kernels take.
fn decode_jpeg_in_kernels(
    stream: &Stream,
    file: &[u8],
    options: &DecodeOptions,
) -> Result<Option<Picture>> {
    let Ok(markers) = Markers::read(file) else {
        return Ok(None);
    };
    if !stream.device().is_gpu() && (markers.frame.size.area() < FEW_PIXELS || lacks_vectors()) {
        return Ok(None);
    }
    let Some(plan) = decoder::Plan::new(&markers) else {
        return Ok(None);
    };
    let (header, metadata) = markers.describe()?;
    options.admit(&header)?;
    let pixels = decoder::decode(stream, &plan)?.ok();
    Ok(pixels.map(|pixels| photo(pixels, header, metadata)))
}

/// The part of a JPEG that `recipe` needs, and the step that then stands in for its first. `None` if
/// `file` is for [`decode`].
pub(super) fn decode_part(
    stream: &Stream,
    file: &[u8],
    recipe: &Recipe,
) -> Result<Option<(Picture, Step)>> {
    let planned = || {
        let markers = Markers::read(file).ok()?;
        Shortcut::is_worthwhile(markers.frame.size).then_some(())?;
        let (header, metadata) = markers.describe().ok()?;
        let Shortcut { part, first } = Shortcut::find(recipe, &header)?;
        Some((
            decoder::Plan::new(&markers)?.only(part)?,
            header,
            metadata,
            first,
        ))
    };
    let Some((plan, header, metadata, first)) = planned() else {
        return Ok(None);
    };
    recipe.decode.admit(&header)?;
    let pixels = decoder::decode(stream, &plan)?.ok();
    Ok(pixels.map(|pixels| (photo(pixels, header, metadata), first)))
}

fn photo(pixels: Frame, header: Header, metadata: Metadata) -> Picture {
    Picture {
        pages: vec![Page {
            pixels,
            orientation: header.orientation,
            profile: header.profile.filter(Profile::is_gray_or_rgb),
            duration: None,
        }],
        loops: Loops::default(),
        metadata,
    }
}

/// Encodes `picture` as a file of `format`, once its stream has finished cleanly.
pub(super) fn encode(
    encoder: &mut jpeg::Encoder,
    picture: Picture,
    format: Format,
    options: &EncodeOptions,
) -> Result<Vec<u8>> {
    if format == Format::Jpeg
        && let [page] = &picture.pages[..]
        && let Some(mut file) = jpeg::start_file(
            &page.pixels,
            page.profile.as_ref(),
            &picture.metadata,
            options,
        )?
    {
        encoder.encode(&mut file, &page.pixels, options)?;
        return Ok(file);
    }
    let stream = picture.pages[0].pixels.stream().clone();
    let frames = picture.pages.into_iter().map(|page| {
        Ok(formats::Frame {
            raster: page.pixels.download()?,
            orientation: page.orientation,
            profile: page.profile,
            duration: page.duration,
        })
    });
    let document = Document {
        frames: frames.collect::<Result<_>>()?,
        loops: picture.loops,
        metadata: picture.metadata,
    };
    let sizes = document
        .frames
        .iter()
        .map(|frame| frame.raster.bytes().len());
    if sizes.sum::<usize>() > LARGE {
        stream.release_memory();
    }
    Ok(formats::encode(document, format, options)?)
}
