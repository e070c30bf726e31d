//! Reads directories, trusting none of their offsets.

use super::{ByteOrder, Directory, Kind, Layout, Value, tag};

/// Reads the directories of a TIFF file or an EXIF block.
pub struct Reader<'a> {
    bytes: &'a [u8],
    pub layout: Layout,
    /// Bytes that may still be read. Fields can share their data, so without a bound a small
    /// file could be copied thousands of times.
    allowance: usize,
    /// Whether some field of a top-level directory lay past the end, and was left out.
    pub cut_short: bool,
}

impl<'a> Reader<'a> {
    /// Reads the header, and gives the offset of the first directory too.
    pub fn new(bytes: &'a [u8]) -> Option<(Self, u64)> {
        let (order, version) = match *bytes {
            [b'I', b'I', version, 0, ..] => (ByteOrder::Little, version),
            [b'M', b'M', 0, version, ..] => (ByteOrder::Big, version),
            _ => return None,
        };
        let layout = Layout {
            order,
            big: version == 43,
        };
        let allowance = bytes.len().saturating_mul(8).saturating_add(16 << 20);
        let reader = Self {
            bytes,
            layout,
            allowance,
            cut_short: false,
        };
        let first = reader.number(layout.offset_size() as u64, layout.offset_size())?;
        Some((reader, first))
    }

    /// The directory at `offset` with its children, and the offset of the next one, or 0.
    pub fn directory(&mut self, offset: u64) -> Option<(Directory, u64)> {
        self.directory_below(offset, &[tag::EXIF, tag::GPS])
    }

    fn directory_below(&mut self, offset: u64, child_tags: &[u16]) -> Option<(Directory, u64)> {
        let layout = self.layout;
        let count = self.number(offset, layout.count_size())?;
        let start = offset + layout.count_size() as u64;
        let length = self
            .spend(start, count.checked_mul(layout.field_size() as u64)?)?
            .len() as u64;
        let mut directory = Directory::default();
        for at in (start..start + length).step_by(layout.field_size()) {
            let (tag, kind) = (
                self.number(at, 2)? as u16,
                Kind(self.number(at + 2, 2)? as u16),
            );
            if kind.item_size() == 0 {
                continue;
            }
            let Some(value) = self.value(at + 4, kind) else {
                self.cut_short = true;
                continue;
            };
            if !matches!(tag, tag::EXIF | tag::GPS | tag::INTEROPERABILITY) {
                directory.set(tag, value);
            } else if let Some(offset) = value
                .iter()
                .next()
                .filter(|&at| at != 0 && child_tags.contains(&tag))
            {
                let below: &[u16] = if tag == tag::EXIF {
                    &[tag::INTEROPERABILITY]
                } else {
                    &[]
                };
                // Careless editors leave these pointers stale, so they say nothing about the file.
                let cut_short = self.cut_short;
                directory.children.extend(
                    self.directory_below(offset, below)
                        .map(|(child, _)| (tag, child)),
                );
                self.cut_short = cut_short;
            }
        }
        let next = self.number(start + length, layout.offset_size());
        // Zeros from the last field to the file's end were never written.
        let last_field = (start + length) as usize - layout.field_size().min(length as usize);
        let is_unwritten = count > 0 && self.bytes[last_field..].iter().all(|&byte| byte == 0);
        self.cut_short |= next.is_none() || is_unwritten;
        Some((directory, next.unwrap_or(0)))
    }

    /// The value of the field whose count of items is at `at`.
    fn value(&mut self, at: u64, kind: Kind) -> Option<Value> {
        let size = self.layout.offset_size();
        let length = self
            .number(at, size)?
            .checked_mul(kind.item_size() as u64)?;
        let inline = at + size as u64;
        let offset = if length <= size as u64 {
            inline
        } else {
            self.number(inline, size)?
        };
        let mut bytes = self.spend(offset, length)?.to_vec();
        kind.reorder(&mut bytes, self.layout.order);
        Some(Value {
            kind,
            bytes,
            offset,
        })
    }

    /// `length` bytes of the file, from `offset`.
    fn slice(&self, offset: u64, length: u64) -> Option<&'a [u8]> {
        self.bytes
            .get(usize::try_from(offset).ok()?..)?
            .get(..usize::try_from(length).ok()?)
    }

    fn spend(&mut self, offset: u64, length: u64) -> Option<&'a [u8]> {
        let bytes = self.slice(offset, length)?;
        self.allowance = self.allowance.checked_sub(bytes.len())?;
        Some(bytes)
    }

    fn number(&self, offset: u64, size: usize) -> Option<u64> {
        let bytes = self.slice(offset, size as u64)?.iter();
        let append = |high: u64, &byte: &u8| high << 8 | u64::from(byte);
        Some(match self.layout.order {
            ByteOrder::Little => bytes.rfold(0, append),
            ByteOrder::Big => bytes.fold(0, append),
        })
    }
}
