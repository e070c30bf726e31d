//! Finds out whether an arithmetic-coded JPEG was cut short and given an end marker.
//!
//! Encoders leave out the zeros that a scan ends in, so decoders make up as many as they need, and
//! none can tell. But zeros are written only while every answer lies in the lower part of the
//! coder's interval, as in a flat area. An answer in the upper part, well after the data has ended,
//! shows that some is missing.

mod blocks;
mod coder;

use blocks::Table;
use coder::Coder;

use super::{Component, FrameHeader, Segment, marker, scans};

/// The marker of the tables' conditioning.
const DAC: u8 = 0xCC;

/// Whether every scan in `stream`, which the library has decoded, has all its data.
pub(super) fn is_whole(mut stream: &[u8], frame: &FrameHeader) -> bool {
    let mut walk = Walk {
        frame,
        conditioning: [[0x10; 4], [5; 4]],
        restart_interval: 0,
        nonzero: Default::default(),
    };
    while let Some(segment) = Segment::take(&mut stream) {
        match (segment.marker, segment.data) {
            (DAC, pairs) => {
                for &[table, value] in pairs.as_chunks().0 {
                    walk.conditioning[usize::from(table >> 4 & 1)][usize::from(table & 3)] = value;
                }
            }
            (marker::DRI, &[high, low, ..]) => {
                walk.restart_interval = u16::from_be_bytes([high, low]).into();
            }
            (marker::SOS, header) => {
                let data = scans::take_entropy_coded(&mut stream);
                if walk.scan(header, data).is_none() {
                    return false;
                }
            }
            _ => {}
        }
    }
    true
}

struct Walk<'a> {
    frame: &'a FrameHeader,
    /// Of the tables for means, and of those for details.
    conditioning: [[u8; 4]; 2],
    restart_interval: usize,
    /// For each block of each component, the coefficients that progressive scans have found.
    nonzero: [Vec<u64>; 4],
}

/// A component's part in a scan.
struct Part {
    component: usize,
    blocks_in_unit: u8,
    /// For means, and for details.
    tables: [usize; 2],
}

impl Walk<'_> {
    fn scan(&mut self, header: &[u8], data: &[u8]) -> Option<()> {
        let mut data = Some(data);
        let &[_, ref named @ .., first, last, bits] = header else {
            return None;
        };
        let is_progressive = self.frame.marker == marker::SOF10;
        let (first, last, refines) = match is_progressive {
            true => (
                usize::from(first),
                usize::from(last.min(63)),
                bits >> 4 != 0,
            ),
            false => (0, 63, false),
        };
        let (parts, units) = self.parts(named.as_chunks().0)?;
        let nonzero = self.nonzero.get_mut(parts.first()?.component)?;
        if first > 0 {
            nonzero.resize(units, 0);
        }
        let interval = Some(self.restart_interval)
            .filter(|&units| units > 0)
            .unwrap_or(units);
        for start in (0..units).step_by(interval.max(1)) {
            let mut coder = Coder::new(take_interval(&mut data)?);
            let [mut means, mut details] = self.conditioning.map(|class| class.map(Table::new));
            let mut contexts = [0; 4];
            for unit in start..units.min(start + interval) {
                for (part, context) in parts.iter().zip(&mut contexts) {
                    for _ in 0..part.blocks_in_unit {
                        if first == 0 && refines {
                            coder.toss();
                        } else if first == 0 {
                            *context = means[part.tables[0]].mean(&mut coder, *context)?;
                        }
                        let mut none = 0;
                        let known = nonzero.get_mut(unit).filter(|_| first > 0);
                        let known = known.unwrap_or(&mut none);
                        let band = [first.max(1), last];
                        details[part.tables[1]].details(&mut coder, band, refines, known)?;
                    }
                }
                if coder.is_cut {
                    return None;
                }
            }
        }
        Some(())
    }

    /// The parts of a scan that names these components and tables, and its count of coded units.
    fn parts(&self, named: &[[u8; 2]]) -> Option<(Vec<Part>, usize)> {
        let FrameHeader {
            components, size, ..
        } = self.frame;
        let factors = |plane: &Component| [plane.horizontal, plane.vertical].map(u32::from);
        let most = |axis: usize| {
            components
                .iter()
                .map(|plane| factors(plane)[axis])
                .fold(1, u32::max)
        };
        // A scan of one component has a unit for each block.
        let mut density = [1, 1];
        let part = |&[id, tables]: &[u8; 2]| {
            let component = components.iter().position(|plane| plane.id == id)?;
            let (plane, mut blocks_in_unit) = (&components[component], 1);
            match named.len() {
                1 => density = factors(plane),
                _ => blocks_in_unit = plane.horizontal * plane.vertical,
            }
            Some(Part {
                component,
                blocks_in_unit,
                tables: [tables >> 4 & 3, tables & 3].map(usize::from),
            })
        };
        let parts = named.iter().map(part).collect::<Option<_>>()?;
        let count =
            |side: u32, axis: usize| (side * density[axis]).div_ceil(8 * most(axis)) as usize;
        Some((parts, count(size.width, 0) * count(size.height, 1)))
    }
}

/// Takes the bytes before the next restart marker off `data`, and the marker.
fn take_interval<'a>(data: &mut Option<&'a [u8]>) -> Option<&'a [u8]> {
    let is_restart = |pair: &[u8]| matches!(pair, [0xFF, marker::RST0..=marker::RST7]);
    let all = data.take()?;
    let (interval, rest) = all.split_at(all.windows(2).position(is_restart).unwrap_or(all.len()));
    *data = rest.get(2..);
    Some(interval)
}
