//! The kinds of memory that a view can point into.

use crate::Plain;
use crate::target::{self, Address, SharedAddress};

/// Says how a view may be used on the host: which stream owns it, or that a kernel is running.
///
/// A CPU entry sets every tag to a constant, so that the tests on it cost nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Tag(pub u32);

impl Tag {
    /// In a kernel.
    pub const DIRECT: Self = Self(0);
    /// In a kernel, in the checked mode.
    pub const OBSERVED: Self = Self(1);
    /// Tags from here on are streams.
    pub const FIRST_STREAM: Self = Self(2);
}

/// An address in one kind of memory.
pub trait Pointer: Copy {
    /// `bytes` further on. It wraps.
    fn offset(self, bytes: i64) -> Self;
    /// The address as a number.
    fn bits(self) -> u64;
}

/// Where a view points: [`Input`], [`Output`] or [`Scratch`].
pub trait Space: Copy + Send + Sync + 'static {
    #[doc(hidden)]
    type Address: Pointer;

    /// # Safety
    /// `address` must be aligned for `T`, and inside a live view with this tag.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn load<T: Plain>(address: Self::Address, tag: Tag) -> T;

    /// Hints that the next items will read what follows `address`.
    #[doc(hidden)]
    #[inline(always)]
    fn read_ahead(_address: Self::Address) {}
}

/// Memory that a kernel can write: [`Output`] or [`Scratch`].
#[diagnostic::on_unimplemented(message = "an `In` can't be written: take an `Out`")]
pub trait Writable: Space {
    /// # Safety
    /// As for `load`.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn store<T: Plain>(address: Self::Address, tag: Tag, value: T);

    /// # Safety
    /// As for `load`.
    #[doc(hidden)]
    #[track_caller]
    unsafe fn update<T: Atomic>(address: Self::Address, tag: Tag, update: Update, value: T) -> T;
}

/// A buffer that nothing writes during the launch.
#[derive(Clone, Copy)]
pub struct Input;

/// A buffer that the launch may write.
#[derive(Clone, Copy)]
pub struct Output;

/// A block's shared memory.
#[derive(Clone, Copy)]
pub struct Scratch;

/// An atomic operation.
#[derive(Clone, Copy)]
pub enum Update {
    /// Wrapping addition.
    Add,
    /// The smaller value.
    Min,
    /// The larger value.
    Max,
    /// Bitwise or.
    Or,
}

/// `u32` or `u64`. There are no float atomics: their result would depend on the order of threads.
pub trait Atomic: Plain + target::AtomicWord {}

impl Atomic for u32 {}
impl Atomic for u64 {}

macro_rules! space {
    ($space:ident, $address:ty, $load:ident $(: $ahead:ident)? $(, $store:ident, $update:ident)?) => {
        impl Space for $space {
            type Address = $address;

            #[inline(always)]
            unsafe fn load<T: Plain>(address: $address, tag: Tag) -> T {
                let () = T::PROOF;
                // SAFETY: the caller's promise.
                unsafe { target::$load(address, tag) }
            }

            $(#[inline(always)]
            fn read_ahead(address: $address) {
                target::$ahead(address);
            })?
        }
        $(impl Writable for $space {
            #[inline(always)]
            unsafe fn store<T: Plain>(address: $address, tag: Tag, value: T) {
                let () = T::PROOF;
                // SAFETY: the caller's promise.
                unsafe { target::$store(address, tag, value) }
            }

            #[inline(always)]
            unsafe fn update<T: Atomic>(address: $address, tag: Tag, update: Update, value: T) -> T {
                // SAFETY: the caller's promise.
                unsafe { target::$update(address, tag, update, value) }
            }
        })?
    };
}

space!(Input, Address, load_input: read_ahead);
space!(Output, Address, load_output, store_output, update_output);
space!(
    Scratch,
    SharedAddress,
    load_shared,
    store_shared,
    update_shared
);
