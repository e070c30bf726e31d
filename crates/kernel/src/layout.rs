//! What a compiler made of a type, in a form that two builds can compare.
//!
//! The device build writes a record of each shared type and kernel into the PTX. `warpix-builder`
//! reads the records and generates assertions, which the host's compiler checks against the
//! layouts that the same definitions have there. Only generated code calls into this module.

use crate::{Argument, Portable};

/// The size, alignment and make-up of a type, or the parameters of a kernel.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    /// Bytes. For a kernel, the threads in a block.
    pub size: u32,
    /// The alignment that a GPU needs. For a kernel, its `min_blocks`.
    pub align: u32,
    /// A hash of the type's name, size and alignment, and of the same for all it contains.
    pub digest: u64,
    /// A struct's fields, an enum's variants or a kernel's parameters.
    pub fields: &'static [Field],
}

/// One part of a [`Layout`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Where a field starts, or a variant's value.
    pub offset: u32,
    /// Bytes.
    pub size: u32,
    /// The alignment that a GPU needs.
    pub align: u32,
    /// A hash of the field's name and type.
    pub digest: u64,
}

/// The 64-bit FNV-1a hash, continued from `state`.
const fn hash(mut state: u64, mut bytes: &[u8]) -> u64 {
    while let [byte, rest @ ..] = bytes {
        state = (state ^ *byte as u64).wrapping_mul(0x100_0000_01b3);
        bytes = rest;
    }
    state
}

const fn mix(state: u64, number: u64) -> u64 {
    hash(state, &number.to_le_bytes())
}

#[doc(hidden)]
pub const fn key(name: &str) -> u64 {
    hash(0xcbf2_9ce4_8422_2325, name.as_bytes())
}

#[doc(hidden)]
impl Field {
    pub const fn new(name: &str, offset: usize, of: Layout) -> Self {
        Self {
            offset: offset as u32,
            size: of.size,
            align: of.align,
            digest: mix(key(name), of.digest),
        }
    }

    pub const fn variant(name: &str, value: u32) -> Self {
        Self {
            offset: value,
            size: 0,
            align: 1,
            digest: key(name),
        }
    }

    pub const fn fits_parameter(&self, size: u32, align: u32) -> bool {
        self.size == size && self.align <= align
    }

    pub const fn parameter(name: &str, of: Layout) -> Self {
        assert!(of.size > 0, "a kernel's argument can't be empty");
        Self::new(name, 0, of)
    }
}

#[doc(hidden)]
impl Layout {
    const fn new(name: &str, size: usize, align: usize, fields: &'static [Field]) -> Self {
        let (size, mut align, mut digest, mut rest) =
            (size as u32, align as u32, key(name), fields);
        while let [field, more @ ..] = rest {
            // A 32-bit host aligns an `f64` to 4. Buffers and launches give it the GPU's 8.
            align = if field.align > align {
                field.align
            } else {
                align
            };
            digest = mix(mix(digest, field.offset as u64), field.digest);
            rest = more;
        }
        Self {
            size,
            align,
            digest: mix(mix(digest, size as u64), align as u64),
            fields,
        }
    }

    pub const fn of<T>(name: &str, fields: &'static [Field]) -> Self {
        Self::new(name, size_of::<T>(), align_of::<T>(), fields)
    }

    /// Tells apart instances of a type whose constant parameter changes none of its fields.
    pub const fn with_constant(self, value: u64) -> Self {
        Self {
            digest: mix(self.digest, value),
            ..self
        }
    }

    pub(crate) const fn opaque<T>(name: &str) -> Self {
        Self::of::<T>(name, &[])
    }

    pub(crate) const fn number<T>(name: &str) -> Self {
        Self::new(name, size_of::<T>(), size_of::<T>(), &[])
    }

    #[cfg(feature = "glam")]
    pub(crate) const fn doubles<T>(name: &str) -> Self {
        Self::of::<T>(name, const { &[Field::new("element", 0, f64::LAYOUT)] })
    }

    /// A view `V`, whose own alignment owes nothing to its elements.
    pub(crate) const fn view<V>(name: &str, element: Self) -> Self {
        let layout = Self::opaque::<V>(name);
        Self {
            digest: mix(layout.digest, element.digest),
            ..layout
        }
    }

    pub const fn kernel(threads: u32, min_blocks: u32, parameters: &'static [Field]) -> Self {
        assert!(
            parameters.len() <= MAX_ARGUMENTS,
            "a kernel takes at most 64 arguments: group them in a struct"
        );
        Self {
            size: threads,
            align: min_blocks,
            digest: 0,
            fields: parameters,
        }
    }

    const fn end_of(&self, fields: usize) -> u32 {
        if fields == 0 {
            0
        } else {
            self.fields[fields - 1].offset + self.fields[fields - 1].size
        }
    }

    /// The GPU's compiler crashes on a parameter with a larger alignment.
    pub const fn is_passable(&self) -> bool {
        self.align <= 16
    }

    pub const fn is_tight_before(&self, index: usize) -> bool {
        let field = self.fields[index];
        field.offset == self.end_of(index) && field.offset.is_multiple_of(field.align)
    }

    pub const fn is_tight_at_end(&self) -> bool {
        self.size == self.end_of(self.fields.len()) && self.size.is_multiple_of(self.align)
    }

    pub const fn has_field(
        &self,
        index: usize,
        offset: u32,
        size: u32,
        align: u32,
        digest: u64,
    ) -> bool {
        index < self.fields.len() && {
            let field = self.fields[index];
            field.offset == offset
                && field.size == size
                && field.align == align
                && field.digest == digest
        }
    }

    pub const fn record_len(&self, text: &str) -> usize {
        MAGIC.len() + text.len() + 1 + 8 * (3 + 4 * self.fields.len()) + 1
    }

    /// `MAGIC`, `text`, a zero, then 64-bit numbers: size, alignment and digest, and each field's
    /// offset, size, alignment and digest. A last 1 keeps PTX from dropping zeros at the end.
    pub const fn record<const N: usize>(&self, text: &str) -> [u8; N] {
        const fn put<'a>(room: &'a mut [u8], bytes: &[u8]) -> &'a mut [u8] {
            let (here, rest) = room.split_at_mut(bytes.len());
            here.copy_from_slice(bytes);
            rest
        }
        const fn put_numbers<'a>(mut room: &'a mut [u8], mut numbers: &[u64]) -> &'a mut [u8] {
            while let [number, rest @ ..] = numbers {
                room = put(room, &number.to_le_bytes());
                numbers = rest;
            }
            room
        }
        let mut record = [1; N];
        let mut room = put(put(put(&mut record, MAGIC), text.as_bytes()), &[0]);
        room = put_numbers(room, &[self.size as u64, self.align as u64, self.digest]);
        let mut rest = self.fields;
        while let [field, more @ ..] = rest {
            room = put_numbers(
                room,
                &[
                    field.offset as u64,
                    field.size as u64,
                    field.align as u64,
                    field.digest,
                ],
            );
            rest = more;
        }
        record
    }
}

const MAGIC: &[u8] = b"warpix layout\n";

/// The width of the address in a view of a buffer.
pub const ADDRESS_BITS: u32 = 8 * size_of::<crate::target::Address>() as u32;

#[doc(hidden)]
pub const HEADER: Field = Field::parameter("header", Layout::opaque::<crate::Header>("Header"));

/// The most arguments that a kernel takes.
pub const MAX_ARGUMENTS: usize = 64;

/// Stands for the type or kernel whose path has this [`key`].
#[doc(hidden)]
pub struct Name<const KEY: u64>;

/// The host's layout under a [`Name`]. The compiler infers `Witness`, so private types are reached too.
#[doc(hidden)]
#[diagnostic::on_unimplemented(
    message = "the GPU's build has a type or kernel that the host's lacks: remove its `cfg`"
)]
pub trait Published<Witness> {
    const LAYOUT: Layout;
}

#[doc(hidden)]
pub const fn require_portable<T: Portable>() {}

#[doc(hidden)]
pub const fn same<A: Argument, B: Argument>() -> bool {
    A::LAYOUT.digest == B::LAYOUT.digest
}
