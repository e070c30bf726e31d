//! The filter's table for the kernel that takes any warp.

use warpix_gpu::warp::general::{self, ENTRIES_PER_PIXEL, Entry, warp};
use warpix_runtime::Items;

use super::{MOST_SHRINKING, Mapping};
use crate::frame::Frame;
use crate::ops::surface::{source, target};
use crate::ops::{Context, Filter, Result};

fn entries(filter: Filter) -> Vec<Entry> {
    let last = filter.support() as f32 * ENTRIES_PER_PIXEL as f32;
    let weight =
        |entry: f32| filter.weight(f64::from(entry.min(last)) / f64::from(ENTRIES_PER_PIXEL));
    let entry = |entry: f32| {
        Entry([weight(entry), weight(entry + 1.0) - weight(entry)].map(|value| value as f32))
    };
    (0..=last as u32).map(|index| entry(index as f32)).collect()
}

pub(super) fn launch(
    context: &mut Context,
    frame: &Frame,
    mapping: Mapping,
    out: &mut Frame,
) -> Result<()> {
    let chosen = context.settings.filter;
    let table = context.table(chosen, |stream, &filter| {
        Ok(stream.upload(&entries(filter))?)
    })?;
    let copies = chosen == Filter::Nearest;
    let filter = general::Filter {
        table: table.view(),
        support: chosen.support() as f32,
        widest: if copies { 1.0 } else { MOST_SHRINKING as f32 },
        hard_outline: copies,
    };
    let grid = Items::new_2d(out.size().width, out.size().height);
    Ok(frame.stream().launch(
        grid,
        warp(
            source(frame),
            mapping.to_source,
            mapping.background,
            filter,
            target(out),
        ),
    )?)
}
