//! Rewrites a progressive JPEG as a sequential one with the same coefficients.
//!
//! A decoder that reads one scan after another must hold every coefficient, which is up to twice
//! the pixels. Here all scans advance together, so only one row of MCUs is held.
//!
//! Every function gives `None` for whatever a clean file lacks. The library then judges the file.

mod codes;
mod scan;
mod write;

use codes::Table;
use scan::Scan;
use write::Writer;

use super::{FrameHeader, Segment, marker, scans::take_entropy_coded};

/// The library refuses more.
const MAX_SCANS: usize = 100;
/// The most that a sequential scan may have in an MCU.
const MAX_MCU_BLOCKS: usize = 10;

/// `stream` is a [tidy](super::scans::tidy) one up to the end of its last scan, and `frame` its header.
pub(super) fn to_sequential(stream: &[u8], frame: &FrameHeader) -> Option<Vec<u8>> {
    let mut band = Band::new(frame)?;
    let mut out = Vec::with_capacity(2 * stream.len());
    out.extend([0xFF, marker::SOI]);
    let (mut rest, mut scans) = (stream, Vec::new());
    let (mut tables, mut interval) = (<[[Option<Table>; 4]; 2]>::default(), 0);
    while let Some(Segment { marker, mut data }) = Segment::take(&mut rest) {
        match marker {
            marker::DRI => interval = u16::from_be_bytes(data.try_into().ok()?),
            marker::DHT => {
                while let Some(&name) = data.split_off_first() {
                    let [class, number] = nibbles(name);
                    *tables.get_mut(class)?.get_mut(number)? = Some(Table::take(&mut data)?);
                }
            }
            marker::SOS if scans.len() < MAX_SCANS => {
                let coded = take_entropy_coded(&mut rest);
                scans.push(Scan::new(data, coded, frame, &tables, interval)?);
            }
            _ if !scans.is_empty() => return None,
            marker::SOF2 => Segment::write(&mut out, marker::SOF1, &[data]),
            _ => Segment::write(&mut out, marker, &[data]),
        }
    }
    // A decoder smooths the blocks of a picture that lacks some bits, but only in a progressive file.
    let is_whole = |plane| {
        scans
            .iter()
            .fold(0, |all, scan| all | scan.completes(plane))
            == u64::MAX
    };
    require((0..frame.components.len()).all(is_whole))?;
    let mut writer = Writer::start(out, frame);
    for row in 0..band.mcus[1] {
        (scans.iter_mut()).try_for_each(|scan| scan.read(&mut band, row))?;
        writer.drain(&mut band)?;
    }
    scans.into_iter().try_for_each(Scan::finish)?;
    Some(writer.finish())
}

fn nibbles(byte: u8) -> [usize; 2] {
    [byte >> 4, byte & 15].map(usize::from)
}

fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

/// The coefficients of 8 × 8 samples, in zigzag order.
#[derive(Clone)]
struct Block {
    levels: [i16; 64],
    /// A bit for each AC level that isn't zero.
    present: u64,
}

/// The places of the bits that are set, lowest first.
fn places(mut bits: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then_some(bits.trailing_zeros() as usize)?;
        bits &= bits - 1;
        Some(place)
    })
}

/// One row of MCUs.
struct Band {
    /// The picture's MCUs across and down.
    mcus: [usize; 2],
    planes: Vec<Plane>,
}

/// A component's part of a [`Band`].
struct Plane {
    /// Blocks across and down an MCU.
    sampling: [usize; 2],
    /// The picture's blocks across and down, without those that only fill up an MCU.
    visible: [usize; 2],
    rows: Vec<Vec<Block>>,
}

impl Band {
    fn new(frame: &FrameHeader) -> Option<Self> {
        let samplings: Vec<_> = match &frame.components[..] {
            // A lone component has one block in each MCU, whatever it says.
            [_] => vec![[1, 1]],
            all => (all.iter())
                .map(|plane| [plane.horizontal, plane.vertical].map(usize::from))
                .collect(),
        };
        let blocks = samplings.iter().map(|[across, down]| across * down);
        require(blocks.clone().min()? > 0 && blocks.sum::<usize>() <= MAX_MCU_BLOCKS)?;
        let blocks_along = |sampling: [usize; 2]| {
            [0, 1].map(|axis| {
                let finest = samplings
                    .iter()
                    .fold(1, |most, other| other[axis].max(most));
                let side = [frame.size.width, frame.size.height][axis] as usize;
                (side * sampling[axis]).div_ceil(8 * finest)
            })
        };
        let mcus = blocks_along([1, 1]);
        let empty = Block {
            levels: [0; 64],
            present: 0,
        };
        let plane = |&sampling: &[usize; 2]| Plane {
            sampling,
            visible: blocks_along(sampling),
            rows: vec![vec![empty.clone(); mcus[0] * sampling[0]]; sampling[1]],
        };
        let planes = samplings.iter().map(plane).collect();
        Some(Self { mcus, planes })
    }
}

impl Plane {
    /// Visits its blocks of an MCU, in the file's order.
    fn each_block(
        &mut self,
        mcu: usize,
        mut visit: impl FnMut(&mut Block) -> Option<()>,
    ) -> Option<()> {
        let across = self.sampling[0];
        let mut rows = self.rows.iter_mut();
        rows.try_for_each(|row| (row[mcu * across..][..across].iter_mut()).try_for_each(&mut visit))
    }
}
