//! `--rotate` and `--warp`.

mod fit;
mod general;
mod parts;
mod tiled;
mod weights;

use std::str::FromStr;
use std::sync::Arc;

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};
use image::metadata::Orientation;
use warpix_gpu::warp::local::Local;

use super::background::with_background;
use super::linear::Curves;
use super::numeric::{numbers, numeric_operation};
use super::surface::full_scale;
use super::{Context, Error, Operation, Orient, Result, Spec};
use crate::frame::Frame;
use crate::raster::Size;

/// Where an output's pixels come from.
#[derive(Clone, Copy)]
struct Mapping {
    to_source: DMat3,
    /// Premultiplied, on the scale of the samples.
    background: [f32; 4],
}

/// How many times smaller a warp may make an image. The filter stops widening there.
const MOST_SHRINKING: f64 = 64.0;

/// Up to this many times smaller, as in a deskew or a slight shear, a warp keeps a smooth filter as it is.
/// Widening would change next to nothing, and cost a tap more along each axis.
const SLIGHT_SHRINKING: f64 = 1.02;

numeric_operation! {
    /// Turns an image clockwise, on a canvas that just holds it. Right angles only move pixels.
    Rotate, ROTATE = "rotate" "DEGREES", "Turn clockwise, on a canvas that grows to hold the image",
    degrees "DEGREES": -3600 to 3600,
}

pub(super) const WARP: Spec = Spec {
    flag: "warp",
    value_name: Some("N,N,..."),
    help: "Move each point by a matrix, given row by row: 6 numbers for affine, 9 for perspective",
    parse: |text| Ok(vec![Arc::new(text.parse::<Warp>()?)]),
};

impl Rotate {
    fn right_angle(self) -> Option<Orient> {
        let turns = [
            Orientation::NoTransforms,
            Orientation::Rotate90,
            Orientation::Rotate180,
            Orientation::Rotate270,
        ];
        (self.degrees % 90.0 == 0.0)
            .then(|| Orient(turns[(self.degrees / 90.0).rem_euclid(4.0) as usize]))
    }

    fn canvas(self, input: Size) -> Size {
        let (turn, sides) = (
            DVec2::from_angle(self.degrees.to_radians()).abs(),
            sides(input),
        );
        // A side that rounding alone makes a little too long gets no pixel for that.
        let side = |along: DVec2| (along.dot(sides) - 1e-6).ceil() as u32;
        Size::new(side(turn), side(DVec2::new(turn.y, turn.x)))
    }
}

const NANOSECONDS_PER_PIXEL: f64 = 12.0;

impl Operation for Rotate {
    fn nanoseconds_per_pixel(&self) -> f64 {
        self.right_angle().map_or(NANOSECONDS_PER_PIXEL, |_| 1.0)
    }

    fn output_size(&self, input: Size) -> Option<Size> {
        Some(self.canvas(input))
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        if let Some(orient) = self.right_angle() {
            return orient.apply(context, frame);
        }
        let size = self.canvas(frame.size());
        let to_source = DMat3::from_translation(sides(frame.size()) / 2.0)
            * DMat3::from_angle(-self.degrees.to_radians())
            * DMat3::from_translation(sides(size) / -2.0);
        warp(context, frame, to_source, size)
    }
}

/// Moves each point of an image by a matrix, on a canvas of the same size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Warp(DMat3);

impl Warp {
    /// `matrix` takes a point of the source to the output. The image's top left corner is 0, 0, and
    /// the first pixel's centre is 0.5, 0.5. It must have an inverse.
    pub fn new(matrix: DMat3) -> Result<Self, String> {
        // The size of the determinant's terms, and so of what rounding leaves of a zero.
        let [a, b, c] = [0, 1, 2].map(|column| matrix.col(column).abs());
        let terms = a.dot(b.yzx() * c.zxy() + b.zxy() * c.yzx());
        if matrix.determinant().abs() > 1e-12 * terms && matrix.inverse().is_finite() {
            Ok(Self(matrix))
        } else {
            Err(
                "this matrix is singular; expected one that has an inverse, such as 1,0.2,0,0,1,0"
                    .into(),
            )
        }
    }
}

impl FromStr for Warp {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let mut entries: Vec<f64> = numbers(&text.replace(';', ",")).collect();
        if entries.len() == 6 {
            entries.extend([0.0, 0.0, 1.0]);
        }
        if entries.len() != 9 || !entries.iter().all(|entry| entry.abs() <= 1e9) {
            return Err(
                "expected 6 or 9 numbers from -1e9 to 1e9, row by row, such as 1,0.2,0,0,1,0"
                    .into(),
            );
        }
        Self::new(DMat3::from_cols_slice(&entries).transpose())
    }
}

impl Operation for Warp {
    fn nanoseconds_per_pixel(&self) -> f64 {
        NANOSECONDS_PER_PIXEL
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        // Any multiple of a matrix is the same warp. In this one, the image's centre is in front.
        let centre = (sides(frame.size()) / 2.0).extend(1.0);
        let matrix = self.0 / self.0.row(2).dot(centre);
        let to_source = matrix.inverse();
        if !scales(to_source, matrix * centre)
            .cmple(DVec2::splat(MOST_SHRINKING))
            .all()
        {
            return Err(Error::Unsuitable {
                flag: WARP.flag,
                reason: format!(
                    "it may shrink the image's centre at most {MOST_SHRINKING} times; use --resize first"
                ),
            });
        }
        warp(context, frame, to_source, frame.size())
    }
}

fn sides(size: Size) -> DVec2 {
    DVec2::new(size.width.into(), size.height.into())
}

/// How far each of the source's coordinates can move in one pixel of the output, near `point`.
fn scales(to_source: DMat3, point: DVec3) -> DVec2 {
    let slopes = Local::at(to_source, point.xy().into()).slopes;
    slopes.map(|slopes| DVec2::from(slopes).length()).into()
}

fn warp(context: &mut Context, frame: &Frame, to_source: DMat3, size: Size) -> Result<Frame> {
    let (frame, [red, green, blue, alpha]) = with_background(context, frame)?;
    let color = DVec3::new(red.into(), green.into(), blue.into());
    let draw = |context: &mut Context, frame: &Frame, color: DVec3, to_source, size| {
        let background = color.extend(1.0) * f64::from(alpha) * full_scale(frame);
        let mapping = Mapping {
            to_source,
            background: background.as_vec4().into(),
        };
        let mut out = Frame::new(frame.stream(), size, frame.pixel_type())?;
        if !tiled::try_launch(context, frame, mapping, &mut out)? {
            general::launch(context, frame, mapping, &mut out)?;
        }
        Ok(out)
    };
    let Some(curves) = Curves::chosen(context)? else {
        return draw(context, &frame, color, to_source, size);
    };
    let color = context.color_space().to_linear(color);
    let mut out = Frame::new(frame.stream(), size, frame.pixel_type())?;
    for part in parts::plan(to_source, context.settings.filter, frame.size(), size) {
        let source = frame.crop(part.source.corner(), part.source.size())?;
        let floats = draw(
            context,
            &curves.to_linear(source)?,
            color,
            part.to_source,
            part.out.size(),
        )?;
        let stored = curves.to_stored(floats, frame.pixel_type().depth)?;
        out.paste(&stored, part.out.corner())?;
    }
    Ok(out)
}
