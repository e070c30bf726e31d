//! `.ci/check-32-bit` type-checks this for a 32-bit host.

/// Compiles only if every layout is the GPU's.
pub static KERNELS: warpix_runtime::Program = warpix_runtime::include_kernels!();
