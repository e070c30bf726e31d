//! Writes pages in strips: deflated after a predictor, or as they are.

use rayon::prelude::*;

use super::predictor::Predictor;
use crate::{
    formats::{
        Compression, Document, EncodeOptions, Format, Frame,
        deflate::Method,
        ifd::{ByteOrder, Directory, Kind, Layout, Value, Writer, tag},
        metadata::{self, Kept},
    },
    raster::{Depth, Raster},
};

const _: () = assert!(
    cfg!(target_endian = "little"),
    "samples are written as they lie in memory"
);

/// Long enough to compress well, and short enough to stay in the cache.
const STRIP_BYTES: usize = 256 << 10;
/// Room for a directory with the usual metadata.
const LIKELY_FIELD_BYTES: usize = 64 << 10;
/// Beyond this many bytes of pixels, offsets might not fit 32 bits.
const CLASSIC_LIMIT: usize = 4_000_000_000;

pub fn encode(document: Document, options: &EncodeOptions) -> Vec<u8> {
    let size = document.frames[0].raster.size();
    let kept = document.metadata.keep(options.metadata, Format::Tiff, size);
    let pixel_bytes: usize = document
        .frames
        .iter()
        .map(|frame| frame.raster.bytes().len())
        .sum();
    let layout = Layout {
        order: ByteOrder::Little,
        big: pixel_bytes > CLASSIC_LIMIT,
    };
    let mut writer = Writer::new(layout, &kept.exif.root);
    for (index, frame) in document.frames.into_iter().enumerate() {
        let mut fields = if index == 0 {
            metadata_fields(&kept)
        } else {
            Directory::default()
        };
        describe(&mut fields, &frame);
        let density = kept.page_densities.get(index).unwrap_or(&kept.density);
        metadata::set_density(&mut fields, *density);
        write_strips(
            &mut writer,
            &mut fields,
            frame.raster,
            options.compression,
            layout,
        );
        writer.push(&fields);
    }
    writer.finish()
}

fn metadata_fields(kept: &Kept) -> Directory {
    let mut fields = kept.exif.root.clone();
    fields.fields.remove(&tag::YCBCR_POSITIONING);
    if let Some(xmp) = &kept.xmp {
        fields.set(tag::XMP, Value::raw(Kind::BYTE, metadata::wrap_xmp(xmp)));
    }
    if !kept.iptc.is_empty() {
        fields.set(tag::IPTC, Value::raw(Kind::UNDEFINED, &*kept.iptc));
    }
    fields
}

fn describe(fields: &mut Directory, frame: &Frame) {
    let (size, pixel) = (frame.raster.size(), frame.raster.pixel_type());
    let for_each_sample =
        |number: u64| Value::numbers(Kind::SHORT, vec![number; pixel.channels.count()]);
    fields.set(tag::WIDTH, Value::long(size.width));
    fields.set(tag::HEIGHT, Value::long(size.height));
    fields.set(
        tag::SAMPLES_PER_PIXEL,
        Value::short(pixel.channels.count() as u16),
    );
    fields.set(
        tag::BITS_PER_SAMPLE,
        for_each_sample(8 * pixel.depth.bytes() as u64),
    );
    fields.set(
        tag::SAMPLE_FORMAT,
        for_each_sample(if pixel.depth == Depth::F32 { 3 } else { 1 }),
    );
    fields.set(
        tag::PHOTOMETRIC,
        Value::short(if pixel.channels.has_color() { 2 } else { 1 }),
    );
    fields.set(tag::PLANAR_CONFIGURATION, Value::short(1));
    if pixel.channels.has_alpha() {
        const STRAIGHT_ALPHA: u16 = 2;
        fields.set(tag::EXTRA_SAMPLES, Value::short(STRAIGHT_ALPHA));
    }
    if let Some(profile) = &frame.profile {
        fields.set(
            tag::ICC_PROFILE,
            Value::raw(Kind::UNDEFINED, profile.bytes()),
        );
    }
}

fn write_strips(
    writer: &mut Writer,
    fields: &mut Directory,
    raster: Raster,
    compression: Compression,
    layout: Layout,
) {
    let pixel = raster.pixel_type();
    let row_bytes = raster.size().width as usize * pixel.bytes();
    let rows = (STRIP_BYTES / row_bytes).clamp(1, raster.size().height as usize);
    let predictor = if pixel.depth == Depth::F32 {
        Predictor::Float
    } else {
        Predictor::Horizontal
    };
    let method = Method::choose(compression, &raster);
    let deflate = |strip: &[u8], method: Method| {
        let mut predicted = Vec::with_capacity(strip.len());
        for row in strip.chunks_exact(row_bytes) {
            predictor.apply(
                row,
                pixel.depth.bytes(),
                pixel.channels.count(),
                &mut predicted,
            );
        }
        method.compress(&predicted)
    };
    // Each strip also takes two numbers in the directory, and perhaps a byte of padding.
    let more = 17 * (raster.size().height as usize).div_ceil(rows) + LIKELY_FIELD_BYTES;
    let (offsets, lengths): (Vec<_>, Vec<_>) = if let Some(method) = method {
        let strips: Vec<_> = (raster.bytes().par_chunks(rows * row_bytes))
            .map(|strip| deflate(strip, method))
            .collect();
        drop(raster);
        writer.reserve(strips.iter().map(Vec::len).sum::<usize>() + more);
        let place = |strip: Vec<u8>| (writer.append(&strip), strip.len() as u64);
        strips.into_iter().map(place).unzip()
    } else {
        let (length, strip) = (raster.bytes().len() as u64, rows * row_bytes);
        let start = writer.append_raster(raster, more);
        let place = |at: u64| (start + at, (length - at).min(strip as u64));
        (0..length).step_by(strip).map(place).unzip()
    };
    const DEFLATE: u16 = 8;
    fields.set(
        tag::COMPRESSION,
        Value::short(method.map_or(1, |_| DEFLATE)),
    );
    if method.is_some() {
        fields.set(tag::PREDICTOR, Value::short(predictor as u16));
    }
    fields.set(tag::ROWS_PER_STRIP, Value::long(rows as u32));
    fields.set(
        tag::STRIP_OFFSETS,
        Value::numbers(layout.offset_kind(), offsets),
    );
    fields.set(
        tag::STRIP_BYTE_COUNTS,
        Value::numbers(layout.offset_kind(), lengths),
    );
}
