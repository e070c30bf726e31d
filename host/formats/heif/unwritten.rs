//! Tells a file whose end was never written from one that ends in padding.
//!
//! AV1 and HEVC end their data with a set bit, and their decoders take any zeros as more data. So a
//! picture that changes when the zeros do was made from them.

use crate::formats::{Result, boxes, zeros};

/// Decoders read this far ahead.
const SLACK: usize = 4;

/// Whether the `picture` of `file` owes anything to zeros at the end of its coded data.
pub fn feeds_picture<T: PartialEq>(
    file: &[u8],
    picture: &T,
    decode: impl Fn(&[u8]) -> Result<T>,
) -> bool {
    let Some(end) = boxes::end_of_data(file) else {
        return false;
    };
    let start = zeros::trimmed(&file[..end], SLACK).len();
    if start == end {
        return false;
    }
    let with_other_bytes = |from: usize| {
        let mut changed = file.to_vec();
        changed[from..end].fill(0x5A);
        decode(&changed)
    };
    match with_other_bytes(start) {
        Ok(other) => other != *picture,
        // A decoder that minds even the last byte checks padding, and has passed the file's own.
        Err(_) => with_other_bytes(end - 1).is_ok(),
    }
}
