//! The part of dav1d's C interface that decodes one picture, for ABI versions 6 and 7.

use std::{
    ffi::{c_int, c_uint, c_void},
    io, ptr, slice,
};

/// Each file, with the byte of its sequence header's last field that says the range is full.
const FILES: [(&str, usize); 2] = [("libdav1d.so.7", 1), ("libdav1d.so.6", 4)];

/// More than the fields that follow the declared ones in any structure.
type Rest = [usize; 128];
const REST: Rest = [0; _];

/// `Dav1dSettings`.
#[repr(C)]
struct Settings {
    threads: c_int,
    max_frame_delay: c_int,
    apply_grain: c_int,
    operating_point: c_int,
    all_layers: c_int,
    most_pixels: c_uint,
    rest: Rest,
}

/// `Dav1dData`.
type Data = Rest;

/// The start of `Dav1dSequenceHeader`.
#[repr(C)]
struct Sequence {
    profile_size_and_layout: [c_int; 4],
    code_points: [c_int; 3],
    chroma_position: c_int,
    depth_and_range: [u8; 8],
}

/// `Dav1dPicture`.
#[repr(C)]
struct RawPicture {
    sequence: *const Sequence,
    frame_header: *const c_void,
    planes: [*const u8; 3],
    strides: [isize; 2],
    size: [c_int; 2],
    layout: c_int,
    bits: c_int,
    rest: Rest,
}

pub struct Dav1d {
    default_settings: unsafe extern "C" fn(*mut Settings),
    open: unsafe extern "C" fn(*mut *mut c_void, *const Settings) -> c_int,
    close: unsafe extern "C" fn(*mut *mut c_void),
    data_create: unsafe extern "C" fn(*mut Data, usize) -> *mut u8,
    data_unref: unsafe extern "C" fn(*mut Data),
    send_data: unsafe extern "C" fn(*mut c_void, *mut Data) -> c_int,
    get_picture: unsafe extern "C" fn(*mut c_void, *mut RawPicture) -> c_int,
    picture_unref: unsafe extern "C" fn(*mut RawPicture),
    range_byte: usize,
    _library: libloading::Library,
}

impl Dav1d {
    pub fn load() -> Option<Self> {
        // SAFETY: dav1d has no initialisers, the types are those of `dav1d.h`, and the library stays
        // loaded beside them.
        FILES.into_iter().find_map(|(name, range_byte)| unsafe {
            let library = libloading::Library::new(name).ok()?;
            Some(Self {
                default_settings: *library.get("dav1d_default_settings").ok()?,
                open: *library.get("dav1d_open").ok()?,
                close: *library.get("dav1d_close").ok()?,
                data_create: *library.get("dav1d_data_create").ok()?,
                data_unref: *library.get("dav1d_data_unref").ok()?,
                send_data: *library.get("dav1d_send_data").ok()?,
                get_picture: *library.get("dav1d_get_picture").ok()?,
                picture_unref: *library.get("dav1d_picture_unref").ok()?,
                range_byte,
                _library: library,
            })
        })
    }

    /// The picture of an AV1 `stream`, unless it has over `most_pixels` or anything follows it.
    pub fn decode(&self, stream: Vec<u8>, most_pixels: u32) -> Option<Picture<'_>> {
        // SAFETY: zeros are valid in these structures, which are at least as large as the library's.
        // `copy` has the stream's length, and a picture outlives its context.
        unsafe {
            let (mut settings, mut raw) = (std::mem::zeroed(), std::mem::zeroed());
            (self.default_settings)(&mut settings);
            (settings.max_frame_delay, settings.all_layers) = (1, 0);
            settings.most_pixels = most_pixels;
            let (mut context, mut data) = (ptr::null_mut(), REST);
            // To dav1d, 0 is no limit.
            if stream.is_empty() || most_pixels == 0 || (self.open)(&mut context, &settings) != 0 {
                return None;
            }
            let copy = (self.data_create)(&mut data, stream.len());
            let is_decoded = !copy.is_null() && {
                copy.copy_from_nonoverlapping(stream.as_ptr(), stream.len());
                drop(stream);
                (self.send_data)(context, &mut data) == 0
                    && (self.get_picture)(context, &mut raw) == 0
            };
            let picture = is_decoded.then(|| Picture { dav1d: self, raw });
            // A frame that claims too few bytes decodes, and only the bytes after it show the damage.
            let mut next = std::mem::zeroed();
            let status = (self.get_picture)(context, &mut next);
            let is_all = io::Error::from_raw_os_error(-status).kind() == io::ErrorKind::WouldBlock;
            (self.picture_unref)(&mut next);
            (self.data_unref)(&mut data);
            (self.close)(&mut context);
            picture.filter(|_| is_all)
        }
    }
}

pub struct Picture<'a> {
    dav1d: &'a Dav1d,
    raw: RawPicture,
}

impl Picture<'_> {
    pub fn bits(&self) -> c_int {
        self.raw.bits
    }

    /// 0 for grey, and 1 to 3 for 4:2:0, 4:2:2 and 4:4:4, as in libheif.
    pub fn layout(&self) -> c_int {
        self.raw.layout
    }

    /// The numbers of the primaries, the transfer and the matrix, and whether the range is full.
    pub fn code_points(&self) -> ([c_int; 3], bool) {
        // SAFETY: a picture holds a reference to its sequence header.
        let sequence = unsafe { &*self.raw.sequence };
        (
            sequence.code_points,
            sequence.depth_and_range[self.dav1d.range_byte] != 0,
        )
    }

    /// The width and the height of each plane, from luma on, and its rows.
    pub fn planes(&self) -> impl Iterator<Item = ([c_int; 2], impl Iterator<Item = &[u8]>)> {
        let RawPicture {
            size: [width, height],
            layout,
            bits,
            ..
        } = self.raw;
        let half = |side: c_int| (side + 1) / 2;
        (0..if layout == 0 { 1 } else { 3 }).map(move |plane| {
            let size @ [across, down] = match (plane, layout) {
                (1.., 1) => [half(width), half(height)],
                (1.., 2) => [half(width), height],
                _ => [width, height],
            };
            let (start, stride) = (self.raw.planes[plane], self.raw.strides[plane.min(1)]);
            let length = across as usize * (bits as usize).div_ceil(8);
            // SAFETY: the plane has those rows, and they borrow the picture.
            let row = move |y| unsafe { slice::from_raw_parts(start.offset(y * stride), length) };
            (size, (0..down as isize).map(row))
        })
    }
}

impl Drop for Picture<'_> {
    fn drop(&mut self) {
        // SAFETY: the picture is live, and isn't used again.
        unsafe { (self.dav1d.picture_unref)(&mut self.raw) }
    }
}
