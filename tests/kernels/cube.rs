//! `--lut`: its interpolation, and `.cube` files as editors save them.

use std::fmt::Write;

use warpix::device::Stream;
use warpix::ops::{Adjustment, Cube};
use warpix::raster::{Channels, Depth, PixelType, Size};
use warpix_testing::device_test;

use crate::images::{Plain, apply, assert_within, noise};

fn wave([red, green, blue]: [f64; 3]) -> [f64; 3] {
    [
        red * green,
        0.5 + (5.0 * green + 3.0 * blue).sin() / 2.0,
        (blue - red).abs(),
    ]
}

fn rows(side: usize) -> String {
    (0..side.pow(3)).fold(String::new(), |mut text, index| {
        let place =
            [1, side, side * side].map(|stride| (index / stride % side) as f64 / (side - 1) as f64);
        let [red, green, blue] = wave(place);
        writeln!(text, "{red:.7} {green:.7} {blue:.7}").unwrap();
        text
    })
}

/// A table that is far from straight.
pub fn wavy(side: usize) -> Cube {
    Cube::read(format!("LUT_3D_SIZE {side}\n{}", rows(side)).as_bytes()).unwrap()
}

/// Weighs the corners of the simplex that holds `color`.
fn look_up(side: usize, color: [f64; 3]) -> Vec<f64> {
    let last = (side - 1) as f64;
    let place = color.map(|sample| sample.clamp(0.0, 1.0) * last);
    let mut corner = place.map(f64::floor);
    let mut axes = [0, 1, 2];
    axes.sort_by(|&a, &b| place[b].fract().total_cmp(&place[a].fract()));
    let bounds = [
        1.0,
        place[axes[0]].fract(),
        place[axes[1]].fract(),
        place[axes[2]].fract(),
        0.0,
    ];
    let mut sum = vec![0.0; 3];
    for vertex in 0..4 {
        let value = wave(corner.map(|index| index / last));
        (0..3).for_each(|c| sum[c] += value[c] * (bounds[vertex] - bounds[vertex + 1]));
        corner[axes[vertex % 3]] += 1.0;
    }
    sum
}

#[device_test]
fn interpolation_is_tetrahedral_for_every_pixel_type(stream: &Stream) {
    for (pixel, side) in PixelType::all().flat_map(|pixel| [(pixel, 2), (pixel, 6)]) {
        let image = noise(Size::new(45, 7), pixel);
        let expected = Plain::from(&image)
            .map_color(|_, _, color| look_up(side, [0, 1, 2].map(|c| color[c % color.len()])));
        assert_within(
            1.0,
            &apply(stream, &Adjustment::Lut(wavy(side)), &image),
            &expected,
            "lut",
        );
    }
}

#[device_test(cpu)]
fn files_are_read_as_editors_save_them(stream: &Stream) {
    let image = noise(Size::new(45, 7), PixelType::new(Channels::Rgb, Depth::U16));
    let check = |file: &[u8], low: [f64; 3], high: [f64; 3]| {
        let expected = Plain::from(&image).map_color(|_, _, color| {
            look_up(
                3,
                [0, 1, 2].map(|c| (color[c] - low[c]) / (high[c] - low[c])),
            )
        });
        let lut = Adjustment::Lut(Cube::read(file).unwrap());
        assert_within(
            1.0,
            &apply(stream, &lut, &image),
            &expected,
            &String::from_utf8_lossy(file),
        );
    };
    let file = |header: &str| {
        format!(
            "# Made by hand\nTITLE \"1 2 3 café\"\n\nLUT_3D_SIZE 3 # small\n{header}\n{}",
            rows(3)
        )
    };
    let plain = file("");
    let utf16 = format!("\u{feff}{plain}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let latin1 = plain.chars().map(|letter| letter as u8).collect();
    let texts = [
        plain.replace('\n', "\r\n"),
        plain.replace('\n', "\r"),
        plain.replace(' ', " \t"),
        plain.to_lowercase(),
        format!("\u{feff}{}", plain.trim_end()),
    ];
    for bytes in texts
        .map(String::into_bytes)
        .into_iter()
        .chain([utf16, latin1])
    {
        check(&bytes, [0.0; 3], [1.0; 3]);
    }
    check(
        file("DOMAIN_MIN 0.1 0 -1\nDOMAIN_MAX 0.9 2 1").as_bytes(),
        [0.1, 0.0, -1.0],
        [0.9, 2.0, 1.0],
    );
    check(
        file("LUT_3D_INPUT_RANGE -0.5 1.5").as_bytes(),
        [-0.5; 3],
        [1.5; 3],
    );
}

#[device_test]
fn a_damaged_file_is_refused_with_its_cause() {
    let rows = rows(2);
    let damaged = [
        (rows.clone(), "a line such as LUT_3D_SIZE 33"),
        (
            format!("LUT_3D_SIZE 3\n{rows}"),
            "27 lines of colours for LUT_3D_SIZE 3, and found 8",
        ),
        (format!("LUT_3D_SIZE 2\n{rows}{rows}"), "and found 16"),
        (
            format!("LUT_3D_SIZE 9999\n{rows}"),
            "line 1: expected a LUT_3D_SIZE from 2 to 256",
        ),
        (
            format!("LUT_3D_SIZE 2\r\n0,5 0,5 0,5\r\n{rows}"),
            "line 2: expected three numbers",
        ),
        (
            format!("LUT_3D_SIZE 2\nnan 0 0\n{rows}"),
            "line 2: expected three numbers",
        ),
        (
            format!("LUT_3D_SIZE 2\nDOMAIN_MAX 1 0 1\n{rows}"),
            "DOMAIN_MIN to be below DOMAIN_MAX",
        ),
        (format!("LUT_1D_SIZE 8\n{rows}"), "export it as a 3D LUT"),
    ];
    for (file, cause) in damaged {
        let error = Cube::read(file.as_bytes()).unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(
        Cube::read(std::io::repeat(0)).is_err(),
        "an endless file is refused"
    );
}
