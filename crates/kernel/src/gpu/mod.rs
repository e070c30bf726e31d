//! The GPU's side of the toolkit: a phase is shared among threads and ends in a barrier.

mod entry;
mod memory;
mod phases;
mod transpose;
mod vector;

pub use entry::*;
pub use memory::*;
pub use phases::*;
pub use transpose::*;
pub use vector::*;

/// Chooses between an operation's AVX2 form and its definition. A GPU runs the definition.
macro_rules! vector {
    (avx2: $avx2:expr, each: $definition:expr $(,)?) => {
        $definition
    };
}
