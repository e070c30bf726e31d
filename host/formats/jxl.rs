//! JPEG XL, read through the `jxl` crate, which also applies the orientation.

use std::{ops::Range, time::Duration};

use jxl::api::{
    AlphaMode, Endianness, Event, ExtraChannel, JxlAuxBoxType, JxlBasicInfo, JxlBitDepth,
    JxlColorEncoding, JxlColorProfile, JxlColorType, JxlDataFormat, JxlDecoder, JxlDecoderOptions,
    JxlOutputBuffer, JxlParallelRunner, JxlParallelRunnerFun, JxlPixelFormat, ProfileLevel,
};
use rayon::prelude::*;

use super::{
    Document, Error, ExtraBands, Format, Frame, Header, Loops, Metadata, Profile, Result, boxes,
    memory,
};
use crate::{
    color, pixels,
    raster::{Channels, Depth, PixelType, Raster, Samples, Size},
};

const TRUNCATED: Error = Error::Truncated(Format::JpegXl);

fn damaged(cause: impl std::fmt::Display) -> Error {
    Error::damaged(Format::JpegXl, cause)
}

pub(super) fn probe(bytes: &[u8]) -> Result<Header> {
    let (mut reader, info) = Reader::open(bytes, true)?;
    let has = |kind| info.extra_channels.iter().any(|band| band.ec_type == kind);
    if has(ExtraChannel::Black) {
        return Err(Error::unsupported(Format::JpegXl, "CMYK"));
    }
    let depth = match info.bit_depth {
        JxlBitDepth::Int {
            bits_per_sample: ..=8,
        } => Depth::U8,
        JxlBitDepth::Int {
            bits_per_sample: ..=16,
        } => Depth::U16,
        _ => Depth::F32,
    };
    let colors = reader.decoder.embedded_color_profile();
    let color = colors.is_none_or(|colors| colors.channels() > 1);
    let pixel = PixelType::new(Channels::new(color, has(ExtraChannel::Alpha)), depth);
    let profile = colors.and_then(profile);
    let mut frames = 1;
    if info.animation.is_some() {
        while reader.next(None)? != Event::Complete {}
        frames = reader.decoder.scanned_frames().len() as u32;
    }
    let size = Size::new(info.size.0 as u32, info.size.1 as u32);
    let floats = PixelType::new(pixel.channels, room_for_floats(depth));
    let floats = size.area().saturating_mul(floats.bytes() as u64);
    Ok(Header {
        decoder_bytes: if profile.is_some() { floats } else { 0 },
        profile,
        ..Header::still(Format::JpegXl, size, pixel).with_frames(frames)
    })
}

/// `None` for sRGB.
fn profile(colors: &JxlColorProfile) -> Option<Profile> {
    let srgb = JxlColorProfile::Simple(JxlColorEncoding::srgb(colors.channels() == 1));
    let icc = colors
        .try_as_icc()
        .filter(|_| !colors.same_color_encoding(&srgb))?;
    Profile::embedded(icc.into_owned())
}

pub(super) fn decode(
    bytes: &[u8],
    header: &Header,
    wanted: Range<usize>,
    extra_bands: Option<ExtraBands>,
) -> Result<Document> {
    let is_bare = bytes[0] == 0xFF;
    if !is_bare && boxes::is_cut_short(bytes) {
        return Err(TRUNCATED);
    }
    let (mut reader, info) = Reader::open(bytes, false)?;
    // Spot colours are drawn into the picture.
    let bands = info
        .extra_channels
        .iter()
        .filter(|band| band.ec_type != ExtraChannel::SpotColor);
    if bands.count() > header.pixel.channels.has_alpha().into()
        && extra_bands != Some(ExtraBands::Drop)
    {
        return Err(Error::ExtraBand {
            could_be_alpha: false,
        });
    }
    // The library can't turn a lossy file's own colour space into that of an ICC profile. Its floats
    // lose no colour on the way there.
    let has_icc = matches!(
        reader.decoder.embedded_color_profile(),
        Some(JxlColorProfile::Icc(_))
    );
    let target = header
        .profile
        .as_ref()
        .filter(|profile| has_icc && !info.uses_original_profile && !profile.acts_as_srgb());
    let pixel = PixelType::new(
        header.pixel.channels,
        target.map_or(header.pixel.depth, |_| room_for_floats(header.pixel.depth)),
    );
    reader
        .decoder
        .set_pixel_format(layout(pixel, target.is_some(), &info))
        .map_err(damaged)?;
    if target.is_some() {
        // The floats leave little memory for the buffers that each thread has.
        const PIXELS_FOR_THREAD: u64 = 8_000_000;
        reader.cores.most = (header.size.area() / PIXELS_FOR_THREAD).max(2) as usize;
    }
    let rendered = reader.decoder.output_color_profile().and_then(profile);

    let finish = |frame: Frame| -> Result<Frame> {
        if target.is_none() {
            return Ok(frame);
        }
        let raster = match frame.raster.into_samples() {
            Samples::U16(halves) => {
                converted(halves, pixels::widen_half, rendered.as_ref(), header)
            }
            Samples::F32(floats) => converted(floats, |float| float, rendered.as_ref(), header),
            Samples::U8(_) => unreachable!("no float has 8 bits"),
        }?;
        Ok(Frame { raster, ..frame })
    };

    let (mut frames, mut latest, mut index) = (Vec::new(), None, 0..);
    loop {
        match reader.next(None)? {
            Event::FrameHeader if index.next().is_some_and(|index| wanted.contains(&index)) => {}
            Event::Complete => break,
            _ => continue,
        }
        frames.extend(latest.take().map(finish).transpose()?);
        let milliseconds = reader
            .decoder
            .frame_header()
            .and_then(|frame| frame.duration);
        let mut raster = memory::allocate(header.size, pixel)?;
        reader.next(Some(&mut raster))?;
        latest = Some(Frame {
            duration: milliseconds.and_then(|time| Duration::try_from_secs_f64(time / 1e3).ok()),
            ..header.frame(raster)
        });
    }
    // The last frame is finished in the memory that the decoder had.
    let metadata = reader.metadata();
    drop(reader);
    frames.extend(latest.map(finish).transpose()?);
    if frames.len() != wanted.len() {
        return Err(TRUNCATED);
    }
    Ok(Document {
        frames,
        loops: Loops::from_plays(info.animation.map_or(0, |animation| animation.num_loops)),
        metadata,
    })
}

fn layout(pixel: PixelType, in_floats: bool, info: &JxlBasicInfo) -> JxlPixelFormat {
    let endianness = Endianness::native();
    JxlPixelFormat {
        color_type: match pixel.channels {
            Channels::Gray => JxlColorType::Grayscale,
            Channels::GrayAlpha => JxlColorType::GrayscaleAlpha,
            Channels::Rgb => JxlColorType::Rgb,
            Channels::Rgba => JxlColorType::Rgba,
        },
        color_data_format: Some(match pixel.depth {
            Depth::U8 => JxlDataFormat::U8 { bit_depth: 8 },
            Depth::U16 if in_floats => JxlDataFormat::F16 { endianness },
            Depth::U16 => JxlDataFormat::U16 {
                endianness,
                bit_depth: 16,
            },
            Depth::F32 => JxlDataFormat::F32 { endianness },
        }),
        extra_channel_format: vec![None; info.extra_channels.len()],
    }
}

/// The depth of a raster for the floats of a picture of `depth`. For 8 bits, floats of 16 are enough.
fn room_for_floats(depth: Depth) -> Depth {
    match depth {
        Depth::U8 => Depth::U16,
        _ => Depth::F32,
    }
}

/// `floats` in the header's profile and depth. They are large, so they are freed part by part.
fn converted<T: Copy + Sync>(
    mut floats: Vec<T>,
    widen: impl Fn(T) -> f32 + Sync,
    from: Option<&Profile>,
    header: &Header,
) -> Result<Raster> {
    const PARTS: usize = 64;
    /// Fewer samples are not worth preparing a conversion.
    const LEAST: usize = 1 << 14;
    let Header { size, pixel, .. } = *header;
    let mut raster = memory::allocate(size, pixel)?;
    let row = size.width as usize * pixel.channels.count();
    let part = (floats.len() / PARTS).max(LEAST).next_multiple_of(row);
    let outs = raster.bytes_mut().chunks_mut(part * pixel.depth.bytes());
    for (index, out) in outs.enumerate().rev() {
        let rest = &floats[index * part..];
        let size = Size::new(size.width, (rest.len() / row) as u32);
        let samples = Samples::F32(rest.par_iter().map(|&float| widen(float)).collect());
        let mut band = Raster::new(size, pixel.channels, samples);
        color::convert_in_place(&mut band, from, header.profile.as_ref())?;
        out.copy_from_slice(pixels::with_depth(band, pixel.depth).bytes());
        floats.truncate(index * part);
        floats.shrink_to_fit();
    }
    Ok(raster)
}

struct Reader<'a> {
    decoder: JxlDecoder,
    rest: &'a [u8],
    cores: Cores,
}

impl<'a> Reader<'a> {
    /// Reads the image's header.
    fn open(bytes: &'a [u8], headers_only: bool) -> Result<(Self, JxlBasicInfo)> {
        let mut options = JxlDecoderOptions::default();
        options.scan_frames_only = headers_only;
        options.alpha_mode = AlphaMode::Unpremultiplied;
        options.max_profile_level = ProfileLevel::Main10;
        if !headers_only {
            options.request_aux_boxes = vec![JxlAuxBoxType::EXIF, JxlAuxBoxType::XMP];
        }
        let mut reader = Self {
            decoder: JxlDecoder::new(options),
            rest: bytes,
            cores: Cores { most: usize::MAX },
        };
        reader.decoder.close_input();
        reader.next(None)?;
        let info = reader.decoder.basic_info().cloned().ok_or(TRUNCATED)?;
        Ok((reader, info))
    }

    /// Reads on. After a frame's header, that is its pixels, which go to `raster` if there is one.
    fn next(&mut self, raster: Option<&mut Raster>) -> Result<Event> {
        let mut buffers = raster.map(|raster| {
            let (rows, length) = (raster.size().height as usize, raster.bytes().len());
            [JxlOutputBuffer::new(
                raster.bytes_mut(),
                rows,
                length / rows,
            )]
        });
        let buffers = buffers.as_mut().map(|buffers| &mut buffers[..]);
        match self
            .decoder
            .process(&mut self.rest, buffers, Some(&mut self.cores))
        {
            Ok(Event::NeedMoreInput { .. }) => Err(TRUNCATED),
            result => result.map_err(damaged),
        }
    }

    fn metadata(&self) -> Metadata {
        let first = |kind| {
            let last = self
                .decoder
                .trailing_box()
                .filter(|last| last.box_type() == kind);
            let whole = self
                .decoder
                .aux_boxes(kind)
                .first()
                .map(|whole| whole.data(&[]));
            whole.or_else(|| Some(last?.data(self.rest)))?.ok()
        };
        Metadata {
            exif: first(JxlAuxBoxType::EXIF)
                .and_then(|content| boxes::exif(&content))
                .unwrap_or_default(),
            xmp: Vec::from_iter(first(JxlAuxBoxType::XMP).map(Vec::from)),
            ..Metadata::default()
        }
    }
}

struct Cores {
    most: usize,
}

impl JxlParallelRunner for Cores {
    fn run(&mut self, count: usize, task: &JxlParallelRunnerFun) -> jxl::error::Result<()> {
        (0..count).into_par_iter().try_for_each(task)
    }

    fn num_threads(&self) -> usize {
        rayon::current_num_threads().min(self.most)
    }
}
