//! The CPU's side of the toolkit: one thread runs a whole block, and a phase is a loop.

#[macro_use]
pub mod simd;

pub mod entry;
mod memory;
pub mod observer;
mod phases;
mod transpose;
mod vector;

pub use entry::{Task as Start, fail, fail_misaligned, print, run_block, run_items};
pub use memory::*;
pub use phases::*;
pub use transpose::*;
pub use vector::*;
