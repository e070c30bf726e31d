//! Turns a kernel's panic on the CPU into an error with its file and line.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use warpix_kernel::host::{Failure, Kernel};

use crate::{Error, Result};

thread_local! {
    static RUNNING: Cell<Option<&'static Kernel>> = const { Cell::new(None) };
    static PANIC: Cell<Option<Error>> = const { Cell::new(None) };
}

fn failed(kernel: &Kernel, location: Option<&panic::Location>, message: &str) -> Error {
    let (file, line) = location.map_or(("an unknown file", 0), |location| {
        (location.file(), location.line())
    });
    Error::Kernel {
        kernel: kernel.name,
        file: file.into(),
        line,
        message: message.into(),
    }
}

/// Only a panic hook learns the location. Ours passes on every panic that is not a kernel's.
fn install_hook() {
    let previous = panic::take_hook();
    panic::set_hook(Box::new(move |info| match RUNNING.get() {
        Some(kernel) => PANIC.set(Some(failed(
            kernel,
            info.location(),
            info.payload_as_str().unwrap_or("a panic"),
        ))),
        None => previous(info),
    }));
}

pub fn catch(kernel: &'static Kernel, block: impl FnOnce()) -> Result<()> {
    static HOOK: Once = Once::new();
    HOOK.call_once(install_hook);

    RUNNING.set(Some(kernel));
    let outcome = panic::catch_unwind(AssertUnwindSafe(block));
    RUNNING.set(None);
    outcome.map_err(|payload| match payload.downcast::<Failure>() {
        Ok(failure) => failed(kernel, Some(failure.location), &failure.message),
        Err(_) => PANIC
            .take()
            .unwrap_or_else(|| failed(kernel, None, "a panic")),
    })
}
