//! What is written reads back, in warpix and in the peers, and is fitted to its format.

use std::num::NonZeroU32;

use libtest_mimic::Trial;
use warpix::{
    formats::{
        self, Color, Compression, DecodeOptions, Document, EncodeOptions, Error, Format, Frame,
        FrameSupport, Loops, Quality, Subsampling,
    },
    raster::{Channels, Depth, PixelType, Raster, Samples, Size},
};

use crate::{
    fixtures::*,
    needs::{Need, for_each_format, trials},
    peers::{Folder, Reader},
};

pub fn trials() -> Vec<Trial> {
    let mut all = for_each_format("round_trip::every_pixel_type", &[], every_pixel_type);
    all.extend(for_each_format(
        "round_trip::thin_pictures",
        &[],
        thin_pictures,
    ));
    all.extend(for_each_format("round_trip::frames", &[], frames));
    all.extend(for_each_format(
        "round_trip::peers_read_the_same",
        &[Need::Peers],
        peers_read_the_same,
    ));
    all.extend(
        trials!([Need::Peers, Need::Codec(Format::Avif)]; a_peer_sees_the_colors_of_an_avif),
    );
    all.extend(trials!([];
        floats_are_not_clamped, alpha_is_flattened_onto_the_background, pages_may_differ,
        every_compression_is_lossless, what_a_format_cannot_hold_is_refused, settings_parse,
        noise_and_drawings_both_compress,
    ));
    all
}

/// The pixel types that `format` holds.
fn held(format: Format) -> impl Iterator<Item = PixelType> {
    let holds = format.capabilities().unwrap();
    PixelType::all().filter(move |pixel| {
        pixel.depth <= holds.depth && (holds.alpha || !pixel.channels.has_alpha())
    })
}

fn every_pixel_type(format: Format) {
    for pixel in held(format).filter(|pixel| format != Format::Gif || !pixel.channels.has_alpha()) {
        let file = encode_exactly(picture(pixel), format);
        assert_eq!(Format::detect(&file), Some(format));
        let tolerance = match format {
            Format::Jpeg | Format::Gif => 2.5,
            Format::Avif if pixel.depth == Depth::U16 => 255.0 / 4095.0 / 2.0,
            _ => 0.0,
        };
        let read = pixels(&file);
        assert_close(&read, &picture(pixel), tolerance, pixel);
        assert_eq!(read.pixel_type().depth, pixel.depth);
    }
}

fn thin_pictures(format: Format) {
    for size in [
        Size::new(1, 1),
        Size::new(1, 70),
        Size::new(70, 1),
        Size::new(3, 33),
    ] {
        let raster = paint(size, RGB8, |_, _, channel| [0.2, 0.6, 0.8][channel]);
        assert_close(&pixels(&encode(raster.clone(), format)), &raster, 2.0, size);
    }
}

fn frames(format: Format) {
    let support = format.capabilities().unwrap().frames;
    if support == FrameSupport::Single {
        let error = formats::encode(animation(RGB8), format, &Default::default()).unwrap_err();
        return assert!(error.to_string().contains("--frame"), "{error}");
    }
    for pixel in [RGB8, RGBA8, PixelType::new(Channels::Rgba, Depth::U16)] {
        let (source, file) = (animation(pixel), encode_exactly(animation(pixel), format));
        let read = decode(&file);
        assert_eq!(read.frames.len(), source.frames.len());
        for (index, (read, source)) in read.frames.iter().zip(&source.frames).enumerate() {
            assert_close(&read.raster, &source.raster, 0.0, (pixel, index));
            assert_eq!(
                read.duration,
                source
                    .duration
                    .filter(|_| support == FrameSupport::Animation)
            );
        }
        assert_eq!(
            read.loops,
            if support == FrameSupport::Animation {
                source.loops
            } else {
                Loops::Forever
            }
        );

        let pick = |frame| {
            formats::decode(
                &file,
                &DecodeOptions {
                    frame: NonZeroU32::new(frame),
                    ..Default::default()
                },
            )
        };
        let [Frame { raster, .. }] = &pick(4).unwrap().frames[..] else {
            panic!("not one frame")
        };
        assert_eq!(raster, &read.frames[3].raster);
        assert_eq!(
            pick(5).unwrap_err(),
            Error::NoSuchFrame {
                wanted: 5,
                frames: 4
            }
        );
    }
}

/// The sides are odd, so the last blocks of chroma are cut.
fn a_peer_sees_the_colors_of_an_avif() {
    let folder = Folder::new();
    for pixel in [RGB8, RGBA8, PixelType::new(Channels::Rgba, Depth::U16)] {
        let source = paint(Size::new(301, 203), pixel, |x, y, channel| {
            let (x, y) = (x as f32 / 300.0, y as f32 / 202.0);
            [x * y, y * (1.0 - x), 1.0 - y, 1.0 - x / 2.0][channel]
        });
        for subsampling in [Subsampling::S420, Subsampling::S422, Subsampling::S444] {
            let options = EncodeOptions {
                quality: Quality::new(100).unwrap(),
                subsampling: Some(subsampling),
                ..Default::default()
            };
            let file = formats::encode(source.clone().into(), Format::Avif, &options).unwrap();
            let read = Reader::Pillow.read(&[folder.write("a.avif", &file)]);
            // Pillow cuts deeper samples to 8 bits.
            let tolerance = if pixel.depth == Depth::U8 { 0.6 } else { 1.0 };
            assert_close(read[0].first(), &source, tolerance, (pixel, subsampling));
        }
    }
}

fn peers_read_the_same(format: Format) {
    let mut files: Vec<_> = held(format)
        .map(|pixel| encode(picture(pixel), format))
        .collect();
    files.push(file(format));
    let folder = Folder::new();
    let paths: Vec<_> = files
        .iter()
        .enumerate()
        .map(|(index, file)| folder.write(index.to_string(), file))
        .collect();
    let [pillow, libvips] = [Reader::Pillow, Reader::Libvips].map(|reader| reader.read(&paths));
    for ((file, pillow), libvips) in files.iter().zip(pillow).zip(libvips) {
        let ours = decode(file).frames;
        if format == Format::Pam
            || format == Format::Pnm && ours[0].raster.pixel_type().depth == Depth::U16
        {
            continue; // Neither peer reads these in full.
        }
        let agrees = |theirs: &[Raster]| {
            let tolerance = if matches!(format, Format::Jpeg | Format::Avif) {
                1.5
            } else {
                0.0
            };
            theirs.len() == ours.len()
                && ours
                    .iter()
                    .zip(theirs)
                    .all(|(ours, theirs)| difference(&ours.raster, theirs) <= tolerance)
        };
        assert!(
            agrees(&pillow.rasters) || agrees(&libvips.rasters),
            "{:?}",
            ours[0].raster.pixel_type()
        );
    }
}

fn floats_are_not_clamped() {
    let raster = Raster::new(
        Size::new(4, 1),
        Channels::Gray,
        Samples::F32(vec![-3.5, 0.5, 1e9, f32::INFINITY]),
    );
    assert_eq!(pixels(&encode(raster.clone(), Format::Tiff)), raster);
    assert_eq!(
        pixels(&encode(raster, Format::Png)).samples(),
        &Samples::U16(vec![0, 32768, 65535, 65535])
    );
}

fn alpha_is_flattened_onto_the_background() {
    let raster = Raster::new(
        Size::new(3, 1),
        Channels::GrayAlpha,
        Samples::U8(vec![0, 0, 0, 51, 10, 255]),
    );
    let flat = |background: Option<&str>| {
        let options = EncodeOptions {
            background: background.map(|text| text.parse().unwrap()),
            ..Default::default()
        };
        pixels(&formats::encode(raster.clone().into(), Format::Pnm, &options).unwrap())
            .bytes()
            .to_vec()
    };
    assert_eq!(flat(None), [255, 204, 10]);
    assert_eq!(flat(Some("clear")), [255, 204, 10]);
    assert_eq!(flat(Some("red")), [255, 0, 0, 204, 0, 0, 10, 10, 10]);
}

fn pages_may_differ() {
    let mut document = Document::from(picture(RGB8));
    document.frames.push(Frame::new(Raster::zeroed(
        Size::new(3, 5),
        PixelType::new(Channels::Gray, Depth::F32),
    )));
    let read = decode(&encode(document.clone(), Format::Tiff));
    assert!(
        read.frames
            .iter()
            .map(|frame| &frame.raster)
            .eq(document.frames.iter().map(|frame| &frame.raster))
    );
    assert_eq!(
        formats::encode(document, Format::Png, &Default::default()),
        Err(Error::UnevenFrames(Format::Png))
    );
}

fn every_compression_is_lossless() {
    let tall = paint(Size::new(150, 700), RGB8, |x, y, channel| {
        ((x * y + channel as u32) % 256) as f32 / 255.0
    });
    for format in [Format::Png, Format::Tiff, Format::WebP] {
        for compression in [Compression::None, Compression::Fast, Compression::Best] {
            let options = EncodeOptions {
                compression,
                lossless: true,
                ..Default::default()
            };
            assert!(
                pixels(&formats::encode(tall.clone().into(), format, &options).unwrap()) == tall,
                "{format} {compression:?}"
            );
        }
    }
}

/// Noise is deflated in another way than drawings are, which must not cost drawings their size.
fn noise_and_drawings_both_compress() {
    let size = Size::new(300, 200);
    let noise = paint(size, RGB8, |x, y, channel| {
        let hash = (x + 300 * y + 60_000 * channel as u32).wrapping_mul(2_654_435_761);
        0.5 + ((hash ^ hash >> 15).wrapping_mul(2_246_822_519) >> 28) as f32 / 255.0
    });
    let stripes = paint(size, RGB8, |x, _, channel| {
        ((x + channel as u32) % 7) as f32 / 7.0
    });
    for format in [Format::Png, Format::Tiff] {
        for (raster, percent) in [(&noise, 75), (&stripes, 2)] {
            let file = encode(raster.clone(), format);
            assert!(
                &pixels(&file) == raster && 100 * file.len() < percent * raster.bytes().len(),
                "{format}: {} bytes",
                file.len()
            );
        }
    }
}

fn what_a_format_cannot_hold_is_refused() {
    let wide = Document::from(Raster::zeroed(Size::new(16_384, 1), RGB8));
    let attempt = |format, lossless| {
        formats::encode(
            wide.clone(),
            format,
            &EncodeOptions {
                lossless,
                ..Default::default()
            },
        )
    };
    assert!(matches!(
        attempt(Format::WebP, false),
        Err(Error::TooLarge {
            max_side: 16_383,
            ..
        })
    ));
    assert_eq!(
        attempt(Format::Jpeg, true),
        Err(Error::NeverLossless(Format::Jpeg))
    );
    assert_eq!(
        attempt(Format::Heic, false),
        Err(Error::ReadOnly(Format::Heic))
    );
}

fn settings_parse() {
    for text in [
        "#ffa500",
        "FFA500",
        "Orange",
        "255, 165, 0",
        "rgb(255 165 0)",
    ] {
        assert_eq!(
            text.parse(),
            Ok(Color {
                rgba: [1.0, 165.0 / 255.0, 0.0, 1.0]
            }),
            "{text}"
        );
    }
    assert!(
        ["", "1,2", "256,0,0", "blurple"]
            .iter()
            .all(|text| text.parse::<Color>().is_err())
    );
    assert_eq!("JPEG".parse(), Ok(Format::Jpeg));
    assert_eq!(Format::from_path("a.b/IMG.HEIC"), Some(Format::Heic));
    assert!("heic".parse::<Format>().is_err() && "0".parse::<formats::Quality>().is_err());
}
