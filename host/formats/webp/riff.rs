//! RIFF: chunks of a name, a length, and data padded to an even length.

use crate::formats::{Error, Format, Result};

pub struct Chunk<'a> {
    pub name: &'a [u8; 4],
    pub data: &'a [u8],
}

impl Chunk<'_> {
    pub fn has_pixels(&self) -> bool {
        matches!(self.name, b"VP8 " | b"VP8L")
    }

    /// Whether its name ends in a zero, which no real one does.
    pub fn is_blank(&self) -> bool {
        self.name[3] == 0
    }
}

/// The chunks inside a WebP file.
pub fn read(mut file: &[u8]) -> Result<Vec<Chunk<'_>>> {
    let whole = take(&mut file).ok_or(Error::Truncated(Format::WebP))?;
    Ok(chunks(whole.data.get(b"WEBP".len()..).unwrap_or_default()).collect())
}

/// The chunks that lie one after another in `rest`, up to and with the first that is only zeros.
pub fn chunks(mut rest: &[u8]) -> impl Iterator<Item = Chunk<'_>> {
    std::iter::from_fn(move || {
        let chunk = take(&mut rest)?;
        if chunk.is_blank() {
            rest = &[];
        }
        Some(chunk)
    })
}

fn take<'a>(rest: &mut &'a [u8]) -> Option<Chunk<'a>> {
    let [name, length] = rest.split_off(..8)?.as_chunks().0 else {
        return None;
    };
    let data = rest.split_off(..u32::from_le_bytes(*length) as usize)?;
    let _padding = rest.split_off(..data.len() % 2);
    Some(Chunk { name, data })
}

pub fn find<'a>(chunks: &[Chunk<'a>], name: &[u8; 4]) -> Option<&'a [u8]> {
    chunks
        .iter()
        .find(|chunk| chunk.name == name)
        .map(|chunk| chunk.data)
}

/// Appends a chunk whose data is `parts`.
pub fn write(out: &mut Vec<u8>, name: &[u8; 4], parts: &[&[u8]]) {
    let length: usize = parts.iter().map(|part| part.len()).sum();
    out.extend(name);
    out.extend((length as u32).to_le_bytes());
    parts.iter().for_each(|part| out.extend_from_slice(part));
    out.resize(out.len() + length % 2, 0);
}

/// `number` in three bytes, or the most that they hold.
pub fn u24(number: u32) -> [u8; 3] {
    let [bytes @ .., _] = number.min(0xFF_FFFF).to_le_bytes();
    bytes
}
