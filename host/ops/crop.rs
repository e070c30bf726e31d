//! `--crop`. It copies no pixels: see [`Frame::crop`].

use std::str::FromStr;
use std::sync::Arc;

use super::size::exact_size;
use super::{Context, Error, Gravity, Operation, Result, Spec};
use crate::frame::Frame;
use crate::raster::Size;

pub(super) const CROP: Spec = Spec {
    flag: "crop",
    value_name: Some("WxH[+X+Y]"),
    help: "Cut out a rectangle: at X, Y from the top left, or else by --gravity",
    parse: |list| {
        list.split(',')
            .map(|text| Ok(Arc::new(text.parse::<Crop>()?) as _))
            .collect()
    },
};

/// Keeps a rectangle, which must lie inside the image.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Crop {
    /// Its size.
    pub size: Size,
    /// Its top left corner. Without one, the context's gravity places it.
    pub offset: Option<[u32; 2]>,
}

impl FromStr for Crop {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut parts = text.split('+');
        let size = parts.next().and_then(|size| exact_size(size).ok());
        let offsets: Option<Vec<u32>> = parts.map(|part| part.trim().parse().ok()).collect();
        match (size, offsets.as_deref()) {
            (Some(size), Some([])) => Ok(Self { size, offset: None }),
            (Some(size), Some(&[x, y])) => Ok(Self {
                size,
                offset: Some([x, y]),
            }),
            _ => Err("expected WxH or WxH+X+Y in whole pixels, such as 800x600+10+20".into()),
        }
    }
}

impl Crop {
    /// Its top left corner in an image of `input`.
    pub(crate) fn corner(self, input: Size, gravity: Gravity) -> Result<[u32; 2]> {
        let size = self.size;
        let placed = || gravity.place(size, input, 0).map(|at| at.max(0) as u32);
        let [x, y] = self.offset.unwrap_or_else(placed);
        if size.area() == 0
            || x.saturating_add(size.width) > input.width
            || y.saturating_add(size.height) > input.height
        {
            return Err(Error::Unsuitable {
                flag: CROP.flag,
                reason: format!(
                    "{size}+{x}+{y} is not inside the image; it takes a rectangle within {input}"
                ),
            });
        }
        Ok([x, y])
    }
}

impl Operation for Crop {
    fn output_size(&self, _: Size) -> Option<Size> {
        Some(self.size)
    }

    fn as_crop(&self) -> Option<Crop> {
        Some(*self)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let corner = self.corner(frame.size(), context.settings.gravity)?;
        Ok(frame.crop(corner, self.size)?)
    }
}
