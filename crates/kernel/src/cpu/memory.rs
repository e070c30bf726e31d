//! Loads, stores and atomics on the CPU.
//!
//! Blocks run on many threads and a faulty kernel can race on an output, so outputs go through
//! relaxed atomics. Inputs are never written, and shared memory belongs to one thread.

use core::mem::MaybeUninit;
use core::sync::atomic::{AtomicU8, AtomicU16, AtomicU32, AtomicU64, Ordering::Relaxed};

use super::observer::{self, Access};
use crate::space::{Pointer, Update};
use crate::{Plain, Tag};

/// An address on any device. It is 64 bits wide and aligned to 8, whatever the host's pointers are.
#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Address {
    /// A real pointer, so that the optimiser can follow it.
    low: *mut u8,
    #[cfg(target_pointer_width = "32")]
    high: u32,
}

pub type SharedAddress = Address;

impl Address {
    #[inline(always)]
    pub(crate) fn from_bits(bits: u64) -> Self {
        Self {
            low: core::ptr::with_exposed_provenance_mut(bits as usize),
            #[cfg(target_pointer_width = "32")]
            high: (bits >> 32) as u32,
        }
    }

    #[inline(always)]
    pub(super) fn from_pointer(pointer: *mut u8) -> Self {
        #[allow(clippy::needless_update)]
        Self {
            low: pointer,
            ..Self::from_bits(0)
        }
    }

    /// The pointer, once the checked mode has seen the access.
    #[inline(always)]
    #[track_caller]
    fn open<T>(self, tag: Tag, access: Access) -> *mut T {
        observer::access(tag, access, self.low.cast::<T>());
        self.low.cast()
    }
}

impl Pointer for Address {
    #[inline(always)]
    fn offset(self, bytes: i64) -> Self {
        #[cfg(target_pointer_width = "32")]
        return Self::from_bits(self.bits().wrapping_add(bytes as u64));
        #[cfg(target_pointer_width = "64")]
        return Self {
            low: self.low.wrapping_offset(bytes as isize),
        };
    }

    #[inline(always)]
    fn bits(self) -> u64 {
        #[cfg(target_pointer_width = "32")]
        return (self.high as u64) << 32 | self.low.expose_provenance() as u64;
        #[cfg(target_pointer_width = "64")]
        return self.low.addr() as u64;
    }
}

#[inline(always)]
#[track_caller]
pub unsafe fn load_input<T: Plain>(address: Address, tag: Tag) -> T {
    // SAFETY: the caller vouches for the address, and no other thread writes it.
    unsafe { address.open::<T>(tag, Access::Read).read() }
}

pub use load_input as load_shared;

#[inline(always)]
#[track_caller]
pub unsafe fn store_shared<T: Plain>(address: Address, tag: Tag, value: T) {
    // SAFETY: the caller vouches for the address, and no other thread uses it.
    unsafe { address.open::<T>(tag, Access::Write).write(value) }
}

/// Runs `$body` with the widest atomic that `$ty`'s alignment allows, and its integer type.
macro_rules! with_widest_atomic {
    ($ty:ty, $atomic:ident, $word:ident => $body:expr) => {
        with_widest_atomic!(@ $ty, $atomic, $word, $body, AtomicU64 u64, AtomicU32 u32, AtomicU16 u16, AtomicU8 u8)
    };
    (@ $ty:ty, $atomic:ident, $word:ident, $body:expr, $($candidate:ident $integer:ident),*) => {
        $(if const { align_of::<$ty>() >= size_of::<$integer>() } {
            type $atomic = $candidate;
            type $word = $integer;
            $body
        } else)* {}
    };
}

#[inline(always)]
#[track_caller]
pub unsafe fn load_output<T: Plain>(address: Address, tag: Tag) -> T {
    let (from, mut value) = (
        address.open::<T>(tag, Access::Read),
        MaybeUninit::<T>::uninit(),
    );
    // SAFETY: the caller vouches for the address. The words cover the value, and any bits are a `T`.
    unsafe {
        with_widest_atomic!(T, Cell, Word => for k in 0..size_of::<T>() / size_of::<Word>() {
            value.as_mut_ptr().cast::<Word>().add(k).write(Cell::from_ptr(from.cast::<Word>().add(k)).load(Relaxed));
        });
        value.assume_init()
    }
}

#[inline(always)]
#[track_caller]
pub unsafe fn store_output<T: Plain>(address: Address, tag: Tag, value: T) {
    let (to, from) = (address.open::<T>(tag, Access::Write), &raw const value);
    // SAFETY: the caller vouches for the address, and the words lie inside the value.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        if const { size_of::<T>().is_multiple_of(16) } && super::simd::has_avx2() {
            return store_vectors(to.cast(), from.cast(), size_of::<T>());
        }
        with_widest_atomic!(T, Cell, Word => for k in 0..size_of::<T>() / size_of::<Word>() {
            Cell::from_ptr(to.cast::<Word>().add(k)).store(from.cast::<Word>().add(k).read(), Relaxed);
        });
    }
}

/// Rust has no atomics this wide. To the compiler, the assembly acts as relaxed stores of bytes.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx")]
#[inline]
unsafe fn store_vectors(to: *mut u8, from: *const u8, bytes: usize) {
    use core::arch::{asm, x86_64::*};
    // SAFETY: both pointers hold `bytes`, a multiple of 16.
    unsafe {
        for at in (0..bytes / 32).map(|k| 32 * k) {
            let vector = _mm256_loadu_si256(from.add(at).cast());
            asm!("vmovdqu [{}], {}", in(reg) to.add(at), in(ymm_reg) vector, options(nostack, preserves_flags));
        }
        if !bytes.is_multiple_of(32) {
            let vector = _mm_loadu_si128(from.add(bytes - 16).cast());
            asm!("vmovdqu [{}], {}", in(reg) to.add(bytes - 16), in(xmm_reg) vector, options(nostack, preserves_flags));
        }
    }
}

pub trait AtomicWord: Sized {
    fn updated(self, update: Update, value: Self) -> Self;

    /// # Safety
    /// `word` must be valid, and aligned to its size.
    unsafe fn update(word: *mut Self, update: Update, value: Self) -> Self;
}

macro_rules! atomic_word {
    ($($ty:ty: $atomic:ty),*) => {$(
        impl AtomicWord for $ty {
            #[inline(always)]
            fn updated(self, update: Update, value: Self) -> Self {
                match update {
                    Update::Add => self.wrapping_add(value),
                    Update::Min => self.min(value),
                    Update::Max => self.max(value),
                    Update::Or => self | value,
                }
            }

            #[inline(always)]
            unsafe fn update(word: *mut Self, update: Update, value: Self) -> Self {
                // SAFETY: the caller's promise.
                let word = unsafe { <$atomic>::from_ptr(word) };
                match update {
                    Update::Add => word.fetch_add(value, Relaxed),
                    Update::Min => word.fetch_min(value, Relaxed),
                    Update::Max => word.fetch_max(value, Relaxed),
                    Update::Or => word.fetch_or(value, Relaxed),
                }
            }
        }
    )*};
}

atomic_word!(u32: AtomicU32, u64: AtomicU64);

#[inline(always)]
#[track_caller]
pub unsafe fn update_output<T: AtomicWord>(
    address: Address,
    tag: Tag,
    update: Update,
    value: T,
) -> T {
    // SAFETY: the caller vouches for the address.
    unsafe { T::update(address.open(tag, Access::Atomic), update, value) }
}

#[inline(always)]
#[track_caller]
pub unsafe fn update_shared<T: AtomicWord + Copy>(
    address: Address,
    tag: Tag,
    update: Update,
    value: T,
) -> T {
    let word = address.open::<T>(tag, Access::Atomic);
    // SAFETY: the caller vouches for the address, and no other thread uses it.
    unsafe { word.replace(word.read().updated(update, value)) }
}

/// The hardware's prefetcher follows only a few rows at once, and a walk down a column has many.
#[inline(always)]
pub fn read_ahead(_address: Address) {
    // SAFETY: a prefetch changes nothing, and never faults.
    #[cfg(target_arch = "x86_64")]
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(_address.low.wrapping_add(192).cast());
    }
}
