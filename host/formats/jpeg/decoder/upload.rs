//! Sends a file's scan and tables to the device, in one copy from pinned memory.

use warpix_gpu::jpeg::ZIGZAG;
use warpix_gpu::jpeg::decode::code::{Code, Kind, TableShape, Tables};
use warpix_gpu::jpeg::decode::half::Factor;
use warpix_gpu::jpeg::decode::transform::Quantizer;
use warpix_gpu::jpeg::decode::unstuff::FILL;
use warpix_kernel::{In, Quad, cast_slice_mut};
use warpix_runtime::Buffer;

use super::{Part, Plan, Route, huffman};
use crate::device::{Result, Stream};

/// The quantizers, the Huffman tables, any factors for halving and the scan, one after the other.
pub(super) struct Uploaded {
    quads: Buffer<Quad>,
    /// Quads in each of the first three parts.
    quantizers: u32,
    codes: u32,
    factors: u32,
    shape: TableShape,
}

impl Uploaded {
    /// Only the parallel route needs the scan as the file has it.
    pub fn new(stream: &Stream, plan: &Plan, route: Route) -> Result<Self> {
        let is_parallel = route == Route::Parallel;
        let scan = if is_parallel { plan.scan } else { &[] };
        const QUAD: usize = size_of::<Quad>();
        let (pairs, set_len) = (
            plan.huffman.as_chunks().0,
            (Kind::COUNT * plan.shape.len) as usize,
        );
        let quantizers = plan.steps.len() * size_of::<[Quantizer; 64]>() / QUAD;
        let codes = pairs.len() * set_len * size_of::<Code>() / QUAD;
        let halved = if plan.part == Part::Half {
            plan.steps.len()
        } else {
            0
        };
        let factors = halved * size_of::<[Factor; 64]>() / QUAD;

        let mut staged =
            stream.host_buffer(quantizers + codes + factors + scan.len() / QUAD + 1)?;
        let (to_quantizers, rest) = staged.write()?.split_at_mut(quantizers);
        let (to_codes, rest) = rest.split_at_mut(codes);
        let (to_factors, to_scan) = rest.split_at_mut(factors);

        for (to, steps) in cast_slice_mut(to_quantizers).iter_mut().zip(&plan.steps) {
            *to = std::array::from_fn::<_, 64, _>(|k| Quantizer::new(steps[k], ZIGZAG[k]));
        }
        for (to, pair) in cast_slice_mut(to_codes).chunks_mut(set_len).zip(pairs) {
            huffman::expand(pair, plan.shape, is_parallel, to);
        }
        for (component, to) in (0..).zip(cast_slice_mut(to_factors)) {
            *to = Factor::for_steps(&plan.layout, component, &plan.steps[component as usize]);
        }
        let (to_scan, padding) = cast_slice_mut(to_scan).split_at_mut(scan.len());
        to_scan.copy_from_slice(scan);
        padding.fill(FILL);

        Ok(Self {
            quads: staged.upload()?,
            quantizers: quantizers as u32,
            codes: codes as u32,
            factors: factors as u32,
            shape: plan.shape,
        })
    }

    pub fn quantizers(&self) -> In<'_, Quantizer> {
        self.quads.view().slice(0, self.quantizers).cast()
    }

    pub fn tables(&self) -> Tables<'_> {
        Tables {
            codes: self.quads.view().slice(self.quantizers, self.codes).cast(),
            shape: self.shape,
        }
    }

    pub fn factors(&self) -> In<'_, Factor> {
        let start = self.quantizers + self.codes;
        self.quads.view().slice(start, self.factors).cast()
    }

    pub fn scan(&self) -> In<'_, Quad> {
        let start = self.quantizers + self.codes + self.factors;
        self.quads.view().slice(start, self.quads.len() - start)
    }
}
