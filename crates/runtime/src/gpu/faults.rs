//! Learns which launch failed, and where.
//!
//! Each launch gets a slot in pinned host memory. A failing thread stores the address of its source
//! location there and exits, so a launch that succeeds costs nothing, and the context survives.

use std::ptr::NonNull;

use warpix_kernel::host::Kernel;
use warpix_kernel::{Cause, Site};

use super::Doing;
use crate::Result;

/// Launches between two waits. It is past the depth of the driver's own queue.
const SLOTS: usize = 4096;

#[repr(C)]
struct Mailbox {
    slots: [u64; SLOTS],
    site: Site,
}

pub struct Faults {
    mailbox: NonNull<Mailbox>,
    launched: Vec<&'static Kernel>,
}

// SAFETY: the mailbox is ours alone.
unsafe impl Send for Faults {}

pub struct Fault {
    pub kernel: &'static Kernel,
    pub cause: Cause,
    /// The device's address of a `Location`.
    pub location: u64,
}

impl Faults {
    /// The GPU must be entered, here and when this is dropped.
    pub fn new() -> Result<Self> {
        // SAFETY: the memory is zeroed before use.
        let mailbox = unsafe {
            let mailbox = cust::memory::cuda_malloc_locked::<Mailbox>(1).doing("pin memory")?;
            mailbox.write_bytes(0, 1);
            NonNull::new_unchecked(mailbox)
        };
        Ok(Self {
            mailbox,
            launched: Vec::with_capacity(SLOTS),
        })
    }

    pub fn is_full(&self) -> bool {
        self.launched.len() == SLOTS
    }

    fn slot(&self, index: usize) -> *mut u64 {
        assert!(index < SLOTS);
        self.mailbox.as_ptr().cast::<u64>().wrapping_add(index)
    }

    /// The slot for a launch of `kernel`. Host and GPU know pinned memory by the same address.
    #[inline]
    pub fn next_slot(&mut self, kernel: &'static Kernel) -> u64 {
        self.launched.push(kernel);
        self.slot(self.launched.len() - 1).expose_provenance() as u64
    }

    /// The first fault, if any. It frees every slot, so the stream must have finished.
    pub fn take_first(&mut self) -> Option<Fault> {
        let mut first = None;
        for (index, &kernel) in self.launched.iter().enumerate() {
            // SAFETY: the slot is in the mailbox, and the GPU is done with it.
            let report = unsafe { self.slot(index).replace(0) };
            if report != 0 && first.is_none() {
                let cause = Cause::ALL
                    .get(report as usize % 8)
                    .copied()
                    .unwrap_or(Cause::Panic);
                first = Some(Fault {
                    kernel,
                    cause,
                    location: report & !7,
                });
            }
        }
        self.launched.clear();
        first
    }

    /// Where the GPU can spell out a location.
    pub fn site(&self) -> *mut Site {
        // SAFETY: the mailbox is allocated.
        unsafe { &raw mut (*self.mailbox.as_ptr()).site }
    }
}

impl Drop for Faults {
    fn drop(&mut self) {
        // SAFETY: the queue waits for its stream before it drops this.
        let _ = unsafe { cust::memory::cuda_free_locked(self.mailbox.as_ptr()) };
    }
}
