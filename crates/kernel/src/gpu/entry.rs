//! How a thread starts, and how it stops when something is wrong.

use core::arch::{asm, global_asm, nvptx};
use core::marker::PhantomData;
use core::panic::{Location, PanicInfo};

use super::SharedAddress;
use crate::{Block, Cause, Header, Index, Site, Tag};

pub type Start = Header;

global_asm!(
    ".extern .shared .align 32 .b8 warpix_shared[];",
    ".shared .align 8 .b64 warpix_fault_slot;"
);

/// Declares a PTX entry. `#[kernel]` calls this.
#[doc(hidden)]
#[macro_export]
macro_rules! ptx_entry {
    ($symbol:literal, ($header:ident, $($name:ident: $ty:ty),*) $body:block) => {
        #[unsafe(export_name = $symbol)]
        #[allow(improper_ctypes_definitions, improper_gpu_kernel_arg, unknown_lints)]
        pub unsafe extern "ptx-kernel" fn entry($header: $crate::Header, $($name: $ty),*) {
            unsafe { $body }
        }
    };
}

/// A grid has at most 65,535 rows, so the launch spreads more over a third dimension.
#[inline(always)]
fn block_row() -> u32 {
    // SAFETY: these only read special registers.
    unsafe {
        nvptx::_block_idx_z() as u32 * nvptx::_grid_dim_y() as u32 + nvptx::_block_idx_y() as u32
    }
}

#[inline(always)]
pub fn run_items(header: Header, body: impl Fn(Index)) {
    // SAFETY: these only read special registers.
    let index = unsafe {
        Index {
            x: nvptx::_block_idx_x() as u32 * nvptx::_block_dim_x() as u32
                + nvptx::_thread_idx_x() as u32,
            y: block_row() * nvptx::_block_dim_y() as u32 + nvptx::_thread_idx_y() as u32,
        }
    };
    if (index.x < header.width) & (index.y < header.height) {
        body(index);
    }
}

#[inline(always)]
pub fn run_block<'b, const THREADS: usize>(header: Header, body: impl Fn(Block<'b, THREADS>)) {
    let (free, free_bytes): (u32, u32);
    // SAFETY: these only read an address and special registers. The address is declared aligned.
    let x = unsafe {
        // The mask changes nothing, but shows the assembler that offsets can be folded into accesses.
        asm!("mov.u32 {0}, warpix_shared; and.b32 {0}, {0}, -32;", out(reg32) free, options(pure, nomem, nostack));
        asm!("mov.u32 {}, %dynamic_smem_size;", out(reg32) free_bytes, options(pure, nomem, nostack));
        core::hint::assert_unchecked(free % 32 == 0 && free_bytes < 1 << 20);
        nvptx::_block_idx_x() as u32
    };
    let (y, grid, free) = (
        block_row(),
        [header.width, header.height],
        SharedAddress(free),
    );
    if y < header.height {
        body(Block {
            x,
            y,
            grid,
            free,
            free_bytes,
            tag: Tag::DIRECT,
            borrow: PhantomData,
        });
    }
}

/// Leaves `location` in this launch's slot and ends the thread. A trap would ruin the whole context.
#[inline(always)]
fn stop(location: *const Location, cause: Cause) -> ! {
    // SAFETY: the builder makes `warpix_fault_slot` read as the header's `fault_slot`.
    unsafe {
        asm!(
            "{{ .reg .b64 slot;",
            "ld.shared.u64 slot, [warpix_fault_slot];",
            "st.global.u64 [slot], {};",
            "exit; }}",
            in(reg64) location.cast::<u8>().wrapping_add(cause as usize),
            options(noreturn, nostack),
        )
    }
}

#[inline(always)]
#[track_caller]
pub fn fail(cause: Cause) -> ! {
    core::hint::cold_path();
    stop(Location::caller(), cause)
}

#[inline(always)]
#[track_caller]
pub fn fail_misaligned(_address: u64, _alignment: usize) -> ! {
    fail(Cause::Misaligned)
}

#[panic_handler]
fn panic(info: &PanicInfo) -> ! {
    stop(info.location().unwrap_or(Location::caller()), Cause::Panic)
}

/// Spells out a location for the host, which doesn't know how `Location` is laid out.
#[unsafe(no_mangle)]
unsafe extern "ptx-kernel" fn warpix_locate(location: *const Location, site: *mut Site) {
    // SAFETY: the runtime passes a location from a fault slot, and memory of its own.
    let (location, site) = unsafe { (&*location, &mut *site) };
    let file = location.file().as_bytes();
    let kept = file.len().min(site.file.len());
    for (to, from) in site
        .file
        .iter_mut()
        .zip(file.iter().skip(file.len() - kept))
    {
        *to = *from;
    }
    (site.line, site.file_len) = (location.line(), kept as u32);
}

/// Hands a line to the driver, which prints it at the next wait.
pub fn print(line: &core::ffi::CStr) {
    let arguments = [line.as_ptr()];
    // SAFETY: the format takes one string, which the driver copies before this returns.
    unsafe { nvptx::vprintf(c"%s\n".as_ptr().cast(), arguments.as_ptr().cast()) };
}
