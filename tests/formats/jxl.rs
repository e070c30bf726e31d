//! JPEG XL from libjxl's encoder, against the pictures that went in.

use std::{process::Command, time::Duration};

use libtest_mimic::Trial;
use warpix::{
    color,
    formats::{Document, Format, Frame, Profile},
    raster::{Channels, Depth, PixelType, Size},
};

use crate::{
    fixtures::*,
    needs::{Need, trials},
    peers::{Folder, run},
};

pub fn trials() -> Vec<Trial> {
    let mut all = trials!([Need::Cjxl]; lossless_files_are_exact, lossy_files_are_close, an_animation_keeps_its_timing, a_lossy_file_keeps_its_wide_colors, a_lossy_file_returns_to_its_icc_profile);
    all.extend(trials!([Need::Cjxl, Need::ExifTool]; metadata_is_read));
    all
}

/// `source` through `cjxl`. A distance of 0 is lossless.
fn cjxl(source: &[u8], distance: &str) -> Vec<u8> {
    let folder = Folder::new();
    let name = Format::detect(source).unwrap().extension();
    let paths = [
        folder.write(format!("a.{name}"), source),
        folder.path("a.jxl"),
    ];
    run(Command::new("cjxl").args(paths).args(["-d", distance]));
    folder.read("a.jxl")
}

fn integer_types() -> impl Iterator<Item = PixelType> {
    PixelType::all().filter(|pixel| pixel.depth != Depth::F32)
}

fn lossless_files_are_exact() {
    // Older encoders cut 16-bit alpha to 8 bits.
    let is_kept = |pixel: &PixelType| pixel.depth == Depth::U8 || !pixel.channels.has_alpha();
    for raster in integer_types().filter(is_kept).map(picture) {
        let read = pixels(&cjxl(&encode(raster.clone(), Format::Png), "0"));
        assert!(read == raster, "{:?}", raster.pixel_type());
    }
}

fn lossy_files_are_close() {
    for raster in integer_types().map(picture) {
        let read = pixels(&cjxl(&encode(raster.clone(), Format::Png), "0.3"));
        assert_eq!(read.pixel_type(), raster.pixel_type());
        assert_close(&read, &raster, 1.5, raster.pixel_type());
    }
}

fn an_animation_keeps_its_timing() {
    let mut source = animation(RGB8);
    // Older encoders misplace a frame that changes only in part.
    for (index, frame) in source.frames.iter_mut().enumerate() {
        frame
            .raster
            .bytes_mut()
            .iter_mut()
            .for_each(|sample| *sample ^= index as u8);
    }
    let read = decode(&cjxl(&encode(source.clone(), Format::Png), "0"));
    let durations = [50, 120, 30, 2000].map(Duration::from_millis).map(Some);
    assert!(read.frames.iter().map(|frame| frame.duration).eq(durations));
    for (read, frame) in read.frames.iter().zip(&source.frames) {
        assert_close(&read.raster, &frame.raster, 0.0, "a frame");
    }
}

fn a_lossy_file_keeps_its_wide_colors() {
    let (pixel, p3) = (
        PixelType::new(Channels::Rgb, Depth::U8),
        Profile::display_p3(),
    );
    let green = paint(SIZE, pixel, |_, _, channel| [0.2, 0.9, 0.2][channel]);
    let frame = Frame {
        profile: Some(p3.clone()),
        ..Frame::new(green.clone())
    };
    let source = encode(Document::still(frame, Default::default()), Format::Png);
    let read = decode(&cjxl(&source, "0.3")).frames.swap_remove(0);
    let in_p3 = color::convert(&read.raster, read.profile.as_ref(), Some(&p3)).unwrap();
    assert_close(&in_p3, &green, 2.0, "a green beyond sRGB");
}

fn a_lossy_file_returns_to_its_icc_profile() {
    // The format has numbers for most profiles, but none for one whose curves differ.
    let mut icc = moxcms::ColorProfile::new_display_p3();
    (icc.cicp, icc.red_trc) = (None, Some(moxcms::curve_from_gamma(1.8)));
    let icc = icc.encode().unwrap();
    for depth in [Depth::U8, Depth::U16] {
        let pixel = PixelType::new(Channels::Rgb, depth);
        let greens = paint(Size::new(21, 555), pixel, |_, y, channel| {
            [0.2, 0.3 + y as f32 / 800.0, 0.2][channel]
        });
        let frame = Frame {
            profile: Profile::embedded(icc.clone()),
            ..Frame::new(greens.clone())
        };
        let source = encode(Document::still(frame, Default::default()), Format::Png);
        let read = decode(&cjxl(&source, "0.3")).frames.swap_remove(0);
        assert!(read.profile.unwrap().bytes() == icc);
        assert_close(&read.raster, &greens, 1.0, depth);
    }
}

fn metadata_is_read() {
    let folder = Folder::new();
    folder.write("a.jpg", &file(Format::Jpeg));
    folder.exiftool(&["-EXIF:Artist=Ada", "-XMP:Rights=Hers", "a.jpg"]);
    let written = encode(decode(&cjxl(&folder.read("a.jpg"), "0")), Format::Jpeg);
    assert!(position(&written, b"Ada").is_some() && position(&written, b"Hers").is_some());
}
