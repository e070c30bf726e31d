//! Loads, stores and atomics that name their address space and width. Left to itself, the compiler
//! makes slower generic accesses, and splits wide ones.

use core::arch::asm;
use core::hint::assert_unchecked;
use core::mem::MaybeUninit;

use crate::space::{Pointer, Update};
use crate::{Plain, Tag, device, unrolled};

#[derive(Clone, Copy)]
#[repr(C, align(8))]
pub struct Address(u64);

#[derive(Clone, Copy)]
pub struct SharedAddress(pub(super) u32);

#[device]
impl Pointer for Address {
    fn offset(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add(bytes as u64))
    }

    fn bits(self) -> u64 {
        self.0
    }
}

#[device]
impl Pointer for SharedAddress {
    fn offset(self, bytes: i64) -> Self {
        Self(self.0.wrapping_add(bytes as u32))
    }

    fn bits(self) -> u64 {
        self.0 as u64
    }
}

/// A value moves in `COUNT` pieces of `BYTES`: as wide as its alignment allows.
struct Pieces<T>(T);

impl<T> Pieces<T> {
    const BYTES: usize = if align_of::<T>() > 16 {
        16
    } else {
        align_of::<T>()
    };
    const COUNT: usize = size_of::<T>() / Self::BYTES;

    /// Calls `piece` with each one's offset.
    #[device]
    fn each(mut piece: impl FnMut(usize)) {
        if const { Self::COUNT == 1 } {
            piece(0);
        } else if const { Self::COUNT <= 4 } {
            unrolled::<4>(|k| {
                if k < Self::COUNT {
                    piece(k * Self::BYTES)
                }
            });
        } else if const { Self::COUNT <= 32 } {
            unrolled::<32>(|k| {
                if k < Self::COUNT {
                    piece(k * Self::BYTES)
                }
            });
        } else {
            (0..Self::COUNT).for_each(|k| piece(k * Self::BYTES));
        }
    }
}

macro_rules! load {
    ($name:ident, $address:ty, $class:ident, $load:literal, $memory:ident) => {
        #[device]
        pub unsafe fn $name<T: Plain>(address: $address, _: Tag) -> T {
            let mut value = MaybeUninit::<T>::uninit();
            // SAFETY: the caller vouches for the address, and each piece lies inside the value.
            Pieces::<T>::each(|offset| unsafe {
                let (from, to) = (address.offset(offset as i64).0, value.as_mut_ptr().byte_add(offset));
                let (a, b, c, d): (u32, u32, u32, u32);
                if const { Pieces::<T>::BYTES == 1 } {
                    asm!(concat!($load, ".u8 {}, [{}];"), out(reg32) a, in($class) from, options(pure, $memory, nostack));
                    assert_unchecked(a <= 0xff);
                    to.cast::<u8>().write(a as u8);
                } else if const { Pieces::<T>::BYTES == 2 } {
                    asm!(concat!($load, ".u16 {}, [{}];"), out(reg32) a, in($class) from, options(pure, $memory, nostack));
                    assert_unchecked(a <= 0xffff);
                    to.cast::<u16>().write(a as u16);
                } else if const { Pieces::<T>::BYTES == 4 } {
                    asm!(concat!($load, ".u32 {}, [{}];"), out(reg32) a, in($class) from, options(pure, $memory, nostack));
                    to.cast::<u32>().write(a);
                } else if const { Pieces::<T>::BYTES == 8 } {
                    asm!(concat!($load, ".v2.u32 {{{}, {}}}, [{}];"), out(reg32) a, out(reg32) b, in($class) from, options(pure, $memory, nostack));
                    to.cast::<[u32; 2]>().write([a, b]);
                } else {
                    asm!(
                        concat!($load, ".v4.u32 {{{}, {}, {}, {}}}, [{}];"),
                        out(reg32) a, out(reg32) b, out(reg32) c, out(reg32) d, in($class) from,
                        options(pure, $memory, nostack),
                    );
                    to.cast::<[u32; 4]>().write([a, b, c, d]);
                }
            });
            // SAFETY: the pieces cover the value, and any bits are a `T`.
            unsafe { value.assume_init() }
        }
    };
}

// Nothing writes an input, so its loads may use the read-only cache and move past stores.
load!(load_input, Address, reg64, "ld.global.nc", nomem);
load!(load_output, Address, reg64, "ld.global", readonly);
load!(load_shared, SharedAddress, reg32, "ld.shared", readonly);

macro_rules! store {
    ($name:ident, $address:ty, $class:ident, $store:literal) => {
        #[device]
        pub unsafe fn $name<T: Plain>(address: $address, _: Tag, value: T) {
            // SAFETY: the caller vouches for the address, and each piece lies inside the value.
            Pieces::<T>::each(|offset| unsafe {
                let (to, from) = (address.offset(offset as i64).0, (&raw const value).byte_add(offset));
                if const { Pieces::<T>::BYTES == 1 } {
                    asm!(concat!($store, ".u8 [{}], {};"), in($class) to, in(reg32) *from.cast::<u8>() as u32, options(nostack));
                } else if const { Pieces::<T>::BYTES == 2 } {
                    asm!(concat!($store, ".u16 [{}], {};"), in($class) to, in(reg16) *from.cast::<u16>(), options(nostack));
                } else if const { Pieces::<T>::BYTES == 4 } {
                    asm!(concat!($store, ".u32 [{}], {};"), in($class) to, in(reg32) *from.cast::<u32>(), options(nostack));
                } else if const { Pieces::<T>::BYTES == 8 } {
                    let [a, b] = *from.cast::<[u32; 2]>();
                    asm!(concat!($store, ".v2.u32 [{}], {{{}, {}}};"), in($class) to, in(reg32) a, in(reg32) b, options(nostack));
                } else {
                    let [a, b, c, d] = *from.cast::<[u32; 4]>();
                    asm!(
                        concat!($store, ".v4.u32 [{}], {{{}, {}, {}, {}}};"),
                        in($class) to, in(reg32) a, in(reg32) b, in(reg32) c, in(reg32) d,
                        options(nostack),
                    );
                }
            });
        }
    };
}

store!(store_output, Address, reg64, "st.global");
store!(store_shared, SharedAddress, reg32, "st.shared");

pub trait AtomicWord: Sized {
    unsafe fn global(address: u64, update: Update, value: Self) -> Self;
    unsafe fn shared(address: u32, update: Update, value: Self) -> Self;
}

macro_rules! atomic {
    ($ty:ty, $class:ident, $bits:literal) => {
        impl AtomicWord for $ty {
            atomic!(global, u64, reg64, $class, $bits);
            atomic!(shared, u32, reg32, $class, $bits);
        }
    };
    ($space:ident, $address:ty, $at:ident, $class:ident, $bits:literal) => {
        #[inline(always)]
        unsafe fn $space(address: $address, update: Update, value: Self) -> Self {
            let old;
            macro_rules! run {
                ($operation:literal) => {
                    asm!(
                        concat!("atom.", stringify!($space), $operation, $bits, " {}, [{}], {};"),
                        out($class) old, in($at) address, in($class) value, options(nostack),
                    )
                };
            }
            // SAFETY: the caller vouches for the address.
            unsafe {
                match update {
                    Update::Add => run!(".add.u"),
                    Update::Min => run!(".min.u"),
                    Update::Max => run!(".max.u"),
                    Update::Or => run!(".or.b"),
                }
            }
            old
        }
    };
}

atomic!(u32, reg32, "32");
atomic!(u64, reg64, "64");

#[inline(always)]
pub unsafe fn update_output<T: AtomicWord>(
    address: Address,
    _: Tag,
    update: Update,
    value: T,
) -> T {
    // SAFETY: the caller's promise.
    unsafe { T::global(address.0, update, value) }
}

#[inline(always)]
pub unsafe fn update_shared<T: AtomicWord>(
    address: SharedAddress,
    _: Tag,
    update: Update,
    value: T,
) -> T {
    // SAFETY: the caller's promise.
    unsafe { T::shared(address.0, update, value) }
}

/// `==` on arrays and strings calls this, and a GPU has no C library to supply it.
#[unsafe(no_mangle)]
unsafe extern "C" fn memcmp(a: *const u8, b: *const u8, len: usize) -> i32 {
    // SAFETY: both hold `len` bytes.
    let difference = |at| unsafe { i32::from(*a.add(at)) - i32::from(*b.add(at)) };
    (0..len)
        .map(difference)
        .find(|&difference| difference != 0)
        .unwrap_or(0)
}

/// The next items are other threads, which are reading already.
#[inline(always)]
pub fn read_ahead(_: Address) {}
