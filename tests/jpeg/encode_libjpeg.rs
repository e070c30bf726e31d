//! Our files beside libjpeg-turbo's, through its programs `cjpeg` and `djpeg`.

use std::path::{Path, PathBuf};
use std::process::Command;

use warpix::formats::{self, Format, Subsampling};
use warpix::raster::{Channels, Raster, Samples, Size};
use warpix_testing::Trial;

use crate::encode::{KINDS, decode, image, noise, options, scene};

pub fn trials() -> Vec<Trial> {
    let is_installed = |program| Command::new(program).arg("-version").output().is_ok();
    let has_libjpeg = is_installed("cjpeg") && is_installed("djpeg");
    let trial = |name: &str, can_run: bool, test: Box<dyn FnOnce() + Send>| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(format!("encode_libjpeg::{name}"), run)
            .with_ignored_flag(!(has_libjpeg && can_run))
    };
    let photos = photos();
    vec![
        trial(
            "djpeg_reads_extreme_images",
            true,
            Box::new(djpeg_reads_extreme_images),
        ),
        trial(
            "a_scene_is_as_small_and_as_true",
            true,
            Box::new(a_scene_is_as_small_and_as_true),
        ),
        trial(
            "photos_are_as_small_and_as_true",
            !photos.is_empty(),
            Box::new(move || photos.iter().for_each(|path| compare_photo(path))),
        ),
    ]
}

fn photos() -> Vec<PathBuf> {
    let folder = std::env::var_os("WARPIX_CORPUS").map(|corpus| Path::new(&corpus).join("photos"));
    let entries = folder
        .and_then(|folder| folder.read_dir().ok())
        .into_iter()
        .flatten();
    entries.map(|entry| entry.unwrap().path()).collect()
}

/// What `program` writes for `input`. It must succeed without a warning.
fn run(program: &str, arguments: &[&str], input: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, input).unwrap();
    let output = Command::new(program)
        .arg("-strict")
        .args(arguments)
        .arg(file.path())
        .output()
        .unwrap();
    assert!(
        output.status.success(),
        "{program}: {}",
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

fn ours(source: &Raster, quality: u8, subsampling: Subsampling) -> Vec<u8> {
    formats::encode(
        source.clone().into(),
        Format::Jpeg,
        &options(quality, subsampling),
    )
    .unwrap()
}

/// The samples that `djpeg` gets from `file`, which end its PNM output.
fn djpeg(file: &[u8], source: &Raster) -> Vec<u8> {
    let mut pnm = run("djpeg", &[], file);
    pnm.split_off(pnm.len() - source.bytes().len())
}

fn djpeg_reads_extreme_images() {
    for (channels, subsampling) in KINDS {
        let size = Size::new(131, 77);
        let flat = |color: [u8; 3]| image(size, channels, |_, _, channel| color[channel as usize]);
        // Opposite colours in neighbouring MCUs give the largest differences of DC.
        let squares = |color: [u8; 3]| {
            image(size, channels, |x, y, channel| {
                color[channel as usize] ^ (255 * ((x / 16 + y / 16) % 2) as u8)
            })
        };
        let colors = [[0; 3], [128; 3], [255; 3], [255, 0, 0], [0, 0, 255]];
        let others = [noise(size, channels), noise(Size::new(1, 1), channels)];
        for source in colors
            .map(flat)
            .into_iter()
            .chain(colors.map(squares))
            .chain(others)
        {
            for quality in [1, 100] {
                let file = ours(&source, quality, subsampling);
                assert_eq!(djpeg(&file, &source).len(), decode(&file).bytes().len());
            }
        }
        for source in colors.map(flat) {
            let decoded = djpeg(&ours(&source, 100, subsampling), &source);
            assert!(std::iter::zip(decoded, source.bytes()).all(|(a, b)| a.abs_diff(*b) <= 1));
        }
    }
}

fn a_scene_is_as_small_and_as_true() {
    for (channels, subsampling) in KINDS {
        compare(
            "the scene",
            &scene(Size::new(500, 375), channels),
            subsampling,
            0.1,
        );
    }
}

fn compare_photo(path: &Path) {
    let file = std::fs::read(path).unwrap();
    let source = formats::decode(&file, &Default::default())
        .unwrap()
        .frames
        .remove(0)
        .raster;
    let source = middle_rows(&source);
    let decibels = if Format::detect(&file) == Some(Format::Jpeg) {
        0.2
    } else {
        0.1
    };
    for (_, subsampling) in KINDS.into_iter().filter(|kind| kind.0 == Channels::Rgb) {
        compare(
            &path.file_name().unwrap().to_string_lossy(),
            &source,
            subsampling,
            decibels,
        );
    }
}

/// About half a megapixel, from a row at which an MCU of the photo's own file starts.
fn middle_rows(photo: &Raster) -> Raster {
    let (Size { width, height }, pixel) = (photo.size(), photo.pixel_type());
    let size = Size::new(width, height.min(500_000 / width));
    let top = (height - size.height) / 32 * 16;
    let bytes = &photo.bytes()[(top * width) as usize * pixel.bytes()..];
    let samples = bytes[..size.area() as usize * pixel.bytes()].to_vec();
    Raster::new(size, pixel.channels, Samples::U8(samples))
}

/// Our files are at most 2% larger than libjpeg's optimised ones, and at most `decibels` worse.
fn compare(name: &str, source: &Raster, subsampling: Subsampling, decibels: f64) {
    let pnm = formats::encode(source.clone().into(), Format::Pnm, &Default::default()).unwrap();
    let squared_error = |file: &[u8]| {
        let pairs = std::iter::zip(djpeg(file, source), source.bytes());
        pairs
            .map(|(a, b)| u64::from(a.abs_diff(*b)).pow(2))
            .sum::<u64>() as f64
    };
    let sampling = match subsampling {
        Subsampling::S444 => "1x1",
        Subsampling::S422 => "2x1",
        Subsampling::S420 => "2x2",
    };
    for quality in [50, 85, 95] {
        let arguments = [
            "-optimize",
            "-quality",
            &quality.to_string(),
            "-sample",
            sampling,
        ];
        let (ours, theirs) = (
            ours(source, quality, subsampling),
            run("cjpeg", &arguments, &pnm),
        );
        let ratio = ours.len() as f64 / theirs.len() as f64;
        let loss = 10.0 * (squared_error(&ours) / squared_error(&theirs)).log10();
        assert!(
            ratio <= 1.02 && loss <= decibels,
            "{name}, {subsampling:?} at {quality}: {ratio:.3} times the size, and {loss:.2} dB worse"
        );
    }
}
