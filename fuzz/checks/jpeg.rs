//! A JPEG's markers, tables and coded data.

use warpix::formats::jpeg::decoder::{Plan, Route};
use warpix::formats::jpeg::{Markers, library};

/// The kernels give the library's pixels, or decline.
pub fn check(file: &[u8]) {
    let Ok(markers) = Markers::read(file) else {
        return;
    };
    let is_small = |(header, _)| crate::SMALL.admit(&header).is_ok();
    if !markers.describe().is_ok_and(is_small) {
        return;
    }
    let by_library = library::decode(&markers);
    let Some(plan) = Plan::new(&markers) else {
        return;
    };
    for route in [Route::InOrder, Route::Parallel] {
        if let Ok(frame) = route.decode(&crate::stream(), &plan).unwrap() {
            let expected = (by_library.as_ref()).expect("only the kernels accept the file");
            assert!(frame.download().unwrap() == *expected, "the pixels differ");
        }
    }
}
