//! Tells a file whose end was never written from one that ends in padding or in a flat area.

use super::{
    has, libwebp,
    riff::{self, Chunk},
};
use crate::formats::{Error, Format, Result, zeros};

/// An encoder may write this many bytes that its decoder doesn't read.
const SLACK: usize = 8;

/// Refuses the chunks of a file in which zeros have taken the place of data.
pub fn check(chunks: &[Chunk]) -> Result<()> {
    let written = chunks.iter().take_while(|chunk| !chunk.is_blank());
    let (written, blank) = chunks.split_at(written.count());
    let is_lost =
        !blank.is_empty() && promises_more(written) || written.last().is_some_and(ends_unwritten);
    (!is_lost)
        .then_some(())
        .ok_or(Error::Truncated(Format::WebP))
}

/// Whether the header speaks of chunks that could follow these.
fn promises_more(chunks: &[Chunk]) -> bool {
    let Some(&[flags, ..]) = riff::find(chunks, b"VP8X") else {
        return false;
    };
    // The orientation is in EXIF.
    flags & has::ANIMATION != 0 || flags & has::EXIF != 0 && riff::find(chunks, b"EXIF").is_none()
}

/// A picture needs none of its padding, and all of the zeros that code a flat area. Of zeros that
/// replace its data it reads some, and is finished before they are.
fn ends_unwritten(chunk: &Chunk) -> bool {
    const FRAME_HEADER: usize = 16;
    let inner = riff::chunks(chunk.data.get(FRAME_HEADER..).unwrap_or_default());
    let stream = match chunk.name {
        b"ANMF" => inner.filter(Chunk::has_pixels).last().map(|last| last.data),
        _ => chunk.has_pixels().then_some(chunk.data),
    };
    stream.is_some_and(|stream| {
        let (written, nearly_all) = (
            zeros::trimmed(stream, SLACK),
            &stream[..stream.len().saturating_sub(SLACK)],
        );
        written.len() < nearly_all.len()
            && libwebp::is_enough(nearly_all)
            && !libwebp::is_enough(written)
    })
}
