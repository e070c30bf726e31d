//! Bindings that load the driver on first use, so that a program starts without one.

pub use cudarc::driver::sys::*;
