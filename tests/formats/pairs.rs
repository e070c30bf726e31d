//! Every format to every format, through the `warpix` binary. Others write the inputs, and others
//! read the outputs.

use std::path::{Path, PathBuf};

use libtest_mimic::Trial;
use warpix::{
    formats::Format::{self, *},
    raster::{Depth, Size},
};

use crate::{
    fixtures::{assert_close, levels},
    needs::{Need, corpus, trials, warpix},
    peers::{self, Folder, Reader, Reading},
};

pub fn trials() -> Vec<Trial> {
    let needs = [Need::Peers, Need::ExifTool, Need::Codec(Avif)];
    let mut all = trials!(needs; orientation_profile_and_alpha_are_kept, frames_are_kept, depth_is_kept, metadata_follows_the_policy);
    all.extend(trials!([&needs[..], &[Need::Corpus]].concat(); heic_and_jpeg_xl_keep_their_credits_and_lose_their_position));
    if cfg!(target_os = "linux") {
        all.extend(trials!([]; without_libheif_the_package_is_named));
    }
    all
}

/// The formats that Pillow reads and writes.
const FORMATS: [Format; 8] = [Jpeg, Png, WebP, Gif, Tiff, Bmp, Pnm, Avif];
const WITH_EXIF: [Format; 5] = [Jpeg, Png, WebP, Tiff, Avif];
const WITH_XMP: [Format; 6] = [Jpeg, Png, WebP, Tiff, Avif, Gif];
const WITH_IPTC: [Format; 3] = [Jpeg, Png, Tiff];
const WITH_FRAMES: [Format; 4] = [Png, WebP, Gif, Tiff];

fn sources() -> Folder {
    let folder = Folder::new();
    folder.python(include_str!("pairs.py"));
    folder
}

/// Converts `{stem}.{from}` for each pair, and gives the pairs and the outputs.
fn convert(
    folder: &Folder,
    stem: &str,
    from: &[Format],
    to: &[Format],
    settings: &[&str],
) -> (Vec<(Format, Format)>, Vec<PathBuf>) {
    let pairs: Vec<_> = from
        .iter()
        .flat_map(|&from| to.iter().map(move |&to| (from, to)))
        .collect();
    let run = |&(from, to): &(Format, Format)| {
        let input = format!("{stem}.{}", from.extension());
        let output = folder.path(format!("{input}{}.{}", settings.concat(), to.extension()));
        peers::run(
            warpix()
                .arg(folder.path(input))
                .arg("-o")
                .arg(&output)
                .args(["--device", "cpu"])
                .args(settings),
        );
        output
    };
    let outputs = pairs.iter().map(run).collect();
    (pairs, outputs)
}

/// The share of the pixels that are clear, in the top and the left third.
fn clear_shares(reading: &Reading) -> [f32; 2] {
    let (Size { width, height }, pixels) = (reading.first().size(), levels(reading.first()));
    let clear = |inside: &dyn Fn(u32) -> bool| {
        (0..)
            .zip(&pixels)
            .filter(|&(at, pixel)| inside(at) && pixel[3] < 128.0)
            .count()
    };
    [
        clear(&|at| at / width < height / 3),
        clear(&|at| at % width < width / 3),
    ]
    .map(|count| 3.0 * count as f32 / pixels.len() as f32)
}

fn orientation_profile_and_alpha_are_kept() {
    let folder = sources();
    let p3 = Reader::Pillow
        .read(&[folder.path("still.png")])
        .remove(0)
        .profile;
    let (pairs, outputs) = convert(&folder, "still", &FORMATS, &FORMATS, &[]);
    for ((pair @ (from, to), read), tags) in pairs
        .into_iter()
        .zip(Reader::Pillow.read(&outputs))
        .zip(peers::tags(&outputs))
    {
        let tagged = WITH_EXIF.contains(&from);
        assert_eq!(
            read.first().size(),
            if tagged {
                Size::new(32, 48)
            } else {
                Size::new(48, 32)
            },
            "{pair:?}"
        );
        assert!(
            tags.lines()
                .filter(|line| line.contains("Orientation"))
                .all(|line| line.ends_with(": 1")),
            "{pair:?}: {tags}"
        );
        assert_eq!(
            read.profile == p3,
            tagged && WITH_EXIF.contains(&to),
            "{pair:?}"
        );
        // The left third is clear, and a quarter turn clockwise brings it to the top. Pillow takes
        // a BMP's fourth sample for alpha, as browsers do.
        let has_alpha = ![Jpeg, Bmp, Pnm].contains(&from) && ![Jpeg, Pnm].contains(&to);
        let [top, left] = clear_shares(&read);
        assert_eq!(
            if tagged { top } else { left },
            f32::from(has_alpha),
            "{pair:?}"
        );
    }
}

fn frames_are_kept() {
    let folder = sources();
    let source = Reader::Pillow.read(&[folder.path("frames.png")]).remove(0);
    let (pairs, outputs) = convert(&folder, "frames", &WITH_FRAMES, &WITH_FRAMES, &[]);
    for (pair @ (from, to), read) in pairs.into_iter().zip(Reader::Pillow.read(&outputs)) {
        assert_eq!(read.rasters.len(), 3, "{pair:?}");
        read.rasters
            .iter()
            .zip(&source.rasters)
            .for_each(|(read, source)| assert_close(read, source, 1.5, pair));
        if from != Tiff && to != Tiff {
            let delays: Vec<_> = read
                .frames
                .iter()
                .filter_map(|frame| frame.milliseconds)
                .collect();
            assert_eq!(
                (delays, read.plays),
                (vec![40.0, 90.0, 300.0], Some(2)),
                "{pair:?}"
            );
        }
    }
}

fn depth_is_kept() {
    let folder = sources();
    let source = Reader::Libvips.read(&[folder.path("deep.tif")]).remove(0);
    let (pairs, outputs) = convert(
        &folder,
        "deep",
        &[Png, Tiff, Pnm, Avif],
        &[Png, Tiff, Pnm, Avif],
        &["--lossless"],
    );
    let readings = Reader::Libvips.read(&outputs);
    for ((pair @ (from, to), read), path) in pairs.into_iter().zip(readings).zip(&outputs) {
        if to == Pnm {
            assert!(
                std::fs::read(path)
                    .unwrap()
                    .starts_with(b"P6\n48 32\n65535\n"),
                "{pair:?}"
            );
            continue; // This build of libvips has no reader for it.
        }
        assert_eq!(read.first().pixel_type().depth, Depth::U16, "{pair:?}");
        assert_close(
            read.first(),
            source.first(),
            if from == Avif || to == Avif { 0.1 } else { 0.0 },
            pair,
        );
    }
}

/// Writes a credit, a position and a serial number in each kind of metadata that a file holds.
fn add_metadata(folder: &Folder, files: &[String]) {
    let fields = [
        "-EXIF:Copyright=exif rights",
        "-EXIF:Model=camera",
        "-EXIF:ExposureTime=0.25",
        "-EXIF:DateTimeOriginal=2020:02:03 04:05:06",
        "-EXIF:GPSLatitude=48.8577",
        "-EXIF:GPSLatitudeRef=N",
        "-EXIF:SerialNumber=PRIVATE exif",
        "-XMP-dc:Rights=xmp rights",
        "-XMP-exif:GPSLongitude=2.295",
        "-XMP-photoshop:City=PRIVATE xmp",
        "-XMP-aux:SerialNumber=PRIVATE",
        "-IPTC:By-line=iptc author",
        "-IPTC:City=PRIVATE iptc",
    ];
    folder.exiftool(
        &fields
            .into_iter()
            .chain(files.iter().map(String::as_str))
            .collect::<Vec<_>>(),
    );
}

fn check_policies(folder: &Folder, from: &[Format]) {
    add_metadata(
        folder,
        &from
            .iter()
            .map(|format| format!("still.{}", format.extension()))
            .collect::<Vec<_>>(),
    );
    for policy in ["safe", "all", "none"] {
        let settings = if policy == "safe" {
            vec![]
        } else {
            vec!["--metadata", policy]
        };
        let (pairs, outputs) = convert(
            folder,
            "still",
            from,
            &FORMATS,
            &[&settings[..], &["--shrink", "48"]].concat(),
        );
        for ((from, to), tags) in pairs.into_iter().zip(peers::tags(&outputs)) {
            let (kept, all) = (policy != "none", policy == "all");
            let (exif, xmp, iptc) = (
                from != Gif,
                WITH_XMP.contains(&to),
                WITH_IPTC.contains(&from),
            );
            let exif_fields = exif && WITH_EXIF.contains(&to);
            let expected = [
                // In a GIF, the copyright that XMP has already wins over EXIF's.
                ("exif rights", kept && exif_fields),
                ("Model: camera", kept && exif_fields),
                ("ExposureTime: 0.25", kept && exif_fields),
                ("2020:02:03 04:05:06", kept && exif_fields),
                ("xmp rights", kept && xmp),
                ("iptc author", kept && iptc && xmp),
                ("GPSLatitude: 48.857", all && exif_fields),
                ("PRIVATE exif", all && exif_fields),
                ("PRIVATE xmp", all && xmp),
                ("PRIVATE iptc", all && iptc && WITH_IPTC.contains(&to)),
                ("GPS", all && xmp),
                ("PRIVATE", all && xmp),
                ("Warning", false),
            ];
            for (text, present) in expected {
                assert_eq!(
                    tags.contains(text),
                    present,
                    "{text:?}, {from} to {to} under {policy}:\n{tags}"
                );
            }
        }
    }
}

fn metadata_follows_the_policy() {
    check_policies(&sources(), &WITH_XMP);
}

/// A file that is no library, found first, has the effect of none at all.
fn without_libheif_the_package_is_named() {
    let folder = Folder::new();
    folder.write("libheif.so.1", b"");
    let input = folder.write(
        "in.png",
        &crate::fixtures::encode(crate::fixtures::picture(crate::fixtures::RGB8), Png),
    );
    let run = |output| {
        warpix()
            .arg(&input)
            .arg("-o")
            .arg(folder.path(output))
            .env("LD_LIBRARY_PATH", folder.path(""))
            .output()
            .unwrap()
    };
    assert!(run("out.webp").status.success());
    let refused = run("out.avif");
    assert!(
        refused.status.code() == Some(1)
            && String::from_utf8_lossy(&refused.stderr).contains("install libheif1")
    );
}

fn heic_and_jpeg_xl_keep_their_credits_and_lose_their_position() {
    let folder = Folder::new();
    for name in ["other/RGB_8_128x128.heic", "other/upsampling.jxl"] {
        folder.write(
            Path::new("still").with_extension(Path::new(name).extension().unwrap()),
            &std::fs::read(corpus().join(name)).unwrap(),
        );
    }
    check_policies(&folder, &[Heic, JpegXl]);
}
