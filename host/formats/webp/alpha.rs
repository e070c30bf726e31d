//! The alpha of a large lossy picture. It is a lossless picture of its own, for which libwebp takes
//! as much memory as for any other.

use super::{
    encoder::{self, Method},
    riff,
};
use crate::{
    formats::{Compression, Result},
    raster::{Channels, Raster, Samples},
};

/// The data of an `ALPH` chunk for `raster`, if it is large and not opaque.
pub fn encode(raster: &Raster, compression: Compression) -> Option<Vec<u8>> {
    let (size, pixels) = (raster.size(), raster.bytes().as_chunks().0);
    let alphas = pixels.iter().map(|&[_, _, _, alpha]| alpha);
    if !raster.pixel_type().channels.has_alpha()
        || size.area() < encoder::LARGE
        || alphas.clone().all(|alpha| alpha == u8::MAX)
    {
        return None;
    }
    // Green holds the alpha. Red and blue cost nothing where they equal it.
    let grays = alphas.map(|alpha| [alpha; 3]);
    let grays = Raster::new(
        size,
        Channels::Rgb,
        Samples::U8(Vec::from_iter(grays).into_flattened()),
    );
    let method = *Method::choose(&grays, compression).first()?;
    Some(encoder::encode_alpha(&grays, method))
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
