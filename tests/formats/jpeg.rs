//! The quirks of real JPEG files, and the settings of written ones.

use libtest_mimic::Trial;
use warpix::{
    formats::{
        self, EncodeOptions, Error, Format, Quality, Subsampling,
        jpeg::{Markers, marker},
    },
    raster::Size,
};

use crate::{
    fixtures::*,
    needs::{Need, trials},
    peers::{Folder, Reader, run},
};

pub fn trials() -> Vec<Trial> {
    let mut all = trials!([];
        harmless_quirks_are_read, an_end_marker_does_not_make_half_a_picture_whole,
        a_progressive_file_needs_all_its_scans, quality_decides_the_subsampling,
        a_sequential_scan_may_name_any_coefficients, zeros_do_not_stand_in_for_a_lost_half,
    );
    all.extend(trials!([Need::Peers]; an_end_marker_does_not_mend_a_progressive_scan));
    all.extend(trials!([Need::Cjpeg, Need::Peers]; a_sampling_in_threes_is_read_whole_or_refused, progressive_scans_add_up_to_the_sequential_picture));
    all
}

fn written(options: EncodeOptions) -> Vec<u8> {
    formats::encode(picture(RGB8).into(), Format::Jpeg, &options).unwrap()
}

fn harmless_quirks_are_read() {
    for progressive in [false, true] {
        let file = written(EncodeOptions {
            progressive,
            ..Default::default()
        });
        let (before, after) = file.split_at(position(&file, &[0xFF, marker::DQT]).unwrap());
        let (body, end) = file.split_at(file.len() - 2);
        let quirks = [
            ("no end marker", body.to_vec()),
            (
                "trailing bytes",
                [&file[..], b"\xFF\xD8\xFF\xDAand more"].concat(),
            ),
            (
                "stray bytes between segments",
                [before, b"\0stray", after].concat(),
            ),
            ("fill bytes", [before, &[0xFF; 3], after].concat()),
            (
                "stray bytes before the end marker",
                [body, &[0; 40], end].concat(),
            ),
        ];
        for (quirk, bytes) in quirks {
            assert!(pixels(&bytes) == pixels(&file), "{quirk}");
        }
    }
}

/// What a download leaves if it reserves the file's length, and then stops.
fn zeros_do_not_stand_in_for_a_lost_half() {
    let file = written(EncodeOptions::default());
    let scan = Markers::read(&file).unwrap().rest.len();
    let zeros = vec![0; 100 * file.len()];
    let cut = [&file[..file.len() - scan / 2], &zeros].concat();
    assert!(matches!(
        formats::decode(&cut, &Default::default()),
        Err(Error::Truncated(_))
    ));
    assert!(pixels(&[&file[..], &zeros].concat()) == pixels(&file));
}

fn a_sampling_in_threes_is_read_whole_or_refused() {
    let folder = Folder::new();
    let source = folder.write("a.ppm", &file(Format::Pnm));
    for sampling in ["3x1", "1x3", "3x2"] {
        let file = run(std::process::Command::new("cjpeg")
            .args(["-sample", sampling])
            .arg(&source));
        let pillow = Reader::Pillow.read(&[folder.write("a.jpg", &file)]);
        let mean = difference(&decode(&file).frames[0].raster, pillow[0].first());
        assert!(mean < 0.5, "{sampling}: {mean}");
        let cut = &file[..file.len() - 40];
        refusal(cut);
        refusal(&[cut, &[0xFF, marker::EOI]].concat());
    }
}

/// libjpeg gives both files the same coefficients.
fn progressive_scans_add_up_to_the_sequential_picture() {
    let folder = Folder::new();
    let noise = |x, y, channel| {
        fastrand::Rng::with_seed(u64::from(x << 16 | y << 2) + channel as u64).f32()
    };
    let raster = paint(Size::new(131, 67), RGB8, |x, y, channel| match y {
        20..50 => x as f32 / 131.0,
        _ => noise(x, y, channel) * x as f32 / 131.0,
    });
    let source = folder.write("a.ppm", &encode(raster, Format::Pnm));
    let apart = "0: 0 0 0 2; 1 2: 0 0 0 0; 0: 0 0 2 1; 0: 0 0 1 0; 0: 1 63 0 3; 0: 1 9 3 2; 0: 10 63 3 2; \
                 0: 1 63 2 1; 0: 1 63 1 0; 1: 1 63 0 0; 2: 1 1 0 0; 2: 2 63 0 0;";
    let script = folder.write("scans.txt", apart.as_bytes());
    let (mut paths, mut read) = (Vec::new(), Vec::new());
    for flags in [
        "-sample 1x1 -quality 100",
        "-sample 2x1 -restart 1",
        "-sample 2x2 -restart 5B",
        "-sample 2x2 -quality 5",
        "-sample 1x2",
        "-sample 4x1",
        "-sample 2x2 -grayscale",
        "-rgb",
    ] {
        let cjpeg = |more: &[&str]| {
            run(std::process::Command::new("cjpeg")
                .args(flags.split(' '))
                .args(more)
                .arg(&source))
        };
        let mut files = vec![cjpeg(&["-progressive"])];
        files.extend(
            (!flags.ends_with("grayscale")).then(|| cjpeg(&["-scans", script.to_str().unwrap()])),
        );
        for file in files {
            assert!(pixels(&file) == pixels(&cjpeg(&[])), "{flags}");
            paths.push(folder.write(format!("{}.jpg", paths.len()), &file));
            read.push((flags, pixels(&file)));
        }
    }
    for (pillow, (flags, raster)) in Reader::Pillow.read(&paths).iter().zip(read) {
        assert_close(&raster, pillow.first(), 0.5, flags);
    }
}

/// Some phones leave these bytes zero. They mean something only in a progressive file.
fn a_sequential_scan_may_name_any_coefficients() {
    let mut file = file(Format::Jpeg);
    let (expected, scan) = (
        pixels(&file),
        file.len() - Markers::read(&file).unwrap().rest.len(),
    );
    file[scan - 3..scan].fill(0);
    assert!(pixels(&file) == expected);
}

fn an_end_marker_does_not_make_half_a_picture_whole() {
    let file = file(Format::Jpeg);
    let scan = Markers::read(&file).unwrap().rest.len();
    let error = refusal(&[&file[..file.len() - scan / 2], &[0xFF, marker::EOI]].concat());
    assert!(matches!(error, Error::Damaged(Format::Jpeg, _)), "{error}");
}

fn an_end_marker_does_not_mend_a_progressive_scan() {
    let folder = Folder::new();
    folder.python(
        "from PIL import Image\n\
         image = Image.effect_mandelbrot((96, 64), (-1, 0, 0, 1), 99).convert('RGB')\n\
         for rows in 0, 1: image.save(f'{rows}.jpg', progressive=True, restart_marker_rows=rows)",
    );
    for file in ["0.jpg", "1.jpg"].map(|name| folder.read(name)) {
        decode(&file);
        let starts_scan = |&at: &usize| file[at..].starts_with(&[0xFF, marker::SOS]);
        for start in (0..file.len()).filter(starts_scan) {
            let data = start + 2 + usize::from(file[start + 3]);
            let is_marker = |pair: &[u8]| matches!(pair, [0xFF, 0xC0..0xD0 | 0xD8..]);
            let length = file[data..].windows(2).position(is_marker).unwrap();
            // A scan of a few bytes may be one run of empty blocks, which a cut doesn't shorten.
            for part in (1..4).filter(|_| length > 20) {
                refusal(&[&file[..data + length * part / 4], &[0xFF, marker::EOI]].concat());
            }
        }
    }
}

fn a_progressive_file_needs_all_its_scans() {
    let file = written(EncodeOptions {
        progressive: true,
        ..Default::default()
    });
    assert_eq!(Markers::read(&file).unwrap().frame.marker, marker::SOF2);
    assert_close(&pixels(&file), &picture(RGB8), 2.5, "progressive");
    for length in (3..file.len() - 2)
        .filter(|&at| at % 5 == 0 || file[at..].starts_with(&[0xFF, marker::SOS]))
    {
        assert_eq!(refusal(&file[..length]), Error::Truncated(Format::Jpeg));
    }
}

fn quality_decides_the_subsampling() {
    for (quality, subsampling, blocks) in [
        (89, None, (2, 2)),
        (90, None, (1, 1)),
        (95, Some(Subsampling::S422), (2, 1)),
    ] {
        let file = written(EncodeOptions {
            quality: Quality::new(quality).unwrap(),
            subsampling,
            ..Default::default()
        });
        let luma = Markers::read(&file).unwrap().frame.components[0];
        assert_eq!((luma.horizontal, luma.vertical), blocks);
    }
}
