//! The encoder on every device, with `zune-jpeg` reading what it writes.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use warpix::device::Stream;
use warpix::formats::jpeg::{Encoder, Markers, library, marker, start_file};
use warpix::formats::{
    self, Document, EncodeOptions, Format, MetadataPolicy, Profile, Quality, Subsampling,
};
use warpix::frame::Frame;
use warpix::raster::{Channels, Raster, Samples, Size};
use warpix_gpu::jpeg::encode::tables::{Code, TABLE_BYTES, build_tables};
use warpix_gpu::jpeg::encode::tokens::{SYMBOLS, symbol};
use warpix_runtime::Blocks;
use warpix_testing::device_test;

/// Every kind of file that the encoder writes.
pub const KINDS: [(Channels, Subsampling); 4] = [
    (Channels::Gray, Subsampling::S444),
    (Channels::Rgb, Subsampling::S444),
    (Channels::Rgb, Subsampling::S422),
    (Channels::Rgb, Subsampling::S420),
];

pub fn options(quality: u8, subsampling: Subsampling) -> EncodeOptions {
    EncodeOptions {
        quality: Quality::new(quality).unwrap(),
        subsampling: Some(subsampling),
        ..Default::default()
    }
}

/// `sample(x, y, channel)` gives each sample.
pub fn image(
    size: Size,
    channels: Channels,
    mut sample: impl FnMut(u32, u32, u32) -> u8,
) -> Raster {
    let count = channels.count() as u32;
    let samples = (0..size.width * size.height * count)
        .map(|at| sample(at / count % size.width, at / count / size.width, at % count));
    Raster::new(size, channels, Samples::U8(samples.collect()))
}

/// Slow waves of colour, with finer ones of brightness and a little grain.
pub fn scene(size: Size, channels: Channels) -> Raster {
    let mut random = fastrand::Rng::with_seed(size.area());
    image(size, channels, |x, y, channel| {
        let (x, y, channel) = (x as f32, y as f32, channel as f32);
        let color = 60.0 * (x / 41.0 + 2.0 * channel).sin() * (y / 53.0 + channel).cos();
        let detail = 40.0 * (x / 2.0 + y / 5.0).sin() * (x / 90.0 - y / 7.0).sin();
        (128.0 + color + detail + 3.0 * random.f32()) as u8
    })
}

/// Black or full in each sample, which gives the largest coefficients and the longest files.
pub fn noise(size: Size, channels: Channels) -> Raster {
    let mut random = fastrand::Rng::with_seed(size.area());
    image(size, channels, |_, _, _| 255 * random.u8(..2))
}

fn encode_with(
    encoder: &mut Encoder,
    stream: &Stream,
    source: &Raster,
    options: &EncodeOptions,
) -> Vec<u8> {
    let mut file = vec![0xFF, marker::SOI];
    let frame = Frame::upload(stream, source).unwrap();
    encoder.encode(&mut file, &frame, options).unwrap();
    file
}

fn encode(stream: &Stream, source: &Raster, options: &EncodeOptions) -> Vec<u8> {
    encode_with(&mut Encoder::default(), stream, source, options)
}

pub fn decode(file: &[u8]) -> Raster {
    library::decode(&Markers::read(file).unwrap()).unwrap()
}

#[track_caller]
fn assert_within(levels: u8, stream: &Stream, source: &Raster, options: &EncodeOptions) {
    let decoded = decode(&encode(stream, source, options));
    let what = format!(
        "{} {:?} {:?}",
        source.size(),
        source.pixel_type(),
        options.chroma()
    );
    assert_eq!(decoded.size(), source.size(), "{what}");
    assert_eq!(decoded.pixel_type(), source.pixel_type(), "{what}");
    let apart = std::iter::zip(decoded.bytes(), source.bytes()).map(|(a, b)| a.abs_diff(*b));
    let worst = apart.max().unwrap();
    assert!(worst <= levels, "{what}: a sample is {worst} levels off");
}

#[device_test]
fn every_kind_decodes_to_its_source(stream: &Stream) {
    for (channels, subsampling) in KINDS {
        for size in [Size::new(1, 1), Size::new(23, 9), Size::new(147, 101)] {
            assert_within(
                8,
                stream,
                &scene(size, channels),
                &options(100, subsampling),
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn every_size_decodes_to_its_source(stream: &Stream) {
    let remainders = (1..=33).flat_map(|side| [(side, 34 - side), (side, side)]);
    for (width, height) in remainders.chain([(65_535, 1), (1, 65_535), (600, 401)]) {
        for (channels, subsampling) in KINDS {
            let source = scene(Size::new(width, height), channels);
            assert_within(8, stream, &source, &options(100, subsampling));
        }
    }
}

/// Each unit is one wave, so its one value follows a run of every length.
#[device_test]
fn runs_of_zeros_of_every_length_are_kept(stream: &Stream) {
    let wave =
        |at: u32| ((at % 8 * 2 + 1) as f32 * (at / 8) as f32 * std::f32::consts::PI / 16.0).cos();
    let source = image(Size::new(64, 64), Channels::Gray, |x, y, _| {
        (128.5 + 100.0 * wave(x) * wave(y)) as u8
    });
    assert_within(6, stream, &source, &options(90, Subsampling::S444));
}

#[device_test(cpu, gpu)]
fn noise_outgrows_the_first_room_and_is_kept(stream: &Stream) {
    for channels in [Channels::Gray, Channels::Rgb] {
        let source = noise(Size::new(700, 500), channels);
        assert_within(5, stream, &source, &options(100, Subsampling::S444));
    }
}

/// The checked mode appends as a GPU does. Three chunks meet in this image, in dense bits.
#[device_test(checked)]
fn measuring_first_gives_the_same_bytes_as_writing_in_order(stream: &Stream) {
    let (source, options) = (
        noise(Size::new(632, 616), Channels::Gray),
        options(30, Subsampling::S444),
    );
    let in_order = formats::encode(source.clone().into(), Format::Jpeg, &options).unwrap();
    let measured = encode(stream, &source, &options);
    assert!(in_order.ends_with(&measured[2..]));
}

#[device_test(cpu, gpu)]
fn an_image_leaves_no_trace_on_the_next(stream: &Stream) {
    let (mut encoder, size) = (Encoder::default(), Size::new(75, 50));
    for quality in [85, 85, 20] {
        for (channels, subsampling) in KINDS {
            for source in [noise(size, channels), scene(size, channels)] {
                let options = options(quality, subsampling);
                let file = encode_with(&mut encoder, stream, &source, &options);
                assert!(file == encode(stream, &source, &options));
            }
        }
    }
}

#[device_test]
fn the_devices_write_the_same_bytes(cpu: &Stream, gpu: &Stream) {
    let sizes = [
        (1, 1),
        (17, 33),
        (248, 48),
        (641, 479),
        (65_535, 9),
        (9, 65_535),
        (2001, 1500),
    ];
    for (index, (width, height)) in sizes.into_iter().enumerate() {
        for (channels, subsampling) in KINDS {
            let size = Size::new(width, height);
            let white = image(size, channels, |_, _, _| 255);
            for (source, quality) in [
                (scene(size, channels), 85),
                (noise(size, channels), 100),
                (white, 1 + 15 * index as u8),
            ] {
                let options = options(quality, subsampling);
                let same = encode(cpu, &source, &options) == encode(gpu, &source, &options);
                assert!(same, "{size} {channels:?} {subsampling:?} at {quality}");
            }
        }
    }
}

/// The bits that a luma AC table built from `counts` spends on them, and its codes of each length.
fn table_cost(stream: &Stream, counts: &[u32]) -> (u64, Vec<u8>) {
    let mut histogram = vec![0; SYMBOLS as usize];
    for (byte, &count) in (0..).zip(counts) {
        histogram[symbol(byte / 16, 0, byte % 16) as usize] = count;
    }
    let mut histogram = stream.upload(&histogram).unwrap();
    let mut codes = stream.buffer::<Code>(SYMBOLS as usize).unwrap();
    let mut table = stream.zeroed(TABLE_BYTES as usize).unwrap();
    let kernel = build_tables(histogram.view_mut(), codes.view_mut(), table.view_mut());
    stream.launch(Blocks::new(1), kernel).unwrap();
    let table = table.download().unwrap();
    let (per_length, symbols) = table.split_at(16);
    let lengths = (1..)
        .zip(per_length)
        .flat_map(|(length, &count)| vec![length; count.into()]);
    let bits = lengths
        .zip(symbols)
        .map(|(length, &symbol)| length * u64::from(counts[usize::from(symbol)]));
    (bits.sum(), per_length.to_vec())
}

#[device_test]
fn tables_are_as_good_as_huffmans_own(stream: &Stream) {
    let mut random = fastrand::Rng::with_seed(1);
    for symbols in [1, 2, 3, 40, 162] {
        let counts: Vec<u32> = (0..symbols).map(|_| random.u32(100..9000)).collect();
        // The leaf of no weight stands for the code that JPEG forbids.
        let mut trees: BinaryHeap<_> = counts
            .iter()
            .chain(&[0])
            .map(|&count| Reverse(u64::from(count)))
            .collect();
        let mut best = 0;
        while let (Some(Reverse(a)), Some(Reverse(b))) = (trees.pop(), trees.pop()) {
            best += a + b;
            trees.push(Reverse(a + b));
        }
        assert_eq!(table_cost(stream, &counts).0, best, "{symbols} symbols");
    }
}

#[device_test]
fn no_code_is_over_16_bits_or_all_ones(stream: &Stream) {
    let doubling: Vec<u32> = (0..32).map(|bit| 1 << bit).collect();
    for counts in [doubling, vec![u32::MAX; 162]] {
        let (_, per_length) = table_cost(stream, &counts);
        let codes: usize = per_length.iter().copied().map(usize::from).sum();
        let taken: u32 = (1..)
            .zip(per_length)
            .map(|(length, count)| u32::from(count) << (16 - length))
            .sum();
        assert_eq!(codes, counts.len());
        assert!(taken < 1 << 16, "the codes take {taken} of 65536");
    }
}

#[device_test(cpu, gpu)]
fn a_frame_on_the_device_gives_the_same_file_as_one_on_the_host(stream: &Stream) {
    for channels in [Channels::Gray, Channels::Rgb] {
        for profile in [None, Some(Profile::srgb()), Some(Profile::display_p3())] {
            for metadata in [MetadataPolicy::default(), MetadataPolicy::None] {
                let options = EncodeOptions {
                    metadata,
                    ..Default::default()
                };
                let mut document = Document::from(scene(Size::new(40, 30), channels));
                document.frames[0].profile = profile.clone();
                let frame = Frame::upload(stream, &document.frames[0].raster).unwrap();
                let start =
                    start_file(&frame, profile.as_ref(), &document.metadata, &options).unwrap();
                let needs_conversion =
                    metadata == MetadataPolicy::None && profile == Some(Profile::display_p3());
                assert_eq!(start.is_none(), needs_conversion);
                if let Some(mut file) = start {
                    Encoder::default()
                        .encode(&mut file, &frame, &options)
                        .unwrap();
                    assert!(file == formats::encode(document, Format::Jpeg, &options).unwrap());
                }
            }
        }
    }
}
