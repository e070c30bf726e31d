//! What a stream needs from a device.

use std::ffi::c_void;
use std::ops::Range;

use warpix_kernel::host::Kernel;

use crate::Result;

/// Where memory is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Where kernels reach it.
    Device,
    /// On the host: pinned, if a backend allocated it for a GPU.
    Host,
}

/// One side of a copy.
#[derive(Clone, Copy)]
pub struct Rows {
    pub place: Place,
    pub address: u64,
    /// Bytes from one row to the next.
    pub pitch: usize,
}

impl Rows {
    pub fn start_of(self, row: usize) -> usize {
        self.address as usize + row * self.pitch
    }
}

/// A copy of `rows` rows of `row_bytes`.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub from: Rows,
    pub to: Rows,
    pub row_bytes: usize,
    pub rows: usize,
}

impl Transfer {
    pub fn flat(from: (Place, u64), to: (Place, u64), bytes: usize) -> Self {
        let row = |(place, address)| Rows {
            place,
            address,
            pitch: bytes,
        };
        Self {
            from: row(from),
            to: row(to),
            row_bytes: bytes,
            rows: 1,
        }
    }
}

/// The size of a launch.
#[derive(Clone, Copy)]
pub struct Shape {
    pub width: u32,
    pub height: u32,
    pub unit: Unit,
    pub shared_bytes: u32,
}

/// What a [`Shape`] counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Unit {
    Item,
    Block,
}

/// One stream's queue. It runs commands in order, now or later.
pub trait Backend: Send {
    /// Memory aligned to 256 bytes. On the host it is initialised.
    fn allocate(&mut self, place: Place, bytes: usize) -> Result<u64>;

    /// Frees an allocation, once the queue is done with it.
    ///
    /// # Safety
    /// It must come from `allocate`, with this place and size, and not be used again.
    unsafe fn free(&mut self, place: Place, address: u64, bytes: usize);

    /// An allocation starts a new life as a buffer of `bytes`, with nothing written.
    fn renew(&mut self, _address: u64, _bytes: usize) {}

    /// These bytes of each row are padding, which kernels may read without writing it first.
    fn mark_padding(&mut self, _start: Rows, _bytes: usize, _rows: usize) {}

    /// The first byte that nothing has written among those that `transfer` takes from the device.
    /// Only the checked mode knows of any.
    fn first_unwritten(&self, _transfer: Transfer) -> Option<usize> {
        None
    }

    /// Most of these bytes will never be touched.
    fn mark_sparse(&mut self, _memory: Range<u64>) {}

    /// The allocation that holds `address`, as the allocator knows it.
    fn allocation(&self, address: u64) -> Result<Range<u64>>;

    /// # Safety
    /// Both sides must stay valid until `finish`.
    unsafe fn copy(&mut self, transfer: Transfer) -> Result<()>;

    /// A copy from the host that is done reading its source when this returns.
    ///
    /// # Safety
    /// The source must be valid now, and the other side until `finish`.
    unsafe fn copy_borrowed(&mut self, transfer: Transfer) -> Result<()> {
        // SAFETY: this default is for a backend that copies at once.
        unsafe { self.copy(transfer) }
    }

    /// # Safety
    /// The bytes must lie in a device allocation.
    unsafe fn zero(&mut self, address: u64, bytes: usize) -> Result<()>;

    /// # Safety
    /// `arguments[1..]` must be those of a `Launch` of `kernel`, with views of this queue's memory.
    /// `arguments[0]` is free for the backend's use.
    unsafe fn launch(
        &mut self,
        kernel: &'static Kernel,
        shape: Shape,
        arguments: &mut [*mut c_void],
    ) -> Result<()>;

    /// Waits for every command, and reports the first kernel that failed since the last call.
    fn finish(&mut self) -> Result<()>;
}
