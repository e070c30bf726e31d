//! `warpix doctor`: the driver, the GPUs, and the self-checks.

use std::io::{self, Write};
use std::process::ExitCode;

use indicatif::HumanBytes;

use super::Refusal;
use crate::doctor::{self, Report};

pub(super) fn run(json: bool) -> Result<ExitCode, Refusal> {
    let (report, mut out) = (doctor::examine(), io::stdout().lock());
    if json {
        writeln!(out, "{}", serde_json::to_string(&report)?)?;
    } else {
        print(&report, &mut out)?;
    }
    Ok(if report.ok {
        ExitCode::SUCCESS
    } else {
        ExitCode::FAILURE
    })
}

fn print(report: &Report, out: &mut impl Write) -> io::Result<()> {
    writeln!(out, "warpix {}", report.version)?;
    if let Some(cuda) = &report.driver.cuda {
        writeln!(out, "NVIDIA driver for CUDA {cuda}")?;
    }
    if let Some(problem) = &report.driver.problem {
        writeln!(out, "Using the CPU: {problem}")?;
    }
    for device in &report.devices {
        write!(out, "\n{}", device.device)?;
        if let (Some(architecture), Some(memory)) = (&device.architecture, device.memory) {
            write!(
                out,
                "  {}, {architecture}, {}",
                device.name,
                HumanBytes(memory)
            )?;
        }
        writeln!(out)?;
        if let Some(problem) = &device.problem {
            writeln!(out, "  not used: {problem}")?;
        }
        for check in &device.checks {
            let verdict = if check.passed { "ok" } else { "FAILED" };
            writeln!(out, "  {verdict:6}  {:11}  {}", check.name, check.result)?;
        }
    }
    let verdict = if report.ok {
        "Every check passed."
    } else {
        "A check failed. Choose another device with --device, and report this output as a bug."
    };
    writeln!(out, "\n{verdict}")
}
