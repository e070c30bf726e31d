//! Files of the right length that end in zeros, as a download or a crash leaves them, and sound
//! files that look like them.

use std::{fs, process::Command};

use libtest_mimic::Trial;
use warpix::{
    formats::{self, Format},
    raster::{Raster, Size},
};

use crate::{
    fixtures::*,
    needs::{Need, corpus, trials, warpix},
    peers::{Folder, run},
};

pub fn trials() -> Vec<Trial> {
    let mut all = trials!([]; a_webp_may_be_padded_inside, a_tiff_needs_its_last_fields);
    all.extend(trials!([Need::Peers, Need::Codec(Format::Avif)]; zeros_never_change_a_picture));
    all.extend(trials!([Need::Corpus, Need::Codec(Format::Heic)]; nor_one_of_the_corpus, coded_data_may_be_padded));
    all.extend(trials!([Need::Codec(Format::Avif)]; a_codec_prints_nothing_of_its_own));
    all.extend(trials!([Need::Cjpeg]; an_arithmetic_scan_may_stop_long_before_its_picture, missing_scans_are_smoothed_over));
    all
}

fn rasters(file: &[u8]) -> formats::Result<Vec<Raster>> {
    let frames = formats::decode(file, &Default::default())?.frames;
    Ok(frames.into_iter().map(|frame| frame.raster).collect())
}

/// Checks that `file` is read, with padding too, and gives the percentages from which zeros in its
/// place give another picture.
fn unseen_losses(name: &str, file: &[u8]) -> Option<String> {
    let whole = rasters(file).unwrap_or_else(|error| panic!("{name}: {error}"));
    let padded = rasters(&[file, &[0; 512]].concat());
    assert!(padded.as_ref() == Ok(&whole), "{name}: {:?}", padded.err());
    let is_unseen = |percent: &usize| {
        let mut lost = file.to_vec();
        lost[file.len() * percent / 100..].fill(0);
        rasters(&lost).is_ok_and(|read| read != whole)
    };
    let unseen: Vec<_> = [20, 35, 50, 65, 80, 95]
        .into_iter()
        .filter(is_unseen)
        .collect();
    (!unseen.is_empty()).then(|| format!("{name}: {unseen:?}"))
}

fn zeros_never_change_a_picture() {
    let folder = Folder::new();
    folder.python(include_str!("unwritten.py"));
    let names = fs::read_dir(folder.path("")).unwrap();
    let names =
        Vec::from_iter(names.map(|entry| entry.unwrap().file_name().into_string().unwrap()));
    let failures = Vec::from_iter(
        names
            .iter()
            .filter_map(|name| unseen_losses(name, &folder.read(name))),
    );
    assert!(names.len() > 40 && failures.is_empty(), "{failures:#?}");
}

fn a_tiff_needs_its_last_fields() {
    let mut file = encode(picture(RGB8), Format::Tiff);
    // The predictor's field, without which the pixels still decode.
    let at = position(&file, &[0x3D, 0x01, 3, 0]).unwrap();
    file[at..].fill(0);
    assert_eq!(refusal(&file), formats::Error::Truncated(Format::Tiff));
}

fn nor_one_of_the_corpus() {
    let names = fs::read_dir(corpus().join("other")).unwrap();
    let failures: Vec<_> = names
        .map(|entry| {
            entry
                .unwrap()
                .path()
                .into_os_string()
                .into_string()
                .unwrap()
        })
        .filter(|name| {
            [".webp", ".avif", ".heic", ".jxl", ".gif", "rle.bmp"]
                .iter()
                .any(|end| name.ends_with(end))
        })
        .filter_map(|name| unseen_losses(&name, &fs::read(&name).unwrap()))
        .collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

/// Adds `more` to the length at `at`, which `read` and `write` turn from and to its bytes.
fn lengthen(
    file: &mut [u8],
    at: usize,
    more: u32,
    read: fn([u8; 4]) -> u32,
    write: fn(u32) -> [u8; 4],
) {
    let length = file[at..].first_chunk_mut().unwrap();
    *length = write(read(*length) + more);
}

fn a_webp_may_be_padded_inside() {
    for file in [encode, encode_exactly].map(|encode| encode(picture(RGB8), Format::WebP)) {
        // The lengths of the whole, and then of its only chunk too.
        for lengths in [&[4][..], &[4, 16]] {
            let mut padded = [&file[..], &[0; 200]].concat();
            for &at in lengths {
                lengthen(&mut padded, at, 200, u32::from_le_bytes, u32::to_le_bytes);
            }
            assert!(pixels(&padded) == pixels(&file));
        }
    }
}

fn coded_data_may_be_padded() {
    for name in ["RGB_8_128x128.heic", "paris_icc_exif_xmp.avif"] {
        let file = fs::read(corpus().join("other").join(name)).unwrap();
        let mut padded = [&file[..], &[0; 200]].concat();
        let at = position(&file, b"mdat").unwrap() - 4;
        lengthen(&mut padded, at, 200, u32::from_be_bytes, u32::to_be_bytes);
        assert!(pixels(&padded) == pixels(&file), "{name}");
    }
}

fn a_codec_prints_nothing_of_its_own() {
    let (folder, file) = (Folder::new(), file(Format::Avif));
    let data = position(&file, b"mdat").unwrap() + 4;
    for at in data..data + 24 {
        let mut changed = file.clone();
        changed[at] ^= 0xFF;
        folder.write(format!("{at}.avif"), &changed);
    }
    let mut command = warpix();
    command
        .arg(folder.path(""))
        .args(["--quiet", "--format=png", "-o"])
        .arg(folder.path("out/"));
    let messages = String::from_utf8(command.output().unwrap().stderr).unwrap();
    assert!(messages.contains("damaged"), "{messages}");
    assert!(
        messages.lines().all(|line| line.starts_with("warpix:")),
        "{messages}"
    );
}

/// Its encoder leaves out the zeros at the end, and a regular picture has many.
fn an_arithmetic_scan_may_stop_long_before_its_picture() {
    let (folder, size) = (Folder::new(), Size::new(203, 500));
    let noise = |x, y, channel: usize| {
        fastrand::Rng::with_seed(u64::from(x << 16 | y << 2) + channel as u64).f32()
    };
    let pictures = [
        paint(size, RGB8, |x, y, channel| {
            0.2 * noise(x, y, channel) + y as f32 / 700.0
        }),
        paint(
            size,
            RGB8,
            |x, y, channel| if y < 20 { noise(x, y, channel) } else { 1.0 },
        ),
        paint(size, RGB8, |x, y, _| ((x + y) % 2) as f32),
        paint(size, RGB8, |_, _, _| 0.5),
        paint(Size::new(256, 256), RGB8, |x, _, _| (x / 2 % 2) as f32),
        paint(Size::new(640, 480), RGB8, |_, y, _| y as f32 / 480.0),
    ];
    for (index, picture) in pictures.into_iter().enumerate() {
        let source = folder.write("a.ppm", &encode(picture, Format::Pnm));
        for flags in [
            "",
            "-progressive",
            "-grayscale -quality 100",
            "-restart 3 -sample 2x1",
            "-progressive -restart 5B",
            "-grayscale -progressive",
            "-grayscale -quality 50 -restart 2",
        ] {
            let cjpeg = |coding| {
                run(Command::new("cjpeg")
                    .arg(coding)
                    .args(flags.split_whitespace())
                    .arg(&source))
            };
            let file = cjpeg("-arithmetic");
            assert!(
                pixels(&file) == pixels(&cjpeg("-optimize")),
                "{index} {flags}"
            );
        }
    }
}

fn missing_scans_are_smoothed_over() {
    let folder = Folder::new();
    let waves =
        |x, y, channel| 0.5 + 0.4 * ((x * (channel as u32 + 1) + 2 * y) as f32 / 30.0).sin();
    let source = folder.write(
        "a.ppm",
        &encode(paint(Size::new(160, 96), RGB8, waves), Format::Pnm),
    );
    let script = folder.write("scans", b"0,1,2: 0-0, 0, 0; 0: 1-2, 0, 1;");
    let file = run(Command::new("cjpeg")
        .args(["-sample", "1x1", "-scans"])
        .args([script, source]));
    let expected = run(Command::new("djpeg").arg(folder.write("a.jpg", &file)));
    assert!(pixels(&file) == pixels(&expected));
}
