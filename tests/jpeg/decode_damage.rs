//! Damaged and quirky files: what the kernels accept, the library must read to the same pixels.

use fastrand::Rng;
use warpix::device::Stream;
use warpix::formats::Format;
use warpix::formats::jpeg::Markers;
use warpix::{Pipeline, Recipe};
use warpix_testing::device_test;

use crate::decode::{assert_decodes, by_kernels, by_library};
use crate::decode_files::{File, SAMPLINGS, STEEP, USUAL};

fn originals() -> Vec<Vec<u8>> {
    let variants = [(0, USUAL), (1, STEEP), (3, USUAL)];
    let of_sampling = |sampling| {
        variants.map(|(interval, lengths)| File {
            interval,
            lengths,
            ..File::new([45, 35], sampling)
        })
    };
    let files = SAMPLINGS.into_iter().flat_map(of_sampling);
    files.map(|file| file.write()).collect()
}

pub fn scan_start(file: &[u8]) -> usize {
    file.len() - Markers::read(file).unwrap().rest.len()
}

#[device_test]
fn reads_harmless_quirks(stream: &Stream) {
    for file in originals().into_iter().step_by(4) {
        let (scan, end) = file.split_at(file.len() - 2);
        let quirks = [
            ("no end marker", scan.to_vec()),
            ("fill before the end", [scan, &[0xFF; 3], end].concat()),
            ("stray bytes", [scan, b"\0\0stray bytes", end].concat()),
            ("a second image", [&file[..], &file].concat()),
        ];
        for (name, quirky) in quirks {
            assert_decodes(stream, &quirky, name);
            assert!(by_library(&quirky) == by_library(&file), "{name}");
        }
    }
}

#[device_test(cpu, gpu)]
fn refuses_a_file_cut_anywhere(stream: &Stream) {
    for file in originals().into_iter().step_by(5) {
        for len in scan_start(&file)..file.len() - 2 {
            for cut in [
                &file[..len],
                &[&file[..len], &file[file.len() - 2..]].concat(),
            ] {
                let is_accepted = matches!(by_kernels(stream, cut), Some(Ok(_)));
                assert!(!is_accepted && by_library(cut).is_none(), "cut to {len}");
            }
        }
    }
}

fn mutate(rng: &mut Rng, original: &[u8]) -> Vec<u8> {
    let mut file = original.to_vec();
    let first = if rng.u8(..3) == 0 {
        2
    } else {
        scan_start(original)
    };
    for _ in 0..rng.u8(1..=2) {
        let at = rng.usize(first..file.len());
        match rng.u8(..8) {
            0..3 => file[at] ^= 1 << rng.u8(..8),
            3 => file[at] = rng.u8(..),
            4 => file[at] = [0, 0xFF][rng.usize(..2)],
            5 => file.insert(at, rng.u8(..)),
            6 => drop(file.remove(at)),
            _ => drop(file.splice(at..at, [0xFF, rng.u8(0xCF..=0xDA)])),
        }
    }
    file
}

fn mutations(count: u64) -> impl Iterator<Item = (u64, Vec<u8>)> {
    let originals = originals();
    (0..count).map(move |seed| {
        let mut rng = Rng::with_seed(seed);
        let original = &originals[rng.usize(..originals.len())];
        (seed, mutate(&mut rng, original))
    })
}

fn check_mutations(stream: &Stream, count: u64) {
    let mut accepted = 0;
    for (seed, file) in mutations(count) {
        if let Some(Ok(pixels)) = by_kernels(stream, &file) {
            assert!(Some(pixels) == by_library(&file), "seed {seed}");
            accepted += 1;
        }
    }
    assert!(accepted > count / 10, "only {accepted} were accepted");
}

#[device_test(cpu, gpu)]
fn agrees_with_the_library_on_mutations(stream: &Stream) {
    check_mutations(stream, 10_000);
}

#[device_test(checked)]
fn mutations_cause_no_race_or_stray_read(stream: &Stream) {
    check_mutations(stream, 100);
}

#[device_test]
fn devices_write_the_same_file_or_give_the_same_error(cpu: &Stream, gpu: &Stream) {
    let recipe = Recipe::default();
    let mut pipelines = [cpu, gpu].map(|stream| Pipeline::new(&recipe, stream.device()).unwrap());
    for (seed, file) in mutations(10_000) {
        let [on_cpu, on_gpu] = pipelines.each_mut().map(|pipeline| {
            let results = pipeline.run(&file, Format::Jpeg);
            (results.map(|mut results| results.remove(0).bytes)).map_err(|error| error.to_string())
        });
        assert!(on_cpu == on_gpu, "seed {seed}");
    }
}
