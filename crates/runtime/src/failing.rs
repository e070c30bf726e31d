//! Makes a device fail on purpose, so that a program's recovery can be tested on any machine.

use std::ffi::c_void;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use warpix_kernel::host::Kernel;

use crate::backend::{Backend, Place, Rows, Shape, Transfer};
use crate::{Error, Result};

/// How a device fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Failure {
    /// One command is refused at once. An allocation runs out of memory.
    Refused,
    /// A stream drops its commands from that one to its next wait, which reports it, as after a fault.
    Late,
    /// That command and all later ones fail, on every stream, as when a GPU falls off its bus.
    Lost,
}

/// Counts a device's allocations, copies and launches, and fails one of them.
#[derive(Debug)]
pub struct Fuse {
    failure: Failure,
    blows_at: u64,
    commands: AtomicU64,
}

impl Fuse {
    /// A fuse that lets `commands` through first. [`Device::with_fuse`](crate::Device::with_fuse) fits it.
    pub fn new(commands: u64, failure: Failure) -> Arc<Self> {
        Arc::new(Self {
            failure,
            blows_at: commands,
            commands: AtomicU64::new(0),
        })
    }

    /// Whether the failure has happened.
    pub fn has_blown(&self) -> bool {
        self.commands.load(Ordering::Relaxed) > self.blows_at
    }

    fn stops_next(&self) -> bool {
        let number = self.commands.fetch_add(1, Ordering::Relaxed);
        number == self.blows_at || number > self.blows_at && self.failure == Failure::Lost
    }
}

fn injected() -> Error {
    Error::Driver {
        action: "run a command",
        cause: "an injected failure".into(),
    }
}

pub struct Fused {
    backend: Box<dyn Backend>,
    fuse: Arc<Fuse>,
    dropped_one: bool,
}

impl Fused {
    pub fn new(backend: Box<dyn Backend>, fuse: Arc<Fuse>) -> Self {
        Self {
            backend,
            fuse,
            dropped_one: false,
        }
    }

    fn pass(&mut self, command: impl FnOnce(&mut dyn Backend) -> Result<()>) -> Result<()> {
        // After a real fault, nothing more of the stream runs.
        if self.dropped_one {
            return Ok(());
        }
        if !self.fuse.stops_next() {
            return command(&mut *self.backend);
        }
        self.dropped_one = self.fuse.failure == Failure::Late;
        if self.dropped_one {
            Ok(())
        } else {
            Err(injected())
        }
    }
}

// Each `unsafe` block below passes on its caller's promise.
#[allow(clippy::undocumented_unsafe_blocks)]
impl Backend for Fused {
    fn allocate(&mut self, place: Place, bytes: usize) -> Result<u64> {
        match self.fuse.stops_next().then_some(self.fuse.failure) {
            None => self.backend.allocate(place, bytes),
            Some(Failure::Lost) => Err(injected()),
            Some(_) => Err(Error::OutOfMemory {
                memory: "injected",
                bytes: bytes as u64,
            }),
        }
    }

    unsafe fn free(&mut self, place: Place, address: u64, bytes: usize) {
        unsafe { self.backend.free(place, address, bytes) }
    }

    fn renew(&mut self, address: u64, bytes: usize) {
        self.backend.renew(address, bytes);
    }

    fn mark_padding(&mut self, start: Rows, bytes: usize, rows: usize) {
        self.backend.mark_padding(start, bytes, rows);
    }

    fn first_unwritten(&self, transfer: Transfer) -> Option<usize> {
        self.backend.first_unwritten(transfer)
    }

    fn allocation(&self, address: u64) -> Result<Range<u64>> {
        self.backend.allocation(address)
    }

    unsafe fn copy(&mut self, transfer: Transfer) -> Result<()> {
        self.pass(|backend| unsafe { backend.copy(transfer) })
    }

    unsafe fn copy_borrowed(&mut self, transfer: Transfer) -> Result<()> {
        self.pass(|backend| unsafe { backend.copy_borrowed(transfer) })
    }

    unsafe fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        self.pass(|backend| unsafe { backend.zero(address, bytes) })
    }

    unsafe fn launch(
        &mut self,
        kernel: &'static Kernel,
        shape: Shape,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        self.pass(|backend| unsafe { backend.launch(kernel, shape, arguments) })
    }

    fn finish(&mut self) -> Result<()> {
        let finished = self.backend.finish();
        if std::mem::take(&mut self.dropped_one) {
            Err(injected())
        } else {
            finished
        }
    }
}
