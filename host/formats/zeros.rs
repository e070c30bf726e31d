//! Zeros at the end of a file's data.
//!
//! A download that stops, or a crash, can leave a file at its full length with zeros for the rest,
//! and most decoders make a picture of them. But zeros are also padding, and what some coders write
//! for a flat area, so each format has its own way to tell.

/// `bytes` with at most `kept` of the zeros that it ends in.
pub(super) fn trimmed(bytes: &[u8], kept: usize) -> &[u8] {
    let zeros = bytes.iter().rev().take_while(|&&byte| byte == 0).count();
    &bytes[..bytes.len() - zeros.saturating_sub(kept)]
}
