//! How an image is cut up: units make an MCU, MCUs make a tile, and tiles make a chunk.

use warpix_kernel::prelude::*;

/// The units that are in shared memory at once. Every kind of MCU divides it.
pub const TILE_UNITS: u32 = 192;

/// A GPU needs many chunks to keep busy. The CPU wants few, since each has a fixed cost.
pub const TILES_IN_CHUNK: PerDevice<u32> = PerDevice { gpu: 1, cpu: 16 };

/// The shape of an MCU: its luma units in rows, and then one unit for each channel of chroma.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mcu {
    /// Luma units side by side.
    pub across: u32,
    /// Rows of luma units.
    pub down: u32,
    /// 1 for grey, and 3 for colour.
    pub channels: u32,
}

#[device]
impl Mcu {
    /// Its units of luma.
    pub const fn luma_units(self) -> u32 {
        self.across * self.down
    }

    /// All its units.
    pub const fn units(self) -> u32 {
        self.luma_units() + self.channels - 1
    }

    /// How many are in a tile.
    pub const fn in_tile(self) -> u32 {
        TILE_UNITS / self.units()
    }

    /// How many a tile codes. Its first is the last of the tile before, and only predicts the next.
    pub const fn coded_in_tile(self) -> u32 {
        self.in_tile() - 1
    }

    /// How many classes of tables it uses.
    pub const fn classes(self) -> u32 {
        self.class(self.units() - 1) + 1
    }

    /// Which tables its unit `unit` uses: 0 for luma, and 1 for chroma.
    pub const fn class(self, unit: u32) -> u32 {
        (unit >= self.luma_units()) as u32
    }
}

/// An image as rows of MCUs.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// The shape of each.
    pub mcu: Mcu,
    /// The image's width, in pixels.
    pub width: u32,
    /// Its height.
    pub height: u32,
}

#[device]
impl Layout {
    fn mcus_across(self) -> u32 {
        self.width.div_ceil(8 * self.mcu.across).max(1)
    }

    /// The number of MCUs.
    pub fn mcus(self) -> u32 {
        self.mcus_across() * self.height.div_ceil(8 * self.mcu.down)
    }

    /// The top left pixel of luma unit `unit` of MCU `index`. It may lie outside the image.
    pub(super) fn corner(self, index: u32, unit: u32) -> [u32; 2] {
        let Mcu { across, down, .. } = self.mcu;
        [
            8 * (index % self.mcus_across() * across + unit % across),
            8 * (index / self.mcus_across() * down + unit / across),
        ]
    }

    /// Whether any luma unit lies wholly outside the image.
    pub(super) fn has_outside_units(self) -> bool {
        !self.width.div_ceil(8).is_multiple_of(self.mcu.across)
            || !self.height.div_ceil(8).is_multiple_of(self.mcu.down)
    }
}
