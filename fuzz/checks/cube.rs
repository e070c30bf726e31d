//! `.cube` files.

use warpix::ops::{Adjustment, Cube};

/// A table that is read can be looked up in.
pub fn check(file: &[u8]) {
    if let Ok(cube) = Cube::read(file) {
        crate::check_operation(&Adjustment::Lut(cube));
    }
}
