//! Rows of elements in a device's memory.

use std::marker::PhantomData;
use std::ops::Range;

use warpix_kernel::{In2d, Out2d, Portable, host};

use crate::backend::{Place, Rows, Transfer};
use crate::buffer::{download, on_host};
use crate::stream::Memory;
use crate::{Error, Result, Stream};

/// Rows on a stream's device, each followed by padding, so that kernels can work in whole vectors.
///
/// Views include the padding, which holds any value. Uploads and downloads leave it out.
pub struct Buffer2d<T> {
    memory: Memory,
    width: u32,
    padded_width: u32,
    height: u32,
    element: PhantomData<T>,
}

impl Stream {
    /// `height` rows of `width` elements, not yet written, each padded to a multiple of `multiple`.
    pub fn buffer_2d<T: Portable>(
        &self,
        width: usize,
        height: u32,
        multiple: usize,
    ) -> Result<Buffer2d<T>> {
        let padded = width.checked_next_multiple_of(multiple.max(1));
        let padded = padded
            .filter(|&padded| padded < i32::MAX as usize / size_of::<T>())
            .ok_or(Error::TooLarge)?;
        let memory = Memory::new::<T>(self, Place::Device, padded as u64 * height as u64)?;
        let buffer = Buffer2d {
            memory,
            width: width as u32,
            padded_width: padded as u32,
            height,
            element: PhantomData,
        };
        let (rows, used) = (buffer.rows(), buffer.row_bytes());
        let padding = Rows {
            address: rows.address + used as u64,
            ..rows
        };
        self.queue()
            .backend
            .mark_padding(padding, rows.pitch - used, height as usize);
        Ok(buffer)
    }
}

impl<T: Portable> Buffer2d<T> {
    /// The stream that the buffer belongs to.
    pub fn stream(&self) -> &Stream {
        &self.memory.stream
    }

    fn rows(&self) -> Rows {
        Rows {
            place: Place::Device,
            address: self.memory.chunk.address,
            pitch: self.padded_width as usize * size_of::<T>(),
        }
    }

    fn row_bytes(&self) -> usize {
        self.width as usize * size_of::<T>()
    }

    fn packed(&self, (place, address): (Place, u64)) -> Rows {
        Rows {
            place,
            address,
            pitch: self.row_bytes(),
        }
    }

    /// Hints that kernels touch only a small part of each row, so that on the CPU the rest need
    /// never be in memory.
    pub fn expect_sparse_use(&mut self) {
        let Rows { address, pitch, .. } = self.rows();
        let end = address + pitch as u64 * u64::from(self.height);
        self.stream().queue().backend.mark_sparse(address..end);
    }

    /// The padded rows as a kernel's input.
    pub fn view(&self) -> In2d<'_, T> {
        // SAFETY: the memory is ours, and nothing writes it while it is borrowed.
        unsafe {
            host::view_2d(
                self.memory.chunk.address,
                self.padded_width,
                self.height,
                self.stream().tag(),
            )
        }
    }

    /// The padded rows as a kernel's output.
    pub fn view_mut(&mut self) -> Out2d<'_, T> {
        // SAFETY: the memory is ours, and no input views it while it is borrowed.
        unsafe {
            host::view_2d(
                self.memory.chunk.address,
                self.padded_width,
                self.height,
                self.stream().tag(),
            )
        }
    }

    /// Replaces all rows with `values`, in which they follow each other without padding.
    ///
    /// # Panics
    /// If `values` has another length.
    pub fn write(&mut self, values: &[T]) -> Result<()> {
        self.write_rows(0..self.height, values)
    }

    /// As [`write`](Self::write), for only `rows`, which must lie inside.
    pub fn write_rows(&mut self, rows: Range<u32>, values: &[T]) -> Result<()> {
        assert_eq!(
            values.len() as u64,
            self.width as u64 * rows.len() as u64,
            "the values must fill the rows"
        );
        let transfer = Transfer {
            from: self.packed(on_host(values.as_ptr())),
            to: self.part([0, rows.start], [self.width, rows.len() as u32]),
            row_bytes: self.row_bytes(),
            rows: rows.len(),
        };
        // SAFETY: the values fill the rows, and the backend is done with them when this returns.
        unsafe { self.stream().queue().backend.copy_borrowed(transfer) }
    }

    /// A copy on the same stream.
    pub fn duplicate(&self) -> Result<Self> {
        let count = self.padded_width as u64 * self.height as u64;
        let memory = Memory::new::<T>(self.stream(), Place::Device, count)?;
        let transfer = Transfer::flat(
            self.memory.start(),
            memory.start(),
            count as usize * size_of::<T>(),
        );
        // SAFETY: both have that size, and belong to this stream.
        unsafe { self.stream().queue().backend.copy(transfer) }?;
        Ok(Self { memory, ..*self })
    }

    /// The rows of the `width` by `height` elements from `x`, `y` on.
    fn part(&self, [x, y]: [u32; 2], [width, height]: [u32; 2]) -> Rows {
        let inside =
            |start: u32, len: u32, limit: u32| u64::from(start) + u64::from(len) <= limit.into();
        assert!(
            inside(x, width, self.width) && inside(y, height, self.height),
            "the part must lie inside the buffer"
        );
        let rows = self.rows();
        let offset = y as usize * rows.pitch + x as usize * size_of::<T>();
        Rows {
            address: rows.address + offset as u64,
            ..rows
        }
    }

    /// Copies a rectangle of `sides` elements from the corner `from` of `source`, to the corner `to`.
    ///
    /// # Panics
    /// If it isn't inside both, or `source` belongs to another stream.
    pub fn copy_part(
        &mut self,
        to: [u32; 2],
        source: &Self,
        from: [u32; 2],
        sides: [u32; 2],
    ) -> Result<()> {
        assert_eq!(
            self.stream().tag(),
            source.stream().tag(),
            "both must be on one stream"
        );
        let transfer = Transfer {
            from: source.part(from, sides),
            to: self.part(to, sides),
            row_bytes: sides[0] as usize * size_of::<T>(),
            rows: sides[1] as usize,
        };
        // SAFETY: both parts are checked, and lie in different buffers of this stream.
        unsafe { self.stream().queue().backend.copy(transfer) }
    }

    /// Waits for the stream, and copies the rows to the host without their padding, as elements of `U`.
    ///
    /// # Panics
    /// If the rows are not a whole number of `U`.
    pub fn download<U: Portable>(&self) -> Result<Vec<U>> {
        self.download_part([0, 0], [self.width, self.height])
    }

    /// As [`download`](Self::download), for a rectangle of `sides` elements, which must lie inside.
    pub fn download_part<U: Portable>(&self, corner: [u32; 2], sides: [u32; 2]) -> Result<Vec<U>> {
        let (from, row_bytes, rows) = (
            self.part(corner, sides),
            sides[0] as usize * size_of::<T>(),
            sides[1] as usize,
        );
        assert!(
            row_bytes.is_multiple_of(size_of::<U>()),
            "a row must be whole elements"
        );
        // SAFETY: it copies all of the part's rows.
        unsafe {
            download(
                self.stream(),
                row_bytes / size_of::<U>() * rows,
                |(place, address)| {
                    let to = Rows {
                        place,
                        address,
                        pitch: row_bytes,
                    };
                    Transfer {
                        from,
                        to,
                        row_bytes,
                        rows,
                    }
                },
            )
        }
    }
}
