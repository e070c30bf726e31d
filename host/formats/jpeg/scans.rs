//! Tidies a JPEG for the library decoder.
//!
//! The library either forgives everything, even half a picture, or refuses the harmless quirks of
//! real files. So the quirks are taken out here, and it is then run in its strict mode.

use super::{FrameHeader, Markers, Segment, marker};
use crate::formats::{Error, Format, Result};

/// A stream with only tables, headers and scans, and an end marker.
pub(super) struct Tidy {
    pub stream: Vec<u8>,
    /// Where its last scan ends.
    pub scans_end: usize,
    /// Whether the file had its own end marker.
    pub had_end: bool,
}

pub(super) fn tidy(markers: &Markers) -> Result<Tidy> {
    let mut stream = Vec::with_capacity(markers.rest.len() + 1024);
    stream.extend([0xFF, marker::SOI]);
    let mut progress = Progress::new(&markers.frame);
    let (mut header, mut rest) = (markers.segments.iter().copied(), markers.rest);
    let is_huffman = markers.frame.marker < marker::SOF9;
    let mut scans_end = 0;
    let had_end = loop {
        let Some(segment) = header.next().or_else(|| Segment::take(&mut rest)) else {
            break false;
        };
        match segment.marker {
            marker::EOI if header.len() == 0 => break true,
            marker::APP0 | marker::APP14 if header.len() > 0 => {
                Segment::write(&mut stream, segment.marker, &[segment.data])
            }
            marker::EOI | marker::APP0.. => {}
            _ => Segment::write(&mut stream, segment.marker, &[segment.data]),
        }
        if segment.marker == marker::SOS {
            progress.record(segment.data);
            stream.extend_from_slice(match take_entropy_coded(&mut rest) {
                // Some cameras put a restart marker after the last interval too.
                [scan @ .., 0xFF, marker::RST0..=marker::RST7] if is_huffman => scan,
                scan => scan,
            });
            scans_end = stream.len();
            // Whatever follows the last scan, it can't add to the picture.
            if progress.is_complete() {
                break !rest.is_empty();
            }
        }
    };
    // An arithmetic decoder reads zeros past the end, so only the marker shows that it has it all.
    if !progress.is_complete() && (!had_end || progress.is_sketch()) || !had_end && !is_huffman {
        return Err(Error::Truncated(Format::Jpeg));
    }
    stream.truncate(scans_end);
    // The library reads zeros once a progressive or rare scan runs out. It does refuse a run of ones, which
    // is no Huffman code, and which only such a scan reads on into.
    if markers.frame.marker == marker::SOF2 || markers.frame.is_rare() {
        stream.extend([0xFF, 0].repeat(256));
    }
    stream.extend([0xFF, marker::EOI]);
    Ok(Tidy {
        stream,
        scans_end,
        had_end,
    })
}

/// Takes a scan's bytes off `rest`: all before the next marker that isn't a restart.
pub(super) fn take_entropy_coded<'a>(rest: &mut &'a [u8]) -> &'a [u8] {
    let ends_scan = |&at: &usize| {
        !matches!(
            rest.get(at + 1),
            Some(0 | 0xFF | marker::RST0..=marker::RST7)
        )
    };
    let (scan, after) = rest.split_at(
        memchr::memchr_iter(0xFF, rest)
            .find(ends_scan)
            .unwrap_or(rest.len()),
    );
    *rest = if after.len() > 1 { after } else { &[] };
    scan
}

/// For each component, a bit for each of the 64 coefficients that scans have given in full.
struct Progress<'a> {
    frame: &'a FrameHeader,
    finished: Vec<u64>,
    /// Whether the last scan held only the blocks' means.
    ends_with_means: bool,
}

impl<'a> Progress<'a> {
    fn new(frame: &'a FrameHeader) -> Self {
        Self {
            frame,
            finished: vec![0; frame.components.len()],
            ends_with_means: false,
        }
    }

    fn record(&mut self, scan_header: &[u8]) {
        let [_, components @ .., first, last, bits] = scan_header else {
            return;
        };
        self.ends_with_means = *last == 0;
        let coefficients = match self.frame.marker {
            marker::SOF2 | marker::SOF10 if bits & 15 != 0 => 0,
            marker::SOF2 | marker::SOF10 => {
                (*first..=*last.min(&63)).fold(0, |set, index| set | 1 << index)
            }
            _ => u64::MAX,
        };
        for (component, finished) in self.frame.components.iter().zip(&mut self.finished) {
            if components.iter().step_by(2).any(|&id| id == component.id) {
                *finished |= coefficients;
            }
        }
    }

    /// Whether the scans stop where no encoder would, though one may leave out the finest detail.
    fn is_sketch(&self) -> bool {
        self.ends_with_means || !matches!(self.frame.marker, marker::SOF2 | marker::SOF10)
    }

    fn is_complete(&self) -> bool {
        self.finished.iter().all(|&finished| finished == u64::MAX)
    }
}
