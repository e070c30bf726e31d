//! Stage 2: finds the decoder's state at the start of every run.
//!
//! A decoder that starts in the wrong state soon falls into step with the right one, as both come
//! to the end of a code at the same bit (Weissenberger and Schmidt, arXiv 2111.09219). So each run
//! is walked from a guess, and then again from where its neighbour ended, until nothing changes.
//!
//! A group starts some runs early, so its own first state is nearly always
//! right at once. Each further pass carries states across one more border between groups.
//!
//! A flat area repeats one short MCU, where a wrong state can stay wrong for ever and the right
//! one would creep on by a run in each round. But a run is a whole number of such MCUs, so all the
//! runs of the area are alike, and all can take the state in which the first of them ends.

use warpix_kernel::prelude::*;

use super::runs::{Bits, Count, Group, State, Walked, first_run, lead};
use super::{Doubt, Doubts, Summary, THREADS};

/// The most rounds in one pass. Photos need about ten.
const MAX_ROUNDS: u32 = 64;

/// One pass. It reads what the pass before made of the groups, unless it `is_first`.
#[kernel(shared = 24 * THREADS, min_blocks = 4)]
pub fn settle(
    block: &mut Block,
    bits: Bits,
    is_first: bool,
    groups_before: In<Walked>,
    groups: Out<Walked>,
    runs: Out<Walked>,
    doubts: Doubts,
) {
    let number = block.x();
    if doubts.any_before(Doubt::Unsettled) || !bits.reaches(number) {
        return;
    }
    let (runs, lead) = (runs.slice(first_run(number), THREADS), lead(number));
    let mut arriving = State::START;
    if !is_first {
        if number > 0 {
            arriving = groups_before.get(number - 1).exit;
        }
        let before = groups_before.get(number);
        if !before.entry.differs(arriving) {
            return block.for_each(1, |_| groups.set(number, before));
        }
    }

    let group = Group::load(block, bits);
    let entries = block.shared::<State>(THREADS);
    let exits = block.shared::<State>(THREADS);
    let counts = block.shared::<Count>(THREADS);
    let intervals = block.shared::<u32>(THREADS);
    let keep = |run: u32, walked: Walked| {
        entries.set(run, walked.entry);
        exits.set(run, walked.exit);
        counts.set(run, walked.count);
    };
    // After the first pass the lead is of no use: it only stands for the state that arrives.
    let first = if is_first { 0 } else { lead };
    block.for_each(THREADS, |run| {
        let unwalked = Walked {
            entry: State::UNKNOWN,
            exit: arriving,
            count: Count::NOTHING,
        };
        let is_new = is_first || run < lead;
        keep(run, if is_new { unwalked } else { runs.get(run) });
        intervals.set(run, group.interval_of(run));
    });

    // Each run takes its state from the last before it that isn't a repeat.
    let sources = block.shared::<u16>(THREADS);
    let as_source = |run: u32| {
        let is_repeat = run >= first.max(1) && group.repeats(run);
        (if is_repeat { 0 } else { run }, ())
    };
    block.scan(0, u32::max, as_source, |run, source, ()| {
        sources.set(run, source as u16);
    });

    let stale = block.shared::<u16>(THREADS);
    for _ in 0..MAX_ROUNDS {
        let update_entry = |run: u32| {
            let entry = match run {
                0 => State::START,
                _ => exits.get(sources.get(run) as u32),
            };
            let is_stale = run >= first && group.has(run) && entry.differs(entries.get(run));
            entries.set(run, entry);
            (is_stale as u32, is_stale)
        };
        // Listing the runs whose state has changed lets them fill whole warps.
        let count = block.scan(
            0,
            u32::wrapping_add,
            update_entry,
            |run, place, is_stale| {
                if is_stale {
                    stale.set(place, run as u16);
                }
            },
        );
        if count == 0 {
            break;
        }
        block.for_each(count, |place| {
            let run = stale.get(place) as u32;
            let entry = entries.get(run);
            let interval = group.enter(run, intervals.get(run), entry);
            keep(run, group.walk(run, interval, entry, |_| {}));
        });
    }

    let is_broken = block.reduce(THREADS, 0, u32::max, |run| {
        (run > lead && group.has(run) && entries.get(run).differs(exits.get(run - 1))) as u32
    });
    let store = |run: u32| {
        if run < lead {
            return (Count::NOTHING, ());
        }
        let (entry, exit, count) = (entries.get(run), exits.get(run), counts.get(run));
        runs.set(run, Walked { entry, exit, count });
        (count, ())
    };
    let count = block.scan(Count::NOTHING, Count::then, store, |_, _, ()| {});
    block.for_each(1, |_| {
        let entry = match is_broken {
            0 => entries.get(lead),
            _ => State::UNKNOWN,
        };
        let exit = exits.get(THREADS - 1);
        groups.set(number, Walked { entry, exit, count });
    });
}
