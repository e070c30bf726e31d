//! Writes a still AVIF, with whichever AV1 encoder libheif has.

use std::{ffi::c_int, slice};

use super::{
    library::{self, CodePoints, Heif, Object, Owned, Sink, Status},
    planes,
};
use crate::formats::{
    Compression, Document, EncodeOptions, Error, Format, Frame, Result, Subsampling,
    metadata::{self, Kept},
};

pub fn encode(mut document: Document, options: &EncodeOptions) -> Result<Vec<u8>> {
    let heif = Heif::get(Format::Avif)?;
    let frame = document.frames.swap_remove(0);
    let kept = document
        .metadata
        .keep(options.metadata, Format::Avif, frame.raster.size());
    let context = heif.context();
    // SAFETY: the context is live.
    let find = |out| unsafe {
        (heif.context_get_encoder_for_format)(context.pointer, library::COMPRESSION_AV1, out)
    };
    let encoder = Owned::create(heif.encoder_release, find).map_err(|_| Error::MissingLibrary {
        format: Format::Avif,
        library: "libheif's AV1 encoder",
        packages: "libheif-plugin-aomenc (Debian, Ubuntu)",
    })?;
    let write = || {
        configure(heif, &encoder, options)?;
        let handle = add_image(heif, &context, &encoder, frame, options)?;
        finish(heif, &context, &handle, &kept)
    };
    write().map_err(|cause| Error::encoding(Format::Avif, cause))
}

fn chroma(options: &EncodeOptions) -> Subsampling {
    match options.lossless {
        true => Subsampling::S444,
        false => options.chroma(),
    }
}

fn configure(heif: &Heif, encoder: &Owned, options: &EncodeOptions) -> Result<(), String> {
    let chroma = match chroma(options) {
        Subsampling::S444 => c"444",
        Subsampling::S422 => c"422",
        Subsampling::S420 => c"420",
    };
    let speed = match options.compression {
        Compression::None => c"9",
        Compression::Fast => c"8",
        Compression::Best => c"4",
    };
    let quality = if options.lossless {
        100
    } else {
        options.quality.get().into()
    };
    // SAFETY: the encoder is live, and the strings are C strings.
    unsafe {
        // An encoder that lacks one of these two still writes a good file.
        for (name, value) in [(c"speed", speed), (c"chroma", chroma)] {
            let _ = (heif.encoder_set_parameter)(encoder.pointer, name.as_ptr(), value.as_ptr());
        }
        (heif.encoder_set_lossy_quality)(encoder.pointer, quality).check()?;
        (heif.encoder_set_lossless)(encoder.pointer, options.lossless.into()).check()
    }
}

/// Full-range sRGB, which an ICC profile overrides.
fn code_points(heif: &Heif, lossless: bool) -> Owned<CodePoints> {
    const BT709: c_int = 1;
    const SRGB: c_int = 13;
    const IDENTITY: c_int = 0;
    const BT601: c_int = 6;
    heif.code_points([BT709, SRGB, if lossless { IDENTITY } else { BT601 }], true)
}

/// Encodes `frame` into `context`, and gives the image's handle.
fn add_image(
    heif: &Heif,
    context: &Owned,
    encoder: &Owned,
    frame: Frame,
    options: &EncodeOptions,
) -> Result<Owned, String> {
    let image = planes::image(heif, frame.raster, chroma(options), options.lossless)?;
    let points = code_points(heif, options.lossless);
    // SAFETY: every object is live, and each pointer comes with its slice's length.
    unsafe {
        (heif.image_set_nclx_color_profile)(image.pointer, points.pointer).check()?;
        if let Some(icc) = frame.profile.as_ref().map(|profile| profile.bytes()) {
            (heif.image_set_raw_color_profile)(
                image.pointer,
                c"prof".as_ptr(),
                icc.as_ptr(),
                icc.len(),
            )
            .check()?;
        }
        let settings = Owned::new((heif.encoding_options_alloc)(), heif.encoding_options_free);
        (*settings.pointer).code_points = points.pointer;
        (*settings.pointer).code_points_beside_profile = 1;
        (*settings.pointer).omit_code_points = 0;
        Owned::create(heif.image_handle_release, |out| {
            (heif.context_encode_image)(
                context.pointer,
                image.pointer,
                encoder.pointer,
                settings.pointer,
                out,
            )
        })
    }
}

/// Adds the metadata, and gives the file.
fn finish(heif: &Heif, context: &Owned, handle: &Owned, kept: &Kept) -> Result<Vec<u8>, String> {
    unsafe extern "C" fn write(
        _: Object,
        data: *const u8,
        length: usize,
        file: *mut Vec<u8>,
    ) -> Status {
        // SAFETY: `file` is the one below, and the library passes `length` readable bytes.
        unsafe { (*file).extend_from_slice(slice::from_raw_parts(data, length)) };
        Status::OK
    }
    let xmp = kept
        .xmp
        .as_deref()
        .map(|xmp| metadata::wrap_xmp(xmp).into_bytes());
    let mut file = Vec::new();
    // SAFETY: the context and the handle are live, and each pointer comes with its length.
    unsafe {
        for (add, block) in [
            (heif.context_add_exif_metadata, kept.exif.write()),
            (heif.context_add_XMP_metadata, xmp),
        ] {
            if let Some(block) = block {
                let length =
                    c_int::try_from(block.len()).map_err(|_| "the metadata is too long")?;
                add(context.pointer, handle.pointer, block.as_ptr(), length).check()?;
            }
        }
        (heif.context_write)(context.pointer, &Sink { version: 1, write }, &mut file).check()?;
    }
    Ok(file)
}
