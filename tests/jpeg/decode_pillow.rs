//! The decoder against Pillow, and so libjpeg-turbo, where Python has it.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use warpix::device::{self, Choice, Stream};
use warpix_testing::{Trial, expects_gpu};

use crate::decode::by_kernels;
use crate::decode_files::{SAMPLINGS, remainders};

/// Writes the pixels of each file that follows, one after the other.
const SCRIPT: &str = "
import sys
from PIL import Image
for path in sys.argv[1:]:
    sys.stdout.buffer.write(Image.open(path).tobytes())
";

fn pillow(paths: &[PathBuf]) -> Option<Vec<u8>> {
    let python = Command::new("python3")
        .args(["-c", SCRIPT])
        .args(paths)
        .output();
    Some(python.ok().filter(|output| output.status.success())?.stdout)
}

/// Compares every file of `paths` that the kernels are given. They must doubt none.
fn compare(stream: &Stream, paths: Vec<PathBuf>) -> usize {
    let decode = |path: PathBuf| {
        let decoded = by_kernels(stream, &fs::read(&path).unwrap())?;
        let pixels = decoded.unwrap_or_else(|doubt| panic!("{doubt:?}: {}", path.display()));
        Some((path, pixels))
    };
    let (paths, decoded): (Vec<_>, Vec<_>) = paths.into_iter().filter_map(decode).unzip();
    let expected = pillow(&paths).expect("Pillow opens the files");
    let mut rest = &expected[..];
    for (path, pixels) in paths.iter().zip(decoded) {
        let theirs = rest.split_off(..pixels.bytes().len());
        assert!(theirs == Some(pixels.bytes()), "{}", path.display());
    }
    paths.len()
}

fn generated_files(stream: &Stream) {
    let folder = tempfile::tempdir().unwrap();
    let files = SAMPLINGS.into_iter().flat_map(remainders).enumerate();
    let paths = files.map(|(number, file)| {
        let path = folder.path().join(format!("{number}.jpg"));
        fs::write(&path, file.write()).unwrap();
        path
    });
    assert_eq!(compare(stream, paths.collect()), 6 * 32);
}

fn corpus() -> Option<PathBuf> {
    env::var_os("WARPIX_CORPUS").map(PathBuf::from)
}

fn real_files(stream: &Stream) {
    let list = |folder: PathBuf| fs::read_dir(folder).into_iter().flatten();
    let folders = list(corpus().unwrap()).map(|entry| entry.unwrap().path());
    let paths = folders.flat_map(list).map(|entry| entry.unwrap().path());
    let count = compare(stream, paths.filter(|path| Path::is_file(path)).collect());
    assert!(count >= 40, "the kernels took only {count} files");
}

pub fn trials() -> Vec<Trial> {
    let has_pillow = pillow(&[]).is_some();
    let tests: [(_, fn(&Stream), _); 2] = [
        ("generated_files", generated_files, true),
        ("real_files", real_files, corpus().is_some()),
    ];
    let mut trials = Vec::new();
    for (name, test, has_files) in tests {
        for (device, choice) in [("cpu", Choice::Cpu), ("gpu", Choice::Gpu(0))] {
            let run = move || {
                test(&device::open(choice)?.stream()?);
                Ok(())
            };
            let can_run = has_pillow && has_files && (choice == Choice::Cpu || expects_gpu());
            let trial = Trial::test(format!("decode_pillow::{name}::{device}"), run);
            trials.push(trial.with_ignored_flag(!can_run));
        }
    }
    trials
}
