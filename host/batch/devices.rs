//! The device for each image.
//!
//! Starting a GPU takes a third of a second. So [`Choice::Auto`] begins on the CPU, starts the GPU
//! in the background once the work ahead is worth that, and moves over when it is ready. JPEGs
//! wait for it. If the GPU then fails an image, the CPU redoes it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use crate::device::{self, Choice, Device, NoGpu};
use crate::formats::Format;

/// How long a GPU takes to start and to stop.
const START_SECONDS: f64 = 0.3;

/// The device that was asked for, or the CPU and perhaps later a GPU.
pub struct Devices {
    first: Device,
    may_start_gpu: bool,
    starter: OnceLock<Option<JoinHandle<()>>>,
    gpu: Arc<OnceLock<device::Result<Device>>>,
    gpu_is_lost: AtomicBool,
}

impl Devices {
    /// Opens the device that work begins on. The error says what is missing.
    pub fn open(choice: Choice) -> Result<Self, device::Error> {
        Ok(match choice {
            Choice::Auto => Self::new(Device::cpu(), true),
            _ => Self::only(device::open(choice)?),
        })
    }

    /// `device` for every image, whose failures are those images' failures.
    pub fn only(device: Device) -> Self {
        Self::new(device, false)
    }

    /// `gpu`, which has started already, and the CPU for whatever it fails.
    pub fn preferring(gpu: Device) -> Self {
        let devices = Self::only(Device::cpu());
        devices.gpu.get_or_init(|| Ok(gpu));
        devices
    }

    fn new(first: Device, may_start_gpu: bool) -> Self {
        Self {
            first,
            may_start_gpu,
            starter: OnceLock::new(),
            gpu: Arc::default(),
            gpu_is_lost: AtomicBool::new(false),
        }
    }

    /// The best device that is ready now, when a GPU could spare each core `seconds_ahead`.
    pub(super) fn best(&self, seconds_ahead: f64, format: Format) -> &Device {
        if !self.may_start_gpu || seconds_ahead <= START_SECONDS {
            // The device stays as it is.
        } else if format == Format::Jpeg {
            // The GPU does JPEG so much faster that the CPU would only be in the driver's way.
            self.gpu.get_or_init(start_gpu);
        } else {
            self.starter.get_or_init(|| {
                let gpu = Arc::clone(&self.gpu);
                let start = move || _ = gpu.get_or_init(start_gpu);
                thread::Builder::new().spawn(start).ok()
            });
        }
        match self.gpu.get() {
            Some(Ok(gpu)) if !self.gpu_is_lost.load(Ordering::Relaxed) => gpu,
            _ => &self.first,
        }
    }

    /// Where to redo an image that `device` failed, if the user left the choice open.
    pub(super) fn after_failure(&self, device: &Device, error: &device::Error) -> Option<&Device> {
        // A full GPU may have room for the next image, but the driver's errors last.
        if matches!(error, device::Error::Driver { .. }) {
            self.gpu_is_lost.store(true, Ordering::Relaxed);
        }
        (!self.is_last_resort(device)).then_some(&self.first)
    }

    /// Whether no other device would redo an image that `device` failed.
    pub(super) fn is_last_resort(&self, device: &Device) -> bool {
        std::ptr::eq(device, &self.first)
    }

    /// Why a GPU that is there, and was worth starting, didn't start.
    pub fn start_error(&self) -> Option<&device::Error> {
        let error = self.gpu.get()?.as_ref().err()?;
        (!matches!(
            error,
            device::Error::NoGpu(NoGpu::NoDriver | NoGpu::NoDevice)
        ))
        .then_some(error)
    }
}

fn start_gpu() -> device::Result<Device> {
    device::open(Choice::Gpu(0))
}

impl Drop for Devices {
    /// A process must not exit while the driver is half loaded.
    fn drop(&mut self) {
        if let Some(starter) = self.starter.take().flatten() {
            let _ = starter.join();
        }
    }
}
