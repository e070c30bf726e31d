//! Whether the tiled kernel can take a warp, and the shared memory that it then needs.

use glam::{DMat3, DVec2};
use warpix_gpu::warp::local::Local;
use warpix_gpu::warp::texel::Texel;
use warpix_gpu::warp::tile::{MOST_BENDING, SLACK};
use warpix_kernel::Quad;
use warpix_runtime::MAX_SHARED_BYTES;

use super::SLIGHT_SHRINKING;

/// The bytes in one round of a GPU's banks of shared memory.
const BANKS: usize = 128;

/// The most that a [`Local`] can have, anywhere on a canvas.
#[derive(Default)]
struct Extremes {
    slopes: [DVec2; 2],
    scale: f64,
    bend: DVec2,
}

impl Extremes {
    /// There are none if the horizon is near.
    fn of(to_source: DMat3, canvas: DVec2) -> Option<Self> {
        // Bounds are tighter over a smaller area.
        const CELLS: u32 = 8;
        let (mut most, cell) = (Self::default(), canvas / f64::from(CELLS));
        for index in 0..CELLS * CELLS {
            let centre = (DVec2::new((index % CELLS).into(), (index / CELLS).into()) + 0.5) * cell;
            let (local, around) = (Local::at(to_source, centre.into()), (cell / 2.0).into());
            let nearest = 1.0 - local.bending(around);
            (local.in_front && nearest > 0.0).then_some(())?;
            most.bend = most.bend.max(DVec2::from(local.bend).abs() / nearest);
            for (axis, slopes) in most.slopes.iter_mut().enumerate() {
                let steepest = DVec2::from(local.steepest(axis, around));
                (*slopes, most.scale) = (slopes.max(steepest), most.scale.max(steepest.length()));
            }
        }
        Some(most)
    }
}

/// What holds for every tile of a warp.
pub(super) struct Fit {
    /// The texels across and down that hold its rectangle.
    pub staged: [u32; 2],
    pub shared_bytes: u32,
    pub may_widen: bool,
    pub bends: bool,
}

impl Fit {
    /// For `tiles` across and down, and a filter of `taps`. It is the same on every device, so that they round alike.
    pub fn find<T: Texel>(to_source: DMat3, tiles: [u32; 2], taps: u32) -> Option<Self> {
        let tile = DVec2::from(T::TILE.map(f64::from));
        let most = Extremes::of(to_source, DVec2::from(tiles.map(f64::from)) * tile)?;
        let (bending, may_widen) = (most.bend.dot(tile / 2.0), most.scale > SLIGHT_SHRINKING);
        if taps < 2 || bending > MOST_BENDING || most.scale * f64::from(taps) > f64::from(taps + 1)
        {
            return None;
        }

        let [columns, rows] = most.slopes.map(|slopes| {
            let reach = slopes.dot(tile) / (1.0 - bending) + 2.0 * SLACK;
            reach as u32 + 1 + taps + u32::from(may_widen)
        });
        // A rectangle's left edge rounds down to a multiple of 4.
        let [columns, rows] = [columns + 3, rows].map(|side| side.next_multiple_of(4));
        // Neighbouring lanes should read from different banks, whether they go along a row or down a column.
        let [in_banks, in_quad] =
            [BANKS, size_of::<Quad>()].map(|bytes| (bytes / size_of::<T>()) as u32);
        let pitch = if 3.0 * most.slopes[0].x > most.slopes[1].x {
            columns.next_multiple_of(in_banks)
        } else {
            ((columns / in_quad) | 1) * in_quad
        };
        let waiting = if T::WAITS { T::TILE[0] * T::TILE[1] } else { 0 };
        let shared_bytes = (pitch * rows + waiting) * size_of::<T>() as u32;
        (shared_bytes <= MAX_SHARED_BYTES.gpu).then_some(Self {
            staged: [pitch, rows],
            shared_bytes,
            may_widen,
            bends: bending > 0.0,
        })
    }
}
