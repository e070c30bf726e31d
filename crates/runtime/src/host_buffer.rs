//! Host memory that a GPU copies to and from at full speed, while the host goes on.

use std::marker::PhantomData;
use std::ptr::with_exposed_provenance_mut;

use warpix_kernel::Portable;

use crate::backend::{Place, Transfer};
use crate::stream::Memory;
use crate::{Buffer, Result, Stream};

/// Pooled host memory, pinned where the device is a GPU. Its copies are queued like launches, and
/// reaching its elements waits for them.
pub struct HostBuffer<T> {
    memory: Memory,
    len: usize,
    element: PhantomData<T>,
}

impl Stream {
    /// A host buffer of `len` elements, which hold any value.
    pub fn host_buffer<T: Portable>(&self, len: usize) -> Result<HostBuffer<T>> {
        Ok(HostBuffer {
            memory: Memory::new::<T>(self, Place::Host, len as u64)?,
            len,
            element: PhantomData,
        })
    }
}

impl<T: Portable> HostBuffer<T> {
    /// The number of elements.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Keeps at most the first `len` elements.
    pub fn truncate(&mut self, len: usize) {
        self.len = self.len.min(len);
    }

    fn settled(&self) -> Result<*mut [T]> {
        let mut queue = self.memory.stream.queue();
        if queue.finished < self.memory.chunk.busy_until {
            queue.finish()?;
        }
        Ok(std::ptr::slice_from_raw_parts_mut(
            with_exposed_provenance_mut(self.memory.chunk.address as usize),
            self.len,
        ))
    }

    /// The elements. If a copy is queued, this waits for the stream first.
    pub fn read(&self) -> Result<&[T]> {
        // SAFETY: the memory is ours and initialised, and no copy is using it.
        self.settled().map(|elements| unsafe { &*elements })
    }

    /// The elements, to write. If a copy is queued, this waits for the stream first.
    pub fn write(&mut self) -> Result<&mut [T]> {
        // SAFETY: as in `read`.
        self.settled().map(|elements| unsafe { &mut *elements })
    }

    /// Queues a copy of the elements to a new buffer on the device.
    pub fn upload(&mut self) -> Result<Buffer<T>> {
        let buffer = self.memory.stream.buffer(self.len)?;
        self.queue_copy(self.memory.start(), buffer.memory.start())?;
        Ok(buffer)
    }

    fn queue_copy(&mut self, from: (Place, u64), to: (Place, u64)) -> Result<()> {
        let mut queue = self.memory.stream.queue();
        self.memory.chunk.busy_until = queue.finished + 1;
        // SAFETY: both sides are this stream's, with at least our length, and ours is marked busy.
        unsafe {
            queue
                .backend
                .copy(Transfer::flat(from, to, self.len * size_of::<T>()))
        }
    }
}

impl<T: Portable> Buffer<T> {
    /// Queues a copy of the first `len` elements, or all if there are fewer, to a new host buffer.
    /// The checked mode lets it take unwritten ones, as `len` may be a guess at a result's length.
    pub fn start_download(&self, len: usize) -> Result<HostBuffer<T>> {
        let mut copy = self.stream().host_buffer(len.min(self.len() as usize))?;
        copy.queue_copy(self.memory.start(), copy.memory.start())?;
        Ok(copy)
    }
}
