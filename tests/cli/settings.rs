//! Each setting reaches the decoder, the device or the encoder.

use image::codecs::png::PngEncoder;
use image::metadata::Orientation;
use image::{ImageDecoder, ImageEncoder, ImageFormat, Rgb, RgbImage};
use warpix::device::Stream;
use warpix_testing::device_test;

use crate::sandbox::{Sandbox, encoded, picture};

#[device_test]
fn a_photo_is_turned_upright_before_its_size_counts() {
    let sandbox = Sandbox::with(&[]);
    for tag in 1..=8 {
        let mut file = Vec::new();
        let mut encoder = PngEncoder::new(&mut file);
        let entry = [0x12, 1, 3, 0, 1, 0, 0, 0, tag, 0, 0, 0];
        let exif = [b"II*\0\x08\0\0\0\x01\0".as_slice(), &entry, &[0; 4]].concat();
        encoder.set_exif_metadata(exif).unwrap();
        let mut image = picture(40, 30);
        image.write_with_encoder(encoder).unwrap();
        sandbox.write("a.png", file);

        image.apply_orientation(Orientation::from_exif(tag).unwrap());
        let (line, name) = (
            "a.png -o {width}.png --overwrite",
            format!("{}.png", image.width()),
        );
        assert!(
            sandbox
                .run(&format!("{line} --dry-run"))
                .text()
                .contains(&name)
        );
        sandbox.run(line).exits(0);
        assert!(sandbox.image(&name) == image, "orientation {tag}");
        let orientation = sandbox.png_decoder(&name).orientation().unwrap();
        assert_eq!(orientation, Orientation::NoTransforms);
    }
}

#[device_test]
fn a_profile_is_converted_to_carried_over_and_dropped_on_request() {
    let sandbox = Sandbox::with(&[]);
    RgbImage::from_pixel(8, 8, Rgb([200, 0, 0]))
        .save(sandbox.path("red.png"))
        .unwrap();
    let profile = |name| sandbox.png_decoder(name).icc_profile().unwrap();

    sandbox.run("red.png -o p3.png --to-profile p3").exits(0);
    // Linear sRGB red is (0.8225, 0.0332, 0.0171) in Display P3.
    sandbox.assert_color("p3.png", [183, 38, 25]);
    sandbox.run("p3.png -o small.png --resize 4").exits(0);
    assert_eq!(profile("small.png").unwrap(), profile("p3.png").unwrap());

    sandbox.write("p3.icc", profile("p3.png").unwrap());
    sandbox
        .run("red.png -o by-file.png --to-profile p3.icc")
        .exits(0);
    sandbox.assert_color("by-file.png", [183, 38, 25]);

    sandbox.run("p3.png -o plain.png --metadata none").exits(0);
    sandbox.assert_color("plain.png", [200, 0, 0]);
    assert!(profile("plain.png").is_none());
}

#[device_test]
fn frames_are_all_kept_or_one_is_picked() {
    let sandbox = Sandbox::with(&[]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 4, 4);
    encoder.set_animated(3, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for level in [10, 20, 30] {
        writer.write_image_data(&[level; 16]).unwrap();
    }
    writer.finish().unwrap();
    sandbox.write("a.png", file);

    sandbox.run("a.png -o all.png --resize 2").exits(0);
    let frames =
        image::AnimationDecoder::into_frames(sandbox.png_decoder("all.png").apng().unwrap());
    let corners: Vec<_> = frames
        .map(|frame| frame.unwrap().buffer()[(1, 1)][0])
        .collect();
    assert_eq!(corners, [10, 20, 30]);
    sandbox
        .run("a.png -o one.jpg")
        .exits(1)
        .says(&["a.png", "--frame"]);
    sandbox
        .run("a.png -o one.jpg --frame 4")
        .exits(1)
        .says(&["past the last"]);
    sandbox.run("a.png -o one.jpg --frame 2").exits(0);
    assert_eq!(sandbox.image("one.jpg").into_luma8()[(0, 0)].0, [20]);
}

#[device_test]
fn the_encoders_take_their_settings() {
    let sandbox = Sandbox::with(&["a.png"]);
    let encode = |flags: &str| sandbox.run(&format!("a.png -o - {flags}")).exits(0).stdout;
    let jpeg = |flags: &str| encode(&format!("--format jpeg {flags}"));
    // The byte of a frame header that holds the luma's sampling factors.
    let sampling = |file: Vec<u8>, marker: u8| {
        let start = file
            .windows(4)
            .position(|bytes| bytes == [0xFF, marker, 0, 17]);
        start.map(|start| file[start + 11])
    };
    assert!(jpeg("--quality 30").len() < jpeg("").len());
    assert_eq!(sampling(jpeg(""), 0xC0), Some(0x22));
    assert_eq!(sampling(jpeg("--quality 90"), 0xC0), Some(0x11));
    assert_eq!(sampling(jpeg("--subsampling 4:2:2"), 0xC0), Some(0x21));
    assert_eq!(sampling(jpeg("--progressive"), 0xC2), Some(0x22));
    assert!(encode("--compression none").len() > 40 * 30 * 3);
    assert_eq!(&encode("--format webp --lossless")[12..16], b"VP8L");
}

#[device_test]
fn limits_change_the_speed_and_never_the_bytes() {
    let names = ["in/a.png", "in/b.jpg", "in/c.png", "in/d.jpg"];
    let sandbox = Sandbox::with(&names);
    for (folder, flags) in [
        ("one", "--jobs 1 --device cpu"),
        ("tight", "--jobs 4 --memory 1KiB"),
    ] {
        sandbox
            .run(&format!("in -o {folder}/in/ --resize 25 {flags}"))
            .exits(0);
    }
    for name in names {
        assert_eq!(
            sandbox.read(format!("one/{name}")),
            sandbox.read(format!("tight/{name}"))
        );
    }
}

/// The streams go unused: taking them makes this a test that needs a GPU.
#[device_test]
fn both_devices_write_the_same_files(_cpu: &Stream, _gpu: &Stream) {
    let sandbox = Sandbox::with(&["in/a.jpg"]);
    for (width, height) in [(1, 1), (641, 479), (20_000, 3), (3, 20_000)] {
        sandbox.draw(format!("in/{width}.png"), width, height);
    }
    for device in ["cpu", "gpu"] {
        let line = format!("in -o {device}/ --resize 300 --lab-shift -5,8,-6 --device {device}");
        let run = sandbox.run(&line).exits(0);
        assert_eq!(run.stderr.contains("on CPU"), device == "cpu");
    }
    for name in sandbox.files("in") {
        let [cpu, gpu] = ["cpu", "gpu"].map(|device| sandbox.read(format!("{device}/{name}")));
        assert!(cpu == gpu, "{name} differs");
    }
}

#[device_test]
fn a_lab_shift_moves_a_colour_alike_in_any_profile() {
    let sandbox = Sandbox::with(&[]);
    let flat = RgbImage::from_pixel(8, 8, Rgb([150, 110, 90]));
    sandbox.write("in/a.png", encoded(&flat.into(), ImageFormat::Png));
    sandbox.run("in/a.png -o in/b.png --to-profile p3").exits(0);
    sandbox.write("in/c.png", sandbox.read("in/a.png"));
    sandbox
        .run("in -o out/ --lab-shift 0,30,0 --to-profile srgb --jobs 1")
        .exits(0);
    for name in ["out/a.png", "out/b.png", "out/c.png"] {
        // From CIELAB's definition, in float64.
        sandbox.assert_color(name, [191, 85, 92]);
    }
}
