//! `--crop` and `--trim`. Neither copies pixels: see [`Frame::crop`].

use std::str::FromStr;
use std::sync::Arc;

use warpix_gpu::border::{TILE, find_content};
use warpix_runtime::Blocks;

use super::size::exact_size;
use super::surface::{full_scale, source_in_place};
use super::{Context, Error, Operation, Result, Spec};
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

pub(super) const TRIM: Spec = Spec {
    flag: "trim",
    value_name: None,
    help: "Cut away a border of the top left pixel's colour; takes --fuzz",
    parse: |_| Ok(vec![Arc::new(Trim)]),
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

impl Operation for Crop {
    fn output_size(&self, _: Size) -> Option<Size> {
        Some(self.size)
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let (size, input) = (self.size, frame.size());
        let placed = || {
            context
                .settings
                .gravity
                .place(size, input, 0)
                .map(|at| at.max(0) as u32)
        };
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
        Ok(frame.crop([x, y], size)?)
    }
}

/// Cuts away the rows and columns at the edges that have only the top left pixel's colour, to within
/// the context's `fuzz`. All clear pixels count as one colour. An image of one colour stays whole,
/// and an animation keeps what any of its frames shows.
#[derive(Clone, Copy, Debug)]
pub struct Trim;

impl Operation for Trim {
    fn output_size(&self, _: Size) -> Option<Size> {
        None
    }

    fn for_animation(
        &self,
        context: &mut Context,
        frames: &[&Frame],
    ) -> Result<Option<Box<dyn Operation>>> {
        Ok(Some(Box::new(content(context, frames)?)))
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        content(context, &[frame])?.apply(context, frame)
    }
}

/// The smallest crop that keeps the content of all `frames`, which have one size.
fn content(context: &Context, frames: &[&Frame]) -> Result<Crop> {
    let (stream, size) = (&context.stream, frames[0].size());
    let mut extent = stream.zeroed::<u32>(4)?;
    let grid = Blocks::new_2d(size.width.div_ceil(TILE[0]), size.height.div_ceil(TILE[1]));
    for frame in frames {
        let tolerance = (context.settings.fuzz * full_scale(frame)) as f32;
        stream.launch(
            grid,
            find_content(source_in_place(frame), tolerance, extent.view_mut()),
        )?;
    }
    Ok(match extent.download()?[..] {
        [right, bottom, from_right, from_bottom] if right > 0 => {
            let (left, top) = (size.width - from_right, size.height - from_bottom);
            Crop {
                size: Size::new(right - left, bottom - top),
                offset: Some([left, top]),
            }
        }
        _ => Crop { size, offset: None },
    })
}

/// Reads `--fuzz`.
pub(super) fn fuzz(text: &str) -> Result<f64, String> {
    let fuzz = super::fraction(text).filter(|fuzz| (0.0..=1.0).contains(fuzz));
    fuzz.ok_or("expected a share of full scale from 0 to 1, such as 0.05 or 5%".into())
}
