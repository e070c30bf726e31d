//! The pixels under some rows of a luma unit. Past the image's edges, the last row and column repeat.

use warpix_kernel::lanes::{Ints, LANES};
use warpix_kernel::prelude::*;

use super::layout::Layout;

/// The rows that are read at once, so that on a GPU their waits for memory overlap. Neither device
/// has registers for more.
pub const ROWS: u32 = PerDevice { gpu: 4, cpu: 2 }.here();

/// For each lane, [`ROWS`] of eight pixels of `C` bytes.
pub struct Patch<'a, const C: usize> {
    /// Each row's first 16 bytes and its last 16, which overlap.
    rows: [[[Ints; 4]; 2]; ROWS as usize],
    /// The image's last column.
    edge: In2d<'a, [u8; C]>,
    /// The image's row at which the patch starts.
    top: Ints,
    /// The image's columns from the patch's first one on.
    columns: Ints,
}

#[device]
impl<'a, const C: usize> Patch<'a, C> {
    /// The pixels from row `first_row` below each lane's corner.
    pub fn read(
        pixels: In2d<'a, u8>,
        layout: Layout,
        corners: [[u32; 2]; LANES as usize],
        first_row: u32,
    ) -> Self {
        let edge = pixels.cast().window(layout.width - 1, 0, 1, layout.height);
        let tops = Ints::from_fn(|lane| (corners[lane][1] + first_row) as i32);
        let columns = Ints::from_fn(|lane| layout.width as i32 - corners[lane][0] as i32);
        // Rows are padded to whole MCUs, so these reads stay in range.
        let (eights, across) = (pixels.cast::<[u64; C]>(), layout.mcu.across);
        let ([left, top], [right, _]) = (corners[0], corners[LANES as usize - 1]);
        let span = (LANES - 1) * across;
        // Lanes nearly always lie side by side, and then share one check of bounds.
        let is_in_line =
            LANES > 1 && right == left + 8 * span && top == corners[LANES as usize - 1][1];
        let split = |row: [[u64; C]; LANES as usize]| {
            [
                Ints::from_quads(|lane| cast([row[lane][0], row[lane][C / 2]])),
                Ints::from_quads(|lane| cast([row[lane][C / 2], row[lane][C - 1]])),
            ]
        };
        let rows = array(|y| {
            let row_below = |top: u32| (top + first_row + y as u32).min(layout.height - 1);
            if is_in_line {
                let line = eights.window(left / 8, row_below(top), span + 1, 1);
                let next_tile = layout.mcu.in_tile() * across;
                unrolled::<{ LANES as usize }>(|lane| {
                    line.prefetch(next_tile + lane as u32 * across, 0)
                });
                if C == 1 {
                    return split(array(|lane| line.get(lane as u32 * across, 0)));
                }
                // Taken as bytes, each quad is one load.
                let bytes = line.row(0).cast::<u8>();
                array(|half| {
                    Ints::from_quads(|lane| {
                        let start = 8 * (lane as u32 * across * C as u32 + half as u32);
                        cast(bytes.slice(start, 16).cast::<[u8; 16]>().get(0))
                    })
                })
            } else {
                split(array(|lane| {
                    eights.get(corners[lane][0] / 8, row_below(corners[lane][1]))
                }))
            }
        });
        Self {
            rows,
            edge,
            top: tops,
            columns,
        }
    }

    /// Row `y`, with each pixel in the low bytes of a lane.
    pub fn row(&self, y: usize) -> [Ints; 8] {
        let pixels = array(|x| match x {
            ..4 => Self::pixel_at(self.rows[y][0], C * x),
            4.. => Self::pixel_at(self.rows[y][1], 16 - C * (8 - x)),
        });
        if !self.columns.less(Ints::splat(8)).any() {
            return pixels;
        }
        let rows = (self.top + y as i32).min(Ints::splat(self.edge.height() as i32 - 1));
        let last = Ints::from_fn(|lane| {
            let pixel = self.edge.get(0, rows.lane(lane) as u32);
            i32::from_le_bytes(array(|k| pixel[k % C]))
        });
        array(|x| {
            Ints::splat(x as i32)
                .less(self.columns)
                .select(pixels[x], last)
        })
    }

    fn pixel_at(words: [Ints; 4], byte: usize) -> Ints {
        let (word, skipped) = (byte / 4, byte as u32 % 4);
        if byte % 4 + C <= 4 {
            words[word] >> (8 * skipped)
        } else {
            words[word].pick_bytes(words[word + 1], 0x3210 + 0x1111 * skipped)
        }
    }
}
