//! `--flip`.

use std::sync::Arc;

use image::metadata::Orientation;

use super::{Orient, Spec};

pub(super) const FLIP: Spec = Spec {
    flag: "flip",
    value_name: Some("h|v"),
    help: "Mirror: h swaps left and right, v top and bottom",
    parse: |text| match text.trim().to_lowercase().as_str() {
        "h" | "horizontal" => Ok(vec![Arc::new(Orient(Orientation::FlipHorizontal))]),
        "v" | "vertical" => Ok(vec![Arc::new(Orient(Orientation::FlipVertical))]),
        _ => Err("expected h or v".into()),
    },
};
