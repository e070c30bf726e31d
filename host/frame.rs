//! An image in a device's memory.

use warpix_gpu::pixels::Image;
use warpix_gpu::sample::ROW_MULTIPLE;
use warpix_kernel::lanes::LANES_ON;
use warpix_kernel::{In2d, Out2d};
use warpix_runtime::{Buffer2d, Items};

use crate::device::{Result, Stream};
use crate::raster::{Depth, PixelType, Raster, Samples, Size};

/// One image on a stream's device, in the padded rows that the kernels take.
pub struct Frame {
    rows: Buffer2d<u8>,
    size: Size,
    pixel: PixelType,
}

impl Frame {
    /// An image that a kernel has yet to write.
    pub fn new(stream: &Stream, size: Size, pixel: PixelType) -> Result<Self> {
        let multiple = ROW_MULTIPLE as usize * pixel.channels.count();
        let rows = stream.buffer_2d(size.width as usize * pixel.bytes(), size.height, multiple)?;
        Ok(Self { rows, size, pixel })
    }

    /// A copy of `raster` on the device.
    pub fn upload(stream: &Stream, raster: &Raster) -> Result<Self> {
        let mut frame = Self::new(stream, raster.size(), raster.pixel_type())?;
        frame.rows.write(raster.bytes())?;
        Ok(frame)
    }

    /// Waits for the stream, and copies the image to the host.
    pub fn download(&self) -> Result<Raster> {
        let samples = match self.pixel.depth {
            Depth::U8 => Samples::U8(self.rows.download()?),
            Depth::U16 => Samples::U16(self.rows.download()?),
            Depth::F32 => Samples::F32(self.rows.download()?),
        };
        Ok(Raster::new(self.size, self.pixel.channels, samples))
    }

    /// A copy on the same stream.
    pub fn duplicate(&self) -> Result<Self> {
        Ok(Self {
            rows: self.rows.duplicate()?,
            ..*self
        })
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
        self.rows.stream()
    }

    /// Pixels in a row, with its padding.
    pub fn padded_width(&self) -> u32 {
        self.view().width() / self.pixel.bytes() as u32
    }

    /// The image as a kernel's input.
    pub fn view(&self) -> In2d<'_, u8> {
        self.rows.view()
    }

    /// The image as the input of a kernel that takes any channels.
    pub fn image(&self) -> Image<'_> {
        Image {
            rows: self.view(),
            width: self.size.width,
            channels: self.pixel.channels.count() as u32,
        }
    }

    /// The launch that gives each lane a group of pixels, row by row.
    pub fn groups(&self) -> Items {
        let groups = (self.size.width * self.pixel.depth.bytes() as u32).div_ceil(16);
        Items::new_2d(
            groups.div_ceil(self.stream().pick(LANES_ON)),
            self.size.height,
        )
    }

    /// The image as a kernel's output.
    pub fn view_mut(&mut self) -> Out2d<'_, u8> {
        self.rows.view_mut()
    }
}
