//! Starts the driver, and says why if it can't be used.

use std::ffi::{c_int, c_uint};
use std::fmt;
use std::sync::OnceLock;

use cust::device::{Device, DeviceAttribute};
use cust::sys;

use super::Doing;
use crate::{NoGpu, Result};

/// The newest CUDA that a driver supports.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DriverVersion(u32);

impl fmt::Display for DriverVersion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.0 / 1000, self.0 % 1000 / 10)
    }
}

const OLDEST_DRIVER: DriverVersion = DriverVersion(11_040);
const OLDEST_GPU: u32 = 75;

/// Starts the NVIDIA driver, if that hasn't been done, and gives its version.
pub fn driver_version() -> Result<DriverVersion, NoGpu> {
    static STARTED: OnceLock<Result<DriverVersion, NoGpu>> = OnceLock::new();
    STARTED.get_or_init(start).clone()
}

/// These two calls bypass `cust`, which folds the codes that matter here into "unknown error".
fn start() -> Result<DriverVersion, NoGpu> {
    let mut version = 0;
    // SAFETY: loading the driver runs its initialisers, and the signatures are those of its header.
    let code = unsafe {
        if !sys::is_culib_present() {
            return Err(NoGpu::NoDriver);
        }
        let get_version =
            sys::culib().get::<unsafe extern "C" fn(*mut c_int) -> c_uint>("cuDriverGetVersion");
        let init = sys::culib().get::<unsafe extern "C" fn(c_uint) -> c_uint>("cuInit");
        let (Ok(get_version), Ok(init)) = (get_version, init) else {
            return Err(NoGpu::NoDriver);
        };
        get_version(&mut version);
        init(0)
    };
    let version = DriverVersion(version as u32);
    match code {
        0 if version < OLDEST_DRIVER => Err(NoGpu::OldDriver(version)),
        0 => Ok(version),
        34 => Err(NoGpu::Stub),
        35 => Err(NoGpu::OldDriver(version)),
        100 => Err(NoGpu::NoDevice),
        803 | 804 => Err(NoGpu::Mismatch),
        other => Err(NoGpu::Other(other)),
    }
}

/// One GPU, as the driver describes it.
#[derive(Clone, Debug)]
pub struct GpuInfo {
    /// Its number, from 0.
    pub index: u32,
    /// Its product name.
    pub name: String,
    /// Its compute capability times ten, as in `sm_90`.
    pub capability: u32,
    /// Bytes of memory.
    pub memory: u64,
}

impl GpuInfo {
    /// Whether it can run the kernels.
    pub fn usable(&self) -> Result<(), NoGpu> {
        let too_old = NoGpu::OldGpu {
            name: self.name.clone(),
            capability: self.capability,
        };
        if self.capability < OLDEST_GPU {
            Err(too_old)
        } else {
            Ok(())
        }
    }
}

/// Every GPU that the driver sees.
pub fn gpus() -> Result<Vec<GpuInfo>> {
    driver_version()?;
    let describe = |index| {
        let device = Device::get_device(index)?;
        let major = device.get_attribute(DeviceAttribute::ComputeCapabilityMajor)?;
        let minor = device.get_attribute(DeviceAttribute::ComputeCapabilityMinor)?;
        Ok(GpuInfo {
            index,
            name: device.name()?,
            capability: (10 * major + minor) as u32,
            memory: device.total_memory()? as u64,
        })
    };
    Device::num_devices()
        .and_then(|count| (0..count).map(describe).collect())
        .doing("describe itself")
}
