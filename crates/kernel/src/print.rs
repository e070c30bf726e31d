//! Printing from a kernel.

use core::fmt::{self, Write};

use crate::target;

/// Prints a line to standard output from a kernel, with Rust's own formatting, for debugging.
///
/// Call it inside a phase: code between phases runs once for each thread on a GPU. A GPU's lines
/// appear when the stream is next waited for, in any order. A line is cut off at 255 bytes.
///
/// ```
/// use warpix_kernel::{prelude::*, println};
///
/// #[kernel]
/// fn show(i: Index, values: In<f32>) {
///     println!("item {} is {:.2}", i.x, values.get(i));
/// }
/// # fn main() {}
/// ```
#[macro_export]
macro_rules! println {
    ($($arguments:tt)+) => {
        $crate::print_line(::core::format_args!($($arguments)+))
    };
}

/// Text with a zero after it.
struct Line {
    bytes: [u8; 256],
    len: usize,
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let kept = &text[..text.floor_char_boundary(self.bytes.len() - 1 - self.len)];
        for &byte in kept.as_bytes() {
            self.bytes[self.len] = if byte == 0 { b' ' } else { byte };
            self.len += 1;
        }
        if kept.len() == text.len() {
            Ok(())
        } else {
            Err(fmt::Error)
        }
    }
}

#[doc(hidden)]
pub fn print_line(arguments: fmt::Arguments) {
    let mut line = Line {
        bytes: [0; 256],
        len: 0,
    };
    // An error only says that the line was cut off.
    let _ = line.write_fmt(arguments);
    // SAFETY: the text has no zero in it, and one follows it.
    target::print(unsafe {
        core::ffi::CStr::from_bytes_with_nul_unchecked(&line.bytes[..=line.len])
    });
}
