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

    /// The first row of a component's samples. The planes lie one below the other.
    pub fn plane_top(&self, component: u32) -> u32 {
        match component {
            0 => 0,
            _ => self.size[1] + (component - 1) * self.chroma_len(1),
        }
    }

    /// A component's rows of `planes`.
    pub(super) fn plane<'a, S: Space>(
        &self,
        planes: View2d<'a, u8, S>,
        component: u32,
    ) -> View2d<'a, u8, S> {
        let top = self.plane_top(component);
        planes.window(0, top, planes.width(), self.plane_top(component + 1) - top)
    }
}
