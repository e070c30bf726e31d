//! Decoding an area of a file, or all of it at half the size.

use fastrand::Rng;
use image::imageops::FilterType::Lanczos3;
use image::metadata::Orientation;
use image::{DynamicImage, RgbImage};
use warpix::device::Stream;
use warpix::formats::Format;
use warpix::formats::jpeg::Markers;
use warpix::formats::jpeg::decoder::{self, Doubt, Part, Plan, Route};
use warpix::ops::{Filter, Gravity};
use warpix::raster::{Raster, Size};
use warpix::{Pipeline, Recipe};
use warpix_testing::device_test;

use crate::decode::by_library;
use crate::decode_files::{self, Content, File};
use crate::pictures::{Picture, SAMPLINGS, mean_difference};

/// Large enough for the pipeline to take a shortcut, with sides that end within a block.
const SIZE: [u16; 2] = [606, 426];

/// What the kernels make of `part`. The parallel route must agree, if it settles.
pub fn decode(stream: &Stream, file: &[u8], part: Part) -> Result<Raster, Doubt> {
    let plan = Plan::new(&Markers::read(file).unwrap()).unwrap();
    let plan = plan.only(part).unwrap();
    let [best, parallel] = [
        decoder::decode(stream, &plan),
        Route::Parallel.decode(stream, &plan),
    ]
    .map(|decoded| decoded.unwrap().map(|frame| frame.download().unwrap()));
    assert!(parallel == best || parallel == Err(Doubt::Unsettled));
    best
}

pub fn recipe(flag: &str, value: &str) -> Recipe {
    Recipe::default().then_flag(flag, value).unwrap()
}

/// The pixels of each result.
pub fn run(stream: &Stream, recipe: &Recipe, file: &[u8]) -> Result<Vec<RgbImage>, String> {
    let mut pipeline = Pipeline::new(recipe, stream.device()).unwrap();
    let results = pipeline.run(file, Format::Bmp);
    let read = |bytes: &[u8]| image::load_from_memory(bytes).unwrap().into_rgb8();
    let results = results.map_err(|error| error.to_string())?;
    Ok(results.iter().map(|result| read(&result.bytes)).collect())
}

/// The same for a file of the upright pixels, which is decoded whole.
pub fn run_on_whole(stream: &Stream, recipe: &Recipe, file: &[u8]) -> Vec<RgbImage> {
    let unchanged = Recipe::default();
    let mut pipeline = Pipeline::new(&unchanged, stream.device()).unwrap();
    let whole = pipeline.run(file, Format::Bmp).unwrap().remove(0);
    run(stream, recipe, &whole.bytes).unwrap()
}

fn upright(file: &[u8], orientation: u8) -> DynamicImage {
    let mut image = image::load_from_memory(file).unwrap();
    image.apply_orientation(Orientation::from_exif(orientation).unwrap());
    image
}

/// The samples of an area of `whole`.
pub fn cut_out(whole: &Raster, [left, top]: [u32; 2], size: Size) -> Vec<u8> {
    let bytes = |pixels: u32| pixels as usize * whole.pixel_type().bytes();
    let rows = whole.bytes().chunks(bytes(whole.size().width));
    let rows = rows.skip(top as usize).take(size.height as usize);
    Vec::from_iter(
        rows.flat_map(|row| &row[bytes(left)..][..bytes(size.width)])
            .copied(),
    )
}

fn check_areas(stream: &Stream, count: usize) {
    let mut rng = Rng::with_seed(1);
    for sampling in decode_files::SAMPLINGS.into_iter().cycle().take(count) {
        let sides = [rng.u32(5..150), rng.u32(1..150)];
        let file = File {
            interval: [0, 1, 7][rng.usize(..3)],
            ..File::new(sides, sampling)
        };
        let corner = sides.map(|side| rng.u32(..side));
        let [width, height] = [0, 1].map(|axis| rng.u32(1..=sides[axis] - corner[axis]));
        let (size, bytes) = (Size::new(width, height), file.write());
        let expected = cut_out(&by_library(&bytes).unwrap(), corner, size);
        let area = decode(stream, &bytes, Part::Area { corner, size }).unwrap();
        assert!(area.bytes() == expected, "{size} at {corner:?} of {file:?}");
    }
}

#[device_test(cpu, gpu)]
fn an_area_has_the_pixels_of_the_whole(stream: &Stream) {
    check_areas(stream, 600);
}

#[device_test(checked)]
fn an_area_causes_no_race_or_stray_read(stream: &Stream) {
    check_areas(stream, 12);
}

#[device_test(cpu, gpu)]
fn crops_every_orientation(stream: &Stream) {
    let mut recipe = recipe("crop", "40x30+9+17,101x7+130+64,33x20");
    recipe.settings.gravity = Gravity::West;
    for orientation in 1..=8 {
        let picture = Picture::new([605, 427], SAMPLINGS[3]);
        let file = Picture {
            orientation,
            ..picture
        }
        .like_a_photo();
        let whole = upright(&file, orientation);
        let middle = (whole.height() - 20) / 2;
        let expected = [[9, 17, 40, 30], [130, 64, 101, 7], [0, middle, 33, 20]]
            .map(|[x, y, width, height]| whole.crop_imm(x, y, width, height).into_rgb8());
        assert!(
            run(stream, &recipe, &file).unwrap() == expected,
            "{orientation}"
        );
    }
}

#[device_test(cpu, gpu)]
fn a_crop_minds_all_the_damage_that_a_whole_decode_does(stream: &Stream) {
    let file = Picture::new(SIZE, SAMPLINGS[1]).like_a_photo();
    let crops = [recipe("crop", "40x200+9+9"), recipe("crop", "40x40+9+380")];
    let mut refusals = 0;
    for place in [1, 3, 7].map(|eighths| file.len() * eighths / 8) {
        let (before, after) = file.split_at(place);
        // A run of ones is no code.
        let (zeros, ones) = (vec![0; after.len()], [0xFF, 0].repeat(32));
        for ending in [
            vec![],
            zeros.clone(),
            [&zeros[2..], &after[after.len() - 2..]].concat(),
            [&zeros[..1024], &after[1024..]].concat(),
            [&ones, &after[64..]].concat(),
            after[1024..].to_vec(),
            after[..after.len() - 2].to_vec(),
        ] {
            let damaged = [before, &ending].concat();
            let is_refused = run(stream, &Recipe::default(), &damaged).is_err();
            refusals += u32::from(is_refused);
            for crop in &crops {
                let expected = (!is_refused).then(|| run_on_whole(stream, crop, &damaged));
                assert!(run(stream, crop, &damaged).ok() == expected, "{place}");
            }
        }
    }
    assert!(refusals >= 15, "{refusals}");
}

fn check_halves(stream: &Stream, sizes: &[[u16; 2]]) {
    for (&size, sampling) in sizes.iter().zip(SAMPLINGS.into_iter().cycle()) {
        let file = Picture::new(size, sampling).with_grain(0.0);
        let half = decode(stream, &file, Part::Half).unwrap();
        let [width, height] = size.map(|side| u32::from(side / 2));
        assert_eq!(half.size(), Size::new(width, height));
        // A shift by one of the file's pixels would make this about 2.
        let expected = upright(&file, 1).resize_exact(width, height, Lanczos3);
        let mean = mean_difference(half.bytes(), expected.as_bytes());
        assert!(mean < 1.0, "{size:?}, {sampling:?}: {mean}");
    }
}

#[device_test(cpu, gpu)]
fn halves_every_remainder_of_an_mcu(stream: &Stream) {
    let sizes = (0..32).map(|k| [256 + k / 4 * 2, 288 - k / 4 * 2]);
    check_halves(stream, &Vec::from_iter(sizes));
}

#[device_test(checked)]
fn halving_causes_no_race_or_stray_read(stream: &Stream) {
    check_halves(stream, &[[258, 262]; 4]);
}

/// Enough blocks for the CPU's idle cores to get tall bands.
#[device_test(cpu)]
fn halves_in_tall_bands(stream: &Stream) {
    check_halves(stream, &[[1502, 1550]; 4]);
}

#[device_test(cpu, gpu)]
fn reduces_every_orientation_from_half(stream: &Stream) {
    for orientation in 1..=8 {
        let picture = Picture::new(SIZE, SAMPLINGS[usize::from(orientation % 4)]);
        let file = Picture {
            orientation,
            ..picture
        }
        .like_a_photo();
        for [flag, sizes] in [
            ["resize", "48,5%,x30"],
            ["shrink", "40"],
            ["stretch", "30x20"],
            ["cover", "20x30"],
            ["pad", "44x44"],
        ] {
            let recipe = recipe(flag, sizes);
            let halved = run(stream, &recipe, &file).unwrap();
            for (ours, whole) in halved.iter().zip(run_on_whole(stream, &recipe, &file)) {
                assert_eq!(ours.dimensions(), whole.dimensions());
                let mean = mean_difference(ours, &whole);
                assert!(mean > 0.0 && mean < 0.5, "{orientation}, {flag}: {mean}");
            }
        }
    }
}

#[device_test(cpu, gpu)]
fn decodes_whole_what_half_would_change(stream: &Stream) {
    let picture = Picture::new(SIZE, SAMPLINGS[3]);
    let (photo, small) = (picture.like_a_photo(), recipe("resize", "40"));
    let stripes = picture.draw(|x, _| [255.0 * (x % 3.0).min(1.0), 0.0, 0.0]);
    assert!(decode(stream, &stripes, Part::Half) == Err(Doubt::Detail));
    let odd = Picture::new([607, 426], SAMPLINGS[3]).like_a_photo();
    let (mut linear, mut boxed) = (small.clone(), small.clone());
    (linear.settings.linear, boxed.settings.filter) = (true, Filter::Box);
    let mut mitchell = small.clone();
    mitchell.settings.filter = Filter::Mitchell;
    let cases = [
        (&mitchell, &photo),
        (&small, &stripes),
        (&small, &odd),
        (&linear, &photo),
        (&boxed, &photo),
        (&recipe("resize", "40,60"), &photo),
        (&recipe("stretch", "40x40"), &photo),
        (
            &recipe("gamma", "2").then_flag("resize", "40").unwrap(),
            &photo,
        ),
    ];
    for (number, (recipe, file)) in cases.into_iter().enumerate() {
        let whole = run_on_whole(stream, recipe, file);
        assert!(run(stream, recipe, file).unwrap() == whole, "case {number}");
    }
}

#[device_test]
fn devices_take_the_same_shortcuts(cpu: &Stream, gpu: &Stream) {
    let mut rng = Rng::with_seed(2);
    let mut files = Vec::new();
    for sampling in SAMPLINGS {
        let picture = Picture::new(SIZE, sampling);
        files.push(picture.like_a_photo());
        // These cross the limit of the risk.
        for depth in (0..40).step_by(4).map(|depth| depth as f32) {
            files.push(picture.draw(|x, y| [x / 2.0 + depth * (x * y).sin(), y / 2.0, 90.0]));
        }
        // The search for blocks may not settle on these.
        let tile = |x: f32, y: f32| [100.0 + 7.0 * (x % 16.0 * (y % 16.0)).sin(); 3];
        files.push(Picture::new([2000, 2000], sampling).draw(tile));
    }
    let content = Content::Tiles;
    files.push(
        File {
            content,
            ..File::new([640, 480], Some([2, 2]))
        }
        .write(),
    );
    for _ in 0..40 {
        let mut damaged = files[0].clone();
        damaged[rng.usize(1000..files[0].len())] = rng.u8(..);
        files.push(damaged);
    }
    let crop = recipe("crop", "40x40+99+199");
    let tiny = crop.clone().then_flag("resize", "5").unwrap();
    for recipe in [recipe("resize", "48"), crop, tiny] {
        for (number, file) in files.iter().enumerate() {
            assert!(
                run(cpu, &recipe, file) == run(gpu, &recipe, file),
                "file {number}"
            );
        }
    }
}
