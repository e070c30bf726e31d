//! Decoding less than the whole picture.

use warpix_gpu::jpeg::decode::layout::Layout;

use super::Plan;
use crate::raster::Size;

/// What to make of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// Every pixel.
    Whole,
    /// The picture at half its width and height, to be reduced [`Part::LEAST_REDUCTION`] times or more
    /// in all. It is doubted where fine detail would make that differ from reducing the whole.
    Half,
    /// A rectangle of the picture as it is stored. All the codes of the restart intervals that hold
    /// its rows are checked, which in most files are all that there are.
    Area {
        /// Its top left corner.
        corner: [u32; 2],
        /// Its size.
        size: Size,
    },
}

impl Part {
    /// Under this ratio, a filter bends too much within a block for [`Part::Half`].
    pub const LEAST_REDUCTION: u32 = 12;
}

/// The blocks at the edges also hold padding, so [`Part::Half`] needs them to be few.
const LEAST_SIDE_TO_HALVE: u32 = 256;

impl Plan<'_> {
    /// The plan for only `part`, unless this file must be decoded whole.
    pub fn only(&self, part: Part) -> Option<Self> {
        let layout = &self.layout;
        let is_possible = match part {
            Part::Whole => true,
            // Half of an odd side would end within a pixel.
            Part::Half => {
                let halves = |side: &u32| side.is_multiple_of(2) && *side >= LEAST_SIDE_TO_HALVE;
                layout.components == 3 && layout.sampling[0] <= 2 && layout.size.iter().all(halves)
            }
            Part::Area { corner, size } => {
                let fits = |axis: usize, len: u32| {
                    len > 0 && corner[axis].saturating_add(len) <= layout.size[axis]
                };
                fits(0, size.width) && fits(1, size.height)
            }
        };
        is_possible.then(|| Self {
            part,
            ..self.clone()
        })
    }

    /// The MCUs that the part needs: the first one's column and row, and all as a picture of their own.
    pub(super) fn window(&self) -> ([u32; 2], Layout) {
        /// A pixel takes some of its chroma from this far away.
        const REACH: u32 = 2;
        let Part::Area { corner, size } = self.part else {
            return ([0, 0], self.layout);
        };
        let (whole, sides) = (self.layout, [size.width, size.height]);
        let first = [0, 1].map(|axis| corner[axis].saturating_sub(REACH) / whole.mcu_side(axis));
        let size = [0, 1].map(|axis| {
            whole.size[axis].min(corner[axis] + sides[axis] + REACH)
                - first[axis] * whole.mcu_side(axis)
        });
        (first, Layout { size, ..whole })
    }

    /// The top left pixel of the [`window`](Self::window).
    pub(super) fn window_corner(&self) -> [u32; 2] {
        let (first, layout) = self.window();
        [0, 1].map(|axis| first[axis] * layout.mcu_side(axis))
    }
}
