//! `--overlay`, against Porter and Duff's "over".

use warpix::color::Profile;
use warpix::device::Stream;
use warpix::ops::{Gravity, Opacity, Overlay, Settings};
use warpix::raster::{Channels, Depth, PixelType, Raster, Samples, Size};
use warpix_testing::device_test;

use crate::images::{Plain, apply, apply_with, assert_within, noise};

fn rgba(pixel: &[f64]) -> [f64; 4] {
    match *pixel {
        [gray] => [gray, gray, gray, 1.0],
        [gray, alpha] => [gray, gray, gray, alpha],
        [red, green, blue] => [red, green, blue, 1.0],
        _ => pixel.try_into().unwrap(),
    }
}

fn over(top: &Plain, base: &Plain, [left, up]: [i32; 2], opacity: f64) -> Plain {
    let colors = if top.channels.max(base.channels) < 3 {
        1
    } else {
        3
    };
    Plain::from_fn(base.size, |x, y| {
        let (top_x, top_y) = ((x as i32 - left) as u32, (y as i32 - up) as u32);
        let inside = top_x < top.size.width && top_y < top.size.height;
        let (above, below) = (
            if inside {
                rgba(top.pixel(top_x, top_y))
            } else {
                [0.0; 4]
            },
            rgba(base.pixel(x, y)),
        );
        let (front, back) = (above[3] * opacity, below[3] * (1.0 - above[3] * opacity));
        let color = (0..colors).map(|c| (above[c] * front + below[c] * back) / (front + back));
        color
            .chain(base.channels.is_multiple_of(2).then_some(front + back))
            .collect()
    })
}

#[device_test]
fn it_composites_every_pair_of_channels_where_gravity_puts_it(stream: &Stream) {
    let places = [
        (Gravity::SouthEast, 2, Size::new(21, 4), [127, 3]),
        (Gravity::NorthWest, 0, Size::new(1, 1), [0, 0]),
        (Gravity::Centre, 9, Size::new(160, 13), [-5, -2]),
        (Gravity::West, 147, Size::new(5, 5), [147, 2]),
    ];
    for (pixel, channels) in
        PixelType::all().flat_map(|pixel| Channels::ALL.map(|channels| (pixel, channels)))
    {
        let base = noise(Size::new(150, 9), pixel);
        for ((gravity, margin, size, corner), opacity) in
            places.into_iter().zip([0.6, 1.0, 1.0, 1.0])
        {
            let top = noise(size, PixelType::new(channels, Depth::U8));
            let settings = Settings {
                gravity,
                margin,
                opacity: Opacity::new(opacity).unwrap(),
                ..Settings::default()
            };
            let expected = over(
                &Plain::from(&top),
                &Plain::from(&base),
                corner,
                opacity.into(),
            );
            assert_within(
                1.0,
                &apply_with(stream, &settings, &Overlay::new(top, None), &base),
                &expected,
                &format!("{gravity:?}"),
            );
        }
    }
}

fn dot(samples: [u8; 4]) -> Raster {
    Raster::new(
        Size::new(1, 1),
        Channels::Rgba,
        Samples::U8(samples.to_vec()),
    )
}

#[device_test]
fn clear_pixels_lend_no_colour(stream: &Stream) {
    let (red, clear_green) = (dot([255, 0, 0, 100]), dot([0, 255, 0, 0]));
    assert_eq!(
        apply(stream, &Overlay::new(red.clone(), None), &clear_green),
        red
    );
    assert_eq!(apply(stream, &Overlay::new(clear_green, None), &red), red);
}

#[device_test(cpu)]
fn its_colours_are_converted_to_the_image_s(stream: &Stream) {
    // CSS Color 4's example: sRGB's red is 0.9175, 0.2003, 0.1386 in Display P3.
    let red = Overlay::new(dot([234, 51, 35, 255]), Some(Profile::display_p3()));
    assert_within(
        2.0,
        &apply(stream, &red, &dot([0; 4])),
        &Plain::from(&dot([255, 0, 0, 255])),
        "red",
    );
}
