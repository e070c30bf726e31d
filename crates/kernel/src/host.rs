//! What `#[kernel]` generates for the host, and what `warpix-runtime` needs to run it.
//!
//! Programs use none of this directly, except as the value that a launcher returns.

use core::ffi::c_void;
use core::marker::PhantomData;
use std::sync::OnceLock;

pub use crate::target::entry::{Failure, Task};
pub use crate::target::observer::{Access, Observer, observe};
use crate::target::{Address, simd};
use crate::{Argument, Plain, Space, Tag, View};

/// One instance of a kernel.
pub struct Kernel {
    /// Its path, such as `my_gpu::tone::shift<u8, 3>`.
    pub name: &'static str,
    /// GPU threads in a block.
    pub threads: u32,
    /// The bytes of shared memory that it declares.
    pub shared: u32,
    /// A small number that the runtime gives it, to find its PTX entry without a search.
    pub number: OnceLock<usize>,
    fast: unsafe fn(Task),
    general: unsafe fn(Task),
}

/// The CPU entry of one instance of a kernel.
///
/// # Safety
/// Only `#[kernel]` implements this.
pub unsafe trait Entry {
    /// The instance.
    fn kernel() -> &'static Kernel;

    /// Runs one block.
    ///
    /// # Safety
    /// As for [`Kernel::run`].
    unsafe fn run(task: Task);

    /// [`run`](Self::run) with vector instructions, and with nothing left of the checked mode.
    ///
    /// # Safety
    /// As for `run`, on a processor that has those instructions.
    #[cfg_attr(
        target_arch = "x86_64",
        target_feature(enable = "avx2,fma,bmi1,bmi2,lzcnt,popcnt")
    )]
    unsafe fn fast(task: Task) {
        // SAFETY: the caller's promise.
        unsafe {
            #[cfg(target_arch = "x86_64")]
            core::hint::assert_unchecked(simd::has_avx2());
            Self::run(Task {
                tag: Tag::DIRECT,
                ..task
            });
        }
    }

    /// [`run`](Self::run) for any processor, and for the checked mode.
    ///
    /// # Safety
    /// As for `run`.
    #[cold]
    unsafe fn general(task: Task) {
        // SAFETY: the caller's promise.
        unsafe { Self::run(task) }
    }
}

impl Kernel {
    #[doc(hidden)]
    pub const fn new<E: Entry>(name: &'static str, threads: u32, shared: u32) -> Self {
        let shared = shared.next_multiple_of(32);
        Self {
            name,
            threads,
            shared,
            number: OnceLock::new(),
            fast: E::fast,
            general: E::general,
        }
    }

    /// Runs one block on this thread.
    ///
    /// # Safety
    /// The task's arguments must come from a [`Launch`] of this kernel, with views of live host
    /// memory, and its shared memory must be this thread's alone.
    pub unsafe fn run(&self, task: Task) {
        let entry = if simd::detect() && task.tag == Tag::DIRECT {
            self.fast
        } else {
            self.general
        };
        // SAFETY: the caller's promise.
        unsafe { entry(task) }
    }
}

/// A kernel with its arguments, as its launcher returns it. It borrows the buffers that they view.
///
/// # Safety
/// The arguments must be the kernel's, in order.
#[diagnostic::on_unimplemented(
    message = "expected a kernel called with its arguments, such as `add(a.view(), sum.view_mut())`"
)]
pub unsafe trait Launch {
    /// [`Items`](crate::Items) or [`Blocks`](crate::Blocks).
    type Grid;

    /// The kernel.
    fn kernel(&self) -> &'static Kernel;

    /// Visits the address of each argument, and the tag of each view among them.
    fn visit(&mut self, argument: &mut impl FnMut(*mut c_void), view: &mut impl FnMut(*mut Tag));
}

/// Arguments as nested pairs: `(a, (b, ()))`.
#[doc(hidden)]
pub trait Arguments {
    fn visit(&mut self, _argument: &mut impl FnMut(*mut c_void), _view: &mut impl FnMut(*mut Tag)) {
    }
}

impl Arguments for () {}

impl<First: Argument, Rest: Arguments> Arguments for (First, Rest) {
    #[inline(always)]
    fn visit(&mut self, argument: &mut impl FnMut(*mut c_void), view: &mut impl FnMut(*mut Tag)) {
        self.0.visit_views(view);
        argument((&raw mut self.0).cast());
        self.1.visit(argument, view);
    }
}

#[doc(hidden)]
pub struct Call<Grid, List> {
    kernel: &'static Kernel,
    arguments: List,
    grid: PhantomData<Grid>,
}

impl<Grid, List> Call<Grid, List> {
    /// # Safety
    /// `arguments` must be those of `kernel`.
    pub unsafe fn new(kernel: &'static Kernel, arguments: List) -> Self {
        Self {
            kernel,
            arguments,
            grid: PhantomData,
        }
    }
}

// SAFETY: `new` demands it.
unsafe impl<Grid, List: Arguments> Launch for Call<Grid, List> {
    type Grid = Grid;

    fn kernel(&self) -> &'static Kernel {
        self.kernel
    }

    #[inline(always)]
    fn visit(&mut self, argument: &mut impl FnMut(*mut c_void), view: &mut impl FnMut(*mut Tag)) {
        self.arguments.visit(argument, view);
    }
}

/// A view of a buffer that belongs to the stream `owner`.
///
/// # Safety
/// `address` must be aligned for `T`, and hold `len` elements on that stream's device for `'a`.
pub unsafe fn view<'a, T: Plain, S: Space<Address = Address>>(
    address: u64,
    len: u32,
    owner: Tag,
) -> View<'a, T, S> {
    // SAFETY: the caller's promise.
    unsafe { View::new(Address::from_bits(address), len, owner) }
}

/// [`view`] in two dimensions, with rows that follow each other.
///
/// # Safety
/// As for [`view`], with `width * height` elements. A row must be less than 4 GiB.
pub unsafe fn view_2d<'a, T: Plain, S: Space<Address = Address>>(
    address: u64,
    width: u32,
    height: u32,
    owner: Tag,
) -> crate::View2d<'a, T, S> {
    // SAFETY: the caller's promise.
    unsafe {
        crate::View2d::new(
            Address::from_bits(address),
            width,
            height,
            width * size_of::<T>() as u32,
            owner,
        )
    }
}
