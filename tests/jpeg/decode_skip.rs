//! What a crop passes over: it must come out in the right place, and mind the damage that matters.

use fastrand::Rng;
use warpix::device::Stream;
use warpix::formats::jpeg::decoder::{self, Part, Plan};
use warpix::formats::jpeg::{Markers, marker};
use warpix::raster::{Raster, Size};
use warpix_testing::device_test;

use crate::decode::by_library;
use crate::decode_damage::scan_start;
use crate::decode_files::{Content, File, SAMPLINGS, STEEP, USUAL};
use crate::decode_part::{cut_out, decode};

const SIZE: Size = Size::new(20, 12);

fn check_corners(stream: &Stream, file: File, count: usize) {
    let (bytes, mut rng) = (file.write(), Rng::with_seed(3));
    let whole = by_library(&bytes).unwrap();
    let last = [file.size[0] - SIZE.width, file.size[1] - SIZE.height];
    let others = (0..count).map(|_| last.map(|last| rng.u32(..=last)));
    for corner in [[0, 0], last].into_iter().chain(others) {
        let area = decode(stream, &bytes, Part::Area { corner, size: SIZE }).unwrap();
        assert!(
            area.bytes() == cut_out(&whole, corner, SIZE),
            "{corner:?} of {file:?}"
        );
    }
}

/// The scouts of most of these go out several times. In tiles, or with shared tables, they stay lost.
#[device_test(cpu, gpu)]
fn finds_an_area_far_into_a_file(stream: &Stream) {
    let mut rng = Rng::with_seed(4);
    for sampling in SAMPLINGS {
        for (content, size) in [
            (Content::Photo, [1001, 900]),
            (Content::Noise, [500, 403]),
            (Content::Product, [1600, 1500]),
            (Content::Tiles, [700, 600]),
        ] {
            let file = File {
                content,
                interval: [0, 0, 1777][rng.usize(..3)],
                lengths: [USUAL, STEEP][rng.usize(..2)],
                shares_tables: rng.u8(..5) == 0,
                padding: rng.bool(),
                ..File::new(size, sampling)
            };
            check_corners(stream, file, 3);
        }
    }
}

#[device_test(checked)]
fn skipping_causes_no_race_or_stray_read(stream: &Stream) {
    check_corners(stream, File::new([150, 200], Some([2, 1])), 1);
}

/// The area's samples, if the kernels accept it.
fn crop(stream: &Stream, file: &[u8], corner: [u32; 2]) -> Option<Vec<u8>> {
    let plan = Plan::new(&Markers::read(file).ok()?)?;
    let plan = plan.only(Part::Area { corner, size: SIZE })?;
    let frame = decoder::decode(stream, &plan).unwrap().ok()?;
    Some(frame.download().unwrap().bytes().to_vec())
}

/// Changes, adds or removes bytes from `at` on, up to `most` of them.
fn damage(rng: &mut Rng, file: &[u8], at: usize, most: usize) -> Vec<u8> {
    let (mut file, end) = (file.to_vec(), at + rng.usize(1..=most));
    match rng.u8(..8) {
        0..3 => file[at] ^= 1 << rng.u8(..8),
        3 => file[at..end].fill(0),
        4 => file[at..end].fill_with(|| rng.u8(..0xFF)),
        5 => drop(file.drain(at..end)),
        6 => drop(file.splice(at..at, file[at..end].to_vec())),
        // A run of ones is no code.
        _ => drop(file.splice(at..at, [0xFF, 0].repeat(4))),
    }
    file
}

#[device_test(cpu, gpu)]
fn without_restarts_a_crop_has_the_pixels_of_the_whole_or_none(stream: &Stream) {
    let (mut rng, mut accepted, mut refused) = (Rng::with_seed(5), 0, 0);
    for sampling in SAMPLINGS {
        let file = File::new([320, 320], sampling).write();
        for round in 0..300 {
            let at = rng.usize(scan_start(&file)..file.len() - 100);
            let damaged = damage(&mut rng, &file, at, 100);
            let (corner, whole) = ([rng.u32(..300), rng.u32(..300)], by_library(&damaged));
            refused += u32::from(whole.is_none());
            if let Some(area) = crop(stream, &damaged, corner) {
                let expected = whole.map(|whole| cut_out(&whole, corner, SIZE));
                assert!(Some(area) == expected, "{sampling:?}, round {round}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > 200 && refused > 200, "{accepted}, {refused}");
}

/// Four intervals of 80 rows, and where the data of each starts and ends.
fn with_restarts() -> (Vec<u8>, Raster, [[usize; 2]; 4]) {
    let file = File {
        interval: 200,
        ..File::new([320, 320], Some([2, 1]))
    };
    let file = file.write();
    let mut start = scan_start(&file);
    let ends = [
        marker::RST0,
        marker::RST0 + 1,
        marker::RST0 + 2,
        marker::EOI,
    ];
    let intervals = ends.map(|end| {
        let len = file[start..].windows(2).position(|two| two == [0xFF, end]);
        let interval = [start, start + len.unwrap()];
        start = interval[1] + 2;
        interval
    });
    let whole = by_library(&file).unwrap();
    (file, whole, intervals)
}

#[device_test(cpu, gpu)]
fn with_restarts_a_crop_minds_only_its_own_intervals(stream: &Stream) {
    let ((file, undamaged, intervals), mut rng) = (with_restarts(), Rng::with_seed(6));
    let (mut refused, mut spared) = (0, 0);
    for round in 0..800 {
        let (hit, cropped) = (rng.usize(..4), rng.usize(..4));
        let ([start, end], top) = (intervals[hit], 80 * cropped as u32);
        let at = rng.usize(start..end - 20);
        let damaged = damage(&mut rng, &file, at, 20);
        let corner = [rng.u32(..300), top + rng.u32(2..=78 - SIZE.height)];
        let (area, whole) = (crop(stream, &damaged, corner), by_library(&damaged));
        let markers = |file: &[u8]| {
            let is_marker = |two: &&[u8]| two[0] == 0xFF && two[1] != 0;
            file.windows(2).filter(is_marker).count()
        };
        if hit != cropped && markers(&damaged) == markers(&file) {
            assert!(area == Some(cut_out(&undamaged, corner, SIZE)), "{round}");
            spared += u32::from(whole.is_none());
        } else if hit == cropped && area.is_some() {
            let expected = whole.map(|whole| cut_out(&whole, corner, SIZE));
            assert!(area == expected, "{round}");
        } else {
            refused += u32::from(area.is_none());
        }
    }
    assert!(refused > 50 && spared > 50, "{refused}, {spared}");
}

#[device_test(cpu, gpu)]
fn a_crop_minds_every_restart_marker(stream: &Stream) {
    let (file, _, [.., [start, end], _]) = with_restarts();
    assert!(crop(stream, &file, [0, 0]).is_some());
    let (before, after) = (&file[..end], &file[end + 2..]);
    let spare = [0xFF, marker::RST0 + 3, 1, 0xFF, marker::EOI];
    for (name, damaged) in [
        ("cut short", file[..start + 9].to_vec()),
        ("one missing", [before, after].concat()),
        (
            "out of order",
            [before, &[0xFF, marker::RST7], after].concat(),
        ),
        ("one too many", [&file[..file.len() - 2], &spare].concat()),
    ] {
        assert!(crop(stream, &damaged, [0, 0]).is_none(), "{name}");
    }
}
