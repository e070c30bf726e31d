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
    raster::{Channels, Depth, PixelType, Raster, Size},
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
    let floats = size
        .area()
        .saturating_mul(4 * pixel.channels.count() as u64);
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
        target.map_or(header.pixel.depth, |_| Depth::F32),
    );
    reader
        .decoder
        .set_pixel_format(layout(pixel, &info))
        .map_err(damaged)?;
    let rendered = reader.decoder.output_color_profile().and_then(profile);

    let (mut frames, mut index) = (Vec::new(), 0..);
    loop {
        match reader.next(None)? {
            Event::FrameHeader if index.next().is_some_and(|index| wanted.contains(&index)) => {}
            Event::Complete => break,
            _ => continue,
        }
        let milliseconds = reader
            .decoder
            .frame_header()
            .and_then(|frame| frame.duration);
        let mut raster = memory::allocate(header.size, pixel)?;
        reader.next(Some(&mut raster))?;
        if target.is_some() {
            raster = converted(&raster, rendered.as_ref(), header)?;
        }
        frames.push(Frame {
            duration: milliseconds.and_then(|time| Duration::try_from_secs_f64(time / 1e3).ok()),
            ..header.frame(raster)
        });
    }
    if frames.len() != wanted.len() {
        return Err(TRUNCATED);
    }
    Ok(Document {
        frames,
        loops: Loops::from_plays(info.animation.map_or(0, |animation| animation.num_loops)),
        metadata: reader.metadata(),
    })
}

fn layout(pixel: PixelType, info: &JxlBasicInfo) -> JxlPixelFormat {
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
            Depth::U16 => JxlDataFormat::U16 {
                endianness,
                bit_depth: 16,
            },
            Depth::F32 => JxlDataFormat::F32 { endianness },
        }),
        extra_channel_format: vec![None; info.extra_channels.len()],
    }
}

/// `floats` in the header's profile and depth. It goes band by band, as floats are large.
fn converted(floats: &Raster, from: Option<&Profile>, header: &Header) -> Result<Raster> {
    const ROWS: usize = 64;
    let (width, mut raster) = (
        header.size.width,
        memory::allocate(header.size, header.pixel)?,
    );
    let [float_row, row] =
        [floats.pixel_type(), header.pixel].map(|pixel| width as usize * pixel.bytes());
    let bands = floats
        .bytes()
        .par_chunks(ROWS * float_row)
        .zip(raster.bytes_mut().par_chunks_mut(ROWS * row));
    bands.try_for_each(|(bytes, out)| {
        let mut band = Raster::zeroed(
            Size::new(width, (out.len() / row) as u32),
            floats.pixel_type(),
        );
        band.bytes_mut().copy_from_slice(bytes);
        let band = color::convert(&band, from, header.profile.as_ref())?;
        out.copy_from_slice(pixels::with_depth(band, header.pixel.depth).bytes());
        Ok::<_, Error>(())
    })?;
    Ok(raster)
}

struct Reader<'a> {
    decoder: JxlDecoder,
    rest: &'a [u8],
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
            .process(&mut self.rest, buffers, Some(&mut AllCores))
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

struct AllCores;

impl JxlParallelRunner for AllCores {
    fn run(&mut self, count: usize, task: &JxlParallelRunnerFun) -> jxl::error::Result<()> {
        (0..count).into_par_iter().try_for_each(task)
    }

    fn num_threads(&self) -> usize {
        rayon::current_num_threads()
    }
}
