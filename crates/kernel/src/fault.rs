//! How a kernel stops when a check fails.

use core::fmt;

use crate::target;

/// Why a kernel stopped. On a GPU it travels in the three low bits of a location's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// One of Rust's own panics.
    Panic,
    /// An access outside a view.
    OutOfRange,
    /// A cast to a type that needs more alignment than the view has.
    Misaligned,
    /// More shared memory was taken than the launch gave.
    SharedMemory,
    /// Views whose sizes don't fit together.
    Shape,
    /// An item appended more or less than it measured.
    Measure,
}

impl Cause {
    /// Every cause, by its number.
    pub const ALL: [Self; 6] = [
        Self::Panic,
        Self::OutOfRange,
        Self::Misaligned,
        Self::SharedMemory,
        Self::Shape,
        Self::Measure,
    ];
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Panic => "a panic (the CPU device shows its message)",
            Self::OutOfRange => "index out of range",
            Self::Misaligned => "misaligned access",
            Self::SharedMemory => {
                "out of shared memory: raise `#[kernel(shared = BYTES)]` or `Blocks::with_shared`"
            }
            Self::Shape => "the views' sizes don't fit together",
            Self::Measure => "an item appended more or less than it measured",
        })
    }
}

/// A source location, as the GPU spells it out for the host.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Site {
    /// The line, from 1.
    pub line: u32,
    /// How much of `file` is used.
    pub file_len: u32,
    /// The end of the file's path.
    pub file: [u8; 504],
}

/// Stops the kernel, blaming the caller's line, unless `ok`.
#[inline(always)]
#[track_caller]
pub(crate) fn check(ok: bool, cause: Cause) {
    if !ok {
        target::fail(cause)
    }
}

/// Checks that `start..start + count` lies in `0..len`.
#[inline(always)]
#[track_caller]
pub(crate) fn check_range(start: u32, count: u32, len: u32) {
    check(
        (count <= len) & (start <= len.wrapping_sub(count)),
        Cause::OutOfRange,
    );
}
