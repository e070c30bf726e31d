//! A scratch folder to run `warpix` in. Its pictures are made and read by the `image` crate.

use std::ffi::OsStr;
use std::io::{Cursor, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use image::codecs::png::PngDecoder;
use image::{DynamicImage, ImageFormat, RgbImage};
use serde_json::Value;

/// The binary that `WARPIX_BIN` names, or else the one beside or above this test's.
pub fn binary() -> PathBuf {
    let test = env::current_exe().unwrap();
    let mut nearby = test.ancestors().skip(1).map(|dir| dir.join("warpix"));
    let named = env::var_os("WARPIX_BIN").map(|path| fs::canonicalize(path).unwrap());
    (named.or_else(|| nearby.find(|path| path.is_file()))).expect("no warpix: set WARPIX_BIN")
}

/// A picture that doesn't compress well and has no symmetry.
pub fn picture(width: u32, height: u32) -> DynamicImage {
    let pixel = |x: u32, y: u32| [x * 5, y * 3, (x * 7919 + y * 104_729) % 251 * (x ^ y)];
    RgbImage::from_fn(width, height, |x, y| {
        pixel(x, y).map(|level| level as u8).into()
    })
    .into()
}

/// `image` as a file.
pub fn encoded(image: &DynamicImage, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// A folder that is removed with this value.
pub struct Sandbox(tempfile::TempDir);

/// A finished run.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: Vec<u8>,
    pub stderr: String,
}

impl Sandbox {
    /// A folder with a 40x30 picture under each name, in the format of its extension.
    pub fn with(names: &[&str]) -> Self {
        let sandbox = Self(tempfile::tempdir().unwrap());
        names.iter().for_each(|name| sandbox.draw(name, 40, 30));
        sandbox
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn draw(&self, name: impl AsRef<Path>, width: u32, height: u32) {
        let format = ImageFormat::from_path(&name).unwrap_or(ImageFormat::Png);
        self.write(name, encoded(&picture(width, height), format));
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, bytes).unwrap();
    }

    #[track_caller]
    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    #[track_caller]
    pub fn image(&self, name: impl AsRef<Path>) -> DynamicImage {
        image::load_from_memory(&self.read(name)).unwrap()
    }

    #[track_caller]
    pub fn size(&self, name: &str) -> (u32, u32) {
        image::GenericImageView::dimensions(&self.image(name))
    }

    #[track_caller]
    pub fn format(&self, name: &str) -> ImageFormat {
        image::guess_format(&self.read(name)).unwrap()
    }

    pub fn png_decoder(&self, name: &str) -> PngDecoder<Cursor<Vec<u8>>> {
        PngDecoder::new(Cursor::new(self.read(name))).unwrap()
    }

    /// Checks that the first pixel is within 2 levels of `expected`.
    #[track_caller]
    pub fn assert_color(&self, name: &str, expected: [u8; 3]) {
        let actual = self.image(name).into_rgb8()[(0, 0)].0;
        let is_near = (0..3).all(|channel| actual[channel].abs_diff(expected[channel]) <= 2);
        assert!(is_near, "{name} is {actual:?}, not {expected:?}");
    }

    /// Every file under `folder`, hidden ones too, sorted.
    pub fn files(&self, folder: &str) -> Vec<String> {
        let root = self.path(folder);
        let entries = walkdir::WalkDir::new(&root).into_iter().flatten();
        let mut names: Vec<_> = entries
            .filter(|entry| !entry.file_type().is_dir())
            .map(|entry| {
                entry
                    .path()
                    .strip_prefix(&root)
                    .unwrap()
                    .display()
                    .to_string()
            })
            .collect();
        names.sort();
        names
    }

    /// `program` in this folder, with its three streams piped.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.0.path())
            .env_remove("WARPIX_DEVICE");
        (command.stdin(Stdio::piped()).stdout(Stdio::piped())).stderr(Stdio::piped());
        command
    }

    /// `warpix` with the words of `line`.
    pub fn warpix(&self, line: &str) -> Command {
        let mut command = self.command(binary());
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.warpix(line), b"")
    }

    /// Runs `warpix` under a limit of the shell's, such as `-f 1`.
    pub fn run_limited(&self, limit: &str, line: &str) -> Run {
        let script = format!("ulimit {limit} && exec \"$0\" {line}");
        Run::of(self.command("sh").arg("-c").arg(script).arg(binary()), b"")
    }
}

impl Run {
    pub fn of(command: &mut Command, stdin: &[u8]) -> Self {
        let mut child = command.spawn().unwrap();
        // A command that refuses to start doesn't read its input.
        let _ = child.stdin.take().unwrap().write_all(stdin);
        let output = child.wait_with_output().unwrap();
        Self {
            code: output.status.code(),
            stdout: output.stdout,
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.stderr);
        self
    }

    /// Checks that one line of standard error has all of `parts`.
    #[track_caller]
    pub fn says(self, parts: &[&str]) -> Self {
        let has_all = |line: &str| parts.iter().all(|part| line.contains(part));
        assert!(
            self.stderr.lines().any(has_all),
            "no {parts:?} in:\n{}",
            self.stderr
        );
        self
    }

    pub fn text(&self) -> &str {
        str::from_utf8(&self.stdout).unwrap()
    }
}

/// Each line of `text` as JSON.
pub fn json_lines(text: &[u8]) -> Vec<Value> {
    let lines = str::from_utf8(text).unwrap().lines();
    lines
        .map(|line| serde_json::from_str(line).unwrap())
        .collect()
}
