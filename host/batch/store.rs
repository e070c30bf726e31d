//! Writes an output, minding what is there already.

use std::fs::Metadata;
use std::io::{self, ErrorKind, Write};
use std::path::Path;

use super::atomic::{self, Replacement};
use super::plan::Task;
use super::{Existing, InputError, Plan, Status};

/// Whether `output` exists and is to be skipped. An error if it exists and may not be replaced.
///
/// This only saves work: [`store`] decides again, at the moment of writing.
pub(super) fn is_done(plan: &Plan, output: &Path) -> Result<bool, InputError> {
    if plan.is_fresh || plan.existing == Existing::Overwrite {
        return Ok(false);
    }
    Ok(occupant(plan, output)?.is_some())
}

/// Writes `bytes` to `output`, or skips it.
pub(super) fn store(
    plan: &Plan,
    task: Task,
    output: &Path,
    bytes: &[u8],
) -> Result<Status, InputError> {
    let written = |result: io::Result<()>| match result {
        Ok(()) => Ok(Status::Written),
        Err(error) => Err(InputError::Write(output.to_owned(), error)),
    };
    if plan.destination.is_stdout() {
        let mut stdout = io::stdout().lock();
        return written(stdout.write_all(bytes).and_then(|()| stdout.flush()));
    }
    let mut old = None;
    if plan.existing == Existing::Overwrite && !plan.is_fresh {
        old = occupant(plan, output)?;
    }
    if old.is_none() {
        match atomic::create(output, bytes) {
            Err(error) if error.kind() == ErrorKind::AlreadyExists => old = occupant(plan, output)?,
            result => return written(result),
        }
    }
    match old {
        Some(_) if plan.existing == Existing::Skip => Ok(Status::Skipped),
        Some(old) => {
            let how = Replacement {
                permissions: old.permissions(),
                durable: task.reads(output),
            };
            written(atomic::replace(output, bytes, how))
        }
        None => written(Err(ErrorKind::AlreadyExists.into())),
    }
}

/// The file at `output`, if there is one that the plan may skip or replace.
fn occupant(plan: &Plan, output: &Path) -> Result<Option<Metadata>, InputError> {
    let Ok(old) = output.symlink_metadata() else {
        return Ok(None);
    };
    match plan.existing {
        Existing::Skip if old.is_file() || output.is_file() => Ok(Some(old)),
        _ if !old.is_file() => Err(InputError::NotAFile(output.to_owned())),
        Existing::Refuse => Err(InputError::Exists(output.to_owned())),
        Existing::Overwrite | Existing::Skip => Ok(Some(old)),
    }
}
