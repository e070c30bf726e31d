//! A JPEG's pixels, decoded and encoded by libraries on the host.

use jpeg_encoder::{ChromaSubsamplingMethod, ColorType, Encoder, SamplingFactor};
use zune_jpeg::{
    JpegDecoder,
    zune_core::{bytestream::ZCursor, colorspace::ColorSpace, options::DecoderOptions},
};

use super::{Markers, marker, progressive, scans};
use crate::{
    color,
    formats::{EncodeOptions, Error, Format, Result, Subsampling, memory},
    raster::{Channels, Raster, Samples},
};

/// Decodes any 8-bit JPEG to grey or RGB, as stored. CMYK goes through its profile to sRGB.
///
/// A file that lacks some of its picture is refused. Stray bytes between segments, bytes after the
/// end and a missing end marker are not.
pub fn decode(markers: &Markers) -> Result<Raster> {
    let size = markers.frame.size;
    let mut samples = decode_samples(markers)?;
    match markers.frame.components.len() {
        1 => Ok(Raster::new(size, Channels::Gray, Samples::U8(samples))),
        3 => Ok(Raster::new(size, Channels::Rgb, Samples::U8(samples))),
        _ => {
            // Following Photoshop, JPEG stores bare paper as 255.
            samples.iter_mut().for_each(|ink| *ink = !*ink);
            Ok(color::cmyk_to_srgb(
                size,
                Samples::U8(samples),
                markers.profile().as_ref(),
            )?)
        }
    }
}

/// One sample for each component of each pixel: grey, RGB, or four inks as they are stored.
pub(crate) fn decode_samples(markers: &Markers) -> Result<Vec<u8>> {
    let count = markers.frame.components.len();
    let space = match count {
        1 => ColorSpace::Luma,
        3 => ColorSpace::RGB,
        4 => ColorSpace::CMYK,
        _ => {
            return Err(Error::unsupported(
                Format::Jpeg,
                format!("{count} components"),
            ));
        }
    };
    let mut tidy = scans::tidy(markers)?;
    if markers.frame.marker == marker::SOF2
        && !markers.frame.is_rare()
        && let Some(sequential) =
            progressive::to_sequential(&tidy.stream[..tidy.scans_end], &markers.frame)
    {
        tidy.stream = sequential;
    }
    let mut samples = memory::zeroed(markers.frame.size, count)?;
    let decoded = if markers.frame.is_rare() {
        decode_rare(&tidy.stream, &mut samples)
    } else {
        decode_common(&tidy.stream, space, &mut samples)
    };
    match decoded {
        Ok(()) => Ok(samples),
        Err(_) if !tidy.had_end => Err(Error::Truncated(Format::Jpeg)),
        Err(error) => Err(error),
    }
}

fn decode_common(stream: &[u8], space: ColorSpace, samples: &mut [u8]) -> Result<()> {
    let options = DecoderOptions::new_fast()
        .set_strict_mode(true)
        .set_max_width(u16::MAX.into())
        .set_max_height(u16::MAX.into())
        .jpeg_set_out_colorspace(space);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(stream), options);
    decoder
        .decode_into(samples)
        .map_err(|error| Error::damaged(Format::Jpeg, error))
}

/// This library is slower, and its transform is a level or two from libjpeg's.
fn decode_rare(stream: &[u8], samples: &mut [u8]) -> Result<()> {
    match jpeg_decoder::Decoder::new(stream).decode() {
        Ok(decoded) if decoded.len() == samples.len() => {
            samples.copy_from_slice(&decoded);
            Ok(())
        }
        Ok(_) => Err(Error::damaged(
            Format::Jpeg,
            "its planes don't match its header",
        )),
        Err(jpeg_decoder::Error::Unsupported(feature)) => {
            Err(Error::unsupported(Format::Jpeg, format!("{feature:?}")))
        }
        Err(error) => Err(Error::damaged(Format::Jpeg, error)),
    }
}

/// Appends the tables, the scans and the end marker of `raster`, which is 8-bit grey or RGB.
pub fn encode_progressive(
    out: &mut Vec<u8>,
    raster: &Raster,
    options: &EncodeOptions,
) -> Result<()> {
    /// The library's own start marker and JFIF segment, which the caller has written already.
    const PREAMBLE: usize = 2 + 18;
    let size = raster.size();
    Format::Jpeg.check_holds(size, 1)?;
    let mut file = Vec::new();
    let mut encoder = Encoder::new(&mut file, options.quality.get());
    encoder.set_progressive(true);
    encoder.set_optimized_huffman_tables(true);
    encoder.set_chroma_subsampling_method(ChromaSubsamplingMethod::Average);
    encoder.set_sampling_factor(match options.chroma() {
        Subsampling::S444 => SamplingFactor::R_4_4_4,
        Subsampling::S422 => SamplingFactor::R_4_2_2,
        Subsampling::S420 => SamplingFactor::R_4_2_0,
    });
    let color = if raster.pixel_type().channels.has_color() {
        ColorType::Rgb
    } else {
        ColorType::Luma
    };
    let encoded = encoder.encode(raster.bytes(), size.width as u16, size.height as u16, color);
    encoded.map_err(|error| Error::encoding(Format::Jpeg, error))?;
    out.extend_from_slice(&file[PREAMBLE..]);
    Ok(())
}
