//! The kernels of the numbered examples. The file of the same name in `host/` runs each.

#![no_std]
#![forbid(unsafe_code)]

#[path = "01_add.rs"]
pub mod add;

#[path = "02_struct.rs"]
pub mod accounts;

#[path = "03_reduce.rs"]
pub mod reduce;

#[path = "04_histogram.rs"]
pub mod histogram;

#[path = "05_matmul.rs"]
pub mod matmul;

#[path = "06_nbody.rs"]
pub mod nbody;

#[path = "07_streams.rs"]
pub mod streams;

#[path = "08_debugging.rs"]
pub mod debugging;
