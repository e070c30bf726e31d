use std::borrow::Cow;

use super::*;
use crate::formats::{
    Compression::{self, Best, Fast},
    EncodeOptions,
    webp::{alpha, encode_still, libwebp, riff},
};
use crate::raster::{Channels, Samples};

/// Just [`LARGE`].
const LARGE_SIZE: Size = Size::new(2000, 4000);

/// A picture whose rows repeat after `period`.
fn paint(
    size: Size,
    channels: Channels,
    period: u32,
    mut color: impl FnMut(u32, u32) -> [u8; 4],
) -> Raster {
    let places = (0..period.min(size.height)).flat_map(|y| (0..size.width).map(move |x| (x, y)));
    let rows = places.flat_map(|(x, y)| color(x, y).into_iter().take(channels.count()));
    let mut bytes = Vec::from_iter(rows).repeat(size.height.div_ceil(period) as usize);
    bytes.truncate(size.area() as usize * channels.count());
    Raster::new(size, channels, Samples::U8(bytes))
}

fn color(number: u32) -> [u8; 4] {
    number.wrapping_mul(0x9E37_79B1).to_le_bytes()
}

/// Noise over waves.
fn photo() -> impl FnMut(u32, u32) -> [u8; 4] {
    let mut random = fastrand::Rng::with_seed(1);
    move |x, y| [1, 2, 3, 4].map(|step| ((x * step + y) / 4 + random.u32(..12)) as u8)
}

/// Three neighbouring colours at a time, out of `colors`.
fn dither(colors: u32) -> impl FnMut(u32, u32) -> [u8; 4] {
    let mut random = fastrand::Rng::with_seed(1);
    move |x, y| color((x / 3 + y / 50 + random.u32(..3)) % colors)
}

/// Lines of twenty letters, with too many colours for a palette.
fn lettering(x: u32, y: u32) -> [u8; 4] {
    let letter = fastrand::Rng::with_seed((x / 9 * 1000 + y / 14).into()).u32(..20);
    match (x % 9, y % 14) {
        (x @ ..7, y @ ..10) if (x * y + letter) % 3 < 2 => color(letter * 70 + y * 7 + x),
        _ => [255; 4],
    }
}

/// Flat shapes with soft edges.
fn shapes(x: u32, y: u32) -> [u8; 4] {
    let slanted = x + y / 3;
    color(if slanted % 16 == 15 {
        x * 4001 + y
    } else {
        slanted / 16 + y / 40 * 999
    })
}

fn lossless(compression: Compression) -> EncodeOptions {
    EncodeOptions {
        lossless: true,
        compression,
        ..Default::default()
    }
}

/// The length of the file, once libwebp has read the same pixels from it.
fn checked_length(raster: &Raster, method: Method) -> usize {
    let (file, mut read) = (encode(raster, &[method]), vec![0; raster.bytes().len()]);
    let (size, channels) = (raster.size(), raster.pixel_type().channels);
    libwebp::decode_into(&file, size, channels, &mut read).unwrap();
    assert!(read == raster.bytes(), "{size} {method:?}");
    file.len()
}

/// Faint noise over a slope, and then a flat area.
#[test]
fn libwebp_reads_every_effort_and_more_effort_writes_less() {
    for channels in [Channels::Rgb, Channels::Rgba] {
        let mut random = fastrand::Rng::with_seed(1);
        let raster = paint(Size::new(301, 230), channels, 230, |x, y| match y {
            ..200 => [0; 4].map(|_| (x / 2) as u8 + u8::from(random.u8(..9) == 0)),
            _ => [9; 4],
        });
        let thorough = Method::thorough_photo;
        let [quick, _, cached] = [Method::PHOTO, thorough(false), thorough(true)]
            .map(|method| checked_length(&raster, method));
        assert!(cached < quick, "{cached} bytes against {quick}");
    }
}

#[test]
fn libwebp_reads_a_palette_of_any_length_in_rows_of_any_width() {
    for colors in [1, 2, 3, 4, 5, 16, 17, 256, 257] {
        for (width, channels) in [
            (1, Channels::Rgb),
            (11, Channels::Rgba),
            (67, Channels::Rgb),
        ] {
            let size = Size::new(width, 2000 / width);
            let raster = paint(size, channels, 300, |x, y| color((y * width + x) % colors));
            for (guess, compression) in [(Guess::Nothing, Fast), (Guess::Thorough, Best)] {
                checked_length(&raster, Method::searched(guess, compression));
            }
        }
    }
}

/// One row returns from as far back as the format reaches, and the next from a pixel further.
#[test]
fn repeats_reach_no_further_than_the_format() {
    let (width, farthest) = (1024, repeats::FARTHEST as u32);
    let raster = paint(Size::new(width, 1030), Channels::Rgb, 1030, |x, y| {
        let at = y * width + x;
        match at.checked_sub(farthest) {
            None if y < 2 => color(at),
            Some(again) if again < width => color(again),
            Some(again) if again < 2 * width => color(again - 1),
            _ => [0; 4],
        }
    });
    let length = checked_length(&raster, Method::searched(Guess::Nothing, Fast));
    assert!(length < 4 * 3 * width as usize, "{length} bytes");
}

#[test]
fn a_search_writes_about_as_little_as_libwebp() {
    let size = Size::new(500, 300);
    for raster in [
        paint(size, Channels::Rgb, 300, dither(200)),
        paint(size, Channels::Rgb, 300, dither(13)),
        paint(size, Channels::Rgba, 300, lettering),
    ] {
        for compression in [Fast, Best] {
            let ours = checked_length(&raster, Method::searched(Guess::Nothing, compression));
            let theirs = libwebp::encode(Cow::Borrowed(&raster), &lossless(compression));
            let theirs = theirs.unwrap().len();
            assert!(100 * ours <= 110 * theirs, "{ours} bytes against {theirs}");
        }
    }
}

/// Each channel steps at places of its own, so no two rows are alike.
#[test]
fn a_large_gradient_takes_no_more_than_in_libwebp() {
    let Size { width, height } = LARGE_SIZE;
    let raster = paint(LARGE_SIZE, Channels::Rgb, height, |x, y| {
        let shares = [(x, width), (y, height), (x + y, width + height), (1, 1)];
        shares.map(|(part, whole)| (255 * part / whole) as u8)
    });
    let ours = checked_length(&raster, Method::choose(&raster, Fast)[0]);
    let theirs = libwebp::encode(Cow::Borrowed(&raster), &lossless(Fast));
    let theirs = theirs.unwrap().len();
    assert!(ours <= theirs, "{ours} bytes against {theirs}");
}

#[test]
fn small_pictures_but_photographs_are_left_to_libwebp_and_large_ones_never() {
    let (small, rgb) = (Size::new(400, 300), Channels::Rgb);
    let choices = |raster: Raster| [Fast, Best].map(|effort| Method::choose(&raster, effort));
    let searched = |guess| [Fast, Best].map(|effort| vec![Method::searched(guess, effort)]);
    let (quick, thorough) = (
        vec![Method::PHOTO],
        [false, true].map(Method::thorough_photo),
    );

    assert_eq!(
        choices(paint(small, rgb, 300, photo())),
        [quick.clone(), vec![]]
    );
    assert_eq!(choices(paint(small, rgb, 300, dither(200))), [[], []]);
    assert_eq!(choices(paint(small, rgb, 300, lettering)), [[], []]);
    assert_eq!(choices(paint(small, rgb, 300, shapes)), [[], []]);
    assert_eq!(
        choices(paint(LARGE_SIZE, rgb, 301, photo())),
        [quick, thorough.to_vec()]
    );
    assert_eq!(
        choices(paint(LARGE_SIZE, rgb, 301, dither(200))),
        searched(Guess::Nothing)
    );
    assert_eq!(
        choices(paint(LARGE_SIZE, rgb, 301, lettering)),
        searched(Guess::Nothing)
    );
}

#[test]
fn a_large_picture_and_its_alpha_are_written_here() {
    let stripes = |x: u32, y: u32| [9, 9, 9, if (x + y) % 50 < 20 { 255 } else { 7 }];
    let raster = paint(LARGE_SIZE, Channels::Rgba, 50, stripes);
    let written = |options| encode_still(Cow::Borrowed(&raster), &options).unwrap();
    assert!(written(lossless(Fast)) == encode(&raster, &Method::choose(&raster, Fast)));

    let (lossy, mut read) = (
        written(EncodeOptions::default()),
        vec![0; raster.bytes().len()],
    );
    let chunk = riff::find(&riff::read(&lossy).unwrap(), b"ALPH")
        .unwrap()
        .to_vec();
    assert!(Some(chunk) == alpha::encode(&raster, Fast));
    libwebp::decode_into(&lossy, LARGE_SIZE, Channels::Rgba, &mut read).unwrap();
    assert!(
        (3..read.len())
            .step_by(4)
            .all(|at| read[at] == raster.bytes()[at])
    );

    let small = paint(Size::new(400, 300), Channels::Rgba, 300, photo());
    let opaque = paint(LARGE_SIZE, Channels::Rgba, 1, |_, _| [255; 4]);
    assert!(
        [small, opaque]
            .iter()
            .all(|raster| alpha::encode(raster, Fast).is_none())
    );
}
