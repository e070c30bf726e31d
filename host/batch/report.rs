//! The report: JSON Lines, one record for each input.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

use serde::Serialize;

use super::location::folder_of;
use super::{Existing, Outcome, PlanError, Status};
use crate::device::Device;
use crate::formats::Format;

/// An open report. Each record is one write, so a killed batch leaves whole lines.
pub enum Report {
    /// To a file.
    File(File),
    /// To standard output.
    Stdout,
}

/// A path in JSON, which can hold only Unicode.
pub struct JsonPath<'a>(pub &'a Path);

impl<'a> JsonPath<'a> {
    /// The path as text, with U+FFFD for bytes that aren't UTF-8.
    pub fn text(&self) -> Cow<'a, str> {
        self.0.to_string_lossy()
    }

    /// The exact bytes, where the text loses some.
    pub fn bytes(&self) -> Option<&'a [u8]> {
        (self.0.to_str().is_none()).then_some(self.0.as_os_str().as_encoded_bytes())
    }
}

#[derive(Serialize)]
struct Record<'a> {
    input: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    input_bytes: Option<&'a [u8]>,
    status: Status,
    outputs: Vec<OutputRecord<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    device: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    gpu_error: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<String>,
}

#[derive(Serialize)]
struct OutputRecord<'a> {
    path: Cow<'a, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    path_bytes: Option<&'a [u8]>,
    status: Status,
    width: Option<u32>,
    height: Option<u32>,
    bytes: Option<u64>,
}

impl Report {
    /// Starts a report at `path`. [`Existing::Skip`] replaces only an earlier report.
    pub fn create(path: &Path, existing: Existing) -> Result<Self, PlanError> {
        let failed = |error| PlanError::Report(path.to_owned(), error);
        let mut start = Vec::new();
        if path.is_file() {
            (File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)))
                .map_err(failed)?;
        }
        if Format::from_path(path).or(Format::detect(&start)).is_some() {
            return Err(PlanError::ReportIsImage(path.to_owned()));
        }
        let may_replace = match existing {
            Existing::Refuse => false,
            Existing::Overwrite => true,
            Existing::Skip => start.starts_with(br#"{"input":"#),
        };
        if !start.is_empty() && !may_replace {
            return Err(PlanError::ReportExists(path.to_owned()));
        }
        fs::create_dir_all(folder_of(path)).map_err(failed)?;
        let file = (File::options().append(true).create(true).open(path)).map_err(failed)?;
        if !start.is_empty() {
            file.set_len(0).map_err(failed)?;
        }
        Ok(Self::File(file))
    }

    /// Adds the record of one input.
    pub fn add(&self, outcome: &Outcome) -> io::Result<()> {
        let outputs = outcome.outputs.iter().map(|output| OutputRecord {
            path: JsonPath(&output.path).text(),
            path_bytes: JsonPath(&output.path).bytes(),
            status: output.status,
            width: output.size.map(|size| size.width),
            height: output.size.map(|size| size.height),
            bytes: output.bytes,
        });
        let mut line = serde_json::to_vec(&Record {
            input: JsonPath(outcome.input).text(),
            input_bytes: JsonPath(outcome.input).bytes(),
            status: outcome.status(),
            outputs: outputs.collect(),
            device: outcome.device.map(Device::name),
            gpu_error: outcome.gpu_error.as_ref().map(ToString::to_string),
            error: outcome.error.as_ref().map(ToString::to_string),
        })?;
        line.push(b'\n');
        match self {
            Self::File(file) => { file }.write_all(&line),
            Self::Stdout => io::stdout().write_all(&line),
        }
    }
}
