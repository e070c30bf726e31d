//! A baseline JPEG encoder with optimal Huffman tables, in four launches.
//!
//! A scan is one long string of bits. To write it in parallel, it is cut into **chunks** of
//! consecutive MCUs. Each chunk has one row of a work buffer, and one block of threads.
//!
//! | Kernel | Turns | Into |
//! | --- | --- | --- |
//! | [`transform`] | pixels | each chunk's [`tokens`], and a count of their symbols |
//! | [`tables`] | the counts | the best Huffman codes |
//! | [`pack`] | each chunk's tokens | its bits, in the same row |
//! | [`stuff`] | all chunks' bits | the scan's bytes |
//!
//! The bytes don't depend on where the chunks are cut, so each device has its own size for them.
//! The host writes the markers.
//!
//! To keep them apart from blocks of threads, 8x8 blocks are called **units** here, after the
//! standard's "data units".

mod color;
pub mod dct;
pub mod layout;
pub mod pack;
mod patch;
pub mod stuff;
pub mod tables;
mod tile;
pub mod tokens;
pub mod transform;
