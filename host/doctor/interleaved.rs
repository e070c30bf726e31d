//! Checks that interleaved writes of `i32` and `f64` leave each other alone.

use std::ops::Range;

use warpix_gpu::checks::interleaved::{Pair, WRITTEN, count_wrong, write_both};
use warpix_runtime::Items;

use super::check::{Fault, Measured};
use crate::device::{Result, Stream};

const WIDTH: u32 = 101;
const HEIGHT: u32 = 67;

pub fn measure(stream: &Stream, fault: Fault) -> Result<Measured> {
    let (grid, len) = (Items::new_2d(WIDTH, HEIGHT), (WIDTH * HEIGHT) as usize);
    let (mut ints, mut doubles) = (stream.zeroed::<i32>(len)?, stream.zeroed::<f64>(len)?);
    let (mut pairs, mut wrong) = (stream.zeroed::<Pair>(len)?, stream.zeroed(2)?);

    // The planted fault lays the integers over the doubles.
    let to = doubles.view_mut();
    let to_ints = fault.pick(ints.view_mut(), to.cast()).rows(WIDTH, HEIGHT);
    let to_pairs = pairs.view_mut().rows(WIDTH, HEIGHT);
    stream.launch(grid, write_both(to_ints, to.rows(WIDTH, HEIGHT), to_pairs))?;

    let from = doubles.view();
    let from_ints = fault.pick(ints.view(), from.cast()).rows(WIDTH, HEIGHT);
    let from_pairs = pairs.view().rows(WIDTH, HEIGHT);
    stream.launch(
        grid,
        count_wrong(
            from_ints,
            from.rows(WIDTH, HEIGHT),
            from_pairs,
            wrong.view_mut(),
        ),
    )?;

    let wrong = wrong.download()?;
    let host_agrees = ints.download()? == vec![WRITTEN.int; len]
        && doubles.download()? == vec![WRITTEN.double; len]
        && pairs.download()? == vec![WRITTEN; len];
    let of_ints = fault.pick(ints.allocation()?, doubles.allocation()?);
    let apart = are_aligned_and_disjoint([of_ints, doubles.allocation()?, pairs.allocation()?]);
    Ok(Measured {
        passed: wrong == [0, 0] && host_agrees && apart,
        result: format!(
            "{} wrong i32 and {} wrong f64; the host reads {}; buffers are {}",
            wrong[0],
            wrong[1],
            if host_agrees {
                "1 and 2.0"
            } else {
                "other values"
            },
            if apart {
                "aligned and disjoint"
            } else {
                "misaligned or overlapping"
            },
        ),
    })
}

fn are_aligned_and_disjoint(mut ranges: [Range<u64>; 3]) -> bool {
    ranges.sort_by_key(|range| range.start);
    ranges
        .iter()
        .all(|range| range.start.is_multiple_of(256) && !range.is_empty())
        && ranges
            .array_windows()
            .all(|[low, high]| low.end <= high.start)
}
