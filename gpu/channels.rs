//! Makes pixels of one kind from the samples of another, such as RGB from grey.

use warpix_kernel::prelude::*;

/// Which samples make a new pixel.
#[derive(Clone, Copy, Portable)]
#[repr(C)]
pub struct Selection {
    /// Channels in the source.
    pub from: u32,
    /// Channels in the output.
    pub to: u32,
    /// The source's channel for each of the output's.
    pub sources: [u32; 4],
}

/// Copies one pixel's samples.
#[kernel(S in [u8, u16, f32])]
pub fn select<S: Portable>(at: Index, source: In2d<u8>, selection: Selection, out: Out2d<u8>) {
    let (source, out) = (source.cast::<S>().row(at.y), out.cast::<S>().row(at.y));
    unrolled::<4>(|channel| {
        if (channel as u32) < selection.to {
            out.set(
                at.x * selection.to + channel as u32,
                source.get(at.x * selection.from + selection.sources[channel]),
            );
        }
    });
}
