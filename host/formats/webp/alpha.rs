//! The alpha of a large lossy picture. It is a lossless picture of its own, for which libwebp takes
//! as much memory as for any other.

use super::{photo, riff};
use crate::{
    formats::Result,
    raster::{Channels, Raster, Samples},
};

/// The data of an `ALPH` chunk for `raster`, if its alpha is as large and detailed as a photograph.
pub fn encode(raster: &Raster) -> Option<Vec<u8>> {
    let size = raster.size();
    if !raster.pixel_type().channels.has_alpha() || size.area() < photo::LARGE {
        return None;
    }
    // Green holds the alpha. Red and blue cost nothing where they equal it.
    let grays = raster
        .bytes()
        .as_chunks()
        .0
        .iter()
        .map(|&[_, _, _, alpha]| [alpha; 3]);
    let grays = Raster::new(
        size,
        Channels::Rgb,
        Samples::U8(Vec::from_iter(grays).into_flattened()),
    );
    photo::suits(&grays).then(|| photo::encode_alpha(&grays))
}

/// `file` with `data` in its `ALPH` chunk.
pub fn replace(file: &[u8], data: &[u8]) -> Result<Vec<u8>> {
    let (mut body, mut out) = (Vec::new(), Vec::new());
    for chunk in riff::read(file)? {
        let data = if chunk.name == b"ALPH" {
            data
        } else {
            chunk.data
        };
        riff::write(&mut body, chunk.name, &[data]);
    }
    riff::write(&mut out, b"RIFF", &[b"WEBP", &body]);
    Ok(out)
}
