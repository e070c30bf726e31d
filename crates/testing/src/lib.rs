//! Runs a test on every device.
//!
//! Whether there is a GPU is known only where the tests run, so they use their own harness: set
//! `harness = false` for the test target, mark each test [`#[device_test]`](device_test), and call
//! [`run`] from `main`. Without a GPU, the GPU's tests show as ignored. With `WARPIX_REQUIRE_GPU=1`
//! they fail instead.

use std::process::ExitCode;

#[doc(hidden)]
pub use inventory;
pub use libtest_mimic::Trial;
use libtest_mimic::{Arguments, Failed};
pub use warpix_macros::device_test;
use warpix_runtime::{Device, Program, Stream};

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
    Host(fn()),
    One(On, fn(&Stream)),
    CpuAndGpu(fn(&Stream, &Stream)),
}

#[doc(hidden)]
pub struct Test {
    pub path: &'static str,
    pub body: Body,
}

inventory::collect!(Test);

/// Whether tests that need a GPU should run: there is one, or `WARPIX_REQUIRE_GPU` demands one.
pub fn expects_gpu() -> bool {
    std::env::var_os("WARPIX_REQUIRE_GPU").is_some_and(|value| !value.is_empty() && value != "0")
        || warpix_runtime::gpus()
            .is_ok_and(|gpus| gpus.first().is_some_and(|gpu| gpu.usable().is_ok()))
}

fn open(on: On, program: Program) -> Result<Stream, Failed> {
    let device = match on {
        On::Cpu => Device::cpu(),
        On::Checked => Device::checked(),
        On::Gpu => Device::gpu(0, program)?,
    };
    Ok(device.stream()?)
}

fn trial(&Test { path, body }: &Test, program: Program) -> Trial {
    let name = path.split_once("::").map_or(path, |(_, in_crate)| in_crate);
    let (suffix, needs_gpu) = match body {
        Body::Host(_) => ("", false),
        Body::One(On::Cpu, _) => ("::cpu", false),
        Body::One(On::Checked, _) => ("::checked", false),
        Body::One(On::Gpu, _) => ("::gpu", true),
        Body::CpuAndGpu(_) => ("::cpu_and_gpu", true),
    };
    // Waiting at the end reports a kernel's failure that the test itself never looked for.
    let run = move || match body {
        Body::Host(test) => {
            test();
            Ok(())
        }
        Body::One(on, test) => {
            let stream = open(on, program)?;
            test(&stream);
            Ok(stream.finish()?)
        }
        Body::CpuAndGpu(test) => {
            let (cpu, gpu) = (open(On::Cpu, program)?, open(On::Gpu, program)?);
            test(&cpu, &gpu);
            Ok(cpu.finish().and(gpu.finish())?)
        }
    };
    Trial::test(format!("{name}{suffix}"), run).with_ignored_flag(needs_gpu && !expects_gpu())
}

/// Runs every `#[device_test]` of this test target, with the usual command line of `cargo test`.
pub fn run(program: Program) -> ExitCode {
    run_with(program, [])
}

/// As [`run`], with `more` tests that were made at run time.
pub fn run_with(program: Program, more: impl IntoIterator<Item = Trial>) -> ExitCode {
    let mut trials: Vec<_> = inventory::iter::<Test>()
        .map(|test| trial(test, program))
        .chain(more)
        .collect();
    trials.sort_by(|a, b| a.name().cmp(b.name()));
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}
