//! One CUDA stream.

use std::ffi::c_void;
use std::ops::Range;
use std::ptr::{null_mut, with_exposed_provenance_mut};
use std::sync::atomic::{AtomicUsize, Ordering};

use cust::error::CudaError;
use cust::memory::{self, DevicePointer};
use cust::stream::{Stream, StreamFlags};
use cust::sys::{self, CUmemorytype};
use warpix_kernel::Header;
use warpix_kernel::host::Kernel;

use super::context::Compiled;
use super::faults::{Fault, Faults};
use super::{Doing, Gpu, pinned};
use crate::backend::{Backend, Place, Rows, Shape, Transfer, Unit};
use crate::{Error, Program, Result};

pub struct GpuQueue {
    gpu: &'static Gpu,
    program: Program,
    stream: Stream,
    /// By each kernel's number.
    functions: Vec<Option<&'static Compiled>>,
    faults: Faults,
    failure: Option<Error>,
}

// SAFETY: the driver lets any thread use a stream, once it has entered the context.
unsafe impl Send for GpuQueue {}

/// The most rows of blocks that the hardware's grid has.
const GRID_ROWS: u32 = 65_535;

/// Items enough to fill any GPU several times. In a longer row, a thread may take more than one.
const ITEMS_TO_FILL: u32 = 1 << 21;

fn host_pointer(address: u64) -> *mut c_void {
    with_exposed_provenance_mut(address as usize)
}

fn is_pinned(address: u64) -> bool {
    let mut attribute = sys::CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    let mut kind = 0u32;
    // SAFETY: it only writes `kind`, which stays 0 for memory that the driver doesn't know.
    let asked = unsafe {
        sys::cuPointerGetAttributes(1, &mut attribute, &mut (&raw mut kind).cast(), address)
    };
    asked != sys::CUresult::CUDA_SUCCESS || kind != 0
}

impl GpuQueue {
    pub fn new(gpu: &'static Gpu, program: Program) -> Result<Self> {
        gpu.enter()?;
        let stream = Stream::new(StreamFlags::DEFAULT, None).doing("make a stream")?;
        Ok(Self {
            gpu,
            program,
            stream,
            functions: Vec::new(),
            faults: Faults::new()?,
            failure: None,
        })
    }

    #[inline]
    fn function(&mut self, kernel: &'static Kernel) -> Result<&'static Compiled> {
        static NEXT_NUMBER: AtomicUsize = AtomicUsize::new(0);
        let number = *kernel
            .number
            .get_or_init(|| NEXT_NUMBER.fetch_add(1, Ordering::Relaxed));
        if let Some(&Some(function)) = self.functions.get(number) {
            return Ok(function);
        }
        self.functions
            .resize(self.functions.len().max(number + 1), None);
        Ok(self.functions[number].insert(self.gpu.function(self.program, kernel.name)?))
    }

    /// Waits for the stream, and keeps its first failure for `finish`.
    fn wait(&mut self) {
        let waited = self
            .gpu
            .enter()
            .and_then(|()| self.stream.synchronize().doing("finish its work"));
        let fault = self.faults.take_first();
        if self.failure.is_none() {
            self.failure = waited
                .err()
                .or_else(|| fault.map(|fault| self.explain(fault).unwrap_or_else(|error| error)));
        }
    }

    fn explain(
        &self,
        Fault {
            kernel,
            cause,
            mut location,
        }: Fault,
    ) -> Result<Error> {
        let (
            Compiled {
                function: locate, ..
            },
            mut site,
        ) = (
            self.gpu.function(self.program, "warpix_locate")?,
            self.faults.site(),
        );
        // SAFETY: these are the toolkit entry's two parameters, and the site is read once it has run.
        let site = unsafe {
            let arguments = [(&raw mut location).cast(), (&raw mut site).cast()];
            self.stream
                .launch(locate, 1, 1, 0, &arguments)
                .and_then(|()| self.stream.synchronize())
                .doing("locate a panic")?;
            site.read()
        };
        let file = String::from_utf8_lossy(&site.file[..site.file_len as usize]).into_owned();
        Ok(Error::Kernel {
            kernel: kernel.name,
            file,
            line: site.line,
            message: cause.to_string(),
        })
    }
}

impl Backend for GpuQueue {
    fn allocate(&mut self, place: Place, bytes: usize) -> Result<u64> {
        self.gpu.enter()?;
        // SAFETY: any bits are bytes.
        let (memory, result) = unsafe {
            match place {
                Place::Device => (
                    "GPU",
                    memory::cuda_malloc::<u8>(bytes).map(|start| start.as_raw()),
                ),
                Place::Host => (
                    "pinned",
                    pinned::allocate(bytes).map(|start| start.expose_provenance() as u64),
                ),
            }
        };
        match result {
            Err(CudaError::OutOfMemory) => Err(Error::OutOfMemory {
                memory,
                bytes: bytes as u64,
            }),
            other => other.doing("allocate memory"),
        }
    }

    unsafe fn free(&mut self, place: Place, address: u64, bytes: usize) {
        self.wait();
        // SAFETY: the stream is done with it. If the context is lost, so is the memory.
        unsafe {
            match place {
                Place::Device => _ = memory::cuda_free(DevicePointer::<u8>::from_raw(address)),
                Place::Host => pinned::free(host_pointer(address).cast(), bytes),
            }
        }
    }

    fn allocation(&self, address: u64) -> Result<Range<u64>> {
        self.gpu.enter()?;
        let (mut start, mut bytes) = (0, 0);
        // SAFETY: it only writes the two results.
        unsafe { sys::cuMemGetAddressRange_v2(&mut start, &mut bytes, address) }
            .doing("describe an allocation")?;
        Ok(start..start + bytes as u64)
    }

    unsafe fn copy(
        &mut self,
        Transfer {
            from,
            to,
            row_bytes,
            rows,
        }: Transfer,
    ) -> Result<()> {
        if row_bytes == 0 || rows == 0 {
            return Ok(());
        }
        self.gpu.enter_once()?;
        let stream = self.stream.as_inner();
        if from.pitch == row_bytes && to.pitch == row_bytes {
            // SAFETY: the caller vouches for both sides. The driver tells them apart by address.
            return unsafe {
                sys::cuMemcpyAsync(to.address, from.address, row_bytes * rows, stream)
            }
            .doing("copy");
        }
        let kind = |side: Rows| match side.place {
            Place::Device => CUmemorytype::CU_MEMORYTYPE_DEVICE,
            Place::Host => CUmemorytype::CU_MEMORYTYPE_HOST,
        };
        let copy = sys::CUDA_MEMCPY2D {
            srcXInBytes: 0,
            srcY: 0,
            srcMemoryType: kind(from),
            srcHost: host_pointer(from.address),
            srcDevice: from.address,
            srcArray: null_mut(),
            srcPitch: from.pitch,
            dstXInBytes: 0,
            dstY: 0,
            dstMemoryType: kind(to),
            dstHost: host_pointer(to.address),
            dstDevice: to.address,
            dstArray: null_mut(),
            dstPitch: to.pitch,
            WidthInBytes: row_bytes,
            Height: rows,
        };
        // SAFETY: the caller vouches for both sides.
        unsafe { sys::cuMemcpy2DAsync_v2(&copy, stream) }.doing("copy rows")
    }

    unsafe fn copy_borrowed(&mut self, transfer: Transfer) -> Result<()> {
        // SAFETY: the driver stages ordinary memory before it returns, and we wait for pinned memory.
        unsafe { self.copy(transfer) }?;
        if transfer.row_bytes * transfer.rows > 0 && is_pinned(transfer.from.address) {
            self.wait();
        }
        Ok(())
    }

    unsafe fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        self.gpu.enter_once()?;
        // SAFETY: the caller vouches for the bytes.
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, self.stream.as_inner()) }
            .doing("clear a buffer")
    }

    unsafe fn launch(
        &mut self,
        kernel: &'static Kernel,
        shape: Shape,
        arguments: &mut [*mut c_void],
    ) -> Result<()> {
        let Shape {
            width,
            height,
            unit,
            shared_bytes,
        } = shape;
        self.gpu.enter_once()?;
        let Compiled { function, loops } = self.function(kernel)?;
        if self.faults.is_full() {
            self.wait();
        }
        let mut header = Header {
            fault_slot: self.faults.next_slot(kernel),
            width,
            height,
        };
        arguments[0] = (&raw mut header).cast();

        let block = if unit == Unit::Item && height > 1 {
            (32, kernel.threads / 32)
        } else {
            (kernel.threads, 1)
        };
        let turns = if *loops {
            (width / ITEMS_TO_FILL).clamp(1, 8)
        } else {
            1
        };
        let (across, down) = match unit {
            Unit::Item => (width.div_ceil(block.0 * turns), height.div_ceil(block.1)),
            Unit::Block => (width, height),
        };
        let layers = down.div_ceil(GRID_ROWS);
        let grid = (
            across,
            if layers == 1 {
                down
            } else {
                down.div_ceil(layers)
            },
            layers,
        );
        // SAFETY: the build proved that the entry takes a header and these arguments.
        unsafe {
            self.stream
                .launch(function, grid, block, shared_bytes, arguments)
        }
        .doing("launch a kernel")
    }

    fn finish(&mut self) -> Result<()> {
        self.wait();
        self.failure.take().map_or(Ok(()), Err)
    }
}

impl Drop for GpuQueue {
    fn drop(&mut self) {
        self.wait();
    }
}
