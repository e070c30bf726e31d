//! The compressions of a strip or tile, each through its library.

use std::io::{self, Read};

use hayro_ccitt::{DecodeSettings, EncodingMode};

use super::{
    damaged,
    page::{Page, Photometric},
    photometric, unsupported,
};
use crate::{
    formats::{
        Error, Format, Result,
        ifd::{Directory, tag},
        jpeg::{self, Markers, Segment, marker},
        webp, zeros,
    },
    raster::{Channels, Size},
};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Codec {
    None,
    PackBits,
    Lzw,
    Deflate,
    Zstandard,
    Fax {
        mode: EncodingMode,
        aligned_rows: bool,
    },
    Jpeg,
    WebP,
}

impl Codec {
    pub fn new(fields: &Directory) -> Result<Self> {
        let fax = |mode, aligned_rows| Self::Fax { mode, aligned_rows };
        Ok(match fields.number(tag::COMPRESSION).unwrap_or(1) {
            1 => Self::None,
            2 => fax(EncodingMode::Group3_1D, true),
            3 if fields.number(tag::T4_OPTIONS).unwrap_or(0) & 1 == 0 => {
                fax(EncodingMode::Group3_1D, false)
            }
            3 => fax(EncodingMode::Group3_2D, false),
            4 => fax(EncodingMode::Group4, false),
            5 => Self::Lzw,
            7 => Self::Jpeg,
            8 | 32946 => Self::Deflate,
            32773 => Self::PackBits,
            50000 => Self::Zstandard,
            50001 => Self::WebP,
            6 => return Err(unsupported("old-style JPEG compression")),
            other => return Err(unsupported(format!("compression {other}"))),
        })
    }

    pub fn takes_predictor(self) -> bool {
        matches!(self, Self::Lzw | Self::Deflate | Self::Zstandard)
    }

    /// Fills `out` with whole rows of `width` pixels.
    pub fn decode(self, page: &Page, data: &[u8], width: u32, out: &mut [u8]) -> Result<()> {
        let size = Size::new(width, (out.len() / page.row_bytes(width)) as u32);
        match self {
            Self::Jpeg => decode_jpeg(page, data, size, out),
            Self::WebP if page.bits == 8 && matches!(page.plane_samples(), 3 | 4) => {
                webp::decode_into(data, size, Channels::new(true, page.samples == 4), out)
            }
            _ if page.photometric == Photometric::YCbCr => {
                photometric::decode_ycbcr(page, size, out, |blocks| {
                    self.decompress(data, size, blocks)
                })
            }
            _ => self.decompress(data, size, out),
        }
    }

    fn decompress(self, data: &[u8], size: Size, out: &mut [u8]) -> Result<()> {
        // LZW, Deflate and fax codes all end in a set bit or a checksum, so more zeros aren't data.
        let written = || zeros::trimmed(data, 8);
        let filled = match self {
            Self::None => {
                return { data }
                    .read_exact(out)
                    .map_err(|_| Error::Truncated(Format::Tiff));
            }
            Self::PackBits => unpack_bits(data, out),
            Self::Lzw => decode_lzw(written(), out),
            Self::Deflate => inflate(written(), out),
            Self::Zstandard => ruzstd::decoding::StreamingDecoder::new(data)
                .ok()
                .and_then(|mut zstd| zstd.read_exact(out).ok()),
            Self::Fax { mode, aligned_rows } => {
                decode_fax(written(), mode, aligned_rows, size, out)
            }
            Self::Jpeg | Self::WebP => None,
        };
        filled.ok_or_else(|| damaged("a strip or tile doesn't decompress"))
    }
}

fn unpack_bits(mut data: &[u8], mut out: &mut [u8]) -> Option<()> {
    while !out.is_empty() {
        match *data.split_off_first()? as i8 {
            i8::MIN => {}
            code => {
                let run =
                    out.split_off_mut(..out.len().min(usize::from(code.unsigned_abs()) + 1))?;
                if code < 0 {
                    run.fill(*data.split_off_first()?);
                } else {
                    run.copy_from_slice(data.split_off(..run.len())?);
                }
            }
        }
    }
    Some(())
}

/// Reads on to the checksum. Some writers leave it out, and some fill up the last strip.
fn inflate(data: &[u8], out: &mut [u8]) -> Option<()> {
    let mut decoder = flate2::bufread::ZlibDecoder::new(data);
    decoder.read_exact(out).ok()?;
    match io::copy(&mut decoder.take(out.len() as u64), &mut io::sink()) {
        Err(error) if error.kind() != io::ErrorKind::UnexpectedEof => None,
        _ => Some(()),
    }
}

fn decode_lzw(mut data: &[u8], mut out: &mut [u8]) -> Option<()> {
    let configuration =
        weezl::decode::Configuration::with_tiff_size_switch(weezl::BitOrder::Msb, 8);
    let mut decoder = configuration.with_yield_on_full_buffer(true).build();
    while !out.is_empty() {
        let step = decoder.decode_bytes(data, out);
        (data, out) = (&data[step.consumed_in..], &mut out[step.consumed_out..]);
        if step.consumed_in + step.consumed_out == 0
            && !matches!(step.status, Ok(weezl::LzwStatus::Ok))
        {
            return None;
        }
    }
    Some(())
}

fn decode_fax(
    data: &[u8],
    encoding: EncodingMode,
    rows_are_byte_aligned: bool,
    size: Size,
    out: &mut [u8],
) -> Option<()> {
    struct Rows<'a>(std::slice::ChunksExactMut<'a, u8>);
    impl hayro_ccitt::Decoder for Rows<'_> {
        fn push_row(&mut self, changes: &[u32]) {
            let Some(row) = self.0.next() else { return };
            row.fill(0);
            let width = row.len() * 8;
            for black in changes.chunks(2) {
                let end = black.get(1).map_or(width, |&end| width.min(end as usize));
                (black[0] as usize..end).for_each(|x| row[x / 8] |= 0x80 >> (x % 8));
            }
        }
    }
    let settings = DecodeSettings {
        columns: size.width,
        rows: size.height,
        end_of_block: true,
        end_of_line: false,
        rows_are_byte_aligned,
        encoding,
        strict: false,
        cancel: None,
    };
    let mut rows = Rows(out.chunks_exact_mut(out.len() / size.height as usize));
    // All that counts is that every row came: writers differ in what follows the last one.
    let _ = hayro_ccitt::decode(data, &mut rows, &settings);
    (rows.0.len() == 0).then_some(())
}

fn decode_jpeg(page: &Page, data: &[u8], size: Size, out: &mut [u8]) -> Result<()> {
    const START: [u8; 2] = [0xFF, marker::SOI];
    let mut stream = START.to_vec();
    // The page, and not the stream, says whether the planes are YCbCr.
    let transform = u8::from(page.photometric == Photometric::YCbCr);
    Segment::write(
        &mut stream,
        marker::APP14,
        &[b"Adobe\0\x64\0\0\0\0", &[transform]],
    );
    stream.extend_from_slice(page.fields.bytes(tag::JPEG_TABLES).unwrap_or_default());
    stream.extend_from_slice(data);
    let markers = Markers::read(&stream)?;
    let stored = markers.frame.size;
    let fits = stored.width == size.width
        && (size.height..=size.height.max(page.size.height).saturating_add(4096))
            .contains(&stored.height);
    if !fits || page.bits != 8 || markers.frame.components.len() != page.plane_samples() {
        return Err(damaged("a JPEG strip or tile doesn't match its page"));
    }
    out.copy_from_slice(&jpeg::library::decode_samples(&markers)?[..out.len()]);
    Ok(())
}
