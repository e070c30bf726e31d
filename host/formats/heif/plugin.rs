//! An AV1 decoder for libheif, which runs dav1d without frame threads.
//!
//! libheif's own leaves them on, and has no option for them. They hold every coefficient of a
//! picture, which takes three times the memory and, for a single one, more time.

use std::{
    cell::Cell,
    ffi::{CStr, c_char, c_int, c_void},
    mem::{ManuallyDrop, MaybeUninit},
    ptr, slice,
    sync::OnceLock,
};

use super::{
    dav1d::{Dav1d, Picture},
    library::{self, Heif, Object, Owned, Status},
};
use crate::formats::Format;

const NAME: &CStr = c"warpix-dav1d";

thread_local! {
    /// The most pixels that a picture may have, while this thread is in [`attempt`], and otherwise 0.
    static MOST_PIXELS: Cell<u32> = const { Cell::new(0) };
}

static DAV1D: OnceLock<Dav1d> = OnceLock::new();

/// Adds the decoder to libheif's, if there is a dav1d. No other thread may be using `heif` yet.
pub fn register(heif: &Heif) {
    // libheif takes only the first before 1.21, and only the second from then on.
    static VERSIONS: [Plugin; 2] = [Plugin::new(1), Plugin::new(5)];
    if Dav1d::load().is_some_and(|dav1d| DAV1D.set(dav1d).is_ok()) {
        // SAFETY: the structure lives as long as the process.
        unsafe {
            let plugin = &VERSIONS[usize::from((heif.get_version_number)() >= 0x0115_0000)];
            let _ = (heif.register_decoder_plugin)(ptr::from_ref(plugin).cast());
        }
    }
}

/// What `decode` gives with the decoder on offer, if all goes well. Other threads, and other users
/// of libheif in the process, are never offered it.
pub fn attempt<T, E>(most_pixels: u32, decode: impl FnOnce() -> Result<T, E>) -> Option<T> {
    DAV1D.get()?;
    MOST_PIXELS.set(most_pixels);
    let result = decode();
    MOST_PIXELS.set(0);
    result.ok()
}

/// The decoder's state: the bytes that it has been given.
type Stream = Vec<u8>;
type Unused = *const c_void;

/// `heif_decoder_plugin`, up to version 5.
#[repr(C)]
struct Plugin {
    version: c_int,
    name: extern "C" fn() -> *const c_char,
    init_and_deinit: [Option<extern "C" fn()>; 2],
    priority: extern "C" fn(c_int) -> c_int,
    create: extern "C" fn(&mut MaybeUninit<Box<Stream>>) -> Status,
    free: extern "C" fn(Option<Box<Stream>>),
    push: unsafe extern "C" fn(&mut Stream, *const u8, usize) -> Status,
    decode: extern "C" fn(&mut Stream, &mut MaybeUninit<Object>) -> Status,
    set_strict: Option<extern "C" fn()>,
    id: *const c_char,
    decode_4: extern "C" fn(&mut Stream, &mut MaybeUninit<Object>, Unused) -> Status,
    least_version: u32,
    priority_5: extern "C" fn(&c_int) -> c_int,
    create_5: extern "C" fn(&mut MaybeUninit<Box<Stream>>, Unused) -> Status,
    push_5: unsafe extern "C" fn(&mut Stream, *const u8, usize, Unused) -> Status,
    flush: extern "C" fn(Unused) -> Status,
    decode_5: extern "C" fn(&mut Stream, &mut MaybeUninit<Object>, Unused, Unused) -> Status,
}

impl Plugin {
    const fn new(version: c_int) -> Self {
        extern "C" fn name() -> *const c_char {
            NAME.as_ptr()
        }
        extern "C" fn decode_4(
            stream: &mut Stream,
            out: &mut MaybeUninit<Object>,
            _: Unused,
        ) -> Status {
            decode(stream, out)
        }
        extern "C" fn priority_5(format: &c_int) -> c_int {
            priority(*format)
        }
        extern "C" fn create_5(out: &mut MaybeUninit<Box<Stream>>, _: Unused) -> Status {
            create(out)
        }
        unsafe extern "C" fn push_5(
            stream: &mut Stream,
            data: *const u8,
            length: usize,
            _: Unused,
        ) -> Status {
            // SAFETY: the arguments are the same.
            unsafe { push(stream, data, length) }
        }
        extern "C" fn flush(_: Unused) -> Status {
            Status::OK
        }
        extern "C" fn decode_5(
            stream: &mut Stream,
            out: &mut MaybeUninit<Object>,
            _: Unused,
            _: Unused,
        ) -> Status {
            decode(stream, out)
        }
        Self {
            version,
            name,
            init_and_deinit: [None; 2],
            priority,
            create,
            free,
            push,
            decode,
            set_strict: None,
            id: NAME.as_ptr(),
            decode_4,
            least_version: 0,
            priority_5,
            create_5,
            push_5,
            flush,
            decode_5,
        }
    }
}

// SAFETY: nothing in it changes, and `id` points to a constant.
unsafe impl Sync for Plugin {}

extern "C" fn priority(format: c_int) -> c_int {
    const ABOVE_ALL: c_int = 1000;
    let is_wanted = format == library::COMPRESSION_AV1 && MOST_PIXELS.get() > 0;
    if is_wanted { ABOVE_ALL } else { 0 }
}

extern "C" fn create(out: &mut MaybeUninit<Box<Stream>>) -> Status {
    out.write(Box::default());
    Status::OK
}

extern "C" fn free(_: Option<Box<Stream>>) {}

unsafe extern "C" fn push(stream: &mut Stream, data: *const u8, length: usize) -> Status {
    if length > 0 {
        // SAFETY: libheif passes `length` readable bytes.
        stream.extend_from_slice(unsafe { slice::from_raw_parts(data, length) });
    }
    Status::OK
}

extern "C" fn decode(stream: &mut Stream, out: &mut MaybeUninit<Object>) -> Status {
    let decode = |dav1d: &'static Dav1d| dav1d.decode(std::mem::take(stream), MOST_PIXELS.get());
    match DAV1D.get().and_then(decode).as_ref().and_then(image) {
        Some(image) => {
            out.write(ManuallyDrop::new(image).pointer);
            Status::OK
        }
        None => Status::UNDECODABLE,
    }
}

/// A copy of `picture` for libheif.
fn image(picture: &Picture) -> Option<Owned> {
    let heif = Heif::get(Format::Avif).ok()?;
    let ([width, height], _) = picture.planes().next()?;
    let colors = match picture.layout() {
        0 => library::COLORSPACE_MONOCHROME,
        _ => library::COLORSPACE_YCBCR,
    };
    let (numbers, is_full) = picture.code_points();
    let points = heif.code_points(numbers, is_full);
    // SAFETY: the image is live, and each plane is made with the size of its rows.
    unsafe {
        let create = |out| (heif.image_create)(width, height, colors, picture.layout(), out);
        let mut image = Owned::create(heif.image_release, create).ok()?;
        (heif.image_set_nclx_color_profile)(image.pointer, points.pointer)
            .check()
            .ok()?;
        for (channel, ([across, down], rows)) in (0..).zip(picture.planes()) {
            (heif.image_add_plane)(image.pointer, channel, across, down, picture.bits())
                .check()
                .ok()?;
            let mut rows = rows.peekable();
            let outs = heif.rows(&mut image, channel, rows.peek()?.len(), down as u32);
            outs.zip(rows)
                .for_each(|(out, row)| out.copy_from_slice(row));
        }
        Some(image)
    }
}
