//! Operations that read files or settings, and `warpix compare`.

use image::{DynamicImage, GrayImage, ImageFormat, Rgba, RgbaImage};
use serde_json::json;
use warpix_testing::device_test;

use crate::sandbox::{Run, Sandbox, encoded, json_lines, picture};

fn plain_png(side: u32, color: [u8; 4]) -> Vec<u8> {
    encoded(
        &RgbaImage::from_pixel(side, side, Rgba(color)).into(),
        ImageFormat::Png,
    )
}

#[device_test]
fn an_overlay_is_read_once_for_a_batch() {
    let sandbox = Sandbox::with(&["in/a.png", "in/b.png", "in/c.png"]);
    // A pipe can be read only once.
    let mut command = sandbox.warpix("in -o out/ --overlay - --gravity southeast --margin 3");
    Run::of(&mut command, &plain_png(2, [9, 8, 7, 255])).exits(0);
    let mut expected = picture(40, 30).into_rgb8();
    for (x, y) in [(35, 25), (36, 25), (35, 26), (36, 26)] {
        expected.put_pixel(x, y, [9, 8, 7].into());
    }
    for name in ["out/a.png", "out/b.png", "out/c.png"] {
        assert_eq!(sandbox.image(name).into_rgb8(), expected);
    }
}

#[device_test]
fn a_margin_never_makes_an_overlay_vanish() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.write("logo.png", plain_png(2, [9, 8, 7, 255]));
    let run = sandbox
        .run("a.png -o out/ --overlay logo.png --gravity southeast --margin 30")
        .exits(1);
    assert!(
        run.stderr.contains("--margin: 30 puts the overlay outside"),
        "{}",
        run.stderr
    );
}

#[device_test]
fn one_background_serves_flatten_and_formats_without_alpha() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.png", plain_png(1, [255, 0, 0, 51]));
    sandbox
        .run("a.png -o flat.png --flatten --background blue")
        .exits(0);
    sandbox.run("a.png -o flat.ppm --background blue").exits(0);
    for name in ["flat.png", "flat.ppm"] {
        assert_eq!(sandbox.image(name).as_bytes(), [51, 0, 204]);
    }
}

#[device_test]
fn per_pixel_operations_apply_in_order() {
    let sandbox = Sandbox::with(&[]);
    sandbox.write("a.png", plain_png(1, [100, 20, 0, 255]));
    let swap_red_and_blue: String = (0..8)
        .map(|n| format!("{} {} {}\n", n >> 2, n >> 1 & 1, n & 1))
        .collect();
    sandbox.write("swap.cube", format!("LUT_3D_SIZE 2\n{swap_red_and_blue}"));
    sandbox
        .run("a.png -o b.png --brightness 200% --invert --lut swap.cube --brightness 0.2")
        .exits(0);
    assert_eq!(sandbox.image("b.png").as_bytes(), [51, 43, 11, 255]);
}

#[device_test]
fn a_wrong_value_names_its_flag_and_what_it_accepts() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.write("short.cube", "LUT_3D_SIZE 2\n0 0 0\n");
    let wrong = [
        ("--gamma 0", "from 0.05 to 20"),
        ("--clahe 0", "from 0.1 to 256"),
        ("--opacity 50", "from 0% to 100%"),
        ("--lut short.cube", "expected 8 lines of colours"),
        ("--lut a.png", "LUT_3D_SIZE 33"),
        ("--lut missing.cube", "expected a .cube file"),
        ("--overlay missing.png", "missing.png"),
    ];
    for (words, accepted) in wrong {
        let flag = words.split(' ').next().unwrap();
        sandbox
            .run(&format!("a.png -o b.png {words}"))
            .exits(2)
            .says(&[flag, accepted]);
    }
    assert!(!sandbox.path("b.png").exists());
}

#[device_test]
fn compare_prints_its_three_measures() {
    let sandbox = Sandbox::with(&["other.png"]);
    let gray = |level: u8| DynamicImage::from(GrayImage::from_pixel(12, 12, [level].into()));
    sandbox.write("a.png", encoded(&gray(102), ImageFormat::Png));
    sandbox.write("same.bmp", encoded(&gray(102), ImageFormat::Bmp));
    sandbox.write("b.png", encoded(&gray(51), ImageFormat::Png));

    // 20 log10(5), and (2 × 0.4 × 0.2 + 0.0001) / (0.4² + 0.2² + 0.0001).
    let run = sandbox.run("compare a.png b.png").exits(0);
    assert!(
        run.text()
            .starts_with("largest difference 51 of 255, PSNR 13.98 dB, SSIM 0.800"),
        "{}",
        run.text()
    );
    let equal =
        json!({ "largest_difference": 0.0, "full_scale": 255.0, "psnr": null, "ssim": 1.0 });
    assert_eq!(
        json_lines(&sandbox.run("compare a.png same.bmp --json").exits(0).stdout),
        [equal]
    );
    sandbox.run("compare a.png other.png").exits(1).says(&[
        "a.png",
        "other.png",
        "12x12 and 40x30",
    ]);
    sandbox
        .run("compare a.png missing.png")
        .exits(1)
        .says(&["missing.png"]);
}

#[device_test]
fn an_animation_is_trimmed_to_what_any_frame_shows() {
    let sandbox = Sandbox::with(&[]);
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, 8, 8);
    encoder.set_animated(2, 0).unwrap();
    let mut writer = encoder.write_header().unwrap();
    for (x, y) in [(1, 2), (5, 3)] {
        let mut frame = [0; 64];
        frame[8 * y + x] = 255;
        writer.write_image_data(&frame).unwrap();
    }
    writer.finish().unwrap();
    sandbox.write("a.png", file);
    sandbox.run("a.png -o all.png --trim").exits(0);
    sandbox.run("all.png -o last.png --frame 2").exits(0);
    let last = sandbox.image("last.png").into_luma8();
    assert_eq!((last.dimensions(), last[(4, 1)].0), ((5, 2), [255]));
}

#[device_test]
fn a_crop_reaches_a_jpeg_and_a_bad_one_names_its_flag() {
    let sandbox = Sandbox::with(&["a.png"]);
    sandbox.run("a.png -o cut.png --crop 21x13+5+3").exits(0);
    sandbox.run("a.png -o direct.jpg --crop 21x13+5+3").exits(0);
    sandbox.run("cut.png -o later.jpg").exits(0);
    assert_eq!(sandbox.read("direct.jpg"), sandbox.read("later.jpg"));
    let outside = sandbox.run("a.png -o b.png --crop 21x13+30+3");
    outside.exits(1).says(&["a.png", "--crop", "within 40x30"]);
    let singular = sandbox.run("a.png -o b.png --warp 1,2,0,2,4,0");
    singular.exits(2).says(&["--warp", "singular"]);
}
