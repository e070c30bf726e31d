//! Writes directories, and the data that they point to.

use std::ops::Range;

use super::{ByteOrder, Directory, Layout, Value, tag};
use crate::{formats::memory, raster::Raster};

/// Builds a TIFF file or an EXIF block.
pub struct Writer {
    bytes: Vec<u8>,
    layout: Layout,
    /// Where the offset of the next top-level directory goes.
    link: usize,
    /// Room that is held for the maker note.
    reserved: Range<usize>,
    /// The first byte that is not yet used, below or above `reserved`.
    free: usize,
}

impl Writer {
    /// Starts a file whose first directory will be `first`.
    ///
    /// Many maker notes hold offsets from the start of the file, so one stays readable only at the
    /// place it came from. That place is held for it, if it is near the start.
    pub fn new(layout: Layout, first: &Directory) -> Self {
        let link = layout.offset_size();
        let note = first
            .children
            .get(&tag::EXIF)
            .and_then(|exif| exif.fields.get(&tag::MAKER_NOTE));
        let note = note.filter(|note| (2 * link as u64..1 << 16).contains(&note.offset));
        let reserved = note.map_or(0..0, |note| {
            note.offset as usize..note.offset as usize + note.bytes.len()
        });
        let mut writer = Self {
            bytes: vec![0; reserved.end.max(2 * link)],
            layout,
            link,
            reserved,
            free: 2 * link,
        };
        writer.bytes[..2].fill(if layout.order == ByteOrder::Big {
            b'M'
        } else {
            b'I'
        });
        writer.put(2, 2, if layout.big { 43 } else { 42 });
        writer.put(4, 2, if layout.big { 8 } else { 0 });
        writer
    }

    /// Adds `data`, and returns its offset.
    pub fn append(&mut self, data: &[u8]) -> u64 {
        let at = self.place(data.len());
        if let Some(gap) = self.bytes.get_mut(at..at + data.len()) {
            gap.copy_from_slice(data);
        } else {
            self.bytes.resize(at, 0);
            self.bytes.extend_from_slice(data);
        }
        at as u64
    }

    /// Adds the bytes of `raster` with room for `more`, and returns their offset. The first large
    /// raster becomes the file's memory.
    pub fn append_raster(&mut self, raster: Raster, more: usize) -> u64 {
        let length = raster.bytes().len();
        if length <= self.bytes.len() {
            return self.append(raster.bytes());
        }
        let at = self.place(length);
        self.bytes.resize(at, 0);
        self.bytes = memory::after(&self.bytes, raster, more);
        at as u64
    }

    /// Makes room for `length` more bytes at once.
    pub fn reserve(&mut self, length: usize) {
        self.bytes.reserve(length);
    }

    /// Adds a top-level directory after those so far.
    pub fn push(&mut self, directory: &Directory) {
        let table = self.directory(directory);
        self.put(self.link, self.layout.offset_size(), table.start as u64);
        self.link = table.end - self.layout.offset_size();
    }

    pub fn finish(self) -> Vec<u8> {
        self.bytes
    }

    fn directory(&mut self, directory: &Directory) -> Range<usize> {
        let layout = self.layout;
        let count = directory.fields.len() + directory.children.len();
        let length = layout.count_size() + count * layout.field_size() + layout.offset_size();
        let start = self.claim(length);
        self.put(start, layout.count_size(), count as u64);
        let mut pointers = Vec::new();
        for (tag, child) in &directory.children {
            pointers.push((
                tag,
                Value::numbers(layout.offset_kind(), [self.directory(child).start as u64]),
            ));
        }
        let mut fields: Vec<_> = directory
            .fields
            .iter()
            .chain(pointers.iter().map(|(tag, value)| (*tag, value)))
            .collect();
        fields.sort_by_key(|&(tag, _)| tag);
        for (index, (&tag, value)) in fields.into_iter().enumerate() {
            self.field(
                start + layout.count_size() + index * layout.field_size(),
                tag,
                value,
            );
        }
        start..start + length
    }

    fn field(&mut self, at: usize, tag: u16, value: &Value) {
        let (size, length) = (self.layout.offset_size(), value.bytes.len());
        self.put(at, 2, tag.into());
        self.put(at + 2, 2, value.kind.0.into());
        self.put(at + 4, size, (length / value.kind.item_size()) as u64);
        let mut place = at + 4 + size;
        if length > size {
            let held = tag == tag::MAKER_NOTE
                && self.reserved == (value.offset as usize..value.offset as usize + length);
            let offset = if held {
                self.reserved.start
            } else {
                self.claim(length)
            };
            self.put(place, size, offset as u64);
            place = offset;
        }
        let items = &mut self.bytes[place..][..length];
        items.copy_from_slice(&value.bytes);
        value.kind.reorder(items, self.layout.order);
    }

    /// Adds `length` zeros, and returns their offset.
    fn claim(&mut self, length: usize) -> usize {
        let at = self.place(length);
        self.bytes.resize(self.bytes.len().max(self.free), 0);
        at
    }

    /// Finds room for `length` bytes, at an even offset as TIFF demands.
    fn place(&mut self, length: usize) -> usize {
        if self.free < self.reserved.end && self.free + length + 1 > self.reserved.start {
            self.free = self.reserved.end;
        }
        let at = self.free.next_multiple_of(2);
        self.free = at + length;
        at
    }

    fn put(&mut self, at: usize, size: usize, number: u64) {
        let bytes = &mut self.bytes[at..][..size];
        bytes.copy_from_slice(&number.to_le_bytes()[..size]);
        if self.layout.order == ByteOrder::Big {
            bytes.reverse();
        }
    }
}
