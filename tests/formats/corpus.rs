//! The public images in `WARPIX_CORPUS`, which its `manifest.tsv` describes.

use std::{fs, path::PathBuf};

use libtest_mimic::Trial;
use warpix::formats::{self, Format};

use crate::{
    fixtures::{decode, difference, encode, refusal},
    needs::{Need, corpus, trial, trials, warpix},
    peers::{self, Folder, Reader},
};

pub fn trials() -> Vec<Trial> {
    let needs = [Need::Corpus, Need::Peers, Need::Codec(Format::Avif)];
    let folders = ["jpeg", "orientation", "other", "photos", "png"];
    let mut all = Vec::from(folders.map(|folder| {
        trial(
            format!("corpus::gives_the_peers_picture::{folder}"),
            &needs,
            move || gives_the_peers_picture(folder),
        )
    }));
    all.extend(trials!([Need::Corpus]; damaged_pngs_are_refused));
    all.extend(trials!([Need::Corpus, Need::Codec(Format::Heic)]; headers_match_the_manifest, files_cut_short_are_refused, a_cut_heic_avif_or_jpeg_xl_fails_alone));
    all.extend(
        trials!([Need::Corpus, Need::ExifTool, Need::Codec(Format::Avif)]; no_position_survives),
    );
    all
}

struct Entry {
    name: String,
    path: PathBuf,
    /// Width, height, orientation and frames, where the manifest knows them.
    numbers: [Option<u32>; 4],
    has_profile: bool,
    is_damaged: bool,
    pillow_opens: bool,
    libvips_opens: bool,
}

fn manifest() -> Vec<Entry> {
    let entry = |line: &str| {
        let fields: Vec<_> = line.split('\t').collect();
        Entry {
            name: fields[0].into(),
            path: corpus().join(fields[0]),
            numbers: [2, 3, 4, 7].map(|column| fields[column].parse().ok()),
            has_profile: fields[8] == "yes",
            is_damaged: fields[0].starts_with("png/pngsuite/x"),
            pillow_opens: fields[9] == "yes",
            libvips_opens: fields[10] == "yes",
        }
    };
    fs::read_to_string(corpus().join("manifest.tsv"))
        .unwrap()
        .lines()
        .skip(1)
        .map(entry)
        .collect()
}

/// The files that must be read.
fn readable() -> impl Iterator<Item = Entry> {
    manifest()
        .into_iter()
        .filter(|entry| (entry.libvips_opens || entry.pillow_opens) && !entry.is_damaged)
}

/// The peers differ from each other on 16-bit samples, on CMYK and on some animations, so every
/// frame must match the same one of them.
fn gives_the_peers_picture(folder: &str) {
    let entries: Vec<_> = readable()
        .filter(|entry| entry.pillow_opens && entry.name.starts_with(folder))
        .collect();
    let paths: Vec<_> = entries.iter().map(|entry| entry.path.clone()).collect();
    let [pillow, libvips] = [Reader::Pillow, Reader::Libvips].map(|reader| reader.read(&paths));
    let mut failures = Vec::new();
    for ((entry, pillow), libvips) in entries.iter().zip(pillow).zip(libvips) {
        let file = fs::read(&entry.path).unwrap();
        let frames = match formats::decode(&file, &Default::default()) {
            Ok(document) => document.frames,
            Err(error) => {
                failures.push(format!("{}: {error}", entry.name));
                continue;
            }
        };
        let is_inexact = ["avif", "cmyk", "jpeg-ycbcr"]
            .iter()
            .any(|word| entry.name.contains(word));
        let mut differences = [pillow, libvips]
            .into_iter()
            .filter(|peer| peer.rasters.len() == frames.len())
            .map(|peer| {
                frames
                    .iter()
                    .zip(&peer.rasters)
                    .map(|(ours, theirs)| difference(&ours.raster, theirs))
                    .fold(0.0, f64::max)
            });
        let mut seen = Vec::new();
        if !differences
            .by_ref()
            .inspect(|&mean| seen.push(mean))
            .any(|mean| mean <= if is_inexact { 1.5 } else { 0.0 })
        {
            failures.push(format!("{}: differs by means of {seen:?}", entry.name));
        }
    }
    assert!(!entries.is_empty() && failures.is_empty(), "{failures:#?}");
}

fn damaged_pngs_are_refused() {
    let damaged: Vec<_> = manifest()
        .into_iter()
        .filter(|entry| entry.is_damaged)
        .collect();
    assert!(!damaged.is_empty());
    for entry in damaged {
        refusal(&fs::read(entry.path).unwrap());
    }
}

/// Also opens the files that Pillow doesn't: HEIC, JPEG XL and float TIFF.
fn headers_match_the_manifest() {
    for entry in readable() {
        let file = fs::read(&entry.path).unwrap();
        let header =
            formats::probe(&file).unwrap_or_else(|error| panic!("{}: {error}", entry.name));
        let ours = [
            header.size.width,
            header.size.height,
            header.orientation.to_exif().into(),
            header.frames,
        ];
        assert_eq!(
            ours,
            entry.numbers.map(|number| number.unwrap_or(1)),
            "{}",
            entry.name
        );
        assert_eq!(
            header.profile.is_some(),
            entry.has_profile,
            "{}",
            entry.name
        );
        if header.format != Format::Jpeg {
            let raster = &decode(&file).frames[0].raster;
            assert_eq!(
                (raster.size(), raster.pixel_type()),
                (header.size, header.pixel),
                "{}",
                entry.name
            );
        }
    }
}

fn files_cut_short_are_refused() {
    // The main picture of these ends long before the file does.
    let has_tail = |entry: &Entry| {
        ["gainmap", "mpo", "trailing"]
            .iter()
            .any(|word| entry.name.contains(word))
    };
    for entry in readable().filter(|entry| !has_tail(entry)) {
        let file = fs::read(&entry.path).unwrap();
        for percent in if file.len() > 200_000 {
            &[10][..]
        } else {
            &[10, 50, 90]
        } {
            let result = formats::decode(&file[..file.len() * percent / 100], &Default::default());
            assert!(result.is_err(), "{percent}% of {} was read", entry.name);
        }
    }
}

fn a_cut_heic_avif_or_jpeg_xl_fails_alone() {
    let (folder, mut cut) = (Folder::new(), Vec::new());
    let read = |name: &str| fs::read(corpus().join("other").join(name)).unwrap();
    let boxed = |name: &[u8], content: &[u8]| {
        [&(content.len() as u32 + 8).to_be_bytes(), name, content].concat()
    };
    let metadata_last = [
        boxed(b"JXL ", b"\r\n\x87\n"),
        boxed(b"ftyp", b"jxl \0\0\0\0jxl "),
        boxed(b"jxlc", &read("upsampling.jxl")),
        boxed(b"xml ", &[b' '; 40]),
    ]
    .concat();
    let whole = folder.write("whole.jxl", &metadata_last);
    let names = [
        "RGB_8_128x128.heic",
        "paris_icc_exif_xmp.avif",
        "upsampling.jxl",
    ];
    for file in names.map(read).into_iter().chain([metadata_last]) {
        for length in [40, file.len() / 2, file.len() - 10] {
            cut.push(folder.write(format!("cut-{}", cut.len()), &file[..length]));
        }
    }
    let mut command = warpix();
    command
        .args(&cut)
        .arg(whole)
        .arg("-o")
        .arg(folder.path("out/"));
    let run = command.output().unwrap();
    let messages = String::from_utf8(run.stderr).unwrap();
    assert_eq!(run.status.code(), Some(1));
    assert_eq!(
        messages.matches("truncated").count(),
        cut.len(),
        "{messages}"
    );
    assert_eq!(fs::read_dir(folder.path("out")).unwrap().count(), 1);
}

fn no_position_survives() {
    let inputs: Vec<_> = readable()
        .filter(|entry| {
            [".jpg", ".avif"]
                .iter()
                .any(|end| entry.name.ends_with(end))
        })
        .map(|entry| entry.path)
        .collect();
    let located = inputs
        .iter()
        .zip(peers::tags(&inputs))
        .filter(|(_, tags)| tags.contains("GPSLatitude"));
    let (folder, mut outputs) = (Folder::new(), Vec::new());
    for (index, (path, _)) in located.enumerate() {
        let mut document = decode(&fs::read(path).unwrap());
        document.frames[0].raster = crate::fixtures::picture(crate::fixtures::RGB8);
        // ExifTool doesn't know PAM.
        for format in Format::ALL
            .into_iter()
            .filter(|format| format.is_writable() && *format != Format::Pam)
        {
            outputs.push(folder.write(
                format!("{index}.{}", format.extension()),
                &encode(document.clone(), format),
            ));
        }
    }
    assert!(!outputs.is_empty());
    for (path, tags) in outputs.iter().zip(peers::tags(&outputs)) {
        for word in [
            "GPS",
            "Location",
            "City",
            "Thumbnail",
            "Preview",
            "MakerNote",
            "SerialNumber",
        ] {
            assert!(!tags.contains(word), "{word} in {path:?}:\n{tags}");
        }
    }
}
