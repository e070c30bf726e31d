//! Safe calls into libwebp.

use std::{
    borrow::Cow,
    ffi::c_int,
    marker::PhantomData,
    mem::MaybeUninit,
    ptr::{self, NonNull},
    slice,
    time::Duration,
};

use libwebp_sys as sys;

use crate::{
    formats::{Compression, EncodeOptions, Error, Format, Result, memory},
    raster::{Channels, Depth, PixelType, Raster, Size},
};

fn undecodable() -> Error {
    Error::damaged(Format::WebP, "its pixels don't decode")
}

/// The size of a file, and whether it has alpha.
pub fn features(file: &[u8]) -> Result<(Size, bool)> {
    let mut features = MaybeUninit::uninit();
    // SAFETY: the pointer and the length are a slice's, and success means `features` was filled.
    let features = unsafe {
        if sys::WebPGetFeatures(file.as_ptr(), file.len(), features.as_mut_ptr())
            != sys::VP8StatusCode::VP8_STATUS_OK
        {
            return Err(undecodable());
        }
        features.assume_init()
    };
    Ok((
        Size::new(features.width as u32, features.height as u32),
        features.has_alpha != 0,
    ))
}

/// Decodes a still file of `size` to 8-bit RGB or RGBA.
pub fn decode_into(file: &[u8], size: Size, channels: Channels, out: &mut [u8]) -> Result<()> {
    if features(file)?.0 != size {
        return Err(undecodable());
    }
    let decode = if channels.has_alpha() {
        sys::WebPDecodeRGBAInto
    } else {
        sys::WebPDecodeRGBInto
    };
    let stride = size.width as c_int * channels.count() as c_int;
    // SAFETY: both pointers come with their slices' lengths, which libwebp checks.
    let written = unsafe {
        decode(
            file.as_ptr(),
            file.len(),
            out.as_mut_ptr(),
            out.len(),
            stride,
        )
    };
    if written.is_null() {
        Err(undecodable())
    } else {
        Ok(())
    }
}

/// Whether `stream`, the data of a `VP8 ` or `VP8L` chunk or the start of it, reaches the last pixel.
pub fn is_enough(stream: &[u8]) -> bool {
    let (Ok((size, _)), Ok(mut config)) = (features(stream), sys::WebPDecoderConfig::new()) else {
        return false;
    };
    let options = &mut config.options;
    (options.use_cropping, options.bypass_filtering) = (1, 1);
    // A lossy picture is cropped at even rows.
    options.crop_top = (size.height as c_int - 1) & !1;
    (options.crop_width, options.crop_height) = (1, size.height as c_int - options.crop_top);
    // SAFETY: the pointer and the length are a slice's, and the output is the library's to free.
    unsafe {
        let status = sys::WebPDecode(stream.as_ptr(), stream.len(), &mut config);
        sys::WebPFreeDecBuffer(&mut config.output);
        status == sys::VP8StatusCode::VP8_STATUS_OK
    }
}

/// Gives the whole frames of an animation in turn.
pub struct Animation<'a> {
    decoder: NonNull<sys::WebPAnimDecoder>,
    size: Size,
    file: PhantomData<&'a [u8]>,
}

impl<'a> Animation<'a> {
    pub fn new(file: &'a [u8], size: Size) -> Result<Self> {
        let data = sys::WebPData {
            bytes: file.as_ptr(),
            size: file.len(),
        };
        // SAFETY: the decoder keeps the pointer, and `file` outlives it. No options means RGBA.
        let decoder = NonNull::new(unsafe { sys::WebPAnimDecoderNew(&data, ptr::null()) })
            .ok_or_else(undecodable)?;
        let (animation, mut info) = (
            Self {
                decoder,
                size,
                file: PhantomData,
            },
            sys::WebPAnimInfo::default(),
        );
        // SAFETY: the decoder is live.
        unsafe { sys::WebPAnimDecoderGetInfo(decoder.as_ptr(), &mut info) };
        (Size::new(info.canvas_width, info.canvas_height) == size)
            .then_some(animation)
            .ok_or_else(undecodable)
    }

    /// The next frame in RGBA, and the time at which it ends.
    pub fn next_frame(&mut self) -> Result<(Raster, Duration)> {
        let mut raster = memory::allocate(self.size, PixelType::new(Channels::Rgba, Depth::U8))?;
        let (out, mut canvas, mut end) = (raster.bytes_mut(), ptr::null_mut(), 0);
        // SAFETY: the decoder is live. On success `canvas` is RGBA of the size that `new` checked.
        unsafe {
            if sys::WebPAnimDecoderGetNext(self.decoder.as_ptr(), &mut canvas, &mut end) == 0 {
                return Err(undecodable());
            }
            out.copy_from_slice(slice::from_raw_parts(canvas, out.len()));
        }
        Ok((raster, Duration::from_millis(end.unsigned_abs().into())))
    }
}

impl Drop for Animation<'_> {
    fn drop(&mut self) {
        // SAFETY: the decoder is live, and isn't used again.
        unsafe { sys::WebPAnimDecoderDelete(self.decoder.as_ptr()) }
    }
}

fn configure(options: &EncodeOptions) -> sys::WebPConfig {
    let mut config = sys::WebPConfig::new().expect("the built-in libwebp matches its bindings");
    // In a lossless file, the quality is one more measure of effort.
    (config.method, config.quality) = match (options.lossless, options.compression) {
        (false, Compression::None) => (0, options.quality.get().into()),
        (false, Compression::Fast) => (2, options.quality.get().into()),
        (false, Compression::Best) => (6, options.quality.get().into()),
        (true, Compression::None) => (0, 0.0),
        (true, Compression::Fast) => (1, 20.0),
        (true, Compression::Best) => (5, 90.0),
    };
    config.lossless = options.lossless.into();
    config.exact = options.lossless.into();
    config
}

/// A still file with no metadata, from 8-bit RGB or RGBA. Owned pixels are freed early.
pub fn encode(raster: Cow<Raster>, options: &EncodeOptions) -> Result<Vec<u8>> {
    encode_by(raster, &configure(options))
}

/// As [`encode`], but a lossy file's alpha is not compressed.
pub fn encode_with_plain_alpha(raster: Cow<Raster>, options: &EncodeOptions) -> Result<Vec<u8>> {
    encode_by(
        raster,
        &sys::WebPConfig {
            alpha_compression: 0,
            ..configure(options)
        },
    )
}

fn encode_by(raster: Cow<Raster>, config: &sys::WebPConfig) -> Result<Vec<u8>> {
    unsafe extern "C" fn append(
        data: *const u8,
        length: usize,
        picture: *const sys::WebPPicture,
    ) -> c_int {
        if length > 0 {
            // SAFETY: `custom_ptr` is `file` below, and libwebp passes `length` readable bytes.
            unsafe {
                (*(*picture).custom_ptr.cast::<Vec<u8>>())
                    .extend_from_slice(slice::from_raw_parts(data, length))
            };
        }
        1
    }
    let (size, pixel) = (raster.size(), raster.pixel_type());
    assert!(pixel.depth == Depth::U8 && pixel.channels.has_color());
    let mut file = Vec::<u8>::new();
    let mut picture = sys::WebPPicture::new().expect("the built-in libwebp matches its bindings");
    (picture.width, picture.height) = (size.width as c_int, size.height as c_int);
    picture.use_argb = config.lossless;
    picture.writer = Some(append);
    picture.custom_ptr = (&raw mut file).cast();
    let import = if pixel.channels.has_alpha() {
        sys::WebPPictureImportRGBA
    } else {
        sys::WebPPictureImportRGB
    };
    let stride = picture.width * pixel.bytes() as c_int;
    // SAFETY: the raster has the picture's size and the import's channels, and `file` outlives the
    // encoding. The picture's planes are freed once, whatever happens.
    let encoded = unsafe {
        let imported = import(&mut picture, raster.bytes().as_ptr(), stride) != 0;
        drop(raster);
        let encoded = imported && sys::WebPEncode(config, &mut picture) != 0;
        sys::WebPPictureFree(&mut picture);
        encoded
    };
    encoded
        .then_some(file)
        .ok_or_else(|| Error::encoding(Format::WebP, format!("{:?}", picture.error_code)))
}
