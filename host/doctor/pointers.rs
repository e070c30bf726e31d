//! Checks a pointer's width, and its alignment after an `i32`.

use std::fmt::Display;

use warpix_gpu::checks::pointers::{write_after_int, write_one};
use warpix_kernel::{Out, Portable};
use warpix_runtime::Items;

use super::check::{Fault, Measured};
use crate::device::{Result, Stream};

pub fn width(stream: &Stream, fault: Fault) -> Result<Measured> {
    read_back(stream, fault, 1, |out| {
        stream.launch(Items::new(1), write_one(out))
    })
}

pub fn alignment(stream: &Stream, fault: Fault) -> Result<Measured> {
    read_back(stream, fault, 666, |out| {
        stream.launch(Items::new(1), write_after_int(666, out))
    })
}

/// Has `write` put `expected` in the first of two words. The planted fault points it at the second.
fn read_back<T: Portable + PartialEq + Display>(
    stream: &Stream,
    fault: Fault,
    expected: T,
    write: impl FnOnce(Out<T>) -> Result<()>,
) -> Result<Measured> {
    let mut words = stream.zeroed(2)?;
    write(words.view_mut().slice(fault.pick(0, 1), 1))?;
    let found = words.download()?[0];
    Ok(Measured {
        passed: found == expected,
        result: format!("read back {found}"),
    })
}
