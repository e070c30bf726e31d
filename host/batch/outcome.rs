//! What became of one input.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::InputError;
use crate::device::{self, Device};
use crate::raster::Size;

/// How an input or an output ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    /// It was written.
    Written,
    /// It existed already, and was left alone.
    Skipped,
    /// It would be written, but this is a dry run.
    Planned,
    /// The input failed.
    Failed,
}

/// One output of an input.
#[derive(Clone, Debug)]
pub struct Output {
    /// Its name; `-` for standard output.
    pub path: PathBuf,
    /// Written, skipped or planned.
    pub status: Status,
    /// The size of its first frame, where that is known.
    pub size: Option<Size>,
    /// Its length, if it was written.
    pub bytes: Option<u64>,
}

/// What became of one input.
pub struct Outcome<'a> {
    /// The input's path.
    pub input: &'a Path,
    /// Its outputs. After a failure, those that were finished before it.
    pub outputs: Vec<Output>,
    /// The device that processed it, if it came to that.
    pub device: Option<&'a Device>,
    /// Why the GPU couldn't process it, if it then went to the CPU.
    pub gpu_error: Option<device::Error>,
    /// Why it failed.
    pub error: Option<InputError>,
}

impl Outcome<'_> {
    /// Failed, or else skipped only if every output was.
    pub fn status(&self) -> Status {
        if self.error.is_some() {
            return Status::Failed;
        }
        (self.outputs.iter().map(|output| output.status))
            .find(|&status| status != Status::Skipped)
            .unwrap_or(Status::Skipped)
    }
}
