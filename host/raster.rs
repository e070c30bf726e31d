//! Pixels in the host's memory, and the types that describe them.

use std::fmt;

/// A width and a height, in pixels.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels in a row.
    pub width: u32,
    /// Rows.
    pub height: u32,
}

impl Size {
    /// `width` by `height`.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    pub const fn area(self) -> u64 {
        self.width as u64 * self.height as u64
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}

/// What a pixel holds. Alpha comes last, and is not premultiplied.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Channels {
    /// Grey.
    Gray = 1,
    /// Grey and alpha.
    GrayAlpha = 2,
    /// Red, green and blue.
    Rgb = 3,
    /// Red, green, blue and alpha.
    Rgba = 4,
}

impl Channels {
    /// Every kind of pixel.
    pub const ALL: [Self; 4] = [Self::Gray, Self::GrayAlpha, Self::Rgb, Self::Rgba];

    /// The channels of a pixel with or without colour and alpha.
    pub const fn new(color: bool, alpha: bool) -> Self {
        Self::ALL[2 * color as usize + alpha as usize]
    }

    /// Samples in a pixel.
    pub const fn count(self) -> usize {
        self as usize
    }

    /// Whether the last sample is alpha.
    pub const fn has_alpha(self) -> bool {
        matches!(self, Self::GrayAlpha | Self::Rgba)
    }

    /// Whether there are three colour samples, not one.
    pub const fn has_color(self) -> bool {
        matches!(self, Self::Rgb | Self::Rgba)
    }
}

/// The type of one sample.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Depth {
    /// 0 to 255.
    U8 = 1,
    /// 0 to 65535.
    U16 = 2,
    /// Full scale is 1, and values may lie beyond it.
    F32 = 4,
}

impl Depth {
    /// Every sample type.
    pub const ALL: [Self; 3] = [Self::U8, Self::U16, Self::F32];

    /// The value of white, and of opaque.
    pub const fn full_scale(self) -> f64 {
        match self {
            Self::U8 => u8::MAX as f64,
            Self::U16 => u16::MAX as f64,
            Self::F32 => 1.0,
        }
    }

    /// Bytes in a sample.
    pub const fn bytes(self) -> usize {
        self as usize
    }
}

/// Channels and depth together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct PixelType {
    /// What a pixel holds.
    pub channels: Channels,
    /// The type of each sample.
    pub depth: Depth,
}

impl PixelType {
    /// Pixels of `channels`, each of `depth`.
    pub const fn new(channels: Channels, depth: Depth) -> Self {
        Self { channels, depth }
    }

    /// All twelve pixel types.
    pub fn all() -> impl Iterator<Item = Self> {
        Depth::ALL
            .into_iter()
            .flat_map(|depth| Channels::ALL.map(|channels| Self { channels, depth }))
    }

    /// The least type that holds both this and `other`.
    pub fn widest(self, other: Self) -> Self {
        let color = self.channels.has_color() || other.channels.has_color();
        let alpha = self.channels.has_alpha() || other.channels.has_alpha();
        Self::new(Channels::new(color, alpha), self.depth.max(other.depth))
    }

    /// Bytes in a pixel.
    pub const fn bytes(self) -> usize {
        self.channels.count() * self.depth.bytes()
    }
}

/// Interleaved samples, row after row, with no gaps.
#[derive(Clone, Debug, PartialEq)]
pub enum Samples {
    /// 8-bit samples.
    U8(Vec<u8>),
    /// 16-bit samples.
    U16(Vec<u16>),
    /// Float samples.
    F32(Vec<f32>),
}

/// An image in the host's memory. Unlike `image::DynamicImage`, it can be grey and float at once.
#[derive(Clone, Debug, PartialEq)]
pub struct Raster {
    size: Size,
    channels: Channels,
    samples: Samples,
}

impl Raster {
    /// Wraps `samples`.
    ///
    /// # Panics
    /// If a side is zero, or the number of samples doesn't match `size` and `channels`.
    pub fn new(size: Size, channels: Channels, samples: Samples) -> Self {
        let raster = Self {
            size,
            channels,
            samples,
        };
        assert!(size.area() > 0, "an image can't be {size}");
        assert_eq!(
            raster.bytes().len() as u64,
            size.area() * raster.pixel_type().bytes() as u64,
            "the samples don't fill {size}"
        );
        raster
    }

    /// An image whose samples are all zero.
    pub fn zeroed(size: Size, pixel: PixelType) -> Self {
        let count = size.area() as usize * pixel.channels.count();
        let samples = match pixel.depth {
            Depth::U8 => Samples::U8(vec![0; count]),
            Depth::U16 => Samples::U16(vec![0; count]),
            Depth::F32 => Samples::F32(vec![0.0; count]),
        };
        Self::new(size, pixel.channels, samples)
    }

    /// The width and height.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The channels and depth.
    pub fn pixel_type(&self) -> PixelType {
        let depth = match self.samples {
            Samples::U8(_) => Depth::U8,
            Samples::U16(_) => Depth::U16,
            Samples::F32(_) => Depth::F32,
        };
        PixelType::new(self.channels, depth)
    }

    /// The samples.
    pub fn samples(&self) -> &Samples {
        &self.samples
    }

    /// Gives up the samples.
    pub fn into_samples(self) -> Samples {
        self.samples
    }

    /// The samples as bytes, in the machine's byte order.
    pub fn bytes(&self) -> &[u8] {
        match &self.samples {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice(samples),
            Samples::F32(samples) => bytemuck::cast_slice(samples),
        }
    }

    /// The samples as bytes, to write.
    pub fn bytes_mut(&mut self) -> &mut [u8] {
        match &mut self.samples {
            Samples::U8(samples) => samples,
            Samples::U16(samples) => bytemuck::cast_slice_mut(samples),
            Samples::F32(samples) => bytemuck::cast_slice_mut(samples),
        }
    }
}
