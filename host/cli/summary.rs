//! The closing summary of a batch.

use std::fmt::{self, Display};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use indicatif::{HumanBytes, HumanCount};

use crate::batch::{Outcome, Status};
use crate::device;

/// Counts outcomes, and shows them as one line.
pub(super) struct Summary {
    start: Instant,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    inputs: u64,
    failed: u64,
    written: u64,
    skipped: u64,
    planned: u64,
    bytes: u64,
    redone: u64,
    first_gpu_error: Option<device::Error>,
    devices: Vec<&'static str>,
}

impl Summary {
    /// Starts the clock.
    pub fn start() -> Self {
        Self {
            start: Instant::now(),
            counts: Mutex::default(),
        }
    }

    /// Counts one input.
    pub fn add(&self, outcome: &Outcome) {
        let mut counts = self.counts();
        counts.inputs += 1;
        counts.failed += u64::from(outcome.error.is_some());
        if let Some(error) = &outcome.gpu_error {
            counts.redone += 1;
            counts.first_gpu_error.get_or_insert_with(|| error.clone());
        }
        for output in &outcome.outputs {
            counts.written += u64::from(output.status == Status::Written);
            counts.skipped += u64::from(output.status == Status::Skipped);
            counts.planned += u64::from(output.status == Status::Planned);
            counts.bytes += output.bytes.unwrap_or(0);
        }
        if let Some(device) = outcome.device
            && !counts.devices.contains(&device.name())
        {
            counts.devices.push(device.name());
        }
    }

    /// Whether any input failed.
    pub fn has_failures(&self) -> bool {
        self.counts().failed > 0
    }

    fn counts(&self) -> MutexGuard<'_, Counts> {
        self.counts.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = self.counts();
        if counts.inputs == 0 {
            return f.write_str("Found no images");
        } else if counts.planned > 0 {
            write!(f, "Would write {}", counted(counts.planned, "file"))?;
        } else if counts.written == 0 {
            f.write_str("Wrote nothing")?;
        } else {
            write!(
                f,
                "Wrote {} ({}) in {:.2} s on {}",
                counted(counts.written, "file"),
                HumanBytes(counts.bytes),
                self.start.elapsed().as_secs_f64(),
                counts.devices.join(" and "),
            )?;
        }
        if counts.skipped > 0 {
            write!(f, "; skipped {}", counted(counts.skipped, "existing file"))?;
        }
        if let Some(error) = &counts.first_gpu_error {
            write!(
                f,
                "; redid {} on the CPU ({error})",
                counted(counts.redone, "input")
            )?;
        }
        if counts.failed > 0 {
            let inputs = counted(counts.inputs, "input");
            write!(f, "; {} of {inputs} failed", HumanCount(counts.failed))?;
        }
        Ok(())
    }
}

/// `1 file`, `2 files`.
pub(super) fn counted(count: u64, noun: &str) -> String {
    let ending = if count == 1 { "" } else { "s" };
    format!("{} {noun}{ending}", HumanCount(count))
}
