//! What `warpix doctor` finds: the driver, each GPU, and the self-checks on every device.

mod arguments;
mod check;
mod image;
mod interleaved;
mod pointers;

pub use check::{Check, Fault, Finding};
use serde::Serialize;
use warpix_runtime::GpuInfo;

use crate::device::{self, Choice};

/// The state of this machine.
#[derive(Debug, Serialize)]
pub struct Report {
    /// Whether every check passed. Having no usable GPU is not a failure.
    pub ok: bool,
    /// The version of warpix.
    pub version: &'static str,
    /// The NVIDIA driver.
    pub driver: Driver,
    /// The CPU, and then each GPU.
    pub devices: Vec<DeviceReport>,
}

/// The NVIDIA driver.
#[derive(Debug, Serialize)]
pub struct Driver {
    /// The newest CUDA that it supports, if it works.
    pub cuda: Option<String>,
    /// Why it gives no GPU, and what to do.
    pub problem: Option<String>,
}

/// One device.
#[derive(Debug, Serialize)]
pub struct DeviceReport {
    /// What `--device` calls it.
    pub device: String,
    /// Its product name.
    pub name: String,
    /// A GPU's architecture, such as `sm_90`.
    pub architecture: Option<String>,
    /// The bytes of a GPU's memory.
    pub memory: Option<u64>,
    /// Why it can't be used, and what to do.
    pub problem: Option<String>,
    /// What each check found. There are none for a GPU that is too old.
    pub checks: Vec<Finding>,
}

/// Starts the driver if there is one, and runs every check on every device.
pub fn examine() -> Report {
    let gpus = warpix_runtime::gpus();
    let driver = Driver {
        cuda: warpix_runtime::driver_version()
            .ok()
            .map(|version| version.to_string()),
        problem: match &gpus {
            Ok(gpus) if gpus.is_empty() => Some(device::NoGpu::NoDevice.to_string()),
            Ok(_) => None,
            Err(error) => Some(error.to_string()),
        },
    };
    let cpu = DeviceReport {
        device: "cpu".into(),
        name: "CPU".into(),
        architecture: None,
        memory: None,
        problem: None,
        checks: run_checks(Choice::Cpu),
    };
    let devices = Vec::from_iter(
        [cpu]
            .into_iter()
            .chain(gpus.into_iter().flatten().map(examine_gpu)),
    );
    Report {
        ok: devices
            .iter()
            .flat_map(|device| &device.checks)
            .all(|check| check.passed),
        version: env!("CARGO_PKG_VERSION"),
        driver,
        devices,
    }
}

fn examine_gpu(gpu: GpuInfo) -> DeviceReport {
    let problem = gpu.usable().err().map(|problem| problem.to_string());
    DeviceReport {
        device: format!("gpu:{}", gpu.index),
        name: gpu.name,
        architecture: Some(format!("sm_{}", gpu.capability)),
        memory: Some(gpu.memory),
        checks: match problem {
            None => run_checks(Choice::Gpu(gpu.index)),
            Some(_) => Vec::new(),
        },
        problem,
    }
}

fn run_checks(choice: Choice) -> Vec<Finding> {
    let stream = device::open(choice).and_then(|device| device.stream());
    let run = |check: &Check| match &stream {
        Ok(stream) => check.run(stream, Fault::None),
        Err(error) => check.failed(error),
    };
    Check::ALL.iter().map(run).collect()
}
