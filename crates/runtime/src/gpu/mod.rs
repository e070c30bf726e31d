//! NVIDIA GPUs, through `cust`. No other module touches it: its safe API is not all sound.

mod context;
mod driver;
mod faults;
mod pinned;
mod queue;

pub use context::Gpu;
use cust::error::CudaError;
use cust::sys::CUresult;
pub use driver::{DriverVersion, GpuInfo, driver_version, gpus};
pub use queue::GpuQueue;

use crate::{Error, Result};

/// Says what a driver call was for, if it failed.
trait Doing<T> {
    fn doing(self, action: &'static str) -> Result<T>;
}

impl<T> Doing<T> for Result<T, CudaError> {
    #[inline]
    fn doing(self, action: &'static str) -> Result<T> {
        self.map_err(|cause| Error::Driver {
            action,
            cause: cause.to_string(),
        })
    }
}

impl Doing<()> for CUresult {
    fn doing(self, action: &'static str) -> Result<()> {
        if self == CUresult::CUDA_SUCCESS {
            return Ok(());
        }
        let mut text = std::ptr::null();
        // SAFETY: the driver gives a static string, or leaves the pointer null.
        let cause = unsafe {
            let _ = cust::sys::cuGetErrorString(self, &mut text);
            (!text.is_null()).then(|| {
                std::ffi::CStr::from_ptr(text)
                    .to_string_lossy()
                    .into_owned()
            })
        };
        Err(Error::Driver {
            action,
            cause: cause.unwrap_or_else(|| format!("error {}", self as u32)),
        })
    }
}
