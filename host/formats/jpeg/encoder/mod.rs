//! Writes baseline JPEG with the kernels of [`warpix_gpu::jpeg::encode`], on any device.
//!
//! Four launches leave the Huffman tables and the scan in one buffer, and only that is downloaded.

mod headers;
mod steps;

use warpix_gpu::jpeg::encode::dct::Scales;
use warpix_gpu::jpeg::encode::layout::{Layout, Mcu, TILES_IN_CHUNK};
use warpix_gpu::jpeg::encode::pack::{Packed, pack};
use warpix_gpu::jpeg::encode::stuff::{MOST_BLOCKS, stuff};
use warpix_gpu::jpeg::encode::tables::{Code, TABLE_BYTES, build_tables};
use warpix_gpu::jpeg::encode::tokens::{SYMBOLS, Token, UNIT_QUADS};
use warpix_gpu::jpeg::encode::transform::{Source, transform};
use warpix_kernel::Quad;
use warpix_runtime::{Blocks, Buffer, Buffer2d, HostBuffer};

use self::steps::Steps;
use super::marker;
use crate::device::{Result, Stream};
use crate::formats::{EncodeOptions, Quality, Subsampling};
use crate::frame::Frame;
use crate::raster::{Channels, Depth, Size};

/// The output starts with the scan's length, as a `u64`. The tables follow, and then the scan.
const TABLES_AT: u32 = 8;
const SCAN_AT: u32 = TABLES_AT + 4 * TABLE_BYTES;

/// The first room for a scan: four bits a sample, which only noise exceeds.
const LIKELY_UNIT_BYTES: usize = 32;

/// An output this small is downloaded whole, unused room included: that costs less than a second wait.
const SMALL_OUTPUT: u32 = 256 << 10;

/// Encodes the frames of one stream. Keep it from image to image, so that each takes fewer commands.
#[derive(Default)]
pub struct Encoder {
    /// Absent at first, and after a failure, which may leave counts in the histogram.
    kept: Option<Kept>,
}

struct Kept {
    quality: Quality,
    steps: Steps,
    scales: Buffer<Scales>,
    tokens: Buffer<Token>,
    /// All zeros between images.
    histogram: Buffer<u32>,
    codes: Buffer<Code>,
}

/// The scan's bits, chunk by chunk.
struct Chunks {
    rows: Buffer2d<Quad>,
    packed: Buffer<Packed>,
}

impl Encoder {
    /// About how many bytes of the device's memory it takes to encode each pixel of these channels.
    pub fn bytes_per_pixel(channels: Channels, options: &EncodeOptions) -> u64 {
        let mcu = mcu(channels, options.chroma());
        let unit_bytes = UNIT_QUADS as usize * size_of::<Quad>() + LIKELY_UNIT_BYTES;
        (unit_bytes as u64 * u64::from(mcu.units())).div_ceil(64 * u64::from(mcu.luma_units()))
    }

    /// Appends the tables, the scan and the end marker of `frame`, once its stream has finished.
    /// Of `options`, only the quality and the subsampling count.
    ///
    /// # Panics
    /// Unless `frame` is 8-bit grey or RGB, with sides of 1 to 65,535.
    pub fn encode(
        &mut self,
        out: &mut Vec<u8>,
        frame: &Frame,
        options: &EncodeOptions,
    ) -> Result<()> {
        let (stream, quality) = (frame.stream(), options.quality);
        let layout = layout(frame, options.chroma());
        let mut kept = match self.kept.take() {
            Some(kept) if kept.quality == quality => kept,
            _ => Kept::new(stream, quality)?,
        };
        let units = (layout.mcus() * layout.mcu.units()) as usize;
        let likely = (units * LIKELY_UNIT_BYTES).clamp(4 << 10, 1 << 31);
        let mut output = stream.buffer(SCAN_AT as usize + likely)?;
        let chunks = kept.code(frame, layout, &mut output)?;
        let first = chunks.write_scan(&mut output)?;
        let first = first.read()?;
        let length = u64::from_ne_bytes(*first.first_chunk().expect("the length is downloaded"));
        let end = (SCAN_AT as usize).saturating_add(length.try_into().unwrap_or(usize::MAX));

        if end > output.len() as usize {
            output = stream.buffer(end)?;
            chunks.write_scan(&mut output)?;
        }
        let second = (end > first.len())
            .then(|| output.start_download(end))
            .transpose()?;
        let whole = second.as_ref().map_or(Ok(first), HostBuffer::read)?;
        out.reserve(end + 256);
        headers::write(out, layout, &kept.steps, &first[TABLES_AT as usize..]);
        out.extend_from_slice(&whole[SCAN_AT as usize..end]);
        out.extend([0xFF, marker::EOI]);
        self.kept = Some(kept);
        Ok(())
    }
}

fn layout(frame: &Frame, subsampling: Subsampling) -> Layout {
    let (Size { width, height }, pixel) = (frame.size(), frame.pixel_type());
    assert!(
        pixel.depth == Depth::U8 && !pixel.channels.has_alpha(),
        "a JPEG can't hold {pixel:?}"
    );
    assert!(
        [width, height]
            .iter()
            .all(|side| (1..=0xFFFF).contains(side)),
        "a JPEG can't be {width}x{height}"
    );
    let mcu = mcu(pixel.channels, subsampling);
    Layout { mcu, width, height }
}

fn mcu(channels: Channels, subsampling: Subsampling) -> Mcu {
    let (across, down, channels) = match subsampling {
        _ if !channels.has_color() => (1, 1, 1),
        Subsampling::S444 => (1, 1, 3),
        Subsampling::S422 => (2, 1, 3),
        Subsampling::S420 => (2, 2, 3),
    };
    Mcu {
        across,
        down,
        channels,
    }
}

impl Kept {
    fn new(stream: &Stream, quality: Quality) -> Result<Self> {
        let steps = steps::for_quality(quality);
        Ok(Self {
            quality,
            steps,
            scales: stream.upload(&steps.each_ref().map(Scales::for_steps))?,
            tokens: stream.upload(&Vec::from_iter(Token::table()))?,
            histogram: stream.zeroed(SYMBOLS as usize)?,
            codes: stream.zeroed(SYMBOLS as usize)?,
        })
    }

    /// Queues the kernels that turn `frame` into bits, and write its tables to `output`.
    fn code(&mut self, frame: &Frame, layout: Layout, output: &mut Buffer<u8>) -> Result<Chunks> {
        let (stream, mcu) = (frame.stream(), layout.mcu);
        let mcus = layout
            .mcus()
            .min(stream.pick(TILES_IN_CHUNK) * mcu.coded_in_tile());
        let count = layout.mcus().div_ceil(mcus);
        let mut rows = stream.buffer_2d((mcus * mcu.units() * UNIT_QUADS) as usize, count, 1)?;
        // Each row has room for the worst case, of which a photo takes a fifth.
        rows.expect_sparse_use();
        let mut lengths = stream.buffer(count as usize)?;
        let mut packed = stream.buffer(count as usize)?;

        let source = Source {
            pixels: frame.view(),
            scales: self.scales.view(),
            tokens: self.tokens.view(),
            width: layout.width,
            height: layout.height,
        };
        macro_rules! transform {
            ($($shape:literal),*) => {{
                let (rows, lengths) = (rows.view_mut(), lengths.view_mut());
                let kernel = transform::<$($shape),*>(source, rows, lengths, self.histogram.view_mut());
                stream.launch(Blocks::new(count), kernel)
            }};
        }
        match (mcu.across, mcu.down, mcu.channels) {
            (_, _, 1) => transform!(1, 1, 1),
            (1, _, _) => transform!(1, 1, 3),
            (_, 1, _) => transform!(2, 1, 3),
            _ => transform!(2, 2, 3),
        }?;

        let tables = output.view_mut().slice(TABLES_AT, SCAN_AT - TABLES_AT);
        stream.launch(
            Blocks::new(2 * mcu.classes()),
            build_tables(self.histogram.view_mut(), self.codes.view_mut(), tables),
        )?;
        stream.launch(
            Blocks::new(count),
            pack(
                self.codes.view(),
                lengths.view(),
                rows.view_mut(),
                packed.view_mut(),
            ),
        )?;
        Ok(Chunks { rows, packed })
    }
}

impl Chunks {
    /// Queues the writing of the scan, and a download of `output`: if it is large, up to the scan.
    fn write_scan(&self, output: &mut Buffer<u8>) -> Result<HostBuffer<u8>> {
        let bytes = output.view_mut();
        let (length, scan) = (
            bytes.slice(0, TABLES_AT).cast(),
            bytes.slice(SCAN_AT, bytes.len() - SCAN_AT),
        );
        self.rows.stream().launch(
            Blocks::new(self.packed.len().min(MOST_BLOCKS)),
            stuff(self.rows.view().cast(), self.packed.view(), length, scan),
        )?;
        let is_small = output.len() <= SMALL_OUTPUT;
        output.start_download(if is_small { SMALL_OUTPUT } else { SCAN_AT } as usize)
    }
}
