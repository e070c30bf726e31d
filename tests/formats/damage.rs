//! Files that are cut short, damaged or too large.

use libtest_mimic::Trial;
use warpix::formats::{self, DecodeOptions, Error, Format};

use crate::{
    fixtures::*,
    needs::{for_each_format, trials},
};

pub fn trials() -> Vec<Trial> {
    let mut all = for_each_format("damage::every_cut_is_refused", &[], every_cut_is_refused);
    all.extend(for_each_format(
        "damage::a_huge_header_names_the_limit",
        &[],
        a_huge_header_names_the_limit,
    ));
    all.extend(for_each_format(
        "damage::changed_bytes_cause_no_panic",
        &[],
        changed_bytes_cause_no_panic,
    ));
    all.extend(trials!([]; the_limit_counts_every_frame, a_huge_jpeg_xl_names_the_limit, other_content_is_no_image, an_empty_gif_frame_repeats_the_last));
    all
}

fn an_empty_gif_frame_repeats_the_last() {
    /// The library refuses other empty frames as damaged.
    const INTERLACED: u8 = 0x40;
    let one_red_pixel =
        b"GIF89a\x01\0\x01\0\x80\0\0\xFF\0\0\0\0\0,\0\0\0\0\x01\0\x01\0\0\x02\x02\x44\x01\0";
    for width in [0, 1] {
        let empty = [
            b',', 0, 0, 0, 0, width, 0, 0, 0, INTERLACED, 2, 1, 0x2C, 0, b';',
        ];
        let file = [&one_red_pixel[..], &empty].concat();
        let frames = formats::decode(&file, &Default::default()).unwrap().frames;
        let pixels = Vec::from_iter(frames.iter().map(|frame| frame.raster.bytes()));
        assert_eq!(pixels, [[255, 0, 0]; 2], "{width}x0");
    }
}

fn every_cut_is_refused(format: Format) {
    for file in [file(format), encode(picture(RGB8), format)] {
        // A JPEG that lacks only its end marker is whole.
        let whole = file.len() - if format == Format::Jpeg { 2 } else { 0 };
        for length in (0..whole).filter(|length| length % 7 == 0 || whole - length < 40) {
            let result = formats::decode(&file[..length], &Default::default());
            assert!(
                result.is_err(),
                "{length} of {} bytes were read",
                file.len()
            );
        }
    }
}

/// A small file whose header claims 200000x200000 pixels, or as many as it can.
fn with_huge_header(format: Format) -> Vec<u8> {
    const SIDE: u32 = 200_000;
    let (big, little) = (SIDE.to_be_bytes(), SIDE.to_le_bytes());
    let mut file = if format == Format::WebP {
        file(format)
    } else {
        encode(picture(RGB8), format)
    };
    let mut overwrite = |landmark: &[u8], skip: usize, bytes: &[u8]| {
        let at = position(&file, landmark).unwrap() + skip;
        file[at..at + bytes.len()].copy_from_slice(bytes);
    };
    match format {
        Format::Jpeg => overwrite(&[0xFF, 0xC0], 5, &[0xFF; 4]),
        Format::Gif => overwrite(b"GIF", 6, &[0xFF; 4]),
        Format::WebP => overwrite(b"VP8X", 12, &[&little[..3], &little[..3]].concat()),
        Format::Bmp => overwrite(b"BM", 18, &[little, little].concat()),
        Format::Avif => overwrite(b"ispe", 8, &[big, big].concat()),
        Format::Tiff => [0, 1]
            .into_iter()
            .for_each(|side| overwrite(&[side, 1, 4, 0, 1, 0, 0, 0], 8, &little)),
        Format::Png => {
            let chunk = [b"IHDR", &big[..], &big, &[8, 2, 0, 0, 0]].concat();
            let mut checksum = flate2::Crc::new();
            checksum.update(&chunk);
            overwrite(
                b"IHDR",
                0,
                &[&chunk[..], &checksum.sum().to_be_bytes()].concat(),
            );
        }
        Format::Pam => {
            return b"P7\nWIDTH 200000\nHEIGHT 200000\nDEPTH 3\nMAXVAL 255\nTUPLTYPE RGB\nENDHDR\n"
                .into();
        }
        _ => return b"P6\n200000 200000\n255\n".into(),
    }
    file
}

fn a_huge_header_names_the_limit(format: Format) {
    let error = refusal(&with_huge_header(format));
    assert!(error.to_string().contains("--max-pixels"), "{error}");
}

fn a_huge_jpeg_xl_names_the_limit() {
    // From the lowest bit: not small, a height of 18 bits less one, square, and default metadata.
    let header: u32 = 0b10 << 1 | 199_999 << 3 | 1 << 21 | 0b11 << 24;
    let error = refusal(&[&[0xFF, 0x0A][..], &header.to_le_bytes(), &[0; 32]].concat());
    assert!(
        matches!(
            error,
            Error::TooManyPixels {
                pixels: 40_000_000_000,
                ..
            }
        ),
        "{error}"
    );
}

fn the_limit_counts_every_frame() {
    for format in [Format::Png, Format::WebP, Format::Gif, Format::Tiff] {
        let (file, pixels) = (file(format), 4 * SIZE.area());
        let within = |max_pixels| {
            formats::decode(
                &file,
                &DecodeOptions {
                    max_pixels,
                    ..Default::default()
                },
            )
            .map(drop)
        };
        assert_eq!(within(pixels), Ok(()));
        assert_eq!(
            within(pixels - 1),
            Err(Error::TooManyPixels {
                pixels,
                limit: pixels - 1
            })
        );
    }
}

fn changed_bytes_cause_no_panic(format: Format) {
    let (file, options) = (
        file(format),
        DecodeOptions {
            max_pixels: 100_000,
            ..Default::default()
        },
    );
    let mut state = 0x9E37_79B9_7F4A_7C15_u64;
    let mut random = || {
        state = state
            .wrapping_mul(6_364_136_223_846_793_005)
            .wrapping_add(1);
        (state >> 33) as usize
    };
    let refused = (0..400).filter(|_| {
        let mut changed = file.clone();
        for reach in [file.len().min(64), file.len(), file.len()]
            .into_iter()
            .skip(random() % 3)
        {
            changed[random() % reach] = random() as u8;
        }
        formats::decode(&changed, &options).is_err()
    });
    assert!(refused.count() > 0);
}

fn other_content_is_no_image() {
    assert_eq!(refusal(b""), Error::Empty);
    for content in [
        &b"BMW service notes, 2019\n"[..],
        b"<html>",
        b"\0\0\0\x18ftypmp42\0\0\0\0mp42isom",
    ] {
        assert_eq!(refusal(content), Error::UnknownFormat);
    }
}
