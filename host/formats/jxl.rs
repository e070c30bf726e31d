//! JPEG XL, read through `jxl-oxide`, which also applies the orientation.

use std::{ops::Range, time::Duration};

use jxl_oxide::{AuxBoxData, ExtraChannelType, InitializeResult, JxlImage, image::BitDepth};

use super::{
    Document, Error, ExtraBands, Format, Frame, Header, Loops, Metadata, Profile, Result, boxes,
    memory, metadata::Exif,
};
use crate::{
    pixels,
    raster::{Channels, Depth, PixelType, Size},
};

const TRUNCATED: Error = Error::Truncated(Format::JpegXl);

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged(Format::JpegXl, cause)
}

/// Reads the image's header and little more, and gives the rest of the file too.
fn open(bytes: &[u8]) -> Result<(JxlImage, &[u8])> {
    let mut pending = JxlImage::builder().build_uninit();
    let (mut start, mut end) = (0, 0);
    while end < bytes.len() {
        end = bytes.len().min(end + end / 4 + 4);
        start += pending.feed_bytes(&bytes[start..end]).map_err(damaged)?;
        match pending.try_init().map_err(damaged)? {
            InitializeResult::NeedMoreData(more) => pending = more,
            InitializeResult::Initialized(image) => return Ok((image, &bytes[start..])),
        }
    }
    Err(TRUNCATED)
}

/// Reads the frames' headers and the metadata. No pixel is decoded yet.
fn load(image: &mut JxlImage, rest: &[u8]) -> Result<()> {
    image.feed_bytes(rest).map_err(damaged)?;
    image.finalize().map_err(damaged)?;
    image.is_loading_done().then_some(()).ok_or(TRUNCATED)
}

pub(super) fn probe(bytes: &[u8]) -> Result<Header> {
    let (mut image, rest) = open(bytes)?;
    let mut frames = 1;
    if image.image_header().metadata.animation.is_some() {
        load(&mut image, rest)?;
        frames = image.num_loaded_keyframes() as u32;
    }
    let format = image.pixel_format();
    if format.has_black() {
        return Err(Error::unsupported(Format::JpegXl, "CMYK"));
    }
    let depth = match image.image_header().metadata.bit_depth {
        BitDepth::IntegerSample {
            bits_per_sample: ..=8,
        } => Depth::U8,
        BitDepth::IntegerSample {
            bits_per_sample: ..=16,
        } => Depth::U16,
        _ => Depth::F32,
    };
    let pixel = PixelType::new(
        Channels::new(!format.is_grayscale(), format.has_alpha()),
        depth,
    );
    let is_srgb = matches!(image.rendered_cicp(), Some([1, 13, ..]));
    let still = Header::still(
        Format::JpegXl,
        Size::new(image.width(), image.height()),
        pixel,
    );
    Ok(Header {
        profile: (!is_srgb)
            .then(|| image.rendered_icc())
            .and_then(Profile::embedded),
        ..still.with_frames(frames)
    })
}

pub(super) fn decode(
    bytes: &[u8],
    header: &Header,
    wanted: Range<usize>,
    extra_bands: Option<ExtraBands>,
) -> Result<Document> {
    // The library takes metadata that is cut short for none at all.
    let is_bare = bytes[0] == 0xFF;
    if !is_bare && boxes::is_cut_short(bytes) {
        return Err(TRUNCATED);
    }
    let (mut image, rest) = open(bytes)?;
    load(&mut image, rest)?;
    let about = &image.image_header().metadata;
    let bands = about
        .ec_info
        .iter()
        .filter(|channel| !matches!(channel.ty, ExtraChannelType::SpotColour { .. }));
    if bands.count() > header.pixel.channels.has_alpha().into()
        && extra_bands != Some(ExtraBands::Drop)
    {
        return Err(Error::ExtraBand {
            could_be_alpha: false,
        });
    }
    let premultiplied = about
        .ec_info
        .iter()
        .find_map(|channel| channel.alpha_associated())
        == Some(true);
    let mut frames = Vec::new();
    for index in wanted {
        let mut raster = memory::allocate(header.size, header.pixel)?;
        let render = image.render_frame(index).map_err(damaged)?;
        match header.pixel.depth {
            Depth::U8 => render
                .stream()
                .write_to_buffer::<u8>(pixels::samples_mut(&mut raster)),
            Depth::U16 => render
                .stream()
                .write_to_buffer::<u16>(pixels::samples_mut(&mut raster)),
            Depth::F32 => render
                .stream()
                .write_to_buffer::<f32>(pixels::samples_mut(&mut raster)),
        };
        if premultiplied {
            pixels::unpremultiply(&mut raster);
        }
        let duration = about.animation.as_ref().and_then(|clock| {
            let ticks = u64::from(render.duration()) * u64::from(clock.tps_denominator);
            Duration::from_secs(ticks).checked_div(clock.tps_numerator)
        });
        frames.push(Frame {
            duration,
            ..header.frame(raster)
        });
    }
    let loops = Loops::from_plays(
        about
            .animation
            .as_ref()
            .map_or(0, |animation| animation.num_loops),
    );
    Ok(Document {
        frames,
        loops,
        metadata: metadata(&image),
    })
}

fn metadata(image: &JxlImage) -> Metadata {
    let mut metadata = Metadata::default();
    if let Ok(AuxBoxData::Data(exif)) = image.aux_boxes().first_exif() {
        let block = exif.payload().get(exif.tiff_header_offset() as usize..);
        metadata.exif = block.map(Exif::read).unwrap_or_default();
    }
    if let AuxBoxData::Data(xmp) = image.aux_boxes().first_xml() {
        metadata.xmp.push(xmp.to_vec());
    }
    metadata
}
