//! Cropping, trimming, padding, covering and flipping, and resampling in linear light.

use warpix::color::Profile;
use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::ops::{Context, Filter, Operation, Resize, Settings};
use warpix::raster::{Channels, Depth, PixelType, Size};
use warpix_testing::device_test;

use crate::images::{Plain, assert_within, noise};
use crate::resize::{gentle_noise, reference};
use crate::spatial::{RGB8, RGBA16, run};

fn part(image: &Plain, left: u32, top: u32, width: u32, height: u32) -> Plain {
    Plain::from_fn(Size::new(width, height), |x, y| {
        image.pixel(left + x, top + y).into()
    })
}

/// `image` with its top left corner at `left`, `top` of a canvas.
fn on_canvas(image: &Plain, left: u32, top: u32, size: Size, background: &[f64]) -> Plain {
    Plain::from_fn(size, |x, y| {
        match (x.wrapping_sub(left), y.wrapping_sub(top)) {
            (x, y) if x < image.size.width && y < image.size.height => image.pixel(x, y).into(),
            _ => background.into(),
        }
    })
}

#[device_test]
fn moving_pixels_is_exact_for_every_pixel_type(stream: &Stream) {
    for pixel in PixelType::all() {
        let source = noise(Size::new(23, 12), pixel);
        let image = Plain::from(&source);
        let moved = |width, height, from: fn(u32, u32) -> (u32, u32)| {
            Plain::from_fn(Size::new(width, height), |x, y| {
                image.pixel(from(x, y).0, from(x, y).1).into()
            })
        };
        let default = vec![if pixel.channels.has_alpha() { 0.0 } else { 1.0 }; image.channels];
        for (line, expected) in [
            ("crop=7x5+3+6", part(&image, 3, 6, 7, 5)),
            ("crop=8x5", part(&image, 7, 3, 8, 5)),
            ("crop=8x5 --gravity=southeast", part(&image, 15, 7, 8, 5)),
            ("crop=19x9+1+2 crop=4x4+5+3", part(&image, 6, 5, 4, 4)),
            ("flip=h", moved(23, 12, |x, y| (22 - x, y))),
            ("flip=v", moved(23, 12, |x, y| (x, 11 - y))),
            ("rotate=90", moved(12, 23, |x, y| (y, 11 - x))),
            ("rotate=-450", moved(12, 23, |x, y| (22 - y, x))),
            ("rotate=180", moved(23, 12, |x, y| (22 - x, 11 - y))),
            ("rotate=360", image.clone()),
            (
                "pad=40x12",
                on_canvas(&image, 8, 0, Size::new(40, 12), &default),
            ),
            (
                "pad=23x15 --gravity=south",
                on_canvas(&image, 0, 3, Size::new(23, 15), &default),
            ),
            ("pad=300x12 pad=300x45 trim", image.clone()),
        ] {
            assert!(
                run(stream, line, &source) == expected.to_raster(pixel),
                "{line} {pixel:?}"
            );
        }
    }
}

#[device_test]
fn an_operation_sees_only_what_a_crop_kept(stream: &Stream) {
    for pixel in [RGB8, RGBA16] {
        let source = gentle_noise(Size::new(71, 50), pixel);
        let cropped = part(&Plain::from(&source), 5, 3, 51, 40).to_raster(pixel);
        for line in [
            "resize=20",
            "stretch=71x50",
            "resize=9 --filter=nearest",
            "rotate=270",
            "flip=h",
            "flip=v",
            "blur=1",
            "pad=60x40",
            "invert",
        ] {
            let expected = Plain::from(&run(stream, line, &cropped));
            let levels = if pixel == RGB8 { 0.0 } else { 1.0 };
            assert_within(
                levels,
                &run(stream, &format!("crop=51x40+5+3 {line}"), &source),
                &expected,
                line,
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn filters_and_warps_read_a_crop_at_any_offset(stream: &Stream) {
    let gray = PixelType::new(Channels::Gray, Depth::U8);
    for (pixel, left, width) in [
        (RGB8, 0, 150),
        (RGB8, 1, 149),
        (RGB8, 18, 86),
        (gray, 7, 129),
        (RGBA16, 3, 33),
    ] {
        let source = noise(Size::new(150, 23), pixel);
        let cropped = part(&Plain::from(&source), left, 2, width, 19).to_raster(pixel);
        for line in [
            "median=3",
            "median=5",
            "median=9",
            "dilate=5",
            "erode=9",
            "bilateral=1,0.3",
            "edges",
            "convolve=1,2,3,4,5",
            "rotate=7",
            "warp=0.8,0.1,0,0,1,0",
            "trim --fuzz=40%",
            "blur=1",
            "invert",
            "equalize",
        ] {
            let result = run(stream, &format!("crop={width}x19+{left}+2 {line}"), &source);
            // A rotation's outline is rounded from the corners of its tiles.
            let levels = f64::from(u8::from(line == "rotate=7"));
            assert_within(
                levels,
                &result,
                &Plain::from(&run(stream, line, &cropped)),
                line,
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn a_crop_shares_its_pixels(stream: &Stream) {
    let frame = Frame::upload(stream, &noise(Size::new(9, 9), RGB8)).unwrap();
    let crop = frame.crop([2, 3], Size::new(4, 5)).unwrap();
    assert_eq!(
        (crop.uncropped().0.size(), crop.uncropped().1),
        (frame.size(), [2, 3])
    );
}

#[device_test(cpu, gpu)]
fn cover_and_pad_resize_first(stream: &Stream) {
    for pixel in [RGB8, RGBA16] {
        let source = gentle_noise(Size::new(90, 60), pixel);
        let resized =
            |width, height| reference(&source, Filter::Lanczos3, Size::new(width, height));
        let black = &[0.0, 0.0, 0.0, 1.0][..pixel.channels.count()];
        for (line, expected) in [
            ("cover=20x20", part(&resized(30, 20), 5, 0, 20, 20)),
            (
                "cover=33x10 --gravity=south",
                part(&resized(33, 22), 0, 12, 33, 10),
            ),
            (
                "cover=90x100 --gravity=east",
                part(&resized(150, 100), 60, 0, 90, 100),
            ),
            ("cover=30x60", part(&resized(90, 60), 30, 0, 30, 60)),
            ("stretch=17x41", resized(17, 41)),
            (
                "pad=30x31 --background=black",
                on_canvas(&resized(30, 20), 0, 5, Size::new(30, 31), black),
            ),
        ] {
            assert_within(1.0, &run(stream, line, &source), &expected, line);
        }
    }
}

#[device_test(cpu, gpu)]
fn a_background_brings_the_channels_that_it_needs(stream: &Stream) {
    let gray = noise(Size::new(8, 8), PixelType::new(Channels::Gray, Depth::U8));
    for step in ["pad=20x8", "rotate=45"] {
        for (color, corner) in [
            ("black", &[0][..]),
            ("clear", &[0, 0]),
            ("red", &[255, 0, 0]),
            ("0,0,255,51", &[0, 0, 255, 51]),
        ] {
            let result = run(
                stream,
                &format!("{step} crop=1x1+0+0 --background={color}"),
                &gray,
            );
            assert_eq!(result.bytes(), corner, "{step} {color}");
        }
    }
}

#[device_test(cpu, gpu)]
fn trim_keeps_faint_marks_unless_fuzz_allows(stream: &Stream) {
    let marks = Plain::from_fn(Size::new(30, 20), |x, y| match (x, y) {
        (4, 5) => vec![1.0, 0.98, 1.0],
        (10..20, 8..11) => vec![0.0; 3],
        _ => vec![1.0; 3],
    });
    let source = marks.to_raster(RGB8);
    assert!(run(stream, "trim", &source) == part(&marks, 4, 5, 16, 6).to_raster(RGB8));
    assert!(run(stream, "trim --fuzz=3%", &source) == part(&marks, 10, 8, 10, 3).to_raster(RGB8));
    assert!(run(stream, "trim --fuzz=1", &source) == source);
}

#[device_test(cpu, gpu)]
fn trim_finds_one_sample_wherever_it_is(stream: &Stream) {
    for pixel in PixelType::all() {
        let channels = pixel.channels.count();
        let places = [
            (6, 1),
            (13, 35),
            (1023, 7),
            (1024, 8),
            (1099, 36),
            (16390, 2),
        ];
        for (number, mark) in places.into_iter().enumerate() {
            let size = if mark.0 < 1100 {
                Size::new(1103, 37)
            } else {
                Size::new(16400, 3)
            };
            let image = Plain::from_fn(size, |x, y| {
                // The crop leaves out a column of another colour at each side.
                let is_outside = x < 5 || x >= size.width - 3;
                let mut samples = [0.8, 0.4, 0.6, 1.0][..channels].to_vec();
                if is_outside || (x, y) == mark {
                    samples[number % channels] = 0.2;
                }
                samples
            });
            let line = format!("crop={}x{}+5+0 trim", size.width - 8, size.height);
            let expected = part(&image, mark.0, mark.1, 1, 1).to_raster(pixel);
            assert!(
                run(stream, &line, &image.to_raster(pixel)) == expected,
                "{pixel:?} {mark:?}"
            );
        }
    }
}

#[device_test]
fn linear_light_matches_the_reference(stream: &Stream) {
    let each_color = |image: &Plain, curve: fn(f64) -> f64| {
        image.map_color(|_, _, color| color.iter().copied().map(curve).collect())
    };
    for pixel in PixelType::all() {
        // The second window is too long for a tile.
        for (from, to) in [
            (Size::new(37, 21), Size::new(13, 9)),
            (Size::new(2100, 3), Size::new(2, 2)),
        ] {
            let source = gentle_noise(from, pixel);
            let linear = each_color(&Plain::from(&source), |stored| {
                ((stored + 0.055) / 1.055).powf(2.4)
            });
            let linear = linear.to_raster(PixelType::new(pixel.channels, Depth::F32));
            let resized = reference(&linear, Filter::Lanczos3, to);
            let expected = each_color(&resized, |light| 1.055 * light.powf(1.0 / 2.4) - 0.055);
            assert_within(
                1.0,
                &run(stream, &format!("stretch={to} --linear"), &source),
                &expected,
                "--linear",
            );
        }
    }
}

#[device_test(cpu, gpu)]
fn each_color_takes_its_own_curve_to_linear_light(stream: &Stream) {
    let gammas = [1.0f32, 1.5, 3.0];
    let mut profile = moxcms::ColorProfile::new_srgb();
    [profile.red_trc, profile.green_trc, profile.blue_trc] =
        gammas.map(|gamma| Some(moxcms::ToneReprCurve::Parametric(vec![gamma])));
    profile.cicp = None;
    let profile = Profile::parse(profile.encode().unwrap()).unwrap();
    let to_power = |image: &Plain, sign: i32| {
        image.map_color(|_, _, color| {
            Vec::from_iter((0..3).map(|k| color[k].powf(f64::from(gammas[k]).powi(sign))))
        })
    };
    let settings = Settings {
        linear: true,
        ..Settings::default()
    };
    let (mut context, size) = (Context::new(stream.clone(), settings), Size::new(13, 4));
    context.set_color_space(profile.matrix_space());
    for pixel in PixelType::all().filter(|pixel| pixel.channels.count() > 2) {
        let source = gentle_noise(Size::new(57, 11), pixel);
        let linear = to_power(&Plain::from(&source), 1)
            .to_raster(PixelType::new(pixel.channels, Depth::F32));
        let expected = to_power(&reference(&linear, Filter::Lanczos3, size), -1);
        let frame = Frame::upload(stream, &source).unwrap();
        let resized = Resize::Stretch(size).apply(&mut context, &frame).unwrap();
        assert_within(1.0, &resized.download().unwrap(), &expected, "three gammas");
    }
}

#[device_test(cpu, gpu)]
fn a_checkerboard_shrinks_to_188_in_linear_light(stream: &Stream) {
    let board =
        Plain::from_fn(Size::new(128, 128), |x, y| vec![f64::from((x + y) % 2); 3]).to_raster(RGB8);
    // The window is lopsided near an edge.
    let shrunk = run(stream, "resize=25% crop=26x26 --linear", &board);
    assert!(shrunk.bytes().iter().all(|&level| level == 188));
}
