//! Sends a scan to the device without its stuffing and markers, for reading in order.

use std::ops::Range;

use warpix_gpu::jpeg::decode::read::SLACK;
use warpix_runtime::{Buffer, Buffer2d};

use super::Plan;
use crate::device::{Result, Stream};
use crate::formats::jpeg::marker;

/// The data is sent in rows of this many bytes, which stay in the cache until then.
const ROW: usize = 16 << 10;
/// The room for it is rounded up by at most this many bytes.
const MOST_SPARE: usize = 4 << 20;

/// Some restart intervals of a scan.
pub(super) struct Unstuffed {
    /// Their data, and then [`SLACK`].
    pub rows: Buffer2d<u8>,
    /// The bit at which each ends. The scan's later intervals follow, as empty ones.
    pub stops: Buffer<u32>,
}

impl Unstuffed {
    /// `None` unless all the scan's restart markers are those that the header promises.
    pub fn new(stream: &Stream, plan: &Plan, wanted: Range<usize>) -> Result<Option<Self>> {
        let intervals = plan.layout.mcus().div_ceil(plan.layout.interval) as usize;
        let (mut data, mut stops) = (Sender::new(stream, plan.scan.len())?, Vec::new());
        let mut rest = plan.scan;
        loop {
            let (plain, marked) = rest.split_at(memchr::memchr(0xFF, rest).unwrap_or(rest.len()));
            let is_stuffed = marked.get(1) == Some(&0);
            let bytes = &rest[..plain.len() + usize::from(is_stuffed)];
            if wanted.contains(&stops.len()) {
                data.send(bytes)?;
            } else if stops.len() == intervals && !bytes.is_empty() {
                return Ok(None);
            }
            rest = match *marked {
                [_, 0xFF, ..] => &marked[1..],
                [_, 0, ..] => &marked[2..],
                [_, number @ marker::RST0..=marker::RST7, ..] => {
                    if stops.len() == intervals || usize::from(number) % 8 != stops.len() % 8 {
                        return Ok(None);
                    }
                    stops.push(data.bits());
                    &marked[2..]
                }
                _ => break,
            };
        }
        // Some cameras put a marker after the last interval too.
        if stops.len() < intervals {
            stops.push(data.bits());
        }
        if stops.len() < intervals {
            return Ok(None);
        }
        Ok(Some(Self {
            rows: data.finish()?,
            stops: stream.upload(&stops[wanted.start..])?,
        }))
    }
}

/// Fills rows on the device with bytes that come a few at a time.
struct Sender {
    rows: Buffer2d<u8>,
    /// The rows that are filled, and the bytes after them.
    filled: u32,
    waiting: Vec<u8>,
}

impl Sender {
    fn new(stream: &Stream, most: usize) -> Result<Self> {
        // With few sizes, the next file mostly gets the same memory. What isn't used isn't touched.
        let rows = (most + SLACK as usize).div_ceil(ROW);
        let rows = rows.next_multiple_of(rows.next_power_of_two().min(MOST_SPARE / ROW));
        Ok(Self {
            rows: stream.buffer_2d(ROW, rows as u32, 1)?,
            filled: 0,
            waiting: Vec::with_capacity(ROW),
        })
    }

    fn bits(&self) -> u32 {
        8 * (self.filled * ROW as u32 + self.waiting.len() as u32)
    }

    fn send(&mut self, mut bytes: &[u8]) -> Result<()> {
        while let Some(part) = bytes.split_off(..ROW - self.waiting.len()) {
            self.waiting.extend_from_slice(part);
            (self.rows).write_rows(self.filled..self.filled + 1, &self.waiting)?;
            self.filled += 1;
            self.waiting.clear();
        }
        self.waiting.extend_from_slice(bytes);
        Ok(())
    }

    /// Adds zeros for the slack, and to the end of a row.
    fn finish(mut self) -> Result<Buffer2d<u8>> {
        let len = self.waiting.len();
        self.send(&vec![0; (len + SLACK as usize).next_multiple_of(ROW) - len])?;
        Ok(self.rows)
    }
}
