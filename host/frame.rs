//! An image in a device's memory.

use std::sync::{Arc, Mutex, OnceLock};

use warpix_gpu::pixels::Image;
use warpix_gpu::sample::ROW_MULTIPLE;
use warpix_kernel::{In2d, Out2d};
use warpix_runtime::Buffer2d;

use crate::device::{Result, Stream};
use crate::raster::{Depth, PixelType, Raster, Samples, Size};

/// Up to this many bytes, the allocator reuses freed memory, which shrinking it would prevent.
const LARGE: usize = 32 << 20;

/// One image on a stream's device, in the padded rows that the kernels take.
pub struct Frame {
    /// Unset for a crop, until a kernel needs its rows aligned.
    rows: OnceLock<Arc<Buffer2d<u8>>>,
    cut: Option<Box<Cut>>,
    size: Size,
    pixel: PixelType,
}

/// Where a crop's pixels are.
struct Cut {
    /// Not a crop itself.
    whole: Frame,
    corner: [u32; 2],
    /// Taken in advance, so that the lack of memory is an error of the crop, and not of a later view.
    spare: Mutex<Option<Buffer2d<u8>>>,
}

fn allocate(stream: &Stream, size: Size, pixel: PixelType) -> Result<Buffer2d<u8>> {
    let multiple = ROW_MULTIPLE as usize * pixel.channels.count();
    stream.buffer_2d(size.width as usize * pixel.bytes(), size.height, multiple)
}

impl Frame {
    /// An image that a kernel has yet to write.
    pub fn new(stream: &Stream, size: Size, pixel: PixelType) -> Result<Self> {
        let rows = Arc::new(allocate(stream, size, pixel)?).into();
        Ok(Self {
            rows,
            cut: None,
            size,
            pixel,
        })
    }

    /// A copy of `raster` on the device.
    pub fn upload(stream: &Stream, raster: &Raster) -> Result<Self> {
        Self::upload_bytes(stream, raster.size(), raster.pixel_type(), raster.bytes())
    }

    /// A copy on the device of `bytes`, which are laid out as a [`Raster`]'s.
    ///
    /// # Panics
    /// If they don't fill `size`.
    pub fn upload_bytes(
        stream: &Stream,
        size: Size,
        pixel: PixelType,
        bytes: &[u8],
    ) -> Result<Self> {
        let mut frame = Self::new(stream, size, pixel)?;
        frame.rows_mut().write(bytes)?;
        Ok(frame)
    }

    /// Moves `raster` to the device. A large one is freed as it goes, so it never exists twice.
    pub fn absorb(stream: &Stream, raster: Raster) -> Result<Self> {
        if raster.bytes().len() <= LARGE {
            return Self::upload(stream, &raster);
        }
        let mut frame = Self::new(stream, raster.size(), raster.pixel_type())?;
        match raster.into_samples() {
            Samples::U8(samples) => frame.drain(samples),
            Samples::U16(samples) => frame.drain(samples),
            Samples::F32(samples) => frame.drain(samples),
        }?;
        Ok(frame)
    }

    /// Goes from the bottom up, since memory can be given back only from a vector's end.
    fn drain<T: bytemuck::Pod>(&mut self, mut samples: Vec<T>) -> Result<()> {
        let height = self.size.height;
        let (band, row_len) = (height.div_ceil(32), samples.len() / height as usize);
        for top in (0..height).step_by(band as usize).rev() {
            let (rows, start) = (top..height.min(top + band), top as usize * row_len);
            (self.rows_mut()).write_rows(rows, bytemuck::cast_slice(&samples[start..]))?;
            samples.truncate(start);
            samples.shrink_to_fit();
        }
        Ok(())
    }

    /// Waits for the stream, and copies the image to the host.
    pub fn download(&self) -> Result<Raster> {
        let (whole, corner) = self.uncropped();
        let (rows, corner, sides) = (whole.rows(), self.in_bytes(corner), self.sides_in_bytes());
        let samples = match self.pixel.depth {
            Depth::U8 => Samples::U8(rows.download_part(corner, sides)?),
            Depth::U16 => Samples::U16(rows.download_part(corner, sides)?),
            Depth::F32 => Samples::F32(rows.download_part(corner, sides)?),
        };
        Ok(Raster::new(self.size, self.pixel.channels, samples))
    }

    /// A copy on the same stream, to write to.
    pub fn duplicate(&self) -> Result<Self> {
        let rows = Arc::new(self.rows().duplicate()?).into();
        Ok(Self {
            rows,
            cut: None,
            ..*self
        })
    }

    /// The same pixels, with no copy. Neither frame can be written while the other lives.
    pub fn share(&self) -> Result<Self> {
        self.crop([0, 0], self.size)
    }

    /// The `size` pixels from `corner` on, shared as by [`share`](Self::share).
    ///
    /// A kernel that takes the [`uncropped`](Self::uncropped) frame reads them where they are. So does
    /// a [`view`](Self::view) of whole rows. Any other view first copies them, once, to aligned rows.
    ///
    /// # Panics
    /// If they don't lie inside the image.
    pub fn crop(&self, corner: [u32; 2], size: Size) -> Result<Self> {
        let inside = corner[0] + size.width <= self.size.width
            && corner[1] + size.height <= self.size.height;
        assert!(inside, "a crop must lie inside the image");
        let (whole, origin) = self.uncropped();
        let whole = Self {
            rows: whole.rows.clone(),
            cut: None,
            ..*whole
        };
        if size == whole.size {
            return Ok(whole);
        }
        let cut = Cut {
            whole,
            corner: [origin[0] + corner[0], origin[1] + corner[1]],
            spare: Some(allocate(self.stream(), size, self.pixel)?).into(),
        };
        Ok(Self {
            rows: OnceLock::new(),
            cut: Some(cut.into()),
            size,
            pixel: self.pixel,
        })
    }

    /// The frame that holds this one's pixels, and their top left corner in it.
    pub fn uncropped(&self) -> (&Self, [u32; 2]) {
        (self.cut.as_ref()).map_or((self, [0, 0]), |cut| (&cut.whole, cut.corner))
    }

    /// Copies `frame`, which has the same pixel type, into this one at `corner`.
    ///
    /// # Panics
    /// If it doesn't fit.
    pub fn paste(&mut self, frame: &Self, corner: [u32; 2]) -> Result<()> {
        assert_eq!(self.pixel, frame.pixel);
        frame.copy_to(self.rows_mut(), corner)
    }

    fn copy_to(&self, rows: &mut Buffer2d<u8>, corner: [u32; 2]) -> Result<()> {
        let (whole, from) = self.uncropped();
        rows.copy_part(
            self.in_bytes(corner),
            whole.rows(),
            self.in_bytes(from),
            self.sides_in_bytes(),
        )
    }

    fn in_bytes(&self, [x, y]: [u32; 2]) -> [u32; 2] {
        [x * self.pixel.bytes() as u32, y]
    }

    fn sides_in_bytes(&self) -> [u32; 2] {
        self.in_bytes([self.size.width, self.size.height])
    }

    fn rows(&self) -> &Buffer2d<u8> {
        self.rows.get_or_init(|| {
            let spare = self
                .cut
                .as_ref()
                .and_then(|cut| cut.spare.lock().ok()?.take());
            let mut rows = spare.expect("a frame without rows is a crop");
            self.copy_to(&mut rows, [0, 0])
                .expect("the device failed to copy a crop");
            Arc::new(rows)
        })
    }

    fn rows_mut(&mut self) -> &mut Buffer2d<u8> {
        self.rows();
        self.cut = None;
        let rows = self.rows.get_mut().and_then(Arc::get_mut);
        rows.expect("a shared frame can't be written: duplicate it first")
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The channels and depth.
    pub fn pixel_type(&self) -> PixelType {
        self.pixel
    }

    /// The stream that the image belongs to.
    pub fn stream(&self) -> &Stream {
        self.uncropped().0.rows().stream()
    }

    /// Pixels in a row, with its padding.
    pub fn padded_width(&self) -> u32 {
        self.view().width() / self.pixel.bytes() as u32
    }

    /// The image as a kernel's input.
    pub fn view(&self) -> In2d<'_, u8> {
        let (whole, [_, top]) = self.uncropped();
        if whole.size.width != self.size.width {
            return self.rows().view();
        }
        let rows = whole.rows().view();
        rows.window(0, top, rows.width(), self.size.height)
    }

    /// The image as the input of a kernel that takes any channels.
    pub fn image(&self) -> Image<'_> {
        Image {
            rows: self.view(),
            width: self.size.width,
            channels: self.pixel.channels.count() as u32,
        }
    }

    /// The image as a kernel's output.
    ///
    /// # Panics
    /// If another frame shares its pixels.
    pub fn view_mut(&mut self) -> Out2d<'_, u8> {
        self.rows_mut().view_mut()
    }
}
