//! Elements in a device's memory.

use std::marker::PhantomData;
use std::ops::Range;

use warpix_kernel::{In, Out, Portable, host};

use crate::backend::{Place, Transfer};
use crate::stream::Memory;
use crate::{Error, Result, Stream, pages};

/// Elements on a stream's device. Kernels reach them through [`view`](Self::view) and
/// [`view_mut`](Self::view_mut).
pub struct Buffer<T> {
    pub(crate) memory: Memory,
    len: u32,
    element: PhantomData<T>,
}

impl Stream {
    /// A buffer of `len` elements that a kernel has yet to write. Until then they hold any value.
    pub fn buffer<T: Portable>(&self, len: usize) -> Result<Buffer<T>> {
        let len = u32::try_from(len).map_err(|_| Error::TooLarge)?;
        Ok(Buffer {
            memory: Memory::new::<T>(self, Place::Device, len.into())?,
            len,
            element: PhantomData,
        })
    }

    /// A buffer of `len` elements whose bytes are all zero.
    pub fn zeroed<T: Portable>(&self, len: usize) -> Result<Buffer<T>> {
        let mut buffer = self.buffer(len)?;
        buffer.zero()?;
        Ok(buffer)
    }

    /// A buffer that holds a copy of `values`.
    pub fn upload<T: Portable>(&self, values: &[T]) -> Result<Buffer<T>> {
        let mut buffer = self.buffer(values.len())?;
        buffer.write(values)?;
        Ok(buffer)
    }
}

/// The host's side of a copy.
pub(crate) fn on_host<T>(values: *const T) -> (Place, u64) {
    (Place::Host, values.expose_provenance() as u64)
}

/// A vector that `transfer` fills from the device, once the stream has finished.
///
/// # Safety
/// The transfer must be valid, and write all `len` elements at the address that it is given.
pub(crate) unsafe fn download<T: Portable>(
    stream: &Stream,
    len: usize,
    transfer: impl FnOnce((Place, u64)) -> Transfer,
) -> Result<Vec<T>> {
    let mut values = Vec::<T>::with_capacity(len);
    let (_, start) = on_host(values.as_ptr());
    pages::prefer_huge(start..start + (len * size_of::<T>()) as u64);
    let (transfer, mut queue) = (transfer(on_host(values.as_mut_ptr())), stream.queue());
    // SAFETY: the vector outlives the wait, and is given its length only once it is written.
    unsafe {
        let copied = queue.backend.copy(transfer);
        queue.finish().and(copied)?;
        values.set_len(len);
    }
    match queue.backend.first_unwritten(transfer) {
        Some(byte) => Err(Error::Unwritten { byte }),
        None => Ok(values),
    }
}

impl<T: Portable> Buffer<T> {
    /// The number of elements.
    pub fn len(&self) -> u32 {
        self.len
    }

    /// Whether there are no elements.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    fn bytes(&self) -> usize {
        self.len as usize * size_of::<T>()
    }

    /// The stream that the buffer belongs to.
    pub fn stream(&self) -> &Stream {
        &self.memory.stream
    }

    /// The buffer as a kernel's input.
    pub fn view(&self) -> In<'_, T> {
        // SAFETY: the memory is ours, and nothing writes it while it is borrowed.
        unsafe { host::view(self.memory.chunk.address, self.len, self.stream().tag()) }
    }

    /// The buffer as a kernel's output.
    pub fn view_mut(&mut self) -> Out<'_, T> {
        // SAFETY: the memory is ours, and no input views it while it is borrowed.
        unsafe { host::view(self.memory.chunk.address, self.len, self.stream().tag()) }
    }

    /// Sets every byte to zero.
    pub fn zero(&mut self) -> Result<()> {
        // SAFETY: the bytes are ours.
        unsafe {
            self.stream()
                .queue()
                .backend
                .zero(self.memory.chunk.address, self.bytes())
        }
    }

    /// Replaces the first elements with `values`.
    ///
    /// # Panics
    /// If they don't fit.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        assert!(
            values.len() <= self.len as usize,
            "{} values don't fit in a buffer of {}",
            values.len(),
            self.len
        );
        let transfer = Transfer::flat(
            on_host(values.as_ptr()),
            self.memory.start(),
            size_of_val(values),
        );
        // SAFETY: the values fit, and the backend is done with them when this returns.
        unsafe { self.stream().queue().backend.copy_borrowed(transfer) }
    }

    /// A copy on the same stream.
    pub fn duplicate(&self) -> Result<Self> {
        let copy = self.stream().buffer(self.len as usize)?;
        let transfer = Transfer::flat(self.memory.start(), copy.memory.start(), self.bytes());
        // SAFETY: both buffers have that size, and belong to this stream.
        unsafe { self.stream().queue().backend.copy(transfer) }?;
        Ok(copy)
    }

    /// Waits for the stream, and copies the elements to the host.
    pub fn download(&self) -> Result<Vec<T>> {
        // SAFETY: it copies all of our elements.
        unsafe {
            download(self.stream(), self.len as usize, |to| {
                Transfer::flat(self.memory.start(), to, self.bytes())
            })
        }
    }

    /// The addresses of the allocation that holds the buffer, as the device's allocator reports them.
    pub fn allocation(&self) -> Result<Range<u64>> {
        self.stream()
            .queue()
            .backend
            .allocation(self.memory.chunk.address)
    }
}
