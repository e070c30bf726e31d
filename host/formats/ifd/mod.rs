//! Image file directories: the tagged fields of which both TIFF files and EXIF blocks are made.

mod read;
pub mod tag;
mod write;

use std::collections::BTreeMap;

pub use read::Reader;
pub use write::Writer;

/// The order of the bytes in a file's numbers.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ByteOrder {
    #[default]
    Little,
    Big,
}

/// The type of a field's items, by TIFF's number for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kind(u16);

impl Kind {
    pub const BYTE: Self = Self(1);
    pub const ASCII: Self = Self(2);
    pub const SHORT: Self = Self(3);
    pub const LONG: Self = Self(4);
    pub const RATIONAL: Self = Self(5);
    pub const UNDEFINED: Self = Self(7);
    pub const LONG8: Self = Self(16);

    /// Bytes in one of the numbers that make an item, or 0 for a type that isn't known.
    fn number_size(self) -> usize {
        match self.0 {
            1 | 2 | 6 | 7 | 129 => 1,
            3 | 8 => 2,
            4 | 5 | 9 | 10 | 11 | 13 => 4,
            12 | 16..=18 => 8,
            _ => 0,
        }
    }

    /// Bytes in an item. A fraction is two numbers.
    fn item_size(self) -> usize {
        self.number_size() * if matches!(self.0, 5 | 10) { 2 } else { 1 }
    }

    /// Whether the items are offsets of directories, which mean nothing in another file.
    pub fn is_pointer(self) -> bool {
        matches!(self.0, 13 | 18)
    }

    /// Turns items from `order` to little-endian, or back.
    fn reorder(self, items: &mut [u8], order: ByteOrder) {
        if order == ByteOrder::Big && self.number_size() > 1 {
            items
                .chunks_exact_mut(self.number_size())
                .for_each(<[u8]>::reverse);
        }
    }
}

/// The value of a field: items of one kind, held little-endian.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Value {
    pub kind: Kind,
    pub bytes: Vec<u8>,
    /// Where the items were in the file that they came from, or 0.
    pub offset: u64,
}

impl Value {
    pub fn raw(kind: Kind, bytes: impl Into<Vec<u8>>) -> Self {
        Self {
            kind,
            bytes: bytes.into(),
            offset: 0,
        }
    }

    /// Whole numbers of `kind`; for fractions, numerators and denominators in turn.
    pub fn numbers(kind: Kind, numbers: impl IntoIterator<Item = u64>) -> Self {
        let bytes = |number: u64| number.to_le_bytes().into_iter().take(kind.number_size());
        Self::raw(
            kind,
            numbers.into_iter().flat_map(bytes).collect::<Vec<_>>(),
        )
    }

    pub fn short(number: u16) -> Self {
        Self::numbers(Kind::SHORT, [number.into()])
    }

    pub fn long(number: u32) -> Self {
        Self::numbers(Kind::LONG, [number.into()])
    }

    pub fn text(text: &str) -> Self {
        Self::raw(Kind::ASCII, [text.as_bytes(), b"\0"].concat())
    }

    /// The numbers, read as unsigned.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = u64> {
        let number = |bytes: &[u8]| {
            bytes
                .iter()
                .rfold(0, |high, &byte| high << 8 | u64::from(byte))
        };
        self.bytes.chunks_exact(self.kind.number_size()).map(number)
    }
}

/// Fields by tag, and the directories that hang from this one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Directory {
    pub fields: BTreeMap<u16, Value>,
    pub children: BTreeMap<u16, Directory>,
}

impl Directory {
    pub fn set(&mut self, tag: u16, value: Value) {
        self.fields.insert(tag, value);
    }

    /// The numbers of a field, if it is there.
    pub fn numbers(&self, tag: u16) -> impl Iterator<Item = u64> + use<'_> {
        self.fields.get(&tag).into_iter().flat_map(Value::iter)
    }

    /// The first number of a field.
    pub fn number(&self, tag: u16) -> Option<u64> {
        self.numbers(tag).next()
    }

    /// The bytes of a field.
    pub fn bytes(&self, tag: u16) -> Option<&[u8]> {
        Some(&self.fields.get(&tag)?.bytes)
    }

    pub fn is_empty(&self) -> bool {
        self.fields.is_empty() && self.children.is_empty()
    }
}

/// How a file lays out its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub order: ByteOrder,
    /// BigTIFF, whose offsets and counts have 64 bits.
    pub big: bool,
}

impl Layout {
    /// The type of offsets and of item counts.
    pub fn offset_kind(self) -> Kind {
        if self.big { Kind::LONG8 } else { Kind::LONG }
    }

    fn offset_size(self) -> usize {
        self.offset_kind().number_size()
    }

    /// Bytes in a directory's count of fields.
    fn count_size(self) -> usize {
        if self.big { 8 } else { 2 }
    }

    /// Bytes in a field: a tag, a kind, a count, and the value or its offset.
    fn field_size(self) -> usize {
        4 + 2 * self.offset_size()
    }
}
