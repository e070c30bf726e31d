//! Runs each example on every device. Each checks its own result.

use warpix_runtime::{Result, Stream};

macro_rules! examples {
    ($($name:ident: $file:literal,)*) => {$(
        #[path = $file]
        #[expect(dead_code, reason = "only `cargo run` calls its `main`")]
        mod $name;

        #[warpix_testing::device_test]
        fn $name(stream: &Stream) -> Result<()> {
            $name::run(stream)
        }
    )*};
}

examples! {
    add: "01_add.rs",
    accounts: "02_struct.rs",
    reduce: "03_reduce.rs",
    histogram: "04_histogram.rs",
    matmul: "05_matmul.rs",
    nbody: "06_nbody.rs",
    streams: "07_streams.rs",
    debugging: "08_debugging.rs",
}

fn main() -> std::process::ExitCode {
    warpix_testing::run(warpix_examples::KERNELS)
}
