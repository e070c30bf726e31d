//! Reads the top-level images of a HEIC or AVIF file as pages, the primary one first.

use std::{ffi::CStr, marker::PhantomData, ops::Range, ptr};

use super::{
    library::{self, CHANNEL_INTERLEAVED, COLORSPACE_RGB, Heif, Owned},
    plugin, unwritten,
};
use crate::{
    formats::{Document, Error, Format, Header, Metadata, Profile, Result, boxes, memory},
    pixels,
    raster::{Channels, Depth, PixelType, Raster, Size},
};

/// libheif refuses to open an image with more pixels.
const LIBRARY_LIMIT: u64 = 32768 * 32768;

/// About how many times over libheif and its codec hold a picture with full chroma.
const LIBRARY_COPIES: u64 = 4;

pub fn probe(bytes: &[u8], format: Format) -> Result<Header> {
    if let Some(size) = boxes::largest_size(bytes).filter(|size| size.area() >= LIBRARY_LIMIT) {
        return Ok(Header::still(
            format,
            size,
            PixelType::new(Channels::Rgb, Depth::U8),
        ));
    }
    let file = File::open(bytes, format)?;
    let first = file.images[0].header();
    Ok(match boxes::animation_length(bytes) {
        frames @ 2.. => first.with_frames(frames),
        _ => {
            let pixels = file.images.iter().map(|image| image.header().pixels).sum();
            Header {
                frames: file.images.len() as u32,
                pixels,
                ..first
            }
        }
    })
}

pub fn decode(bytes: &[u8], format: Format, wanted: Range<usize>) -> Result<Document> {
    let file = File::open(bytes, format)?;
    if boxes::animation_length(bytes) > 1 && wanted != (0..1) {
        return Err(Error::unsupported(
            format,
            "an animation; pass --frame 1 for its still picture",
        ));
    }
    // A coded picture can be a little larger than what is shown of it.
    let largest = boxes::largest_size(bytes).map_or(0, Size::area);
    let most_pixels = (2 * largest.min(LIBRARY_LIMIT / 2)) as u32;
    // libheif may remember an image's decoder, so each try opens the file anew.
    let decode = |bytes: &[u8]| {
        let decode = || File::open(bytes, format)?.decode(wanted.clone());
        let quick = (format == Format::Avif).then(|| plugin::attempt(most_pixels, decode));
        quick.flatten().map_or_else(decode, Ok)
    };
    let rasters = decode(bytes)?;
    if unwritten::feeds_picture(bytes, &rasters, decode) {
        return Err(Error::Truncated(format));
    }
    let frames = file.images[wanted].iter().zip(rasters);
    Ok(Document {
        frames: frames
            .map(|(image, raster)| image.header().frame(raster))
            .collect(),
        metadata: file.images[0].metadata(),
        ..Document::default()
    })
}

struct File<'a> {
    /// At least one. They are dropped before their context.
    images: Vec<Image>,
    _context: Owned,
    _bytes: PhantomData<&'a [u8]>,
}

impl<'a> File<'a> {
    fn open(bytes: &'a [u8], format: Format) -> Result<Self> {
        if boxes::is_cut_short(bytes) {
            return Err(Error::Truncated(format));
        }
        let (heif, damaged) = (Heif::get(format)?, |cause| Error::damaged(format, cause));
        let context = heif.context();
        let mut primary = 0;
        // SAFETY: the context is live, `bytes` outlives it, and `ids` has the length passed.
        let mut ids = unsafe {
            (heif.context_read_from_memory_without_copy)(
                context.pointer,
                bytes.as_ptr(),
                bytes.len(),
                ptr::null(),
            )
            .check()
            .map_err(damaged)?;
            (heif.context_get_primary_image_ID)(context.pointer, &mut primary)
                .check()
                .map_err(damaged)?;
            let count = (heif.context_get_number_of_top_level_images)(context.pointer).max(0);
            let mut ids = vec![0; count as usize];
            (heif.context_get_list_of_top_level_image_IDs)(
                context.pointer,
                ids.as_mut_ptr(),
                count,
            );
            ids
        };
        ids.retain(|&id| id != primary);
        let image = |id| {
            // SAFETY: the context is live.
            let handle = Owned::create(heif.image_handle_release, |out| unsafe {
                (heif.context_get_image_handle)(context.pointer, id, out)
            });
            Ok(Image {
                heif,
                format,
                handle: handle.map_err(damaged)?,
            })
        };
        let images = [primary]
            .into_iter()
            .chain(ids)
            .map(image)
            .collect::<Result<_>>()?;
        Ok(Self {
            images,
            _context: context,
            _bytes: PhantomData,
        })
    }

    fn decode(&self, wanted: Range<usize>) -> Result<Vec<Raster>> {
        let images = self.images.iter().take(wanted.end).skip(wanted.start);
        images.map(Image::decode).collect()
    }
}

struct Image {
    heif: &'static Heif,
    format: Format,
    handle: Owned,
}

impl Image {
    fn ask<T>(&self, question: unsafe extern "C" fn(library::Object) -> T) -> T {
        // SAFETY: each question takes just a live handle.
        unsafe { question(self.handle.pointer) }
    }

    fn header(&self) -> Header {
        let heif = self.heif;
        let [width, height] = [heif.image_handle_get_width, heif.image_handle_get_height]
            .map(|side| self.ask(side).max(0) as u32);
        let depth = if self.ask(heif.image_handle_get_luma_bits_per_pixel) > 8 {
            Depth::U16
        } else {
            Depth::U8
        };
        let pixel = PixelType::new(
            Channels::new(true, self.ask(heif.image_handle_has_alpha_channel) != 0),
            depth,
        );
        let size = Size::new(width, height);
        Header {
            profile: self.profile(),
            decoder_bytes: size
                .area()
                .saturating_mul(LIBRARY_COPIES * pixel.bytes() as u64),
            ..Header::still(self.format, size, pixel)
        }
    }

    fn profile(&self) -> Option<Profile> {
        let (heif, handle) = (self.heif, self.handle.pointer);
        let mut icc = vec![0; self.ask(heif.image_handle_get_raw_color_profile_size)];
        // SAFETY: the handle is live, `icc` has the profile's length, and `points` is the library's.
        unsafe {
            if !icc.is_empty() {
                (heif.image_handle_get_raw_color_profile)(handle, icc.as_mut_ptr())
                    .check()
                    .ok()?;
                return Profile::embedded(icc);
            }
            let points = Owned::create(heif.nclx_color_profile_free, |out| {
                (heif.image_handle_get_nclx_color_profile)(handle, out)
            })
            .ok()?;
            Profile::from_code_points(
                (*points.pointer).primaries.try_into().ok()?,
                (*points.pointer).transfer.try_into().ok()?,
            )
        }
    }

    fn metadata(&self) -> Metadata {
        Metadata {
            exif: self
                .items(c"Exif")
                .iter()
                .find_map(|item| boxes::exif(item))
                .unwrap_or_default(),
            xmp: self.items(c"mime"),
            ..Metadata::default()
        }
    }

    /// The metadata items of a kind.
    fn items(&self, kind: &CStr) -> Vec<Vec<u8>> {
        let (heif, handle, mut ids) = (self.heif, self.handle.pointer, [0; 16]);
        // SAFETY: the handle is live, and each buffer has the length that the library fills.
        unsafe {
            let count = (heif.image_handle_get_list_of_metadata_block_IDs)(
                handle,
                kind.as_ptr(),
                ids.as_mut_ptr(),
                ids.len() as _,
            );
            let item = |id| {
                let mut item = vec![0; (heif.image_handle_get_metadata_size)(handle, id)];
                (heif.image_handle_get_metadata)(handle, id, item.as_mut_ptr())
                    .check()
                    .ok()
                    .map(|()| item)
            };
            ids.into_iter()
                .take(count.max(0) as usize)
                .filter_map(item)
                .collect()
        }
    }

    fn check_decoder(&self) -> Result<()> {
        let (codec, library, packages) = match self.format {
            Format::Avif => (
                library::COMPRESSION_AV1,
                "libheif's AV1 decoder",
                "libheif-plugin-dav1d (Debian, Ubuntu)",
            ),
            _ => (
                library::COMPRESSION_HEVC,
                "libheif's HEVC decoder",
                "libheif-plugin-libde265 (Debian, Ubuntu) or libheif-freeworld (Fedora)",
            ),
        };
        // SAFETY: the call has no preconditions.
        let present = unsafe { (self.heif.have_decoder_for_format)(codec) } != 0;
        present.then_some(()).ok_or(Error::MissingLibrary {
            format: self.format,
            library,
            packages,
        })
    }

    fn decode(&self) -> Result<Raster> {
        self.check_decoder()?;
        let (heif, Header { size, pixel, .. }) = (self.heif, self.header());
        let layout = library::interleaved(pixel.channels.has_alpha(), pixel.depth == Depth::U16);
        // SAFETY: the handle is live, and null asks for the default options.
        let decode = |out| unsafe {
            (heif.decode_image)(
                self.handle.pointer,
                out,
                COLORSPACE_RGB,
                layout,
                ptr::null(),
            )
        };
        let mut image = Owned::create(heif.image_release, decode)
            .map_err(|cause| Error::damaged(self.format, cause))?;
        // SAFETY: the image is live.
        let (actual_layout, [width, height, bits]) = unsafe {
            let questions = [
                heif.image_get_width,
                heif.image_get_height,
                heif.image_get_bits_per_pixel_range,
            ];
            (
                (heif.image_get_chroma_format)(image.pointer),
                questions.map(|ask| ask(image.pointer, CHANNEL_INTERLEAVED).max(0) as u32),
            )
        };
        if actual_layout != layout
            || Size::new(width, height) != size
            || size.area() == 0
            || !(1..=16).contains(&bits)
        {
            return Err(Error::damaged(
                self.format,
                "the pixels don't match the header",
            ));
        }
        let mut raster = memory::allocate(size, pixel)?;
        let length = width as usize * pixel.bytes();
        // SAFETY: the plane's size and layout were checked above.
        let rows = unsafe { heif.rows(&mut image, CHANNEL_INTERLEAVED, length, height) };
        raster
            .bytes_mut()
            .chunks_exact_mut(length)
            .zip(rows)
            .for_each(|(out, row)| out.copy_from_slice(row));
        if pixel.depth == Depth::U16 {
            pixels::rescale(&mut raster, bits, 16);
        }
        if self.ask(heif.image_handle_is_premultiplied_alpha) != 0 {
            pixels::unpremultiply(&mut raster);
        }
        Ok(raster)
    }
}
