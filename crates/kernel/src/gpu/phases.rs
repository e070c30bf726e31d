//! Phases: thread `t` takes items `t`, `t + THREADS` and so on, and a barrier follows.

use core::arch::{asm, global_asm, nvptx};
use core::hint::assert_unchecked;

use super::{SharedAddress, load_shared, store_shared};
use crate::{Plain, Tag, device, unrolled};

/// This thread's share of a `PerThread`.
pub struct Values<T, const THREADS: usize>(T);

#[device]
impl<T: Copy, const THREADS: usize> Values<T, THREADS> {
    pub fn splat(value: T) -> Self {
        Self(value)
    }

    /// `thread` must be the one that is running.
    pub fn of(&mut self, _thread: u32) -> &mut T {
        &mut self.0
    }
}

// Where warps leave their totals: 32 warps of at most 64 bytes.
global_asm!(".shared .align 16 .b8 warpix_totals[2048];");

#[inline(always)]
pub fn thread<const THREADS: usize>() -> u32 {
    // SAFETY: the runtime launches `THREADS` threads in a row.
    unsafe {
        let thread = nvptx::_thread_idx_x() as u32;
        assert_unchecked(thread < THREADS as u32);
        thread
    }
}

#[inline(always)]
pub fn barrier() {
    // SAFETY: phases can't nest, so every thread that is still running gets here.
    unsafe { nvptx::_syncthreads() }
}

#[inline(always)]
fn share<const THREADS: usize>(count: u32, mut item: impl FnMut(u32)) {
    let mut i: u32;
    // Reading it afresh stops the compiler from keeping one phase's addresses in registers for the next.
    // SAFETY: as in `thread`.
    unsafe {
        asm!("mov.u32 {}, %tid.x;", out(reg32) i, options(nomem, nostack));
        assert_unchecked(i < THREADS as u32);
    }
    while i < count {
        item(i);
        i = i.saturating_add(THREADS as u32);
    }
}

#[device]
pub fn for_each<const THREADS: usize>(_: Tag, count: u32, item: impl Fn(u32)) {
    share::<THREADS>(count, item);
    barrier();
}

#[device]
pub fn for_each_2d<const THREADS: usize>(
    tag: Tag,
    width: u32,
    height: u32,
    item: impl Fn(u32, u32),
) {
    // SAFETY: there is an item only if the width is not 0, and it lies in one of the rows.
    for_each::<THREADS>(tag, width.wrapping_mul(height), |i| unsafe {
        assert_unchecked(width != 0);
        assert_unchecked(i / width < height);
        item(i % width, i / width);
    });
}

#[device]
pub fn create<T, const THREADS: usize>(_: Tag, value: impl Fn(u32) -> T) -> Values<T, THREADS> {
    let value = value(thread::<THREADS>());
    barrier();
    Values(value)
}

#[device]
pub fn with<T, const THREADS: usize>(
    _: Tag,
    values: &mut Values<T, THREADS>,
    item: impl Fn(u32, &mut T),
) {
    item(thread::<THREADS>(), &mut values.0);
    barrier();
}

/// The value of another lane of this warp: `by` lanes below if `UP`, and otherwise above.
#[device]
fn shuffle<T: Plain, const UP: bool>(mut value: T, by: u32) -> T {
    let words = (&raw mut value).cast::<u32>();
    // SAFETY: `T` is whole words, and the whole warp runs this.
    unrolled::<16>(|k| unsafe {
        if k < size_of::<T>() / 4 {
            let mut word = words.add(k).read_unaligned();
            if UP {
                asm!("shfl.sync.up.b32 {0}, {0}, {1}, 0, -1;", inout(reg32) word, in(reg32) by, options(nostack));
            } else {
                asm!("shfl.sync.down.b32 {0}, {0}, {1}, 31, -1;", inout(reg32) word, in(reg32) by, options(nostack));
            }
            words.add(k).write_unaligned(word);
        }
    });
    value
}

/// Publishes each warp's total from its lane `holder`, and then visits the totals in order.
#[device]
fn exchange<T: Plain, const THREADS: usize>(total: T, holder: u32, mut visit: impl FnMut(u32, T)) {
    let (thread, totals): (u32, u32);
    thread = self::thread::<THREADS>();
    // SAFETY: `warpix_totals` has room for a `T` from each warp, and the last phase has ended.
    unsafe {
        asm!("mov.u32 {}, warpix_totals;", out(reg32) totals, options(pure, nomem, nostack));
        let place = |warp: u32| SharedAddress(totals + warp * size_of::<T>() as u32);
        if thread % 32 == holder {
            store_shared(place(thread / 32), Tag::DIRECT, total);
        }
        barrier();
        for warp in 0..THREADS as u32 / 32 {
            visit(warp, load_shared(place(warp), Tag::DIRECT));
        }
    }
}

#[device]
pub fn reduce<T: Plain, const THREADS: usize>(
    _: Tag,
    count: u32,
    identity: T,
    combine: impl Fn(T, T) -> T,
    value: impl Fn(u32) -> T,
) -> T {
    let (mut part, mut total) = (identity, identity);
    share::<THREADS>(count, |i| part = combine(part, value(i)));
    unrolled::<5>(|step| part = combine(part, shuffle::<T, false>(part, 16 >> step)));
    exchange::<T, THREADS>(part, 0, |_, part| total = combine(total, part));
    barrier();
    total
}

#[device]
pub fn scan<T: Plain, State, const THREADS: usize>(
    _: Tag,
    identity: T,
    combine: impl Fn(T, T) -> T,
    value: impl Fn(u32) -> (T, State),
    mut then: impl FnMut(u32, T, State),
) -> T {
    let thread = thread::<THREADS>();
    let (mut so_far, state) = value(thread);
    let from_below = |value: T, by: u32| {
        let below = shuffle::<T, true>(value, by);
        if thread % 32 >= by { below } else { identity }
    };
    unrolled::<5>(|step| so_far = combine(from_below(so_far, 1 << step), so_far));
    let in_warp = from_below(so_far, 1);
    let (mut before_warp, mut total) = (identity, identity);
    exchange::<T, THREADS>(so_far, 31, |warp, part| {
        if warp == thread / 32 {
            before_warp = total;
        }
        total = combine(total, part);
    });
    then(thread, combine(before_warp, in_warp), state);
    barrier();
    total
}
