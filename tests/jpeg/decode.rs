//! The decoder's kernels against the library, on clean files.

use warpix::device::Stream;
use warpix::formats::jpeg::decoder::{Doubt, Plan, Route};
use warpix::formats::jpeg::{Markers, library};
use warpix::raster::Raster;
use warpix_testing::device_test;

use crate::decode_files::{Content, File, SAMPLINGS, STEEP, USUAL, remainders};

/// What the kernels make of `file`, or `None` if they aren't given it. Both routes must agree,
/// unless the parallel one can't settle.
pub fn by_kernels(stream: &Stream, file: &[u8]) -> Option<Result<Raster, Doubt>> {
    let plan = Plan::new(&Markers::read(file).ok()?)?;
    let by = |route: Route| {
        let decoded = route.decode(stream, &plan).unwrap();
        decoded.map(|frame| frame.download().unwrap())
    };
    let parallel = by(Route::Parallel);
    // One thread of a GPU takes too long over a large file.
    if !stream.device().is_gpu() || file.len() < 1000 {
        let agree = by(Route::InOrder).ok().as_ref() == parallel.as_ref().ok();
        assert!(
            agree || parallel == Err(Doubt::Unsettled),
            "the routes differ"
        );
    }
    Some(parallel)
}

pub fn by_library(file: &[u8]) -> Option<Raster> {
    library::decode(&Markers::read(file).ok()?).ok()
}

#[track_caller]
pub fn assert_decodes(stream: &Stream, file: &[u8], name: impl std::fmt::Debug) {
    match by_kernels(stream, file) {
        Some(Ok(pixels)) => assert!(Some(pixels) == by_library(file), "other pixels: {name:?}"),
        other => panic!("{:?} for {name:?}", other.map(Result::err)),
    }
}

#[track_caller]
fn check(stream: &Stream, file: File) {
    assert_decodes(stream, &file.write(), file);
}

#[device_test]
fn decodes_every_sampling(stream: &Stream) {
    for sampling in SAMPLINGS {
        remainders(sampling)
            .step_by(7)
            .for_each(|file| check(stream, file));
    }
}

#[device_test(cpu, gpu)]
fn decodes_every_remainder_of_an_mcu(stream: &Stream) {
    let files = SAMPLINGS.into_iter().flat_map(remainders);
    files.for_each(|file| check(stream, file));
    check(stream, File::new([1, 1], None));
    check(stream, File::new([1, 1], Some([1, 1])));
}

#[device_test]
fn carries_states_between_groups(stream: &Stream) {
    let file = File {
        interval: 300,
        ..File::new([500, 320], Some([2, 2]))
    };
    assert!(file.write().len() > 30_000, "a group holds 25 kB");
    check(stream, file);
}

#[device_test(cpu, gpu)]
fn decodes_every_restart_interval(stream: &Stream) {
    for (interval, sampling) in (0..24)
        .chain([255, 256, 65_535])
        .zip(SAMPLINGS.iter().cycle())
    {
        for padding in [true, false] {
            let file = File {
                interval,
                padding,
                lengths: if interval % 4 == 0 { STEEP } else { USUAL },
                ..File::new([330, 250], *sampling)
            };
            check(stream, file);
        }
    }
}

#[device_test(cpu, gpu)]
fn decodes_full_blocks_and_shared_tables(stream: &Stream) {
    for (content, shares_tables) in [(Content::Noise, false), (Content::Photo, true)] {
        let file = File {
            content,
            shares_tables,
            ..File::new([400, 300], Some([2, 1]))
        };
        check(stream, file);
    }
}

/// Enough blocks for the CPU's idle cores to get tall bands, of which the last is short.
#[device_test(cpu)]
fn decodes_in_tall_bands(stream: &Stream) {
    for sampling in [[2, 2], [1, 2]] {
        let file = File {
            content: Content::Product,
            ..File::new([1501, 1552], Some(sampling))
        };
        check(stream, file);
    }
}

/// More than 256 spans of MCUs, and margins that cover several groups.
#[device_test(cpu, gpu)]
fn settles_on_wide_flat_backgrounds(stream: &Stream) {
    for (lengths, sampling) in [(USUAL, [1, 1]), (STEEP, [1, 1]), (STEEP, [2, 2])] {
        let file = File {
            content: Content::Product,
            lengths,
            ..File::new([2100, 2100], Some(sampling))
        };
        check(stream, file);
    }
}

#[device_test(cpu, gpu)]
fn decodes_a_tiled_pattern_or_leaves_it(stream: &Stream) {
    for sampling in SAMPLINGS {
        let file = File {
            content: Content::Tiles,
            ..File::new([640, 480], sampling)
        }
        .write();
        match by_kernels(stream, &file).unwrap() {
            Ok(pixels) => assert!(Some(pixels) == by_library(&file), "{sampling:?}"),
            Err(doubt) => assert_eq!(doubt, Doubt::Unsettled),
        }
    }
}

#[device_test]
fn leaves_other_kinds_to_the_library() {
    for (size, sampling) in [([40, 40], [3, 1]), ([40, 40], [4, 2]), ([4, 40], [2, 2])] {
        let file = File::new(size, Some(sampling)).write();
        assert!(Plan::new(&Markers::read(&file).unwrap()).is_none());
    }
}
