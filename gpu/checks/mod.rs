//! A kernel for each of five faults that hand-written CUDA launches suffer in silence.
//!
//! The compiler already rules these faults out. `warpix doctor` runs the kernels to show that the
//! driver and the hardware at hand agree.

pub mod arguments;
pub mod image;
pub mod interleaved;
pub mod pointers;
