//! An ordered queue of copies and launches.

use std::ptr::null_mut;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use warpix_kernel::Tag;
use warpix_kernel::host::Launch;
use warpix_kernel::layout::MAX_ARGUMENTS;

use crate::backend::{Backend, Place, Shape, Unit};
use crate::pool::{Chunk, Pool};
use crate::{Blocks, Device, Error, Items, MAX_SHARED_BYTES, PerDevice, Result};

/// Runs copies and launches in order. A clone is the same stream.
///
/// Calls return before a GPU has done the work. A kernel's failure therefore comes from the next
/// call that waits, [`finish`](Self::finish) or a download, and the CPU does the same.
#[derive(Clone)]
pub struct Stream(Arc<Shared>);

struct Shared {
    device: Device,
    tag: Tag,
    queue: Mutex<Queue>,
}

pub(crate) struct Queue {
    pub backend: Box<dyn Backend>,
    device_pool: Pool,
    host_pool: Pool,
    /// How many times the stream has finished.
    pub finished: u64,
}

/// [`Items`] or [`Blocks`]: the size of a launch.
pub trait Grid {
    #[doc(hidden)]
    fn shape(self) -> Shape;
}

impl Grid for Items {
    fn shape(self) -> Shape {
        Shape {
            width: self.width,
            height: self.height,
            unit: Unit::Item,
            shared_bytes: 0,
        }
    }
}

impl Grid for Blocks {
    fn shape(self) -> Shape {
        Shape {
            width: self.width,
            height: self.height,
            unit: Unit::Block,
            shared_bytes: self.shared,
        }
    }
}

impl Stream {
    pub(crate) fn new(device: Device, backend: Box<dyn Backend>) -> Self {
        static NEXT_TAG: AtomicU32 = AtomicU32::new(Tag::FIRST_STREAM.0);
        let tag = NEXT_TAG.fetch_update(Ordering::Relaxed, Ordering::Relaxed, |tag| {
            tag.checked_add(1)
        });
        let tag = Tag(tag.expect("a process makes fewer than 2^32 streams"));
        let (device_pool, host_pool) = (Pool::new(Place::Device), Pool::new(Place::Host));
        let queue = Mutex::new(Queue {
            backend,
            device_pool,
            host_pool,
            finished: 0,
        });
        Self(Arc::new(Shared { device, tag, queue }))
    }

    /// The device that runs this stream.
    pub fn device(&self) -> &Device {
        &self.0.device
    }

    /// The tuning value that kernels on this stream see.
    pub fn pick<T>(&self, values: PerDevice<T>) -> T {
        if self.device().is_gpu() {
            values.gpu
        } else {
            values.cpu
        }
    }

    /// About how many cores a launch on the CPU would get now, beside those of other streams.
    pub fn spare_cores(&self) -> usize {
        crate::cpu::spare_cores()
    }

    pub(crate) fn tag(&self) -> Tag {
        self.0.tag
    }

    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Queues a kernel: `stream.launch(Items::new(n), add(a.view(), b.view(), sum.view_mut()))`.
    pub fn launch<L: Launch<Grid: Grid>>(&self, grid: L::Grid, mut call: L) -> Result<()> {
        let (kernel, mut shape) = (call.kernel(), grid.shape());
        let refuse = |reason: String| {
            Err(Error::Launch {
                kernel: kernel.name,
                reason,
            })
        };

        let (mut arguments, mut count, mut foreign) = ([null_mut(); 1 + MAX_ARGUMENTS], 1, false);
        let mut push = |argument| {
            arguments[count] = argument;
            count += 1;
        };
        // SAFETY: a `Launch` gives the addresses of its own views' tags.
        let mut check = |tag: *mut Tag| foreign |= unsafe { *tag } != self.tag();
        call.visit(&mut push, &mut check);
        if foreign {
            return refuse("one of its buffers belongs to another stream".into());
        }
        shape.shared_bytes = shape.shared_bytes.saturating_add(kernel.shared);
        let most = self.pick(MAX_SHARED_BYTES);
        if shape.shared_bytes > most {
            return refuse(format!(
                "a block has at most {most} bytes of shared memory, not {}",
                shape.shared_bytes
            ));
        }
        if shape.height > i32::MAX as u32
            || shape.unit == Unit::Block && shape.width > i32::MAX as u32
        {
            return refuse("a side of its grid is past 2^31".into());
        }
        if shape.width == 0 || shape.height == 0 {
            return Ok(());
        }
        // SAFETY: the arguments are the kernel's, and their views are of this stream's buffers.
        unsafe {
            self.queue()
                .backend
                .launch(kernel, shape, &mut arguments[..count])
        }
    }

    /// Waits for all queued work, and reports the first kernel that failed.
    pub fn finish(&self) -> Result<()> {
        self.queue().finish()
    }

    /// The bytes that this stream holds on its device and on the host, in use or kept for reuse.
    pub fn memory_held(&self) -> usize {
        let queue = self.queue();
        queue.device_pool.held() + queue.host_pool.held()
    }

    /// Frees the memory that is kept for reuse.
    pub fn release_memory(&self) {
        self.queue().release_memory();
    }
}

impl Queue {
    pub fn finish(&mut self) -> Result<()> {
        self.finished += 1;
        self.backend.finish()
    }

    fn release_memory(&mut self) {
        self.device_pool.shrink_to(&mut *self.backend, 0);
        self.host_pool.shrink_to(&mut *self.backend, 0);
    }

    fn pool(&mut self, place: Place) -> (&mut Pool, &mut dyn Backend) {
        (
            if place == Place::Device {
                &mut self.device_pool
            } else {
                &mut self.host_pool
            },
            &mut *self.backend,
        )
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.release_memory();
    }
}

/// Memory on loan from a stream's pool.
pub(crate) struct Memory {
    pub stream: Stream,
    pub chunk: Chunk,
    place: Place,
}

impl Memory {
    /// Room for `count` of `T`.
    pub fn new<T: warpix_kernel::Plain>(stream: &Stream, place: Place, count: u64) -> Result<Self> {
        let () = T::PROOF;
        const { assert!(align_of::<T>() <= 256, "a buffer is aligned to 256 bytes") };
        let bytes = count
            .checked_mul(size_of::<T>() as u64)
            .filter(|&bytes| bytes < isize::MAX as u64 / 4);
        let bytes = bytes.ok_or(Error::TooLarge)? as usize;
        let mut queue = stream.queue();
        let (pool, backend) = queue.pool(place);
        let chunk = pool.take(backend, bytes)?;
        if place == Place::Device {
            backend.renew(chunk.address, bytes);
        }
        Ok(Self {
            stream: stream.clone(),
            chunk,
            place,
        })
    }

    pub fn start(&self) -> (Place, u64) {
        (self.place, self.chunk.address)
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        self.stream.queue().pool(self.place).0.give_back(self.chunk);
    }
}
