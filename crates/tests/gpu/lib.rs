//! Kernels that test the toolkit. Those in [`panics`] and [`races`] are faulty on purpose.

#![no_std]
#![forbid(unsafe_code)]
#![allow(missing_docs, reason = "the tests say what each kernel shows")]

pub mod append;
pub mod arguments;
pub mod floats;
pub mod lanes;
pub mod panics;
pub mod phases;
pub mod printing;
pub mod races;
