//! What `cust`'s build script calls to link the CUDA toolkit.

/// Links nothing: the driver is loaded at run time.
pub fn include_cuda() {}
