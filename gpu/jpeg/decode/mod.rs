//! Decodes a sequential, Huffman-coded JPEG to the pixels that libjpeg gives.
//!
//! A code's place is known only once the code before it is read, which seems to leave work for one
//! thread. The first three stages get round that, and the rest then treat each 8x8 block apart.
//!
//! 1. [`unstuff`] removes stuffed bytes and markers, and lists where the restart intervals end.
//! 2. [`settle`] cuts the bits into [`runs`], and finds the decoder's state at the start of each.
//! 3. [`locate`] records where each block starts.
//! 4. [`dc`] undoes the prediction of each block's mean from the one before.
//! 5. [`transform`] decodes each block's coefficients, and turns them into samples.
//! 6. [`color`] upsamples the chroma and converts to RGB.
//!
//! The first four are several times the work of reading the codes in order. So the CPU does that
//! instead, with [`read`], and then runs [`band`] in place of stage 5. For a crop it can [`skip`] blocks.
//!
//! For a large reduction, stage 5 writes the picture at [`half`] its size, and [`risk`] judges that.
//!
//! The stages accept only what they can prove clean. Anything else raises a [`Doubt`], and the host
//! then asks a library, which alone decides what is damaged. So every device gives one answer.

pub mod band;
pub mod code;
pub mod color;
pub mod dc;
pub mod half;
pub mod idct;
pub mod layout;
pub mod leap;
pub mod locate;
pub mod read;
pub mod risk;
pub mod runs;
pub mod settle;
pub mod skip;
pub mod stride;
pub mod transform;
pub mod unstuff;

use warpix_kernel::prelude::*;

/// The threads in a block of every stage.
pub const THREADS: u32 = 256;

/// Why the pixels can't be trusted, in the order in which the stages find out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    /// The restart markers aren't those that the header promises.
    Markers,
    /// The runs don't yet agree on their states. More passes of [`settle`] may help.
    Unsettled,
    /// A restart interval has too few blocks or too many bits. The CPU raises this for any fault.
    Blocks,
    /// A block's first code is in no table.
    DcCode,
    /// A later code is in no table, or gives a coefficient that no picture has.
    Coefficient,
    /// The picture has too much fine detail to be decoded at half its size.
    Detail,
}

impl Doubt {
    /// Every doubt, by its place in [`Doubts`].
    pub const ALL: [Self; 6] = [
        Self::Markers,
        Self::Unsettled,
        Self::Blocks,
        Self::DcCode,
        Self::Coefficient,
        Self::Detail,
    ];
}

/// A word for each [`Doubt`], which is 0 until it is raised.
#[derive(Clone, Copy, Argument)]
#[repr(C)]
pub struct Doubts<'a>(pub Out<'a, u32>);

#[device]
impl Doubts<'_> {
    fn raise_if(self, doubtful: bool, doubt: Doubt) {
        if doubtful {
            self.0.atomic_or(doubt as u32, 1);
        }
    }

    /// Whether an earlier stage gave up, and so left the inputs of this one unwritten.
    fn any_before(self, doubt: Doubt) -> bool {
        (0..doubt as u32).fold(0, |any, earlier| any | self.0.get(earlier)) != 0
    }
}

/// A summary of a stretch of the file, which can be joined to that of the next stretch.
trait Summary: Plain {
    /// That of an empty stretch.
    const NOTHING: Self;

    /// That of this stretch and the `next` one together.
    fn then(self, next: Self) -> Self;
}

/// A phase that joins `part(0)` to `part(count - 1)`, in order.
#[device]
fn join<T: Summary>(block: &mut Block, count: u32, part: impl Fn(u32) -> T + Sync) -> T {
    let share = count.div_ceil(THREADS);
    let join_share = |thread: u32| {
        let mine = thread * share..count.min((thread + 1) * share);
        (mine.fold(T::NOTHING, |sum, i| sum.then(part(i))), ())
    };
    block.scan(T::NOTHING, T::then, join_share, |_, _, ()| {})
}
