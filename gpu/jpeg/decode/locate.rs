//! Stage 3: records the bit at which each block starts.
//!
//! If every group starts in the state that the one before it ends in, all states are right, by
//! induction from the first. A prefix sum of the runs' counts then numbers the blocks, and one more
//! walk finds them. It also checks that each restart interval holds the blocks that it should.

use warpix_kernel::prelude::*;

use super::runs::{Bits, Count, Event, Group, State, Walked, first_run, lead};
use super::{Doubt, Doubts, Summary, join};

/// Fills `starts`, in the order of the file.
#[kernel(min_blocks = 4)]
pub fn locate(
    block: &mut Block,
    bits: Bits,
    groups: In<Walked>,
    runs: In<Walked>,
    starts: Out<u32>,
    doubts: Doubts,
) {
    let number = block.x();
    if doubts.any_before(Doubt::Unsettled) {
        return;
    }
    let is_unsettled = block.reduce(groups.len(), 0, u32::max, |group| match group {
        _ if !bits.reaches(group) => 0,
        0 => groups.get(0).entry.differs(State::START) as u32,
        _ => groups.get(group).entry.differs(groups.get(group - 1).exit) as u32,
    }) != 0;
    if number == 0 {
        block.for_each(1, |_| {
            doubts.0.set(Doubt::Unsettled as u32, is_unsettled as u32);
            // No walk sees an empty first interval, or minds data after a last restart marker.
            let (first, last) = (bits.stops.get(0), bits.stops.get(bits.stops.len() - 2));
            doubts.raise_if(first == 0 || last != bits.total(), Doubt::Blocks);
            starts.set(0, 0);
        });
    }
    if is_unsettled || !bits.reaches(number) {
        return;
    }

    let group = Group::load(block, bits);
    let earlier = join(block, number, |group| groups.get(group).count);
    let count = |run: u32| {
        if run < lead(number) || !group.has(run) {
            return (Count::NOTHING, None);
        }
        let walked = runs.get(first_run(number) + run);
        (walked.count, Some(walked.entry))
    };
    block.scan(Count::NOTHING, Count::then, count, |run, before, entry| {
        if let Some(entry) = entry {
            let first = earlier.then(before).blocks;
            let is_clean = locate_in_run(&group, bits, run, entry, first, starts);
            doubts.raise_if(!is_clean, Doubt::Blocks);
        }
    });
}

/// Walks a run that `ended` blocks precede, and says whether its intervals are as they should be.
#[device]
fn locate_in_run(
    group: &Group,
    Bits { stops, rhythm, .. }: Bits,
    run: u32,
    entry: State,
    mut ended: u32,
    starts: Out<u32>,
) -> bool {
    let blocks = starts.len();
    let blocks_up_to = |interval: u32| blocks.min((interval + 1) * rhythm.interval_blocks);
    let interval = group.enter(run, group.interval_of(run), entry);
    let (mut due, mut is_clean) = (blocks_up_to(interval), true);
    group.walk(run, interval, entry, |event| match event {
        Event::BlockEnd { at, stop } => {
            ended += 1;
            if ended < due {
                starts.set(ended, at);
            } else if ended == due {
                // Less than a byte of padding may follow, and after the last block anything.
                is_clean &= at <= stop && (stop - at < 8 || due == blocks);
            }
        }
        Event::Stop { interval } => {
            is_clean &= ended >= due;
            if due < blocks {
                starts.set(due, stops.get(interval));
            }
            (ended, due) = (due, blocks_up_to(interval + 1));
        }
    });
    is_clean
}
