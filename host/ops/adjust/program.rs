//! Compiles stages to the steps that the kernel takes for one type of pixel, and launches it.

use std::array::from_fn;

use glam::{DMat3, DVec3};
use warpix_gpu::adjust::{Kind, Program, Step, TABLE_QUADS, adjust, adjust_rgb};
use warpix_gpu::levels::{VECTORS, look_up};
use warpix_gpu::range::stretch;
use warpix_kernel::lanes::BYTES_ON;
use warpix_kernel::{Quad, cast};
use warpix_runtime::{Blocks, Buffer};

use super::stage::to_luma;
use super::{Cube, Curve, Stage};
use crate::device::{self, Stream};
use crate::frame::Frame;
use crate::ops::Result;
use crate::ops::dispatch::{with_const, with_sample};
use crate::ops::pass::one_pass;
use crate::ops::surface::is_opaque_bytes;
use crate::raster::{Channels, Depth, PixelType};

/// Steps on a device.
pub(in crate::ops) struct Compiled {
    steps: Buffer<Step>,
    tables: Buffer<Quad>,
    points: Buffer<Quad>,
    result: PixelType,
    /// Whether [`adjust_rgb`] can take the steps.
    is_plain: bool,
}

impl Compiled {
    /// `stages`, for frames of `pixel`.
    pub fn new(stream: &Stream, stages: &[Stage], pixel: PixelType) -> Result<Self> {
        let mut compiler = Compiler {
            pixel,
            steps: Vec::new(),
            tables: Vec::new(),
            points: Vec::new(),
        };
        stages.iter().for_each(|stage| compiler.add(stage));
        let tables: Vec<[Quad; TABLE_QUADS as usize]> =
            compiler.tables.into_iter().map(cast).collect();
        let is_plain = |step: &Step| [Kind::TABLE, Kind::BYTE_MATRIX].contains(&step.kind);
        Ok(Self {
            is_plain: compiler.steps.iter().all(is_plain),
            steps: stream.upload(&compiler.steps)?,
            tables: stream.upload(tables.as_flattened())?,
            points: stream.upload(&compiler.points)?,
            result: compiler.pixel,
        })
    }

    /// The step that stretches a range to full scale, worked out on the device that found it.
    pub fn stretching(range: &Buffer<u32>, pixel: PixelType) -> Result<Self> {
        let (stream, is_plain) = (range.stream(), pixel.depth == Depth::U8);
        let mut steps = stream.buffer(1)?;
        let mut tables = stream.buffer(if is_plain { TABLE_QUADS as usize } else { 0 })?;
        let full = pixel.depth.full_scale() as f32;
        let call = stretch(range.view(), full, steps.view_mut(), tables.view_mut());
        stream.launch(Blocks::new(1), call)?;
        Ok(Self {
            steps,
            tables,
            points: stream.buffer(0)?,
            result: pixel,
            is_plain,
        })
    }

    /// Queues the one pass.
    pub fn run(&self, frame: &Frame) -> Result<Frame> {
        if self.steps.is_empty() && frame.pixel_type() == self.result {
            return Ok(frame.share()?);
        }
        let is_one_table = self.steps.len() == 1 && !self.tables.is_empty();
        if is_one_table && is_opaque_bytes(frame) && frame.pixel_type() == self.result {
            return self.look_up(frame);
        }
        let program = Program {
            steps: self.steps.view(),
            tables: self.tables.view(),
            points: self.points.view(),
        };
        one_pass(frame, self.result.channels, |grid, pass| {
            let grid = grid.with_shared(grid.shared + 16 * self.tables.len());
            if self.is_plain
                && self.result.depth == Depth::U8
                && let [3, to @ (1 | 3)] = pass.channels
            {
                return with_const!(to, TO in [1, 3] => frame.stream().launch(grid, adjust_rgb::<TO>(pass, program)));
            }
            with_sample!(self.result.depth, S => frame.stream().launch(grid, adjust::<S>(pass, program)))
        })
    }

    fn look_up(&self, frame: &Frame) -> Result<Frame> {
        let (stream, source) = (frame.stream(), frame.view().cast::<Quad>());
        let quads = source
            .width()
            .checked_mul(source.height())
            .ok_or(device::Error::TooLarge)?;
        let grid = Blocks::new(quads.div_ceil(VECTORS * stream.pick(BYTES_ON) / 16));
        let mut out = Frame::new(stream, frame.size(), self.result)?;
        stream.launch(
            grid,
            look_up(
                source.flatten(),
                self.tables.view(),
                out.view_mut().cast().flatten(),
            ),
        )?;
        Ok(out)
    }
}

struct Compiler {
    /// After the steps so far.
    pixel: PixelType,
    steps: Vec<Step>,
    tables: Vec<[u8; 256]>,
    points: Vec<Quad>,
}

impl Compiler {
    fn add(&mut self, stage: &Stage) {
        let (color, alpha) = (
            self.pixel.channels.has_color(),
            self.pixel.channels.has_alpha(),
        );
        match *stage {
            Stage::Curve(curve) if self.pixel.depth == Depth::U8 => self.add_to_table(curve),
            Stage::Curve(curve) => self.add_curve(curve),
            Stage::Matrix(matrix) if color => self.add_matrix(matrix),
            Stage::Gray if color => {
                self.add_matrix(to_luma());
                self.pixel.channels = Channels::new(false, alpha);
            }
            Stage::Cube(ref cube) => {
                self.add_cube(cube);
                self.pixel.channels = Channels::new(true, alpha);
            }
            Stage::Flatten(behind) if alpha => {
                self.push(
                    Kind::FLATTEN,
                    behind.map(|sample| f64::from(sample) * self.full()),
                );
                self.pixel.channels = Channels::new(color || behind != [behind[0]; 3], false);
            }
            Stage::Become(channels) => self.pixel.channels = channels,
            Stage::Matrix(_) | Stage::Gray | Stage::Flatten(_) => {}
        }
    }

    fn full(&self) -> f64 {
        self.pixel.depth.full_scale()
    }

    fn push(&mut self, kind: Kind, numbers: [f64; 3]) -> &mut Step {
        let rows = [numbers.map(|number| number as f32), [0.0; 3], [0.0; 3]];
        self.steps.push_mut(Step {
            kind,
            start: 0,
            size: 0,
            rows,
        })
    }

    /// Neighbouring curves share one table.
    fn add_to_table(&mut self, curve: Curve) {
        if self
            .steps
            .last()
            .is_none_or(|step| step.kind != Kind::TABLE)
        {
            self.push(Kind::TABLE, [0.0; 3]).start = self.tables.len() as u32 * TABLE_QUADS;
            self.tables.push(from_fn(|level| level as u8));
        }
        let table = self.tables.last_mut().expect("the last step has a table");
        *table = table.map(|level| curve.of_byte(level));
    }

    fn add_curve(&mut self, curve: Curve) {
        let full = self.full();
        match curve {
            Curve::Line { from, to, slope } => {
                self.push(Kind::LINE, [from * full, to * full, slope])
            }
            Curve::Power(exponent) => self.push(Kind::POWER, [exponent, 0.0, 0.0]),
            Curve::Threshold(least) => self.push(
                Kind::THRESHOLD,
                [((least * full) as f32).next_down().into(), 0.0, 0.0],
            ),
        };
    }

    fn add_matrix(&mut self, matrix: DMat3) {
        let rows = matrix.transpose().to_cols_array_2d();
        if self.pixel.depth != Depth::U8 {
            self.push(Kind::MATRIX, [0.0; 3]).rows =
                rows.map(|row| row.map(|weight| weight as f32));
            return;
        }
        let largest = rows
            .as_flattened()
            .iter()
            .fold(0.5, |most, weight| weight.abs().max(most));
        let bits = (f64::from(i16::MAX) / largest).log2() as u32;
        let fixed = |weight: f64| (weight * f64::from(1 << bits)).round() as i16;
        let weights = rows.map(|[red, green, blue]| [red, green, blue, 0.0].map(fixed));
        let step = self.push(Kind::BYTE_MATRIX, [0.0; 3]);
        [step.rows[0], step.rows[1]] = cast(weights);
        step.size = bits;
    }

    fn add_cube(&mut self, cube: &Cube) {
        let (full, start, [low, high]) = (self.full(), self.points.len() as u32, cube.domain());
        let scale: DVec3 = f64::from(cube.side() - 1) / (high - low);
        let step = self.push(Kind::CUBE, (scale / full).to_array());
        step.rows[1] = (-low * scale).as_vec3().to_array();
        (step.start, step.size) = (start, cube.side());
        let points = cube
            .colors()
            .iter()
            .map(|color| (color * full as f32).extend(0.0).to_array());
        self.points.extend(points.map(cast::<_, Quad>));
    }
}
