//! The five self-checks pass on every device, and each can fail.

use warpix::device::Stream;
use warpix::doctor::{Check, Fault};
use warpix_testing::device_test;

#[device_test]
fn every_check_passes(stream: &Stream) {
    for finding in Check::ALL.map(|check| check.run(stream, Fault::None)) {
        assert!(finding.passed, "{finding:?}");
    }
}

#[device_test(cpu, gpu)]
fn every_check_fails_under_the_fault_that_it_looks_for(stream: &Stream) {
    let findings = Check::ALL.map(|check| check.run(stream, Fault::Planted));
    assert!(
        findings.iter().all(|finding| !finding.passed),
        "{findings:#?}"
    );
    let [pointer, arguments, alignment, interleaved, image] =
        findings.map(|finding| finding.result);
    assert_eq!([pointer, alignment], ["read back 0"; 2]);
    assert_eq!(
        arguments,
        "intact: 36 of 100 bytes around a range of 56, 0 of 6 orders, 31 of 32 arguments"
    );
    assert!(
        !interleaved.starts_with("0 wrong i32 and 0 wrong f64"),
        "{interleaved}"
    );
    assert!(interleaved.ends_with("other values; buffers are misaligned or overlapping"));
    assert!(image.contains("pixels differ"), "{image}");
}
