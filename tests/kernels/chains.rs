//! Seeded random chains of every operation, with random settings, on images of every type.

use std::sync::Arc;

use clap::Parser;
use fastrand::Rng;
use warpix::device::{Device, Stream};
use warpix::frame::Frame;
use warpix::ops::{Adjustment, CATALOG, Context, Operation, Overlay, Settings, Spec, fuse};
use warpix::raster::{Depth, PixelType, Raster, Size};
use warpix_testing::device_test;

use crate::cube::wavy;
use crate::images::noise;

/// Values to try, separated by spaces. A new flag that takes a value needs a line here.
const VALUES: &[(&str, &str)] = &[
    ("resize", "50% 97x x61 130%"),
    ("shrink", "40 500"),
    ("cover", "40x70 150x33"),
    ("stretch", "31x90 200x8"),
    ("pad", "64x64 130x20"),
    ("crop", "1x1 20x9 17x5+3+2 40x30+32+1"),
    ("rotate", "90 180 -7 33.3"),
    ("flip", "h v"),
    (
        "warp",
        "0.4,0.1,3,-0.1,0.5,2 1.2,0.3,0,0,1,0,0.002,0,1 0.93,0.1,0,0,1,2,1e-4,4e-5,1",
    ),
    ("blur", "0.6 3 25"),
    ("sharpen", "0.7 2,1.5,5%"),
    ("median", "3 5 9"),
    ("dilate", "3 11"),
    ("erode", "5 21"),
    ("bilateral", "1,10% 2.5,0.3"),
    ("convolve", "-2,-1,0;-1,1,1;0,1,2 1,0,0,0,-1;"),
    ("lab-shift", "-5,8,-6 12,0,0"),
    ("brightness", "0.7 1.3"),
    ("contrast", "0.6 1.5"),
    ("saturation", "0.3 2"),
    ("hue", "40 -120"),
    ("gamma", "0.5 2.2"),
    ("levels", "10%,80%"),
    ("threshold", "0.45"),
    ("clahe", "2 40"),
    ("depth", "8 16 32"),
];

/// One of each line is used.
const SETTINGS: &[&str] = &[
    "--filter=lanczos3 --filter=nearest --filter=box --filter=bilinear --filter=bicubic --filter=mitchell",
    "--gravity=centre --gravity=northwest --gravity=southeast",
    "--margin=3 --background=#f06 --background=gray --opacity=0.6 --linear",
];

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    settings: Settings,
}

#[derive(Debug)]
struct Chain {
    seed: usize,
    size: Size,
    pixel: PixelType,
    settings: Settings,
    operations: Vec<Arc<dyn Operation>>,
}

fn one_of(random: &mut Rng, words: &'static str) -> &'static str {
    random.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn any_image(random: &mut Rng, longest: u32) -> (Size, PixelType) {
    let size = Size::new(random.u32(1..=longest), random.u32(1..=longest / 2));
    (size, PixelType::all().nth(random.usize(..12)).unwrap())
}

/// The catalog's operation of this number, or past its end an overlay.
fn operation(random: &mut Rng, number: usize) -> Arc<dyn Operation> {
    let Some(Spec {
        flag,
        value_name,
        parse,
        ..
    }) = CATALOG.get(number)
    else {
        let (size, pixel) = any_image(random, 60);
        return Arc::new(Overlay::new(noise(size, pixel), None));
    };
    let value = match VALUES.iter().find(|(name, _)| name == flag) {
        Some((_, values)) => one_of(random, values),
        None if *flag == "lut" => return Arc::new(Adjustment::Lut(wavy(5))),
        None if value_name.is_none() => "",
        None => panic!("--{flag} needs a line in VALUES"),
    };
    parse(value)
        .unwrap_or_else(|error| panic!("--{flag} {value}: {error}"))
        .remove(0)
}

impl Chain {
    /// `rounds` chains start with each operation.
    fn all(rounds: usize, longest: u32) -> impl Iterator<Item = Self> {
        let count = CATALOG.len() + 1;
        (0..rounds * count).map(move |seed| {
            let random = &mut Rng::with_seed(seed as u64);
            let (size, pixel) = any_image(random, longest);
            let mut numbers = vec![seed % count];
            numbers.extend((0..random.usize(1..6)).map(|_| random.usize(..count)));
            let flags: Vec<_> = SETTINGS.iter().map(|words| one_of(random, words)).collect();
            let operations = numbers
                .into_iter()
                .map(|number| operation(random, number))
                .collect();
            Self {
                seed,
                size,
                pixel,
                settings: Flags::parse_from(flags).settings,
                operations,
            }
        })
    }

    /// The result. An operation that refuses an image, as a crop outside it does, is passed over.
    fn run(&self, stream: &Stream, operations: &[Arc<dyn Operation>]) -> Raster {
        let mut context = Context::new(stream.clone(), self.settings.clone());
        let mut frame = Frame::upload(stream, &noise(self.size, self.pixel)).unwrap();
        for operation in operations {
            let foreseen = operation.output_size(frame.size());
            match operation.apply(&mut context, &frame) {
                Ok(result) => frame = result,
                Err(warpix::ops::Error::Unsuitable { .. }) => continue,
                Err(error) => panic!("{error}: {self:?}"),
            }
            assert_eq!(foreseen.unwrap_or(frame.size()), frame.size(), "{self:?}");
        }
        frame
            .download()
            .unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }

    /// Runs it one operation at a time on `first`, and fused on `second`.
    fn assert_same_bytes(&self, first: &Stream, second: &Stream) {
        let (a, b) = (
            self.run(first, &self.operations),
            self.run(second, &fuse(self.operations.clone())),
        );
        let same = (a.size(), a.pixel_type(), a.bytes()) == (b.size(), b.pixel_type(), b.bytes());
        assert!(same, "chain {} differs: {self:?}", self.seed);
    }
}

#[device_test]
fn both_devices_give_the_same_bytes(cpu: &Stream, gpu: &Stream) {
    Chain::all(12, 300).for_each(|chain| chain.assert_same_bytes(cpu, gpu));
}

#[device_test(cpu)]
fn the_checked_device_finds_no_fault_and_gives_the_same_bytes(cpu: &Stream) {
    let checked = Device::checked().stream().unwrap();
    Chain::all(3, 70).for_each(|chain| chain.assert_same_bytes(cpu, &checked));
}

/// The images are large enough for several bands, and the last ratio for windows beyond a tile.
#[device_test]
fn a_resize_joined_to_a_change_of_depth_gives_the_same_bytes(stream: &Stream) {
    let parse = |flag: &str, value: &str| {
        let spec = CATALOG.iter().find(|spec| spec.flag == flag).unwrap();
        (spec.parse)(value).unwrap().remove(0)
    };
    let resizes = [
        ("resize", "37"),
        ("resize", "93%"),
        ("cover", "300x211"),
        ("cover", "640x100"),
        ("pad", "90x90"),
        ("stretch", "700x51"),
        ("stretch", "3x333"),
    ];
    for (index, mut chain) in Chain::all(12, 300).take(21).enumerate() {
        let (flag, value) = resizes[index % resizes.len()];
        chain.size = Size::new(643, 901);
        chain.pixel.depth = if index % 6 == 5 {
            Depth::U16
        } else {
            Depth::U8
        };
        chain.operations = vec![
            parse(
                "crop",
                ["643x901", "640x890+3+5", "643x800+0+77"][index % 3],
            ),
            parse("depth", ["16", "32"][index % 2]),
            parse(flag, value),
        ];
        assert_eq!(fuse(chain.operations.clone()).len(), 2);
        chain.assert_same_bytes(stream, stream);
    }
}

#[device_test]
fn the_manual_shows_every_operation() {
    let manual = include_str!("../../docs/operations.md");
    for Spec { flag, .. } in CATALOG {
        assert!(
            manual.contains(&format!("(pictures/{flag}.webp)")),
            "--{flag} needs a row in docs/operations.md"
        );
    }
}
