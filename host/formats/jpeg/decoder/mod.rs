//! Decodes the usual kinds of JPEG on a device, with the kernels of [`warpix_gpu::jpeg::decode`].
//!
//! The host reads the tables and never decodes a code. Whatever it or the kernels doubt is left to
//! the [`library`](super::library), whose pixels are the same.

mod huffman;
mod in_order;
mod parallel;
mod plan;
mod planes;
mod upload;

use warpix_runtime::{Buffer, PerDevice};

pub use plan::Plan;
pub use warpix_gpu::jpeg::decode::Doubt;

use crate::device::{Result, Stream};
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
        match self {
            Self::InOrder => in_order::decode(stream, plan),
            Self::Parallel => parallel::decode(stream, plan),
        }
    }
}

/// [`Route::decode`] by the best route.
pub fn decode(stream: &Stream, plan: &Plan) -> Result<Result<Frame, Doubt>> {
    Route::best(stream).decode(stream, plan)
}

/// Waits for the stream.
fn first_doubt(raised: &Buffer<u32>) -> Result<Option<Doubt>> {
    let raised = raised.start_download(Doubt::ALL.len())?;
    let mut doubts = Doubt::ALL.into_iter().zip(raised.read()?);
    Ok(doubts.find_map(|(doubt, &raised)| (raised != 0).then_some(doubt)))
}
