//! The part of libheif's C interface that is used, as it has stood since version 1.12.

use std::{
    ffi::{CStr, c_char, c_int, c_void},
    ptr,
    sync::OnceLock,
};

use super::plugin;
use crate::formats::{Error, Format, Result};

const FILE_NAMES: [&str; 4] = ["libheif.so.1", "libheif.1.dylib", "heif.dll", "libheif.dll"];

pub const COLORSPACE_YCBCR: c_int = 0;
pub const COLORSPACE_RGB: c_int = 1;
pub const COLORSPACE_MONOCHROME: c_int = 2;
pub const CHROMA_420: c_int = 1;
pub const CHROMA_422: c_int = 2;
pub const CHROMA_444: c_int = 3;
pub const CHANNEL_ALPHA: c_int = 6;
pub const CHANNEL_INTERLEAVED: c_int = 10;
pub const COMPRESSION_HEVC: c_int = 1;
pub const COMPRESSION_AV1: c_int = 4;

/// libheif's name for interleaved RGB or RGBA, in bytes or in little-endian words.
pub fn interleaved(alpha: bool, words: bool) -> c_int {
    c_int::from(alpha) + if words { 14 } else { 10 }
}

/// A context, an image, an image's handle or an encoder.
pub type Object = *mut c_void;

/// `heif_error`.
#[repr(C)]
#[must_use]
pub struct Status {
    code: c_int,
    subcode: c_int,
    message: *const c_char,
}

impl Status {
    pub const OK: Self = Self {
        code: 0,
        subcode: 0,
        message: c"".as_ptr(),
    };
    /// A decoder's failure.
    pub const UNDECODABLE: Self = Self {
        code: 7,
        ..Self::OK
    };

    /// The library's message on failure. Call it at once: the text belongs to the context.
    pub fn check(self) -> Result<(), String> {
        match self.code {
            0 => Ok(()),
            code if self.message.is_null() => Err(format!("libheif error {code}")),
            // SAFETY: a message is a C string that lives until its context's next call.
            _ => Err(unsafe { CStr::from_ptr(self.message) }
                .to_string_lossy()
                .into_owned()),
        }
    }
}

/// The start of `heif_color_profile_nclx`, which only the library allocates.
#[repr(C)]
pub struct CodePoints {
    version: u8,
    pub primaries: c_int,
    pub transfer: c_int,
    pub matrix: c_int,
    pub full_range: u8,
}

/// The start of `heif_encoding_options`, which only the library allocates.
#[repr(C)]
pub struct EncodingOptions {
    version: u8,
    save_alpha: u8,
    macos_workaround: u8,
    pub code_points_beside_profile: u8,
    pub code_points: *mut CodePoints,
    pub omit_code_points: u8,
}

/// `heif_writer`.
#[repr(C)]
pub struct Sink {
    pub version: c_int,
    pub write: unsafe extern "C" fn(Object, *const u8, usize, *mut Vec<u8>) -> Status,
}

/// Declares the functions, each by its name without `heif_`.
macro_rules! functions {
    ($($name:ident($($argument:ty),*) $(-> $result:ty)?;)*) => {
        #[allow(non_snake_case)]
        pub struct Heif {
            $(pub $name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
            _library: libloading::Library,
        }

        impl Heif {
            fn bind(library: libloading::Library) -> Option<Self> {
                // SAFETY: the types are those of `heif.h`, and the library stays loaded beside them.
                unsafe { Some(Self { $($name: *library.get(concat!("heif_", stringify!($name))).ok()?,)* _library: library }) }
            }
        }
    };
}

functions! {
    get_version_number() -> u32;
    register_decoder_plugin(*const c_void) -> Status;
    have_decoder_for_format(c_int) -> c_int;
    context_alloc() -> Object;
    context_free(Object);
    context_read_from_memory_without_copy(Object, *const u8, usize, *const c_void) -> Status;
    context_get_number_of_top_level_images(Object) -> c_int;
    context_get_list_of_top_level_image_IDs(Object, *mut u32, c_int) -> c_int;
    context_get_primary_image_ID(Object, *mut u32) -> Status;
    context_get_image_handle(Object, u32, *mut Object) -> Status;
    image_handle_release(Object);
    image_handle_get_width(Object) -> c_int;
    image_handle_get_height(Object) -> c_int;
    image_handle_has_alpha_channel(Object) -> c_int;
    image_handle_is_premultiplied_alpha(Object) -> c_int;
    image_handle_get_luma_bits_per_pixel(Object) -> c_int;
    image_handle_get_raw_color_profile_size(Object) -> usize;
    image_handle_get_raw_color_profile(Object, *mut u8) -> Status;
    image_handle_get_nclx_color_profile(Object, *mut *mut CodePoints) -> Status;
    image_handle_get_list_of_metadata_block_IDs(Object, *const c_char, *mut u32, c_int) -> c_int;
    image_handle_get_metadata_size(Object, u32) -> usize;
    image_handle_get_metadata(Object, u32, *mut u8) -> Status;
    decode_image(Object, *mut Object, c_int, c_int, *const c_void) -> Status;
    image_create(c_int, c_int, c_int, c_int, *mut Object) -> Status;
    image_release(Object);
    image_add_plane(Object, c_int, c_int, c_int, c_int) -> Status;
    image_get_plane(Object, c_int, *mut c_int) -> *mut u8;
    image_get_width(Object, c_int) -> c_int;
    image_get_height(Object, c_int) -> c_int;
    image_get_chroma_format(Object) -> c_int;
    image_get_bits_per_pixel_range(Object, c_int) -> c_int;
    image_set_raw_color_profile(Object, *const c_char, *const u8, usize) -> Status;
    image_set_nclx_color_profile(Object, *const CodePoints) -> Status;
    nclx_color_profile_alloc() -> *mut CodePoints;
    nclx_color_profile_free(*mut CodePoints);
    encoding_options_alloc() -> *mut EncodingOptions;
    encoding_options_free(*mut EncodingOptions);
    context_get_encoder_for_format(Object, c_int, *mut Object) -> Status;
    encoder_release(Object);
    encoder_set_lossy_quality(Object, c_int) -> Status;
    encoder_set_lossless(Object, c_int) -> Status;
    encoder_set_parameter(Object, *const c_char, *const c_char) -> Status;
    context_encode_image(Object, Object, Object, *const EncodingOptions, *mut Object) -> Status;
    context_add_exif_metadata(Object, Object, *const u8, c_int) -> Status;
    context_add_XMP_metadata(Object, Object, *const u8, c_int) -> Status;
    context_write(Object, *const Sink, *mut Vec<u8>) -> Status;
}

impl Heif {
    /// The library, which a file of `format` needs.
    pub fn get(format: Format) -> Result<&'static Self> {
        static LOADED: OnceLock<Option<Heif>> = OnceLock::new();
        LOADED
            .get_or_init(|| FILE_NAMES.into_iter().find_map(Self::load))
            .as_ref()
            .ok_or(Error::MissingLibrary {
                format,
                library: "libheif 1.12 or later",
                packages: "libheif1 (Debian, Ubuntu) or libheif (Fedora, Arch, Homebrew)",
            })
    }

    fn load(name: &str) -> Option<Self> {
        // SAFETY: libheif's initialisers have no preconditions, and `heif_init` takes null.
        unsafe {
            let library = libloading::Library::new(name).ok()?;
            // Since 1.13 this loads the codecs. One that fails shows as missing when it's needed.
            if let Ok(init) =
                library.get::<unsafe extern "C" fn(*const c_void) -> Status>("heif_init")
            {
                let _ = init(ptr::null());
            }
            Self::bind(library).inspect(plugin::register)
        }
    }

    pub fn context(&self) -> Owned {
        // SAFETY: the call has no preconditions.
        Owned::new(unsafe { (self.context_alloc)() }, self.context_free)
    }

    /// Those with these numbers for the primaries, the transfer and the matrix.
    pub fn code_points(&self, numbers: [c_int; 3], is_full_range: bool) -> Owned<CodePoints> {
        // SAFETY: the library allocates the structure, and `Owned::new` refuses null.
        unsafe {
            let owned = Owned::new(
                (self.nclx_color_profile_alloc)(),
                self.nclx_color_profile_free,
            );
            let points = &mut *owned.pointer;
            [points.primaries, points.transfer, points.matrix] = numbers;
            points.full_range = is_full_range.into();
            owned
        }
    }

    /// The `height` rows of an image's `channel`, each cut to `length` bytes.
    ///
    /// # Safety
    /// `image` must have that plane, and at least so large.
    pub unsafe fn rows<'a>(
        &self,
        image: &'a mut Owned,
        channel: c_int,
        length: usize,
        height: u32,
    ) -> impl Iterator<Item = &'a mut [u8]> + use<'a> {
        let mut stride = 0;
        // SAFETY: the image is live.
        let plane = unsafe { (self.image_get_plane)(image.pointer, channel, &mut stride) };
        assert!(!plane.is_null() && stride as usize >= length);
        // SAFETY: the rows lie in the plane, don't overlap, and borrow the image.
        (0..height as usize).map(move |y| unsafe {
            std::slice::from_raw_parts_mut(plane.add(y * stride as usize), length)
        })
    }
}

/// Something that the library allocated, and the function that frees it.
pub struct Owned<T = c_void> {
    pub pointer: *mut T,
    free: unsafe extern "C" fn(*mut T),
}

impl<T> Owned<T> {
    pub fn new(pointer: *mut T, free: unsafe extern "C" fn(*mut T)) -> Self {
        assert!(!pointer.is_null(), "libheif is out of memory");
        Self { pointer, free }
    }

    /// What `create` puts in its argument.
    pub fn create(
        free: unsafe extern "C" fn(*mut T),
        create: impl FnOnce(*mut *mut T) -> Status,
    ) -> Result<Self, String> {
        let mut pointer = ptr::null_mut();
        create(&mut pointer)
            .check()
            .map(|()| Self::new(pointer, free))
    }
}

impl<T> Drop for Owned<T> {
    fn drop(&mut self) {
        // SAFETY: the pointer came from the library with this function, and isn't used again.
        unsafe { (self.free)(self.pointer) }
    }
}
