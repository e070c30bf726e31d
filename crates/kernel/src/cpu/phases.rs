//! Phases as plain loops.

use core::mem::MaybeUninit;

use super::observer;
use crate::{Plain, Tag, device};

/// Every thread's share of a `PerThread`.
pub struct Values<T, const THREADS: usize>([T; THREADS]);

#[device]
impl<T: Copy, const THREADS: usize> Values<T, THREADS> {
    pub fn splat(value: T) -> Self {
        Self([value; THREADS])
    }

    pub fn of(&mut self, thread: u32) -> &mut T {
        &mut self.0[thread as usize]
    }
}

#[device]
fn phase(tag: Tag, count: u32, mut item: impl FnMut(u32)) {
    for i in 0..count {
        observer::thread(tag, i);
        item(i);
    }
    observer::barrier(tag);
}

#[device]
#[track_caller]
pub fn for_each<const THREADS: usize>(tag: Tag, count: u32, item: impl Fn(u32)) {
    observer::phase(tag);
    phase(tag, count, item);
}

#[device]
#[track_caller]
pub fn for_each_2d<const THREADS: usize>(
    tag: Tag,
    width: u32,
    height: u32,
    item: impl Fn(u32, u32),
) {
    observer::phase(tag);
    for y in 0..height {
        for x in 0..width {
            observer::thread(tag, y.wrapping_mul(width).wrapping_add(x));
            item(x, y);
        }
    }
    observer::barrier(tag);
}

#[device]
pub fn create<T: Copy, const THREADS: usize>(
    tag: Tag,
    value: impl Fn(u32) -> T,
) -> Values<T, THREADS> {
    let mut values = [MaybeUninit::<T>::uninit(); THREADS];
    phase(tag, THREADS as u32, |thread| {
        values[thread as usize] = MaybeUninit::new(value(thread))
    });
    // SAFETY: every element was written.
    Values(unsafe { values.as_ptr().cast::<[T; THREADS]>().read() })
}

#[device]
pub fn with<T, const THREADS: usize>(
    tag: Tag,
    values: &mut Values<T, THREADS>,
    item: impl Fn(u32, &mut T),
) {
    phase(tag, THREADS as u32, |thread| {
        item(thread, &mut values.0[thread as usize])
    });
}

/// Combines in the GPU's order: each thread's items, then a tree in each warp, then the warps.
#[device]
pub fn reduce<T: Plain, const THREADS: usize>(
    tag: Tag,
    count: u32,
    identity: T,
    combine: impl Fn(T, T) -> T,
    value: impl Fn(u32) -> T,
) -> T {
    let mut parts = [identity; THREADS];
    for round in 0..count.div_ceil(THREADS as u32) {
        let first = round * THREADS as u32;
        for thread in 0..(count - first).min(THREADS as u32) {
            observer::thread(tag, first + thread);
            parts[thread as usize] = combine(parts[thread as usize], value(first + thread));
        }
    }
    observer::barrier(tag);
    let mut total = identity;
    for warp in parts.as_chunks_mut::<32>().0 {
        for half in [16, 8, 4, 2, 1] {
            for lane in 0..half {
                warp[lane] = combine(warp[lane], warp[lane + half]);
            }
        }
        total = combine(total, warp[0]);
    }
    total
}

#[device]
pub fn scan<T: Plain, State: Copy, const THREADS: usize>(
    tag: Tag,
    identity: T,
    combine: impl Fn(T, T) -> T,
    value: impl Fn(u32) -> (T, State),
    mut then: impl FnMut(u32, T, State),
) -> T {
    let Values::<_, THREADS>(values) = create(tag, value);
    let mut total = identity;
    phase(tag, THREADS as u32, |thread| {
        let (value, state) = values[thread as usize];
        then(thread, total, state);
        total = combine(total, value);
    });
    total
}
