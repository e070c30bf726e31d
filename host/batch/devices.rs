//! The device for each image.
//!
//! Starting a GPU takes a third of a second. So [`Choice::Auto`] begins on the CPU, starts the GPU
//! in the background once the work ahead is worth that, and moves over when it is ready.

use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use crate::device::{self, Choice, Device};

/// The pixels that one core decodes, processes and encodes while a GPU starts.
const PIXELS_DURING_START: u64 = 25_000_000;

/// The device that was asked for, or the CPU and perhaps later a GPU.
pub struct Devices {
    first: Device,
    may_start_gpu: bool,
    starter: OnceLock<Option<JoinHandle<()>>>,
    gpu: Arc<OnceLock<Device>>,
}

impl Devices {
    /// Opens the device that work begins on. The error says what is missing.
    pub fn open(choice: Choice) -> Result<Self, device::Error> {
        let may_start_gpu = matches!(choice, Choice::Auto);
        Ok(Self {
            first: device::open(if may_start_gpu { Choice::Cpu } else { choice })?,
            may_start_gpu,
            starter: OnceLock::new(),
            gpu: Arc::default(),
        })
    }

    /// The best device that is ready now, when each core still has about `pixels_ahead` to do.
    pub(super) fn best(&self, pixels_ahead: u64) -> &Device {
        if self.may_start_gpu && pixels_ahead > PIXELS_DURING_START {
            self.starter.get_or_init(|| {
                let gpu = Arc::clone(&self.gpu);
                let start = move || {
                    if let Some(device) = device::open(Choice::Auto).ok().filter(Device::is_gpu) {
                        gpu.get_or_init(|| device);
                    }
                };
                thread::Builder::new().spawn(start).ok()
            });
        }
        self.gpu.get().unwrap_or(&self.first)
    }

    /// The device for an image that `device` has no room for, if the user left the choice open.
    pub(super) fn instead_of(&self, device: &Device) -> Option<&Device> {
        (self.may_start_gpu && device.is_gpu()).then_some(&self.first)
    }
}

impl Drop for Devices {
    /// A process must not exit while the driver is half loaded.
    fn drop(&mut self) {
        if let Some(starter) = self.starter.take().flatten() {
            let _ = starter.join();
        }
    }
}
