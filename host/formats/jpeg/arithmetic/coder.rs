//! The binary decoder of ITU-T T.81, annex D, which also notes when its data runs out too soon.

use crate::formats::zeros;

/// The decoder reads four bytes ahead, and a few of the last may be zero by chance.
const SLACK: usize = 8;

/// For each state of an estimate, the share of the interval that the less likely answer has.
const SHARES: [u16; 113] = [
    0x5A1D, 0x2586, 0x1114, 0x080B, 0x03D8, 0x01DA, 0x00E5, 0x006F, 0x0036, 0x001A, 0x000D, 0x0006,
    0x0003, 0x0001, 0x5A7F, 0x3F25, 0x2CF2, 0x207C, 0x17B9, 0x1182, 0x0CEF, 0x09A1, 0x072F, 0x055C,
    0x0406, 0x0303, 0x0240, 0x01B1, 0x0144, 0x00F5, 0x00B7, 0x008A, 0x0068, 0x004E, 0x003B, 0x002C,
    0x5AE1, 0x484C, 0x3A0D, 0x2EF1, 0x261F, 0x1F33, 0x19A8, 0x1518, 0x1177, 0x0E74, 0x0BFB, 0x09F8,
    0x0861, 0x0706, 0x05CD, 0x04DE, 0x040F, 0x0363, 0x02D4, 0x025C, 0x01F8, 0x01A4, 0x0160, 0x0125,
    0x00F6, 0x00CB, 0x00AB, 0x008F, 0x5B12, 0x4D04, 0x412C, 0x37D8, 0x2FE8, 0x293C, 0x2379, 0x1EDF,
    0x1AA9, 0x174E, 0x1424, 0x119C, 0x0F6B, 0x0D51, 0x0BB6, 0x0A40, 0x5832, 0x4D1C, 0x438E, 0x3BDD,
    0x34EE, 0x2EAE, 0x299A, 0x2516, 0x5570, 0x4CA9, 0x44D9, 0x3E22, 0x3824, 0x32B4, 0x2E17, 0x56A8,
    0x4F46, 0x47E5, 0x41CF, 0x3C3D, 0x375E, 0x5231, 0x4C0F, 0x4639, 0x415E, 0x5627, 0x50E7, 0x4B85,
    0x5597, 0x504F, 0x5A10, 0x5522, 0x59EB,
];
/// The next state after the less likely answer.
const AFTER_UNLIKELY: [u8; 113] = [
    1, 14, 16, 18, 20, 23, 25, 28, 30, 33, 35, 9, 10, 12, 15, 36, 38, 39, 40, 42, 43, 45, 46, 48,
    49, 51, 52, 54, 56, 57, 59, 60, 62, 63, 32, 33, 37, 64, 65, 67, 68, 69, 70, 72, 73, 74, 75, 77,
    78, 79, 48, 50, 50, 51, 52, 53, 54, 55, 56, 57, 58, 59, 61, 61, 65, 80, 81, 82, 83, 84, 86, 87,
    87, 72, 72, 74, 74, 75, 77, 77, 80, 88, 89, 90, 91, 92, 93, 86, 88, 95, 96, 97, 99, 99, 93, 95,
    101, 102, 103, 104, 99, 105, 106, 107, 103, 105, 108, 109, 110, 111, 110, 112, 112,
];
/// The next state after the likely one.
const AFTER_LIKELY: [u8; 113] = [
    1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 13, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26,
    27, 28, 29, 30, 31, 32, 33, 34, 35, 9, 37, 38, 39, 40, 41, 42, 43, 44, 45, 46, 47, 48, 49, 50,
    51, 52, 53, 54, 55, 56, 57, 58, 59, 60, 61, 62, 63, 32, 65, 66, 67, 68, 69, 70, 71, 72, 73, 74,
    75, 76, 77, 78, 79, 48, 81, 82, 83, 84, 85, 86, 87, 71, 89, 90, 91, 92, 93, 94, 86, 96, 97, 98,
    99, 100, 93, 102, 103, 104, 99, 106, 107, 103, 109, 107, 111, 109, 111,
];
/// The states in which the less likely answer becomes the likely one.
const EVEN_ODDS: [u8; 10] = [0, 14, 36, 64, 80, 88, 95, 105, 110, 112];

/// What has been learnt about one question.
#[derive(Clone, Copy, Default)]
pub struct Estimate {
    state: u8,
    likely: bool,
}

pub struct Coder<'a> {
    data: &'a [u8],
    /// Zeros that have been read since `data` ran out.
    made_up: usize,
    interval: u32,
    /// The upper half is the position in the interval, and below it are `bits` more.
    code: u32,
    bits: u32,
    /// Whether an answer has needed data that isn't there.
    pub is_cut: bool,
}

impl<'a> Coder<'a> {
    /// Starts on the bytes between two markers.
    pub fn new(mut data: &'a [u8]) -> Self {
        while let [before @ .., 0xFF] = data {
            data = before;
        }
        let mut coder = Self {
            data: zeros::trimmed(data, 0),
            made_up: 0,
            interval: 0x10000,
            code: 0,
            bits: 0,
            is_cut: false,
        };
        coder.code = coder.byte() << 24 | coder.byte() << 16;
        coder
    }

    fn byte(&mut self) -> u32 {
        let byte = self.data.split_off_first().copied();
        match byte {
            Some(0xFF) => self.data = self.data.get(1..).unwrap_or_default(),
            Some(_) => {}
            None => self.made_up += 1,
        }
        byte.unwrap_or(0).into()
    }

    /// The answer to a question whose odds never change.
    pub fn toss(&mut self) -> bool {
        self.decide(&mut Estimate::default())
    }

    pub fn decide(&mut self, estimate: &mut Estimate) -> bool {
        let Estimate { state, likely } = *estimate;
        let share = u32::from(SHARES[usize::from(state)]);
        self.interval -= share;
        let is_upper = self.code >> 16 >= self.interval;
        if !is_upper && self.interval >= 0x8000 {
            return likely;
        }
        // The likely answer has the larger part.
        let is_likely = is_upper == (self.interval < share);
        if is_upper {
            self.code -= self.interval << 16;
            self.interval = share;
            self.is_cut |= self.made_up > SLACK;
        }
        if is_likely {
            estimate.state = AFTER_LIKELY[usize::from(state)];
        } else {
            estimate.state = AFTER_UNLIKELY[usize::from(state)];
            estimate.likely ^= EVEN_ODDS.contains(&state);
        }
        while self.interval < 0x8000 {
            if self.bits == 0 {
                self.code |= self.byte() << 8;
                self.bits = 8;
            }
            (self.interval, self.code, self.bits) =
                (self.interval << 1, self.code << 1, self.bits - 1);
        }
        likely == is_likely
    }
}
