//! Cuts a warp in linear light into parts, so that only a small part of the image is ever in floats.

use glam::{DMat3, DVec2, DVec3, Vec3Swizzles};

use super::{MOST_SHRINKING, scales, sides};
use crate::ops::Filter;
use crate::raster::Size;

/// A part reads and writes at most one in this many of the pixels.
const SHARE: u64 = 32;
/// Fewer pixels are not worth a part of their own. The widest window has far fewer.
const LEAST: u64 = 1 << 20;

/// Its numbers are whole.
#[derive(Clone, Copy)]
pub(super) struct Rectangle {
    corner: DVec2,
    sides: DVec2,
}

/// A rectangle of the output, and one of the source that holds all that it shows.
pub(super) struct Part {
    pub out: Rectangle,
    pub source: Rectangle,
    /// Takes a point of the one rectangle to the other.
    pub to_source: DMat3,
}

impl Rectangle {
    fn all(size: Size) -> Self {
        Self {
            corner: DVec2::ZERO,
            sides: sides(size),
        }
    }

    pub fn corner(self) -> [u32; 2] {
        self.corner.to_array().map(|at| at as u32)
    }

    pub fn size(self) -> Size {
        Size::new(self.sides.x as u32, self.sides.y as u32)
    }

    fn halves(self) -> [Self; 2] {
        let across = DVec2::AXES[self.sides.max_position()];
        let step = across * (self.sides / 2.0).floor();
        let first = Self {
            sides: self.sides - across * self.sides + step,
            ..self
        };
        [
            first,
            Self {
                corner: self.corner + step,
                sides: self.sides - step,
            },
        ]
    }

    /// The pixels of `source` within `reach` of where its points come from. There is at least one.
    fn origin(self, to_source: DMat3, reach: f64, source: Self) -> Self {
        let corners = [DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y];
        let place = |corner: DVec2| to_source * (self.corner + corner * self.sides).extend(1.0);
        // Cutting before dividing also leaves out what lies beyond the horizon.
        let far = source.sides + reach;
        let edges = [
            [1.0, 0.0, reach],
            [0.0, 1.0, reach],
            [-1.0, 0.0, far.x],
            [0.0, -1.0, far.y],
        ];
        let outline = edges
            .map(DVec3::from)
            .into_iter()
            .fold(corners.map(place).into(), cut);
        let points = outline.iter().map(|point| point.xy() / point.z);
        let least = points.clone().reduce(DVec2::min).unwrap_or_default();
        let most = points.reduce(DVec2::max).unwrap_or_default();
        let corner = (least - reach)
            .floor()
            .clamp(DVec2::ZERO, source.sides - 1.0);
        let end = (most + reach).ceil().clamp(corner + 1.0, source.sides);
        Self {
            corner,
            sides: end - corner,
        }
    }
}

/// The part of a convex `outline` whose product with `edge` is not negative.
fn cut(outline: Vec<DVec3>, edge: DVec3) -> Vec<DVec3> {
    let sides = outline.iter().zip(outline.iter().cycle().skip(1));
    let kept = sides.flat_map(|(&from, &to)| {
        let (start, end) = (edge.dot(from), edge.dot(to));
        let crossing = ((start < 0.0) != (end < 0.0)).then(|| from.lerp(to, start / (start - end)));
        [(start >= 0.0).then_some(from), crossing]
    });
    kept.flatten().collect()
}

/// Parts that fill an output of `size`.
pub(super) fn plan(to_source: DMat3, filter: Filter, source: Size, size: Size) -> Vec<Part> {
    let widening = match to_source.row(2).truncate() {
        DVec2::ZERO => scales(to_source, DVec3::Z)
            .max_element()
            .clamp(1.0, MOST_SHRINKING),
        _ => MOST_SHRINKING,
    };
    let reach = filter.support() * widening + 2.0;
    let limit = ((source.area() + size.area()) / SHARE).max(LEAST);
    let (mut parts, mut pending) = (Vec::new(), vec![Rectangle::all(size)]);
    while let Some(out) = pending.pop() {
        let source = out.origin(to_source, reach, Rectangle::all(source));
        if source.size().area() + out.size().area() > limit && out.sides != DVec2::ONE {
            pending.extend(out.halves());
            continue;
        }
        let to_source = DMat3::from_translation(-source.corner)
            * to_source
            * DMat3::from_translation(out.corner);
        parts.push(Part {
            out,
            source,
            to_source,
        });
    }
    parts
}
