//! Decides from the headers whether the kernels can take a file, and how.
//!
//! It is strict on purpose. A header that is merely unusual costs only the library's time, but one
//! that the library would refuse must not be accepted here.

use warpix_gpu::jpeg::decode::code::TableShape;
use warpix_gpu::jpeg::decode::layout::Layout;
use warpix_gpu::jpeg::decode::runs::{MAX_RUN_BITS, Rhythm};

use super::Part;
use super::huffman::{self, Table};
use crate::formats::jpeg::{Component, Markers, Segment, marker};
use crate::raster::{Channels, Depth, PixelType};

/// The kernels count bits in 31 bits.
const MAX_SCAN_BYTES: usize = 1 << 28;
/// The tables that a walk uses then fit in shared memory beside a group of runs.
const MAX_TABLE_LEN: u32 = 2496;

/// A file that the kernels can take, with all that its headers say.
#[derive(Clone)]
pub struct Plan<'a> {
    pub(super) part: Part,
    pub(super) layout: Layout,
    pub(super) rhythm: Rhythm,
    /// DC and AC of luma, then in colour those of chroma.
    pub(super) huffman: Vec<Table<'a>>,
    pub(super) shape: TableShape,
    /// For each component, in zigzag order.
    pub(super) steps: Vec<[u16; 64]>,
    /// The coded bytes, and whatever follows them.
    pub(super) scan: &'a [u8],
}

impl<'a> Plan<'a> {
    /// `None` unless the file is 8-bit grey or YCbCr in a common sampling, in one sequential,
    /// Huffman-coded scan.
    pub fn new(markers: &Markers<'a>) -> Option<Self> {
        let (frame, scan) = (&markers.frame, markers.rest);
        let (scan_header, others) = markers.segments.split_last()?;
        let sampling = sampling(markers)?;
        let defined = Definitions::read(others, frame.components.len())?;

        let mut layout = Layout {
            size: [frame.size.width, frame.size.height],
            sampling,
            components: frame.components.len() as u32,
            interval: defined.interval.into(),
            ring: u32::MAX,
        };
        if !(1..layout.mcus()).contains(&layout.interval) {
            layout.interval = layout.mcus();
        }
        // A block takes two bits or more, so a short file can't claim much memory.
        let lengths = layout.blocks() as usize / 4..MAX_SCAN_BYTES;
        let is_sequential = matches!(frame.marker, marker::SOF0 | marker::SOF1);
        require(is_sequential && frame.precision == 8 && frame.size.area() > 0)?;
        require(lengths.contains(&scan.len()))?;

        let huffman = defined.huffman_for(scan_header.data, &frame.components)?;
        let shape = huffman::shape_for(&huffman);
        require(shape.len <= MAX_TABLE_LEN)?;
        let steps = |component: &Component| {
            *defined
                .steps
                .get(usize::from(component.quantization_table))?
        };
        Some(Self {
            part: Part::Whole,
            layout,
            rhythm: rhythm(&layout, &huffman),
            huffman,
            shape,
            steps: frame.components.iter().map(steps).collect::<Option<_>>()?,
            scan,
        })
    }

    pub(super) fn pixel_type(&self) -> PixelType {
        let channels = match self.layout.components {
            1 => Channels::Gray,
            _ => Channels::Rgb,
        };
        PixelType::new(channels, Depth::U8)
    }
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// The blocks of luma across and down an MCU, if the components are of a kind that is decoded.
fn sampling(markers: &Markers) -> Option<[u32; 2]> {
    let factors = |component: &Component| [component.horizontal, component.vertical];
    let transform = markers.adobe_transform();
    match &markers.frame.components[..] {
        // A lone component has one block in each MCU, whatever it says.
        [grey] => {
            let is_usual = matches!(factors(grey), [1 | 2, 1 | 2]) && transform.unwrap_or(0) <= 1;
            is_usual.then_some([1, 1])
        }
        [luma, cb, cr] => {
            require(markers.is_ycbcr() && transform.unwrap_or(1) == 1)?;
            require(luma.id < cb.id && cb.id < cr.id)?;
            require(factors(cb) == [1, 1] && factors(cr) == [1, 1])?;
            require(matches!(factors(luma), [1 | 2, 1 | 2] | [4, 1]))?;
            // libjpeg doesn't filter chroma that is under three samples wide.
            require(luma.horizontal != 2 || markers.frame.size.width > 4)?;
            Some(factors(luma).map(u32::from))
        }
        _ => None,
    }
}

fn rhythm(layout: &Layout, huffman: &[Table]) -> Rhythm {
    let (luma, chroma) = huffman.split_at(2);
    let flat_block = |pair: &[Table]| pair.iter().map(Table::flat_bits).sum::<Option<u32>>();
    let flat_mcu = (flat_block(luma).zip(flat_block(chroma)))
        .map_or(1, |(luma, chroma)| layout.luma_blocks() * luma + 2 * chroma);
    Rhythm {
        run_bits: MAX_RUN_BITS / flat_mcu * flat_mcu,
        luma_blocks: layout.luma_blocks(),
        period: if luma == chroma {
            1
        } else {
            layout.mcu_blocks()
        },
        interval_blocks: layout.interval * layout.mcu_blocks(),
    }
}

/// What the segments before the scan define, by the numbers that name them.
#[derive(Default)]
struct Definitions<'a> {
    /// DC tables, then AC tables.
    huffman: [[Option<Table<'a>>; 4]; 2],
    steps: [Option<[u16; 64]>; 4],
    interval: u16,
}

impl<'a> Definitions<'a> {
    fn read(segments: &[Segment<'a>], components: usize) -> Option<Self> {
        let (mut defined, mut frames) = (Self::default(), 0);
        for &Segment { marker, data } in segments {
            match marker {
                marker::SOF0 | marker::SOF1 if data.len() == 6 + 3 * components => frames += 1,
                marker::DHT => defined.read_huffman(data)?,
                marker::DQT => defined.read_steps(data)?,
                marker::DRI => defined.interval = u16::from_be_bytes(data.try_into().ok()?),
                // Motion JPEG implies tables of its own.
                marker::APP0 => require(!data.starts_with(b"AVI1"))?,
                marker::APP14 => {
                    require(data.starts_with(b"Adobe") && matches!(data.get(11), Some(0 | 1)))?
                }
                marker::APP1..=marker::APP15 | marker::COM => {}
                _ => return None,
            }
        }
        (frames == 1).then_some(defined)
    }

    fn read_huffman(&mut self, mut data: &'a [u8]) -> Option<()> {
        while let Some(&name) = data.split_off_first() {
            let (class, number) = nibbles(name);
            *self.huffman.get_mut(class)?.get_mut(number)? =
                Some(Table::take(&mut data, class == 1)?);
        }
        Some(())
    }

    fn read_steps(&mut self, mut data: &[u8]) -> Option<()> {
        while let Some(&name) = data.split_off_first() {
            let (is_wide, number) = nibbles(name);
            require(is_wide <= 1)?;
            let bytes = data.split_off(..64 << is_wide)?;
            *self.steps.get_mut(number)? = Some(std::array::from_fn(|k| match is_wide {
                0 => bytes[k].into(),
                _ => u16::from_be_bytes([bytes[2 * k], bytes[2 * k + 1]]),
            }));
        }
        Some(())
    }

    /// The tables of a scan that has every coefficient of `components`, in their order.
    fn huffman_for(&self, scan_header: &[u8], components: &[Component]) -> Option<Vec<Table<'a>>> {
        let [count, choices @ .., 0, 63, 0] = scan_header else {
            return None;
        };
        require(usize::from(*count) == components.len() && choices.len() == 2 * components.len())?;
        let mut tables = Vec::with_capacity(6);
        for (&[id, numbers], component) in choices.as_chunks().0.iter().zip(components) {
            require(id == component.id)?;
            let (dc, ac) = nibbles(numbers);
            tables.extend([(*self.huffman[0].get(dc)?)?, (*self.huffman[1].get(ac)?)?]);
        }
        // Cb and Cr must share their tables, as they do in nearly every file.
        require(tables.get(2..4) == tables.get(4..6))?;
        tables.truncate(4);
        Some(tables)
    }
}

fn nibbles(byte: u8) -> (usize, usize) {
    (usize::from(byte >> 4), usize::from(byte & 15))
}
