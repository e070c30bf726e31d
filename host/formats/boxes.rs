//! The nested boxes of HEIC, AVIF and JPEG XL files, for the few facts that no library gives.

use super::metadata::Exif;
use crate::raster::Size;

/// Takes a box off `rest`, and gives its name and content.
fn take<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8; 4], &'a [u8])> {
    let [length, name] = rest.split_off(..8)?.as_chunks().0 else {
        return None;
    };
    let length = match u32::from_be_bytes(*length) {
        0 => rest.len(),
        1 => usize::try_from(u64::from_be_bytes(*rest.split_off(..8)?.first_chunk()?))
            .ok()?
            .checked_sub(16)?,
        length => (length as usize).checked_sub(8)?,
    };
    Some((name, rest.split_off(..length)?))
}

/// The contents of the boxes at the end of `path`.
fn find<'a>(mut rest: &'a [u8], path: &[&[u8; 4]]) -> Vec<&'a [u8]> {
    let Some((wanted, below)) = path.split_first() else {
        return vec![rest];
    };
    let version_length = if *wanted == b"meta" { 4 } else { 0 };
    let matching = std::iter::from_fn(|| take(&mut rest)).filter(|(name, _)| name == wanted);
    matching
        .filter_map(|(_, content)| content.get(version_length..))
        .flat_map(|content| find(content, below))
        .collect()
}

fn word(content: &[u8], index: usize) -> Option<u32> {
    content
        .as_chunks()
        .0
        .get(index)
        .copied()
        .map(u32::from_be_bytes)
}

/// Whether the file ends inside a box that holds a part of the image or of its metadata. Some
/// phones append data of their own, which doesn't count.
pub fn is_cut_short(mut rest: &[u8]) -> bool {
    let mut has_data = false;
    loop {
        let next = rest.get(4..8);
        match take(&mut rest) {
            Some((name, _)) => has_data |= matches!(name, b"mdat" | b"jxlc" | b"jxlp"),
            None => {
                return matches!(
                    next,
                    Some(b"meta" | b"mdat" | b"moov" | b"Exif" | b"xml " | b"brob")
                ) || !has_data && !rest.is_empty();
            }
        }
    }
}

/// The EXIF in a box or an item, whose first four bytes say how far into the rest it starts.
pub fn exif(content: &[u8]) -> Option<Exif> {
    let block = content.get(4..)?.get(word(content, 0)? as usize..);
    block.map(Exif::read)
}

/// Where the last box of coded pictures ends.
pub fn end_of_data(file: &[u8]) -> Option<usize> {
    let data = find(file, &[b"mdat"]).pop()?;
    Some(data.as_ptr_range().end.addr() - file.as_ptr().addr())
}

/// The largest size that any of the file's images claims.
pub fn largest_size(file: &[u8]) -> Option<Size> {
    let extents = find(file, &[b"meta", b"iprp", b"ipco", b"ispe"]).into_iter();
    extents
        .filter_map(|extent| Some(Size::new(word(extent, 1)?, word(extent, 2)?)))
        .max_by_key(|size| size.area())
}

/// The frames of the file's animation, or 0.
pub fn animation_length(file: &[u8]) -> u32 {
    let tables = find(
        file,
        &[b"moov", b"trak", b"mdia", b"minf", b"stbl", b"stsz"],
    )
    .into_iter();
    tables.filter_map(|sizes| word(sizes, 2)).max().unwrap_or(0)
}
