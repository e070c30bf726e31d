//! PNG and APNG.

mod chunks;
mod decode;
mod encode;
mod filter;
mod gamma;
mod pieces;

pub(super) use decode::{decode, probe};
pub(super) use encode::encode;
pub(super) use gamma::ColorChunks;
