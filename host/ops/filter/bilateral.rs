//! `--bilateral`.

use std::f64::consts::LOG2_E;

use warpix_gpu::filter::bilateral::{
    LARGEST_RADIUS, PITCH, TILE, Taps, Window, of_bytes, of_floats, shared_bytes,
};
use warpix_runtime::Blocks;

use crate::frame::Frame;

use crate::ops::numeric::numeric_operation;
use crate::ops::surface::{full_scale, is_opaque_bytes, source_in_place, target};
use crate::ops::{Context, Operation, Result};

numeric_operation! {
    /// A blur that keeps edges. A neighbour's weight is a Gaussian of its distance, whose sigma is
    /// `space`, times one of its channels' summed differences, whose sigma is `range` of full scale.
    ///
    /// The window is a disc of radius `2 * space`, rounded up. Past a radius of 12, it takes every
    /// second pixel across and down, past 24 every third, and so on.
    Bilateral, BILATERAL = "bilateral" "SPACE,RANGE",
    "Blur over SPACE pixels, but not across differences past RANGE, such as 3,10%",
    space "SPACE": 0.1 to 100,
    range "RANGE": 0.001 to 1,
}

impl Bilateral {
    /// Pixels from one tap to the next, and the radius in such steps.
    fn lattice(self) -> (u32, u32) {
        let reach = (2.0 * self.space).ceil() as u32;
        let step = reach.div_ceil(LARGEST_RADIUS);
        (step, reach / step)
    }

    fn taps(self) -> Vec<Taps> {
        let (step, radius) = self.lattice();
        let places = (0..=2 * radius).flat_map(|y| (0..=2 * radius).map(move |x| (x, y)));
        let taps = places.filter_map(|(x, y)| {
            let squared = x.abs_diff(radius).pow(2) + y.abs_diff(radius).pow(2);
            let weight =
                (-0.5 * f64::from(squared * step * step) / (self.space * self.space)).exp();
            (squared <= radius * radius).then_some((y * PITCH + x, weight as f32))
        });
        // A disc has an odd number of pixels, so the last is paired with one that weighs nothing.
        let taps = Vec::from_iter(taps.chain([(0, 0.0)]));
        let pair = |&[a, b]: &[(u32, f32); 2]| Taps {
            offsets: [a.0, b.0],
            weights: [a.1, b.1],
        };
        taps.as_chunks().0.iter().map(pair).collect()
    }
}

impl Operation for Bilateral {
    fn nanoseconds_per_pixel(&self) -> f64 {
        2.0 * f64::from(self.lattice().1.pow(2))
    }

    fn apply(&self, context: &mut Context, frame: &Frame) -> Result<Frame> {
        let taps = context.table(*self, |stream, filter| Ok(stream.upload(&filter.taps())?))?;
        let ((step, radius), range) = (self.lattice(), self.range * full_scale(frame));
        let window = Window {
            step,
            radius,
            taps: taps.view(),
            falloff: (-0.5 * LOG2_E / (range * range)) as f32,
        };

        let (stream, size, words) = (
            frame.stream(),
            frame.size(),
            if is_opaque_bytes(frame) { 1 } else { 4 },
        );
        let blocks = |side: u32| side.div_ceil(TILE * step) * step;
        let grid = Blocks::new_2d(blocks(size.width), blocks(size.height))
            .with_shared(shared_bytes(radius, words));
        let mut out = Frame::new(stream, size, frame.pixel_type())?;
        match words {
            1 => stream.launch(
                grid,
                of_bytes(source_in_place(frame), window, target(&mut out)),
            ),
            _ => stream.launch(
                grid,
                of_floats(source_in_place(frame), window, target(&mut out)),
            ),
        }?;
        Ok(out)
    }
}
