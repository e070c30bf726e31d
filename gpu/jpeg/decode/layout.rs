//! Where an image's blocks lie, in the file and in memory.
//!
//! The file holds minimum coded units (MCUs), row by row. Each is one or more blocks of luma and,
//! in colour, one block of Cb and one of Cr that cover the same pixels.

use warpix_kernel::prelude::*;

/// An image's size and sampling. Component 0 is luma, 1 is Cb and 2 is Cr.
#[derive(Clone, Copy, Debug, Portable)]
#[repr(C)]
pub struct Layout {
    /// Pixels across and down.
    pub size: [u32; 2],
    /// Blocks of luma across and down an MCU: 1, 2 or 4.
    pub sampling: [u32; 2],
    /// 1 for grey, or 3.
    pub components: u32,
    /// MCUs from one restart to the next, or all of them.
    pub interval: u32,
    /// A plane keeps its row `y` at `y & ring`. All ones keep every row.
    pub ring: u32,
}

/// One component's samples.
#[derive(Clone, Copy)]
pub(super) struct Plane<'a> {
    /// The rows that are kept.
    pub held: Out2d<'a, u8>,
    /// The number of all its rows.
    pub rows: u32,
    /// See [`Layout::ring`].
    pub ring: u32,
}

#[device]
impl Layout {
    /// Divides by the sampling along `axis`, far sooner than a division would.
    pub(super) fn subsample(&self, axis: usize, count: u32) -> u32 {
        count >> (self.sampling[axis] / 2)
    }

    /// Samples of chroma along `axis`.
    pub fn chroma_len(&self, axis: usize) -> u32 {
        self.subsample(axis, self.size[axis] + self.sampling[axis] - 1)
    }

    /// MCUs along `axis`.
    pub fn mcus_along(&self, axis: usize) -> u32 {
        self.chroma_len(axis).div_ceil(8)
    }

    /// An MCU's pixels along `axis`.
    pub fn mcu_side(&self, axis: usize) -> u32 {
        8 * self.sampling[axis]
    }

    /// The pixels across and down one sample of a component.
    pub(super) fn span_of(&self, component: u32) -> [u32; 2] {
        match component {
            0 => [1, 1],
            _ => self.sampling,
        }
    }

    /// The planes of the image at [`half`](super::half) its size.
    pub fn halved(&self) -> Self {
        Self {
            size: [self.size[0] / 2, self.size[1] / 2],
            sampling: [1, 1],
            ..*self
        }
    }

    /// MCUs in the image.
    pub fn mcus(&self) -> u32 {
        self.mcus_along(0) * self.mcus_along(1)
    }

    /// Blocks of luma in an MCU.
    pub fn luma_blocks(&self) -> u32 {
        self.sampling[0] * self.sampling[1]
    }

    /// Blocks in an MCU.
    pub fn mcu_blocks(&self) -> u32 {
        self.luma_blocks() + self.components - 1
    }

    /// Blocks in the image.
    pub fn blocks(&self) -> u32 {
        self.mcus() * self.mcu_blocks()
    }

    /// The component of an MCU's block number `block`.
    pub(super) fn component_of(&self, block: u32) -> u32 {
        (block + 1).saturating_sub(self.luma_blocks())
    }

    /// A component's blocks across and down an MCU, and the blocks of the MCU before them.
    pub(super) fn blocks_of(&self, component: u32) -> ([u32; 2], u32) {
        match component {
            0 => (self.sampling, 0),
            _ => ([1, 1], self.luma_blocks() + component - 1),
        }
    }

    /// The rows that a plane of `rows` keeps.
    fn held(&self, rows: u32) -> u32 {
        (rows - 1).min(self.ring) + 1
    }

    /// The first row of a component's samples. The planes lie one below the other.
    pub fn plane_top(&self, component: u32) -> u32 {
        match component {
            0 => 0,
            _ => self.held(self.size[1]) + (component - 1) * self.held(self.chroma_len(1)),
        }
    }

    /// A component's part of `planes`.
    pub(super) fn plane<'a>(&self, planes: Out2d<'a, u8>, component: u32) -> Plane<'a> {
        let rows = match component {
            0 => self.size[1],
            _ => self.chroma_len(1),
        };
        let held = planes.window(
            0,
            self.plane_top(component),
            planes.width(),
            self.held(rows),
        );
        let ring = self.ring;
        Plane { held, rows, ring }
    }
}
