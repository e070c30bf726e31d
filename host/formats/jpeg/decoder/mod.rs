//! Decodes the usual kinds of JPEG on a device, with the kernels of [`warpix_gpu::jpeg::decode`].
//!
//! The host reads the tables and never decodes a code. Whatever it or the kernels doubt is left to
//! the [`library`](super::library), whose pixels are the same.

mod huffman;
mod in_order;
mod parallel;
mod part;
mod plan;
mod planes;
mod unstuffed;
mod upload;

use warpix_runtime::{Buffer, PerDevice};

pub use part::Part;
pub use plan::Plan;
pub use warpix_gpu::jpeg::decode::Doubt;

use crate::device::{Device, Result, Stream};
use crate::frame::Frame;

/// How the blocks are found. The pixels are the same either way.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Route {
    /// One thread reads them in order, which is the least work.
    InOrder,
    /// Many threads search for them at once.
    Parallel,
}

impl Route {
    /// The quicker one on `stream`.
    pub fn best(stream: &Stream) -> Self {
        stream.pick(PerDevice {
            gpu: Self::Parallel,
            cpu: Self::InOrder,
        })
    }

    /// Decodes the file of `plan` on `stream`, and waits to learn whether the pixels can be trusted.
    pub fn decode(self, stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
        let window = match self {
            Self::InOrder => in_order::decode(stream, plan),
            Self::Parallel => parallel::decode(stream, plan),
        }?;
        let (Ok(window), Part::Area { corner, size }) = (&window, plan.part) else {
            return Ok(window);
        };
        let [left, top] = plan.window_corner();
        Ok(Ok(window.crop([corner[0] - left, corner[1] - top], size)?))
    }
}

/// [`Route::decode`] by the best route. For less than the whole picture, every device gives the same answer.
pub fn decode(stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
    let route = Route::best(stream);
    let decoded = route.decode(stream, plan)?;
    // The search may not settle, where reading in order has no doubt.
    let may_differ = decoded.as_ref().is_err_and(|&doubt| doubt != Doubt::Detail);
    if route == Route::InOrder || plan.part == Part::Whole || !may_differ {
        return Ok(decoded);
    }
    let frame = match Route::InOrder.decode(&Device::cpu().stream()?, plan)? {
        Ok(frame) => frame,
        doubt => return Ok(doubt),
    };
    let (window, corner) = frame.uncropped();
    let window = Frame::absorb(stream, window.download()?)?;
    Ok(Ok(window.crop(corner, frame.size())?))
}

/// Waits for the stream.
fn first_doubt(raised: &Buffer<u32>) -> Result<Option<Doubt>> {
    let raised = raised.start_download(Doubt::ALL.len())?;
    let mut doubts = Doubt::ALL.into_iter().zip(raised.read()?);
    Ok(doubts.find_map(|(doubt, &raised)| (raised != 0).then_some(doubt)))
}
