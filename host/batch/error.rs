//! Why a batch can't start, and why one of its inputs failed.

use std::io;
use std::path::PathBuf;

use super::{Printable, UnknownField};
use crate::formats::{self, Format};
use crate::pipeline;

/// A fault of the batch as a whole. Found in planning, it means that nothing is written.
#[derive(Debug, thiserror::Error)]
pub enum PlanError {
    /// The template has a misspelt field.
    #[error(transparent)]
    UnknownField(#[from] UnknownField),
    /// The output's extension names no format, and nothing else does.
    #[error(
        "can't tell a format from the name {}; give it an image extension or pass --format, \
         or end it with / for a folder",
        Printable(.0)
    )]
    UnknownExtension(PathBuf),
    /// The output's extension names a format that is only read.
    #[error("{0} can be read but not written; give the output another extension")]
    ReadOnly(Format),
    /// The extension and `--format` disagree.
    #[error("the output's extension means {named}, but --format says {asked}; change one of them")]
    TwoFormats {
        /// By the extension.
        named: Format,
        /// By `--format`.
        asked: Format,
    },
    /// One file or pipe can't take several inputs.
    #[error(
        "there are {0} inputs and one output; name a folder, ending in /, or a template with {{stem}}"
    )]
    SeveralInputs(usize),
    /// The name is the same for every size.
    #[error(
        "a list of sizes needs {{width}} or {{height}} in the output's name, \
         such as -o 'web/{{dir}}/{{stem}}-{{width}}.{{ext}}'"
    )]
    SeveralSizes,
    /// Two inputs have one output.
    #[error(
        "{} and {} would both be written to {}; rename one, or {}",
        Printable(.first), Printable(.second), Printable(.output), advice(*.apart_by)
    )]
    Collision {
        /// The input that has the name.
        first: PathBuf,
        /// The one that wants it too.
        second: PathBuf,
        /// The name.
        output: PathBuf,
        /// A field that the template lacks, and in which the two differ.
        apart_by: Option<&'static str>,
    },
    /// One input's output is another input.
    #[error(
        "the output of {} would land on {}, which is also an input; write to another folder, \
         or pass --skip-existing if an earlier run wrote it",
        Printable(.input), Printable(.output)
    )]
    OutputIsInput {
        /// The input whose output it is.
        input: PathBuf,
        /// The name.
        output: PathBuf,
    },
    /// The report would replace a file.
    #[error("{} exists; pass --overwrite, or give --report another name", Printable(.0))]
    ReportExists(PathBuf),
    /// The report would replace an image, or be replaced by one.
    #[error("{} is an image's name; give --report one such as report.jsonl", Printable(.0))]
    ReportIsImage(PathBuf),
    /// The report can't be made.
    #[error("can't write the report {}: {}", Printable(.0), .1)]
    Report(PathBuf, io::Error),
}

fn advice(apart_by: Option<&str>) -> String {
    match apart_by {
        Some(field) => format!("tell them apart with {field} in the output's name"),
        None => "write them to different folders".into(),
    }
}

/// Why one input failed. The message leaves the input's name to the caller.
#[derive(Debug, thiserror::Error)]
pub enum InputError {
    /// The file or folder can't be read.
    #[error("can't read it: {0}")]
    Read(#[source] io::Error),
    /// The image can't be decoded, processed or encoded.
    #[error(transparent)]
    Image(#[from] pipeline::Error),
    /// An output exists already.
    #[error("{} exists; pass --overwrite or --skip-existing", Printable(.0))]
    Exists(PathBuf),
    /// A folder, link or device has the output's name.
    #[error("{} is not a plain file, so it is not replaced; choose another name", Printable(.0))]
    NotAFile(PathBuf),
    /// A name that depends on the image turned out to be taken.
    #[error(transparent)]
    Name(#[from] PlanError),
    /// Two different results of this input have one name.
    #[error(
        "two of its results would both be written to {}; put both {{width}} and {{height}} \
         in the name, or list sizes that differ",
        Printable(.0)
    )]
    SameName(PathBuf),
    /// An output can't be written.
    #[error("can't write {}: {}", Printable(.0), .1)]
    Write(PathBuf, #[source] io::Error),
}

impl From<formats::Error> for InputError {
    fn from(error: formats::Error) -> Self {
        Self::Image(error.into())
    }
}
