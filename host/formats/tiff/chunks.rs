//! Puts a page's strips or tiles together.

use std::{borrow::Cow, ops::Range};

use bytemuck::Pod;
use rayon::prelude::*;

use super::{
    codec::Codec,
    damaged,
    page::{Number, Page, Photometric},
};
use crate::{
    formats::{Error, Format, Result, ifd::tag, memory},
    raster::Size,
};

/// How a page is cut up.
struct Grid {
    chunk: Size,
    /// Tiles are stored whole where they overhang the page. The last strip is just shorter.
    tiled: bool,
}

impl Grid {
    fn of(page: &Page) -> Result<Self> {
        let side = |tag| {
            page.fields
                .number(tag)
                .map(|side| side.min(u32::MAX.into()) as u32)
                .filter(|&side| side > 0)
        };
        let Some((width, height)) = side(tag::TILE_WIDTH).zip(side(tag::TILE_HEIGHT)) else {
            let rows = side(tag::ROWS_PER_STRIP)
                .unwrap_or(u32::MAX)
                .min(page.size.height);
            return Ok(Self {
                chunk: Size::new(page.size.width, rows),
                tiled: false,
            });
        };
        let chunk = Size::new(width, height);
        let ends_on_a_byte =
            page.row_bytes(width) * 8 == width as usize * page.plane_samples() * page.bits;
        if chunk.area() > page.size.area().saturating_mul(4).max(1 << 24) || !ends_on_a_byte {
            return Err(damaged("the tiles don't suit the page"));
        }
        Ok(Self { chunk, tiled: true })
    }

    /// Decodes one row of chunks into the rows of the page that it covers.
    fn fill<'a, T: Pod>(
        &self,
        page: &Page,
        mut chunks: impl Iterator<Item = Chunk<'a>>,
        unpack: Option<Unpack<T>>,
        band: &mut [T],
    ) -> Result<()> {
        let (width, row_length) = (self.chunk.width, page.size.width as usize * page.samples);
        if unpack.is_none() && page.planes == 1 && !self.tiled {
            let band = bytemuck::cast_slice_mut(band);
            return chunks.try_for_each(|chunk| decode_chunk(page, chunk.data, width, band));
        }
        let copy = |bytes: &[u8], out: &mut [T]| {
            let length = size_of_val(out);
            bytemuck::cast_slice_mut(out).copy_from_slice(&bytes[..length]);
        };
        let unpack = unpack.unwrap_or(&copy);
        let rows = if self.tiled {
            self.chunk.height
        } else {
            (band.len() / row_length) as u32
        };
        let mut decoded = memory::zeroed(Size::new(1, rows), page.row_bytes(width))
            .map_err(|_| Error::OutOfMemory(page.size))?;
        let mut line = memory::zeroed(Size::new(page.size.width, 1), usize::from(page.planes > 1))?;
        for Chunk {
            plane,
            column,
            data,
        } in chunks
        {
            decode_chunk(page, data, width, &mut decoded)?;
            let length = width as usize * page.samples;
            let columns = column * length..row_length.min((column + 1) * length);
            for (row, bytes) in band
                .chunks_exact_mut(row_length)
                .zip(decoded.chunks_exact(page.row_bytes(width)))
            {
                let pixels = &mut row[columns.clone()];
                if page.planes == 1 {
                    unpack(bytes, pixels);
                    continue;
                }
                unpack(bytes, &mut line[..pixels.len() / page.samples]);
                let pixels = pixels.chunks_exact_mut(page.samples);
                pixels
                    .zip(&line)
                    .for_each(|(pixel, &sample)| pixel[plane] = sample);
            }
        }
        Ok(())
    }
}

/// A strip or tile in its row.
struct Chunk<'a> {
    plane: usize,
    column: usize,
    data: &'a [u8],
}

/// Turns a row's bytes, in which whole numbers are little-endian, into its first samples.
pub type Unpack<'a, T> = &'a (dyn Fn(&[u8], &mut [T]) + Sync);

/// Every sample of every pixel. Without `unpack`, they are stored as they lie in memory.
///
/// All cores share the rows of chunks.
pub fn assemble<T: Pod + Send>(
    page: &Page,
    file: &[u8],
    unpack: Option<Unpack<T>>,
) -> Result<Vec<T>> {
    /// A thread takes at least this many samples.
    const WORTH_SHARING: usize = 64 << 10;
    let (grid, stored) = (Grid::of(page)?, stored_chunks(page, file)?);
    let across = page.size.width.div_ceil(grid.chunk.width) as usize;
    let down = page.size.height.div_ceil(grid.chunk.height) as usize;
    if stored.len() / page.planes / down < across {
        return Err(damaged("some strips or tiles are missing"));
    }
    let mut samples = memory::zeroed(page.size, page.samples)?;
    let band_length =
        page.size.width as usize * page.samples * grid.chunk.height.min(page.size.height) as usize;
    let fill = |(index, band): (usize, &mut [T])| {
        let chunks = (0..page.planes).flat_map(|plane| {
            let row = stored[(plane * down + index) * across..][..across].iter();
            row.enumerate().map(move |(column, &data)| Chunk {
                plane,
                column,
                data,
            })
        });
        // A sparse file leaves out the chunks that are all zero.
        grid.fill(
            page,
            chunks.filter(|chunk| !chunk.data.is_empty()),
            unpack,
            band,
        )
        .err()
    };
    let bands = samples.par_chunks_mut(band_length).enumerate();
    let failure = bands
        .with_min_len(WORTH_SHARING.div_ceil(band_length))
        .find_map_first(fill);
    failure.map_or(Ok(samples), Err)
}

/// Where `file` holds all of a page's 8-bit samples as they lie in memory, if it does.
pub fn verbatim(page: &Page, file: &[u8]) -> Option<Range<usize>> {
    let grid = Grid::of(page).ok()?;
    let is_plain = (page.codec, page.number, page.bits) == (Codec::None, Number::Unsigned, 8)
        && page.photometric != Photometric::YCbCr
        && page.planes == 1
        && !grid.tiled
        && !has_reversed_bits(page);
    if !is_plain {
        return None;
    }
    // An uncompressed strip reaches to the end of the file.
    let (strips, row) = (
        stored_chunks(page, file).ok()?,
        page.row_bytes(page.size.width),
    );
    let (rest, length) = (
        strips.first()?.len(),
        row.checked_mul(page.size.height as usize)?,
    );
    let rests = (0..length)
        .step_by(row * grid.chunk.height as usize)
        .map(|at| rest - at);
    let start = file.len() - rest;
    (length <= rest && rests.eq(strips.iter().map(|strip| strip.len())))
        .then(|| start..start + length)
}

fn has_reversed_bits(page: &Page) -> bool {
    page.fields.number(tag::FILL_ORDER) == Some(2)
}

/// The bytes of each strip or tile.
fn stored_chunks<'a>(page: &Page, file: &'a [u8]) -> Result<Vec<&'a [u8]>> {
    let fields = &page.fields;
    let list = |tiles, strips| fields.numbers(tiles).chain(fields.numbers(strips));
    let offsets = || list(tag::TILE_OFFSETS, tag::STRIP_OFFSETS);
    let lengths = || list(tag::TILE_BYTE_COUNTS, tag::STRIP_BYTE_COUNTS);
    // Lists that were never written hold zeros too, but then the two don't agree.
    let lists_agree = (offsets().zip(lengths())).all(|(at, length)| (at == 0) == (length == 0));
    let mut lengths = lengths();
    let chunk = |offset: u64| {
        let rest = file.get(usize::try_from(offset).ok()?..)?;
        match lengths.next() {
            Some(0) if offset == 0 && lists_agree => Some(&rest[..0]),
            _ if offset == 0 => None,
            // Uncompressed data has a known length, and old writers often get the field wrong.
            Some(length @ 1..) if page.codec != Codec::None => {
                rest.get(..usize::try_from(length).ok()?)
            }
            _ => Some(rest).filter(|rest| !rest.is_empty()),
        }
    };
    offsets()
        .map(chunk)
        .collect::<Option<_>>()
        .ok_or(Error::Truncated(Format::Tiff))
}

/// Fills `out` with whole rows of `width` pixels.
fn decode_chunk(page: &Page, data: &[u8], width: u32, out: &mut [u8]) -> Result<()> {
    let mut data = Cow::Borrowed(data);
    if has_reversed_bits(page) {
        let needed = if page.codec == Codec::None {
            out.len()
        } else {
            usize::MAX
        };
        data = data
            .iter()
            .take(needed)
            .map(|byte| byte.reverse_bits())
            .collect();
    }
    page.codec.decode(page, &data, width, out)?;
    for row in out.chunks_exact_mut(page.row_bytes(width)) {
        page.predictor
            .undo(row, page.bits, page.plane_samples(), page.order);
    }
    Ok(())
}
