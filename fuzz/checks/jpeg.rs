//! A JPEG's markers, tables and coded data.

use warpix::formats::jpeg::decoder::{Part, Plan, Route};
use warpix::formats::jpeg::{Markers, library};
use warpix::raster::Size;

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

    // The routes agree on a part, wherever both accept it.
    let Size { width, height } = markers.frame.size;
    let (corner, size) = ([width / 3, height / 4], Size::new(width / 2, height / 8));
    for part in [Part::Half, Part::Area { corner, size }] {
        let [in_order, parallel] = [Route::InOrder, Route::Parallel].map(|route| {
            let frame = route.decode(&crate::stream(), &plan.only(part)?).unwrap();
            Some(frame.ok()?.download().unwrap())
        });
        assert!(
            parallel.is_none() || parallel == in_order,
            "{part:?} differs"
        );
    }
}
