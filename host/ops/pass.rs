//! The host's side of a [`Pass`].

use warpix_gpu::pass::{GROUPS, Pass};
use warpix_kernel::Quad;
use warpix_runtime::Blocks;

use super::Result;
use crate::device;
use crate::frame::Frame;
use crate::raster::{Channels, PixelType};

/// The frame with `channels` that `launch` makes of `frame`, given a grid and a kernel's argument.
pub(super) fn one_pass(
    frame: &Frame,
    channels: Channels,
    launch: impl FnOnce(Blocks, Pass) -> device::Result<()>,
) -> Result<Frame> {
    let (stream, pixel) = (frame.stream(), frame.pixel_type());
    let mut out = Frame::new(stream, frame.size(), PixelType::new(channels, pixel.depth))?;
    let (rows, [from, to]) = (
        frame.view().cast::<Quad>(),
        [pixel.channels, channels].map(|channels| channels.count() as u32),
    );
    let groups_in_row = rows.width() / from;
    let quads = (groups_in_row * from.max(to)).checked_mul(rows.height());
    let groups = quads.ok_or(device::Error::TooLarge)? / from.max(to);
    let each = stream.pick(GROUPS);
    let pass = Pass {
        source: rows.flatten(),
        out: out.view_mut().cast().flatten(),
        channels: [from, to],
        groups,
        groups_in_row,
    };
    launch(
        Blocks::new(groups.div_ceil(each)).with_shared(16 * to * each),
        pass,
    )?;
    Ok(out)
}
