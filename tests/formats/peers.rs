//! Readers and writers that aren't ours.

use std::{
    io::{BufRead, Read},
    path::{Path, PathBuf},
    process::Command,
};

use serde::Deserialize;
use tempfile::TempDir;
use warpix::raster::{Channels, Depth, PixelType, Raster, Size};

#[derive(Clone, Copy, Debug)]
pub enum Reader {
    Pillow,
    Libvips,
}

/// What a peer found in a file.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reading {
    pub error: Option<String>,
    pub profile: Vec<u8>,
    pub plays: Option<u32>,
    pub frames: Vec<FrameFacts>,
    #[serde(skip)]
    pub rasters: Vec<Raster>,
}

#[derive(Deserialize)]
pub struct FrameFacts {
    shape: [u32; 3],
    bytes: usize,
    pub milliseconds: Option<f64>,
}

impl Reading {
    #[track_caller]
    pub fn first(&self) -> &Raster {
        self.rasters
            .first()
            .unwrap_or_else(|| panic!("the peer failed: {:?}", self.error))
    }
}

/// The standard output of a command that must succeed.
pub fn run(command: &mut Command) -> Vec<u8> {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}: {}",
        output.status,
        String::from_utf8_lossy(&output.stderr)
    );
    output.stdout
}

impl Reader {
    pub fn read(self, paths: &[PathBuf]) -> Vec<Reading> {
        let output = run(Command::new("python3")
            .args(["-c", include_str!("peers.py"), &format!("{self:?}")])
            .args(paths));
        let mut rest = &output[..];
        let mut next = |_| {
            let mut reading: Reading =
                serde_json::from_str(&(&mut rest).lines().next().unwrap().unwrap()).unwrap();
            for &FrameFacts {
                shape: [height, width, channels],
                bytes,
                ..
            } in &reading.frames
            {
                let pixel =
                    PixelType::new(Channels::ALL[channels as usize - 1], Depth::ALL[bytes / 2]);
                let mut raster = Raster::zeroed(Size::new(width, height), pixel);
                rest.read_exact(raster.bytes_mut()).unwrap();
                reading.rasters.push(raster);
            }
            reading
        };
        paths.iter().map(&mut next).collect()
    }
}

/// A temporary folder of files for the peers.
pub struct Folder(TempDir);

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: impl AsRef<Path>) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: impl AsRef<Path>, bytes: &[u8]) -> PathBuf {
        std::fs::write(self.path(&name), bytes).unwrap();
        self.path(name)
    }

    pub fn read(&self, name: impl AsRef<Path>) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    pub fn python(&self, script: &str) {
        run(Command::new("python3")
            .args(["-c", script])
            .current_dir(&self.0));
    }

    pub fn exiftool(&self, arguments: &[&str]) {
        run(Command::new("exiftool")
            .args(["-q", "-m", "-overwrite_original"])
            .args(arguments)
            .current_dir(&self.0));
    }
}

/// Everything that ExifTool finds in each file, as lines of `[Group] Tag: value`.
pub fn tags(paths: &[PathBuf]) -> Vec<String> {
    let output = run(Command::new("exiftool")
        .args([
            "-a",
            "-u",
            "-ee",
            "-m",
            "-G0",
            "-s2",
            "-n",
            "-all",
            "--System:all",
        ])
        .args(paths));
    let text = String::from_utf8_lossy(&output);
    let lines = |listing: &str| listing.lines().skip(1).collect::<Vec<_>>().join("\n");
    let listings: Vec<_> = text
        .split("======== ")
        .skip((paths.len() > 1).into())
        .map(lines)
        .collect();
    assert_eq!(listings.len(), paths.len());
    listings
}
