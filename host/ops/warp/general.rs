//! The filter's table for the kernel that takes any warp.

use warpix_gpu::warp::general::{self, warp};
use warpix_kernel::lanes::LANES_ON;
use warpix_kernel::{Quad, cast};
use warpix_runtime::{Buffer, Items};

use super::{MOST_SHRINKING, Mapping, SLIGHT_SHRINKING};
use crate::frame::Frame;
use crate::ops::surface::{source_in_place, target};
use crate::ops::{Context, Filter, Result};

struct Table {
    pieces: Buffer<Quad>,
    first_pieces: [[f32; 4]; 2],
}

fn pieces_per_pixel(filter: Filter) -> u32 {
    match filter {
        Filter::Bilinear | Filter::Bicubic | Filter::Mitchell => 1,
        _ => 32,
    }
}

/// Each piece meets the filter at its ends and its thirds. The last is constant.
fn pieces(filter: Filter) -> Vec<[f32; 4]> {
    let last = filter.support() * f64::from(pieces_per_pixel(filter));
    let piece = |piece: u32| {
        let [a, b, c, d] = [0.0, 1.0, 2.0, 3.0].map(|third| {
            let place = (f64::from(piece) + third / 3.0).min(last);
            filter.weight(place / f64::from(pieces_per_pixel(filter)))
        });
        // Newton's forward differences, multiplied out.
        let (first, second, third) = (b - a, c - 2.0 * b + a, d - a + 3.0 * (b - c));
        let terms = [
            a,
            3.0 * first - 1.5 * second + third,
            4.5 * (second - third),
            4.5 * third,
        ];
        terms.map(|term| term as f32)
    };
    (0..=last as u32).map(piece).collect()
}

pub(super) fn launch(
    context: &mut Context,
    frame: &Frame,
    mapping: Mapping,
    out: &mut Frame,
) -> Result<()> {
    let chosen = context.settings.filter;
    let table = context.table(chosen, |stream, &filter| {
        let pieces = pieces(filter);
        let quads = Vec::from_iter(pieces.iter().copied().map(cast::<_, Quad>));
        Ok(Table {
            pieces: stream.upload(&quads)?,
            first_pieces: [pieces[0], pieces[1]],
        })
    })?;
    let copies = chosen == Filter::Nearest;
    let filter = general::Filter {
        pieces: table.pieces.view(),
        first_pieces: table.first_pieces,
        pieces_per_pixel: pieces_per_pixel(chosen),
        support: chosen.support() as f32,
        // A box that is too narrow would skip pixels.
        widens_from: if chosen == Filter::Box {
            1.0
        } else {
            SLIGHT_SHRINKING as f32
        },
        widest: if copies { 1.0 } else { MOST_SHRINKING as f32 },
        hard_outline: copies,
    };
    let grid = Items::new_2d(
        out.size().width.div_ceil(frame.stream().pick(LANES_ON)),
        out.size().height,
    );
    Ok(frame.stream().launch(
        grid,
        warp(
            source_in_place(frame),
            mapping.to_source,
            mapping.background,
            filter,
            target(out),
        ),
    )?)
}
