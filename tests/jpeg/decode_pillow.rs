//! The decoder against Pillow, and so libjpeg-turbo, where Python has it.

use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use fastrand::Rng;
use warpix::device::{self, Choice, Stream};
use warpix::formats::jpeg::decoder::Part;
use warpix_testing::{Trial, expects_gpu};

use crate::decode::by_kernels;
use crate::decode_files::{SAMPLINGS, remainders};
use crate::decode_part::{decode, recipe, run};
use crate::pictures::{self, Picture, mean_difference};

/// Writes the pixels of each file that follows, one after the other.
const SCRIPT: &str = "
import sys
from PIL import Image
for path in sys.argv[1:]:
    sys.stdout.buffer.write(Image.open(path).tobytes())
";

/// The same, reduced as little as a decode at half the size allows.
const REDUCING_SCRIPT: &str = "
import sys
from PIL import Image
for path in sys.argv[1:]:
    image = Image.open(path)
    size = (image.width // 12, image.height // 12)
    sys.stdout.buffer.write(image.resize(size, Image.LANCZOS).tobytes())
";

fn pillow(script: &str, paths: &[PathBuf]) -> Option<Vec<u8>> {
    let python = Command::new("python3")
        .args(["-c", script])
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
    let expected = pillow(SCRIPT, &paths).expect("Pillow opens the files");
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

/// Stripes, a checkerboard, a zone plate, thin lines or noise, of any fineness and contrast.
fn hard_pattern(rng: &mut Rng, kind: usize) -> impl Fn(f32, f32) -> [f32; 3] + use<> {
    let (period, angle) = (2.0 * 40f32.powf(rng.f32()), rng.f32().powi(4));
    let (speed, is_sharp, contrast) = (TAU / period, rng.bool(), rng.f32().powi(2));
    let is_grey = rng.bool();
    let [from, to] = [(); 2].map(|()| {
        // Half of the samples are at an end of the range, where they clip.
        let color = [(); 3].map(|()| (510.0 * rng.f32() - 127.5).clamp(0.0, 255.0));
        if is_grey { [color[0]; 3] } else { color }
    });
    move |x, y| {
        let stripes = (speed * (x * angle.cos() + y * angle.sin())).cos();
        let wave = match kind % 5 {
            0 => stripes,
            1 => (speed * x).cos() * (speed * y).cos(),
            2 => (speed * (x * x + y * y) / 1000.0).cos(),
            3 => (4.0 * stripes - 3.0).max(-1.0),
            _ => (1234.5 * (x * x + 7.0 * x * y + y).sin()).sin(),
        };
        let share = contrast * (0.5 + 0.5 * if is_sharp { wave.signum() } else { wave });
        [0, 1, 2].map(|channel| from[channel] + share * (to[channel] - from[channel]))
    }
}

/// Compares the files of `paths` that are decoded at half their size, and counts them.
fn compare_reductions(stream: &Stream, mut paths: Vec<PathBuf>) -> usize {
    paths.retain(|path| decode(stream, &fs::read(path).unwrap(), Part::Half).is_ok());
    let expected = pillow(REDUCING_SCRIPT, &paths).expect("Pillow opens the files");
    let mut rest = &expected[..];
    for path in &paths {
        let (width, height) = image::image_dimensions(path).unwrap();
        let recipe = recipe("stretch", &format!("{}x{}", width / 12, height / 12));
        let ours = run(stream, &recipe, &fs::read(path).unwrap())
            .unwrap()
            .remove(0);
        let mean = mean_difference(&ours, rest.split_off(..ours.len()).unwrap());
        assert!(mean < 0.5, "{}: {mean}", path.display());
    }
    paths.len()
}

fn reduced_patterns(stream: &Stream) {
    let (folder, mut rng) = (tempfile::tempdir().unwrap(), Rng::with_seed(1));
    let paths = (0..120).map(|number| {
        let picture = Picture {
            quality: rng.u8(60..=100),
            ..Picture::new([604, 422], pictures::SAMPLINGS[number % 4])
        };
        let path = folder.path().join(format!("{number}.jpg"));
        fs::write(&path, picture.draw(hard_pattern(&mut rng, number))).unwrap();
        path
    });
    let halved = compare_reductions(stream, paths.collect());
    assert!((30..90).contains(&halved), "{halved} were halved");
}

fn reduced_photos(stream: &Stream) {
    let photos = fs::read_dir(corpus().unwrap().join("photos")).unwrap();
    let is_wanted = |path: &PathBuf| {
        let name = path.file_name().unwrap().to_string_lossy();
        name.starts_with("cam_") && !name.contains("orient")
    };
    let paths = Vec::from_iter(photos.map(|entry| entry.unwrap().path()).filter(is_wanted));
    assert_eq!(compare_reductions(stream, paths), 5);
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
    let has_pillow = pillow(SCRIPT, &[]).is_some();
    let tests: [(_, fn(&Stream), _); 4] = [
        ("generated_files", generated_files, true),
        ("real_files", real_files, corpus().is_some()),
        ("reduced_patterns", reduced_patterns, true),
        ("reduced_photos", reduced_photos, corpus().is_some()),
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
