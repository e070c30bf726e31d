//! The PTX that a build embedded.

/// One kernel's PTX.
#[derive(Debug)]
pub struct Module {
    /// The kernel's path in Rust.
    pub kernel: &'static str,
    /// The entry's name in the PTX.
    pub entry: &'static str,
    /// The module's text.
    pub ptx: &'static str,
    /// Whether its threads go on to further items, if a launch has fewer threads than items.
    pub loops: bool,
}

/// The PTX of all of a program's kernels. [`include_kernels!`](crate::include_kernels) makes one.
#[derive(Clone, Copy, Debug)]
pub struct Program(&'static [Module]);

impl Program {
    /// # Safety
    /// Each module must be the PTX of the kernel that it names.
    #[doc(hidden)]
    pub const unsafe fn new(modules: &'static [Module]) -> Self {
        Self(modules)
    }

    /// A module for each kernel.
    pub fn modules(self) -> &'static [Module] {
        self.0
    }
}

/// The [`Program`] that `warpix_builder` built in this package's `build.rs`.
///
/// This is also where the host's layouts are compared with the device's: if any differ, it doesn't compile.
#[macro_export]
macro_rules! include_kernels {
    () => {{
        const MODULES: &[$crate::Module] = include!(concat!(env!("OUT_DIR"), "/warpix_kernels.rs"));
        // SAFETY: the builder made the modules, and the assertions among them hold.
        unsafe { $crate::Program::new(MODULES) }
    }};
}
