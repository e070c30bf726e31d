//! The sequential scan. It is read once and thrown away, so its codes are fixed.

use super::codes::{Code, Table};
use super::{Band, Block, FrameHeader, Segment, marker, places, require};

const END_OF_BLOCK: usize = 0;
const SIXTEEN_ZEROS: usize = 0xF0;
/// How many codes have 1 bit, 2 bits and so on, as in the standard's tables for luma.
const DC_COUNTS: [u8; 16] = [0, 1, 5, 1, 1, 1, 1, 1, 1, 0, 0, 0, 0, 0, 0, 0];
const AC_COUNTS: [u8; 16] = [0, 2, 1, 3, 3, 2, 4, 3, 5, 5, 4, 4, 0, 0, 1, 125];

pub struct Writer {
    out: Vec<u8>,
    /// Its low `count` bits, which are under 32, are yet to be written.
    pending: u64,
    count: u32,
    /// For DCs and for ACs, by their symbols.
    codes: [[Code; 256]; 2],
    last_dcs: Vec<i16>,
}

impl Writer {
    /// Adds the tables and the scan's header to `out`, which has the other segments.
    pub fn start(mut out: Vec<u8>, frame: &FrameHeader) -> Self {
        let is_used = |&symbol: &u8| matches!(symbol % 16, 1..=10) || symbol % 0xF0 == 0;
        let mut acs: Vec<u8> = (0..=255).filter(is_used).collect();
        // Short runs and small levels are the commonest.
        acs.sort_by_key(|symbol| (symbol / 16 + 1) * (symbol % 16 + 1) + symbol / 16);
        let tables = [(0, DC_COUNTS, (0..12).collect()), (0x10, AC_COUNTS, acs)];
        let codes = tables.map(|(name, counts, symbols)| {
            let (table, mut codes) = ([&counts[..], &symbols].concat(), [Code::default(); 256]);
            Segment::write(&mut out, marker::DHT, &[&[name], &table]);
            for code in Table::take(&mut &table[..]).expect("it is valid").codes {
                codes[usize::from(code.symbol)] = code;
            }
            codes
        });
        let members = Vec::from_iter(frame.components.iter().flat_map(|plane| [plane.id, 0]));
        let count = frame.components.len();
        let header: [&[u8]; _] = [&[count as u8], &members, &[0, 63, 0]];
        Segment::write(&mut out, marker::SOS, &header);
        Self {
            out,
            pending: 0,
            count: 0,
            codes,
            last_dcs: vec![0; count],
        }
    }

    /// Writes `band`, and leaves it empty.
    pub fn drain(&mut self, band: &mut Band) -> Option<()> {
        for mcu in 0..band.mcus[0] {
            for (index, plane) in band.planes.iter_mut().enumerate() {
                plane.each_block(mcu, |block| self.drain_block(block, index))?;
            }
        }
        Some(())
    }

    #[inline]
    fn drain_block(&mut self, block: &mut Block, plane: usize) -> Option<()> {
        let dc = std::mem::take(&mut block.levels[0]);
        let last_dc = std::mem::replace(&mut self.last_dcs[plane], dc);
        self.put_level(0, 0, dc.checked_sub(last_dc)?)?;
        let mut next = 1;
        for place in places(std::mem::take(&mut block.present)) {
            for _ in 0..(place - next) / 16 {
                self.put_level(1, SIXTEEN_ZEROS, 0)?;
            }
            let level = std::mem::take(&mut block.levels[place]);
            self.put_level(1, (place - next) % 16 * 16, level)?;
            next = place + 1;
        }
        if next < 64 {
            self.put_level(1, END_OF_BLOCK, 0)?;
        }
        Some(())
    }

    /// `run` is the symbol without the level's size. No picture has a level too large for a code.
    #[inline(always)]
    fn put_level(&mut self, table: usize, run: usize, level: i16) -> Option<()> {
        let size = i16::BITS - level.unsigned_abs().leading_zeros();
        let code = self.codes[table][(run + size as usize) % 256];
        require(code.bits > 0 && size < 16)?;
        let value = (level + (level >> 15)) as u32 & ((1 << size) - 1);
        let prefix = u32::from(code.pattern) >> (16 - code.bits);
        self.put(prefix << size | value, u32::from(code.bits) + size);
        Some(())
    }

    #[inline(always)]
    fn put(&mut self, value: u32, bits: u32) {
        self.pending = self.pending << bits | u64::from(value);
        self.count += bits;
        if self.count >= 32 {
            self.count -= 32;
            match ((self.pending >> self.count) as u32).to_be_bytes() {
                bytes if bytes.iter().all(|&byte| byte != 0xFF) => self.out.extend(bytes),
                bytes => self.put_stuffed(&bytes),
            }
        }
    }

    #[cold]
    fn put_stuffed(&mut self, bytes: &[u8]) {
        for &byte in bytes {
            self.out.push(byte);
            self.out.extend((byte == 0xFF).then_some(0));
        }
    }

    pub fn finish(mut self) -> Vec<u8> {
        let padded = !(!self.pending << (32 - self.count)) as u32;
        self.put_stuffed(&padded.to_be_bytes()[..self.count.div_ceil(8) as usize]);
        self.out.extend([0xFF, marker::EOI]);
        self.out
    }
}
