//! A stream of bits, lowest first.

#[derive(Default)]
pub struct Bits {
    bytes: Vec<u8>,
    /// The `count` bits that don't fill a word yet.
    pending: u64,
    count: u32,
}

impl Bits {
    /// A stream that follows `bytes`.
    pub fn after(bytes: Vec<u8>) -> Self {
        Self {
            bytes,
            ..Self::default()
        }
    }

    /// Appends `value`, which has at most `count` bits, of 64 at most.
    #[inline]
    pub fn put(&mut self, value: u64, count: u32) {
        self.pending |= value << self.count;
        let room = 64 - self.count;
        if count < room {
            self.count += count;
        } else {
            self.bytes.extend_from_slice(&self.pending.to_le_bytes());
            (self.pending, self.count) = (value.unbounded_shr(room), count - room);
        }
    }

    /// Appends a stream that follows no bytes.
    pub fn append(&mut self, other: &Self) {
        for &word in other.bytes.as_chunks().0 {
            self.put(u64::from_le_bytes(word), 64);
        }
        self.put(other.pending, other.count);
    }

    /// At least the bytes that it fills.
    pub fn byte_bound(&self) -> usize {
        self.bytes.len() + 8
    }

    pub fn reserve(&mut self, bytes: usize) {
        self.bytes.reserve(bytes);
    }

    pub fn into_bytes(mut self) -> Vec<u8> {
        self.bytes
            .extend(&self.pending.to_le_bytes()[..self.count.div_ceil(8) as usize]);
        self.bytes
    }
}
