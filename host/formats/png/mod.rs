//! PNG and APNG.

mod chunks;
mod decode;
mod encode;

pub(super) use decode::{decode, probe};
pub(super) use encode::encode;
