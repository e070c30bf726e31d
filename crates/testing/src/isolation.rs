//! Keeps one test's fault from failing the others.
//!
//! An illegal address ruins the GPU for the whole process. A process for each test would pay for
//! the driver's start every time, so only tests that fail on a ruined GPU run again, each alone.

use std::env;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::process::Command;

use warpix_runtime::{Device, Program};

use crate::Verdict;

/// Set for a process that runs one test alone.
const ALONE: &str = "WARPIX_TEST_ALONE";

pub fn run(name: &str, program: Program, test: impl FnOnce() -> Verdict) -> Verdict {
    let outcome = catch_unwind(AssertUnwindSafe(test));
    if !matches!(outcome, Ok(Ok(()))) && env::var_os(ALONE).is_none() && is_ruined(program) {
        return run_alone(name);
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic))
}

fn is_ruined(program: Program) -> bool {
    Device::gpu(0, program)
        .is_ok_and(|gpu| gpu.stream().and_then(|stream| stream.finish()).is_err())
}

fn run_alone(name: &str) -> Verdict {
    let output = Command::new(env::current_exe()?)
        .args(["--exact", name, "--include-ignored"])
        .env(ALONE, "1")
        .output()?;
    if output.status.success() {
        return Ok(());
    }
    Err(String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into())
}
