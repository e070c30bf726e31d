//! Compiles a crate of kernels to PTX from `build.rs`, and proves that the host agrees with it.
//!
//! ```no_run
//! warpix_builder::Builder::new("gpu").build();
//! ```
//!
//! The host then calls `warpix_runtime::include_kernels!()`, which embeds one PTX module for each
//! kernel, and asserts at compile time that every shared type and every kernel's parameters are
//! laid out as the device compiler really laid them out.

mod compile;
mod entry;
mod generate;
mod hints;
mod module;
mod ptx;
mod record;

use std::path::{Path, PathBuf};
use std::{env, fs, io, process};

/// Why the kernels could not be built.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The compiler is not one that the GPU build is known to work with.
    #[error(
        "GPU kernels need Rust {wanted}, and this is {found}. Run `rustup toolchain install {wanted} -c rust-src`, \
         and then `cargo +{wanted}`",
        wanted = compile::RUST_VERSION
    )]
    Compiler {
        /// What `rustc --version` says.
        found: String,
    },
    /// The standard library's source is missing.
    #[error("GPU kernels need the standard library's source. Run `rustup component add rust-src`")]
    NoRustSource,
    /// The crate of kernels has cargo features, which could differ between its two builds.
    #[error(
        "{}: a crate of kernels can't have `[features]`, or the GPU and the CPU could run different code. \
         Use a kernel's arguments or generic parameters instead",
        .0.display()
    )]
    Features(PathBuf),
    /// The kernels don't compile for the GPU.
    #[error("the kernels don't compile for the GPU:\n\n{0}{hints}", hints = hints::for_errors(.0))]
    Compile(String),
    /// A kernel calls a function that has no GPU code.
    #[error("kernel `{kernel}` calls `{function}`, which doesn't exist on a GPU")]
    MissingFunction {
        /// The kernel's path.
        kernel: String,
        /// The function's symbol.
        function: String,
    },
    /// The PTX is not what the toolkit asked for.
    #[error("unexpected PTX: {0}")]
    Ptx(String),
    /// A file or a program could not be used.
    #[error("{}: {source}", path.display())]
    Io {
        /// The file or program.
        path: PathBuf,
        /// The cause.
        source: io::Error,
    },
}

impl Error {
    fn io(path: impl AsRef<Path>) -> impl FnOnce(io::Error) -> Self {
        move |source| Self::Io {
            path: path.as_ref().into(),
            source,
        }
    }
}

/// Builds one crate of kernels. The package that runs it must also depend on that crate.
#[derive(Debug)]
pub struct Builder {
    folder: PathBuf,
}

impl Builder {
    /// The crate in `folder`, relative to the package that is being built.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self {
            folder: folder.into(),
        }
    }

    /// Builds the kernels, or ends the build script with the reason.
    pub fn build(&self) {
        if let Err(error) = self.try_build() {
            eprintln!("error: {error}");
            process::exit(1);
        }
    }

    /// Builds the kernels into `OUT_DIR`: `ptx/` gets a module for each.
    ///
    /// # Panics
    /// Outside a build script.
    pub fn try_build(&self) -> Result<(), Error> {
        let out =
            PathBuf::from(env::var_os("OUT_DIR").expect("the builder runs in a build script"));
        let text = compile::to_ptx(&self.folder, &out)?;
        let ptx = ptx::Ptx::parse(&text)?;
        let records = record::read_all(&ptx)?;
        let modules = module::split(&ptx, &records)?;

        let folder = out.join("ptx");
        // Modules of kernels that are gone would mislead whoever reads the folder.
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).map_err(Error::io(&folder))?;
        let write = |path: PathBuf, text: &str| fs::write(&path, text).map_err(Error::io(&path));
        for module in &modules {
            write(folder.join(format!("{}.ptx", module.entry)), &module.text)?;
        }
        write(
            out.join("warpix_kernels.rs"),
            &generate::host_code(&ptx, &records, &modules)?,
        )
    }
}
