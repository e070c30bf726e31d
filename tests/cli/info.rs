//! `warpix info`.

use image::{ImageBuffer, ImageFormat, LumaA};
use serde_json::json;
use warpix_testing::device_test;

use crate::sandbox::{Sandbox, encoded, json_lines};

#[device_test]
fn each_file_gets_a_line_in_the_order_given() {
    let sandbox = Sandbox::with(&["b.jpg", "d/a.png"]);
    let run = sandbox
        .run("info d missing.png b.jpg")
        .exits(1)
        .says(&["missing.png"]);
    let expected = "d/a.png: PNG 40x30, 8-bit RGB, 1 frame, no profile\n\
                    b.jpg: JPEG 40x30, 8-bit RGB, 1 frame, no profile\n";
    assert_eq!(run.text(), expected);
}

#[device_test]
fn json_has_the_statistics_of_each_channel() {
    let sandbox = Sandbox::with(&[]);
    let samples = vec![1000, 65535, 7000, 65535];
    let image = ImageBuffer::<LumaA<u16>, _>::from_raw(2, 1, samples).unwrap();
    sandbox.write("a.png", encoded(&image.into(), ImageFormat::Png));
    let records = json_lines(
        &sandbox
            .run("info a.png missing.png --stats --json")
            .exits(1)
            .stdout,
    );
    let expected = json!({
        "file": "a.png", "format": "PNG", "width": 2, "height": 1, "channels": "gray+alpha",
        "depth": 16, "frames": 1, "orientation": 1, "profile": null,
        "stats": [
            {"channel": "gray", "min": 1e3, "max": 7e3, "mean": 4e3, "deviation": 3e3},
            {"channel": "alpha", "min": 65535.0, "max": 65535.0, "mean": 65535.0, "deviation": 0.0},
        ],
    });
    assert_eq!(records[0], expected);
    assert!(records[1]["error"].is_string());
}
