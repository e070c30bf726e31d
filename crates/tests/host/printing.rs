//! A kernel prints the same text on every device.

use warpix_runtime::{Items, Result, Stream};
use warpix_test_kernels::printing::show;
use warpix_testing::device_test;

#[device_test(cpu, gpu)]
fn lines_reach_standard_output(stream: &Stream) {
    let name = format!(
        "printing::show_values::{}",
        if stream.device().is_gpu() {
            "gpu"
        } else {
            "cpu"
        }
    );
    let output = crate::harness::run_again(&["--exact", &name], &[(crate::WITH_PARTS, "1")]);
    let cut_off = format!("long{}", "é".repeat(125));
    for line in [
        "item 0 is [0.25] 100%   0.2",
        "item 1 is [-1e-10] 100%  -0.0",
        &cut_off,
    ] {
        assert!(output.contains(&format!("{line}\n")), "{output}");
    }
}

/// Part of the test above, which reads what it prints.
#[device_test(cpu, gpu)]
fn show_values(stream: &Stream) -> Result<()> {
    stream.launch(Items::new(2), show(stream.upload(&[0.25, -1e-10])?.view()))
}
