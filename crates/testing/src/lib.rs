//! Runs a test on every device.
//!
//! Whether there is a GPU is known only where the tests run, so they use their own harness: set
//! `harness = false` for the test target, mark each test [`#[device_test]`](device_test), and call
//! [`run`] from `main`. Without a GPU, the GPU's tests show as ignored. With `WARPIX_REQUIRE_GPU=1`
//! they fail instead. A test that faults the GPU doesn't fail the others.

mod isolation;

use std::fmt::Display;
use std::process::ExitCode;

#[doc(hidden)]
pub use inventory;
use libtest_mimic::Arguments;
pub use libtest_mimic::{Failed, Trial};
pub use warpix_macros::device_test;
/// Without the standard harness, the compiler drops a `#[test]` in silence. After
/// `#[macro_use] extern crate warpix_testing;` this takes its place.
pub use warpix_macros::device_test as test;
use warpix_runtime::{Device, Program, Stream};

/// What a test returns: `()`, or a `Result<(), E>` so that it can use `?`.
#[diagnostic::on_unimplemented(message = "a test returns nothing, or a `Result<()>`")]
pub trait Outcome {
    /// Whether the test passed.
    fn verdict(self) -> Verdict;
}

type Verdict = Result<(), Failed>;

impl Outcome for () {
    fn verdict(self) -> Verdict {
        Ok(())
    }
}

impl<E: Display> Outcome for Result<(), E> {
    fn verdict(self) -> Verdict {
        Ok(self?)
    }
}

/// Where a test runs.
#[doc(hidden)]
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum On {
    Cpu,
    Checked,
    Gpu,
}

#[doc(hidden)]
#[derive(Clone, Copy)]
pub enum Body {
    Host(fn() -> Verdict),
    One(On, fn(&Stream) -> Verdict),
    CpuAndGpu(fn(&Stream, &Stream) -> Verdict),
}

#[doc(hidden)]
pub struct Test {
    pub path: &'static str,
    pub body: Body,
    pub can_run: fn() -> bool,
}

inventory::collect!(Test);

/// Whether tests that need a GPU should run: there is one, or `WARPIX_REQUIRE_GPU` demands one.
pub fn expects_gpu() -> bool {
    std::env::var_os("WARPIX_REQUIRE_GPU").is_some_and(|value| !value.is_empty() && value != "0")
        || warpix_runtime::gpus()
            .is_ok_and(|gpus| gpus.first().is_some_and(|gpu| gpu.usable().is_ok()))
}

/// Whether `program --version` works here: a condition for `#[device_test(only_if = ...)]`.
pub fn has_program(program: &str) -> bool {
    let answer = std::process::Command::new(program)
        .arg("--version")
        .output();
    answer.is_ok_and(|answer| answer.status.success())
}

fn open(on: On, program: Program) -> Result<Stream, Failed> {
    let device = match on {
        On::Cpu => Device::cpu(),
        On::Checked => Device::checked(),
        On::Gpu => Device::gpu(0, program)?,
    };
    Ok(device.stream()?)
}

impl Body {
    /// Waiting at the end reports a kernel's failure that the test itself never looked for.
    fn run(self, program: Program) -> Verdict {
        match self {
            Self::Host(test) => test(),
            Self::One(on, test) => {
                let stream = open(on, program)?;
                test(&stream)?;
                Ok(stream.finish()?)
            }
            Self::CpuAndGpu(test) => {
                let (cpu, gpu) = (open(On::Cpu, program)?, open(On::Gpu, program)?);
                test(&cpu, &gpu)?;
                Ok(cpu.finish().and(gpu.finish())?)
            }
        }
    }
}

fn trial(
    &Test {
        path,
        body,
        can_run,
    }: &Test,
    program: Program,
) -> Trial {
    let name = path.split_once("::").map_or(path, |(_, in_crate)| in_crate);
    let (suffix, needs_gpu) = match body {
        Body::Host(_) => ("", false),
        Body::One(On::Cpu, _) => ("::cpu", false),
        Body::One(On::Checked, _) => ("::checked", false),
        Body::One(On::Gpu, _) => ("::gpu", true),
        Body::CpuAndGpu(_) => ("::cpu_and_gpu", true),
    };
    let name = format!("{name}{suffix}");
    let trial = Trial::test(name.clone(), move || {
        if needs_gpu {
            isolation::run(&name, program, || body.run(program))
        } else {
            body.run(program)
        }
    });
    trial.with_ignored_flag(!can_run() || needs_gpu && !expects_gpu())
}

/// Runs every `#[device_test]` of this test target, with the usual command line of `cargo test`.
pub fn run(program: Program) -> ExitCode {
    run_with(program, [])
}

/// As [`run`], with `more` tests that were made at run time.
pub fn run_with(program: Program, more: impl IntoIterator<Item = Trial>) -> ExitCode {
    run_trials(trials(program).chain(more).collect())
}

/// As [`run`], but as if only the tests whose names pass `exists` had been written. It suits those
/// that are a part of another test, which runs them in a process of their own.
pub fn run_only(program: Program, exists: impl Fn(&str) -> bool) -> ExitCode {
    run_trials(
        trials(program)
            .filter(|trial| exists(trial.name()))
            .collect(),
    )
}

fn trials(program: Program) -> impl Iterator<Item = Trial> {
    inventory::iter::<Test>().map(move |test| trial(test, program))
}

fn run_trials(mut trials: Vec<Trial>) -> ExitCode {
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
