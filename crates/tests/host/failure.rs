//! Holds a kernel's failure against the source that it points to.

use warpix_runtime::{Error, Stream};

/// A file of kernels.
pub struct Source {
    pub module: &'static str,
    pub text: &'static str,
}

impl Source {
    /// The message with which `name` failed, at the line that ends with `// {marker}`.
    #[track_caller]
    pub fn failure(&self, stream: &Stream, name: &str, marker: &str) -> String {
        let outcome = stream.finish();
        let Err(Error::Kernel {
            kernel,
            file,
            line,
            message,
        }) = outcome
        else {
            panic!("expected `{name}` to fail, and got {outcome:?}");
        };
        let Self { module, text } = self;
        assert_eq!(kernel, format!("warpix_test_kernels::{module}::{name}"));
        assert!(file.ends_with(&format!("gpu/{module}.rs")), "{file}:{line}");
        let blamed = text.lines().nth(line as usize - 1).unwrap();
        assert!(blamed.ends_with(&format!("// {marker}")), "{blamed}");
        message
    }
}
