//! A GPU or the CPU.

use std::str::FromStr;
use std::sync::Arc;

use crate::backend::Backend;
use crate::cpu::CpuQueue;
use crate::failing::{Fuse, Fused};
use crate::gpu::{Gpu, GpuQueue};
use crate::{Program, Result, Stream};

/// Which device to use, as a user names it: `auto`, `cpu`, `gpu` or `gpu:N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Choice {
    /// The first GPU if it works, and otherwise the CPU.
    #[default]
    Auto,
    /// The CPU.
    Cpu,
    /// The GPU of this number, from 0.
    Gpu(u32),
}

impl FromStr for Choice {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.trim().to_ascii_lowercase().as_str() {
            "auto" => Ok(Self::Auto),
            "cpu" => Ok(Self::Cpu),
            "gpu" => Ok(Self::Gpu(0)),
            other => match other.strip_prefix("gpu:").map(str::parse) {
                Some(Ok(index)) => Ok(Self::Gpu(index)),
                _ => Err("expected auto, cpu, gpu or gpu:N".into()),
            },
        }
    }
}

/// Where kernels run. Every device gives the same results.
#[derive(Clone)]
pub struct Device {
    kind: Kind,
    fuse: Option<Arc<Fuse>>,
}

#[derive(Clone, Copy)]
enum Kind {
    Cpu,
    Checked,
    Gpu(&'static Gpu, Program),
}

impl Device {
    fn of(kind: Kind) -> Self {
        Self { kind, fuse: None }
    }

    /// The CPU. It runs a launch's blocks on rayon's threads.
    pub fn cpu() -> Self {
        Self::of(Kind::Cpu)
    }

    /// The CPU, watching every access. It is slow, and reports races and reads of unwritten memory.
    pub fn checked() -> Self {
        Self::of(Kind::Checked)
    }

    /// GPU number `index`. The first call starts the driver, which takes a few tenths of a second.
    pub fn gpu(index: u32, program: Program) -> Result<Self> {
        Ok(Self::of(Kind::Gpu(Gpu::open(index)?, program)))
    }

    /// The device that `choice` names.
    pub fn open(choice: Choice, program: Program) -> Result<Self> {
        match choice {
            Choice::Auto => Ok(Self::gpu(0, program).unwrap_or_else(|_| Self::cpu())),
            Choice::Cpu => Ok(Self::cpu()),
            Choice::Gpu(index) => Self::gpu(index, program),
        }
    }

    /// `CPU`, or a GPU's product name.
    pub fn name(&self) -> &'static str {
        match self.kind {
            Kind::Cpu => "CPU",
            Kind::Checked => "CPU (checked)",
            Kind::Gpu(gpu, _) => &gpu.info.name,
        }
    }

    /// Whether this is a GPU.
    pub fn is_gpu(&self) -> bool {
        matches!(self.kind, Kind::Gpu(..))
    }

    /// The bytes that are free in a GPU's memory now. The CPU has no memory of its own.
    pub fn free_memory(&self) -> Result<Option<u64>> {
        match self.kind {
            Kind::Gpu(gpu, _) => gpu.free_memory().map(Some),
            _ => Ok(None),
        }
    }

    /// A new stream. Work on different streams can overlap.
    pub fn stream(&self) -> Result<Stream> {
        let mut backend: Box<dyn Backend> = match self.kind {
            Kind::Cpu => Box::new(CpuQueue::plain()),
            Kind::Checked => Box::new(CpuQueue::checked()),
            Kind::Gpu(gpu, program) => Box::new(GpuQueue::new(gpu, program)?),
        };
        if let Some(fuse) = &self.fuse {
            backend = Box::new(Fused::new(backend, fuse.clone()));
        }
        Ok(Stream::new(self.clone(), backend))
    }

    /// The same device, but its streams fail when `fuse` says. For tests.
    pub fn with_fuse(&self, fuse: &Arc<Fuse>) -> Self {
        Self {
            kind: self.kind,
            fuse: Some(fuse.clone()),
        }
    }
}

impl std::fmt::Debug for Device {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(self.name())
    }
}
