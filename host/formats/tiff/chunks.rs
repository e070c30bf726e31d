//! Puts a page's strips or tiles together.

use std::borrow::Cow;

use super::{codec::Codec, damaged, page::Page};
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
}

/// The planes, one after another: decompressed, with the predictor undone, and with samples of
/// whole bytes in little-endian order.
pub fn assemble(page: &Page, file: &[u8]) -> Result<Vec<u8>> {
    let Grid { chunk, tiled } = Grid::of(page)?;
    let (across, down) = (
        page.size.width.div_ceil(chunk.width),
        page.size.height.div_ceil(chunk.height),
    );
    let mut stored = stored_chunks(page, file)?.into_iter();
    if (stored.len() as u64) < u64::from(across) * u64::from(down) * page.planes as u64 {
        return Err(damaged("some strips or tiles are missing"));
    }
    let (row_bytes, chunk_row_bytes) =
        (page.row_bytes(page.size.width), page.row_bytes(chunk.width));
    let room = |rows: u32, bytes| {
        memory::zeroed::<u8>(Size::new(1, rows), bytes).map_err(|_| Error::OutOfMemory(page.size))
    };
    let mut planes = room(page.size.height, row_bytes * page.planes)?;
    let mut tile = room(if tiled { chunk.height } else { 0 }, chunk_row_bytes)?;
    for plane in planes.chunks_exact_mut(row_bytes * page.size.height as usize) {
        for band in plane.chunks_mut(row_bytes * chunk.height as usize) {
            for (column, data) in stored.by_ref().take(across as usize).enumerate() {
                if data.is_empty() {
                    continue; // A sparse file leaves out the chunks that are all zero.
                }
                if !tiled {
                    decode_chunk(page, data, chunk.width, band)?;
                    continue;
                }
                decode_chunk(page, data, chunk.width, &mut tile)?;
                for (row, tile_row) in band
                    .chunks_exact_mut(row_bytes)
                    .zip(tile.chunks_exact(chunk_row_bytes))
                {
                    let row = &mut row[column * chunk_row_bytes..];
                    let length = row.len().min(chunk_row_bytes);
                    row[..length].copy_from_slice(&tile_row[..length]);
                }
            }
        }
    }
    Ok(planes)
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
    if page.fields.number(tag::FILL_ORDER) == Some(2) {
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
