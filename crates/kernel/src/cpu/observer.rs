//! Tells the runtime's checked mode what a kernel does.

use core::cell::Cell;
use core::panic::Location;
use core::ptr::NonNull;
use std::string::String;

use super::entry::Failure;
use crate::Tag;

/// What a kernel does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic update.
    Atomic,
}

/// Watches the blocks that run on this thread under [`Tag::OBSERVED`].
pub trait Observer {
    /// Thread `index` of the block runs next.
    fn thread(&mut self, index: u32);
    /// A phase has ended, and every thread runs what follows.
    fn barrier(&mut self);
    /// The running thread uses `bytes` at `address`. An error stops the kernel.
    fn access(&mut self, access: Access, address: usize, bytes: usize) -> Result<(), String>;
}

std::thread_local! {
    static CURRENT: Cell<Option<NonNull<dyn Observer>>> = const { Cell::new(None) };
    static PHASE: Cell<Option<&'static Location<'static>>> = const { Cell::new(None) };
}

/// Runs `blocks` with `observer` watching.
pub fn observe<R>(observer: &mut (dyn Observer + 'static), blocks: impl FnOnce() -> R) -> R {
    struct Restore(Option<NonNull<dyn Observer>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            CURRENT.set(self.0);
            PHASE.set(None);
        }
    }
    let _restore = Restore(CURRENT.replace(Some(NonNull::from(observer))));
    blocks()
}

fn notify<R>(tag: Tag, event: impl FnOnce(&mut dyn Observer) -> R) -> R {
    assert!(
        tag == Tag::OBSERVED,
        "a view works only inside a kernel: on the host, download the buffer"
    );
    let mut observer = CURRENT.take().expect("a checked launch has an observer");
    // SAFETY: `observe` holds the only other reference, and it is out of `CURRENT` while in use.
    let result = event(unsafe { observer.as_mut() });
    CURRENT.set(Some(observer));
    result
}

/// Notes where a phase starts, to blame that line for what the toolkit's own closures do in it.
#[inline(always)]
#[track_caller]
pub(crate) fn phase(tag: Tag) {
    if tag != Tag::DIRECT {
        PHASE.set(Some(Location::caller()));
    }
}

#[track_caller]
fn culprit() -> &'static Location<'static> {
    let toolkit = file!().trim_end_matches("cpu/observer.rs");
    match PHASE.get() {
        Some(phase) if Location::caller().file().starts_with(toolkit) => phase,
        _ => Location::caller(),
    }
}

#[inline(always)]
pub(crate) fn thread(tag: Tag, index: u32) {
    #[inline(never)]
    fn report(tag: Tag, index: u32) {
        notify(tag, |observer| observer.thread(index));
    }
    if tag != Tag::DIRECT {
        report(tag, index);
    }
}

#[inline(always)]
pub(crate) fn barrier(tag: Tag) {
    #[inline(never)]
    fn report(tag: Tag) {
        PHASE.set(None);
        notify(tag, |observer| observer.barrier());
    }
    if tag != Tag::DIRECT {
        report(tag);
    }
}

#[inline(always)]
#[track_caller]
pub(crate) fn access<T>(tag: Tag, access: Access, address: *mut T) {
    #[inline(never)]
    #[track_caller]
    fn report(tag: Tag, access: Access, address: usize, bytes: usize) {
        if let Err(message) = notify(tag, |observer| observer.access(access, address, bytes)) {
            Failure::raise(message, culprit());
        }
    }
    if tag != Tag::DIRECT {
        report(tag, access, address.addr(), size_of::<T>());
    }
}
