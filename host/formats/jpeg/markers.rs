//! Walks a JPEG's marker segments up to its first scan. The entropy-coded bytes aren't touched.

use crate::{
    formats::{Error, Format, Header, Metadata, Result},
    raster::{Channels, Depth, PixelType, Size},
};

/// The second bytes of markers.
pub mod marker {
    /// Frame header: baseline.
    pub const SOF0: u8 = 0xC0;
    /// Frame header: extended sequential, Huffman-coded.
    pub const SOF1: u8 = 0xC1;
    /// Frame header: progressive, Huffman-coded.
    pub const SOF2: u8 = 0xC2;
    /// Frame header: lossless, Huffman-coded.
    pub const SOF3: u8 = 0xC3;
    /// Huffman tables.
    pub const DHT: u8 = 0xC4;
    /// Frame header: sequential, arithmetic-coded.
    pub const SOF9: u8 = 0xC9;
    /// Frame header: progressive, arithmetic-coded.
    pub const SOF10: u8 = 0xCA;
    /// The first of the eight restart markers.
    pub const RST0: u8 = 0xD0;
    /// The last of the eight restart markers.
    pub const RST7: u8 = 0xD7;
    /// Start of the image.
    pub const SOI: u8 = 0xD8;
    /// End of the image.
    pub const EOI: u8 = 0xD9;
    /// Start of a scan.
    pub const SOS: u8 = 0xDA;
    /// Quantisation tables.
    pub const DQT: u8 = 0xDB;
    /// Restart interval.
    pub const DRI: u8 = 0xDD;
    /// JFIF.
    pub const APP0: u8 = 0xE0;
    /// EXIF and XMP.
    pub const APP1: u8 = 0xE1;
    /// ICC profile.
    pub const APP2: u8 = 0xE2;
    /// Photoshop's resources, with IPTC.
    pub const APP13: u8 = 0xED;
    /// Adobe's colour transform.
    pub const APP14: u8 = 0xEE;
    /// The last application segment.
    pub const APP15: u8 = 0xEF;
    /// Comment.
    pub const COM: u8 = 0xFE;
}

/// A marker and what follows its length.
#[derive(Clone, Copy, Debug)]
pub struct Segment<'a> {
    /// One of [`marker`].
    pub marker: u8,
    /// The payload.
    pub data: &'a [u8],
}

impl<'a> Segment<'a> {
    /// The longest payload.
    pub const MAX_LENGTH: usize = u16::MAX as usize - 2;

    /// Takes the next segment off `rest`, past any stray bytes. `None` if the bytes run out.
    pub(super) fn take(rest: &mut &'a [u8]) -> Option<Self> {
        let has_meaning =
            |pair: &[u8]| matches!(pair, [0xFF, 0xC0..marker::RST0 | marker::EOI..=marker::COM]);
        let at = rest.windows(2).position(has_meaning)?;
        let (marker, after) = (rest[at + 1], &rest[at + 2..]);
        let length = match marker {
            marker::EOI => 0,
            _ => usize::from(u16::from_be_bytes(*after.first_chunk()?)).max(2),
        };
        let (whole, after) = after.split_at_checked(length)?;
        *rest = after;
        Some(Self {
            marker,
            data: whole.get(2..).unwrap_or_default(),
        })
    }

    /// Appends a segment whose payload is `parts`, at most [`Self::MAX_LENGTH`] bytes together.
    pub fn write(out: &mut Vec<u8>, marker: u8, parts: &[&[u8]]) {
        let length = 2 + parts.iter().map(|part| part.len()).sum::<usize>();
        out.extend([0xFF, marker]);
        out.extend(
            u16::try_from(length)
                .expect("the payload fits a segment")
                .to_be_bytes(),
        );
        parts.iter().for_each(|part| out.extend_from_slice(part));
    }

    /// The payload after `signature`, if this is a `marker` segment that starts with it.
    pub fn signed(&self, marker: u8, signature: &[u8]) -> Option<&'a [u8]> {
        self.data
            .strip_prefix(signature)
            .filter(|_| self.marker == marker)
    }
}

/// One of a frame's planes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Component {
    /// The number by which scans name it.
    pub id: u8,
    /// Its blocks across a minimum coded unit.
    pub horizontal: u8,
    /// Its blocks down a minimum coded unit.
    pub vertical: u8,
    /// Which quantisation table it uses.
    pub quantization_table: u8,
}

/// What the frame header says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FrameHeader {
    /// Its marker, which names the coding process.
    pub marker: u8,
    /// Bits in a sample.
    pub precision: u8,
    /// The size as stored.
    pub size: Size,
    /// The planes.
    pub components: Vec<Component>,
}

impl FrameHeader {
    /// Whether it is lossless, or samples a plane in threes. `zune-jpeg` decodes neither.
    pub(super) fn is_rare(&self) -> bool {
        let in_threes = |plane: &Component| plane.horizontal == 3 || plane.vertical == 3;
        self.marker == marker::SOF3
            || self.components.len() < 4 && self.components.iter().any(in_threes)
    }

    fn parse(segment: &Segment) -> Option<Self> {
        let (&[precision, h0, h1, w0, w1, count], components) = segment.data.split_first_chunk()?;
        let component = |&[id, sampling, quantization_table]: &[u8; 3]| Component {
            id,
            horizontal: sampling >> 4,
            vertical: sampling & 15,
            quantization_table,
        };
        Some(Self {
            marker: segment.marker,
            precision,
            size: Size::new(
                u16::from_be_bytes([w0, w1]).into(),
                u16::from_be_bytes([h0, h1]).into(),
            ),
            components: components
                .as_chunks()
                .0
                .get(..count.into())?
                .iter()
                .map(component)
                .collect(),
        })
    }
}

/// Everything that stands before a JPEG's first entropy-coded byte.
#[derive(Clone, Debug)]
pub struct Markers<'a> {
    /// Every segment in order. The last one is the first scan's header.
    pub segments: Vec<Segment<'a>>,
    /// The frame header.
    pub frame: FrameHeader,
    /// The rest of the file, from the first entropy-coded byte.
    pub rest: &'a [u8],
}

/// A download that stopped may leave zeros up to the full length, and zeros decode as flat blocks.
/// Without them the file is seen to be short. A few stay, as a whole scan can end in some.
fn without_unwritten_end(rest: &[u8]) -> &[u8] {
    const KEPT: usize = 16;
    crate::formats::zeros::trimmed(rest, KEPT)
}

impl<'a> Markers<'a> {
    /// Reads the segments of the file `bytes`.
    pub fn read(bytes: &'a [u8]) -> Result<Self> {
        let mut rest = bytes
            .strip_prefix(&[0xFF, marker::SOI])
            .ok_or(Error::UnknownFormat)?;
        let mut segments = Vec::<Segment>::with_capacity(16);
        while segments
            .last()
            .is_none_or(|last| last.marker != marker::SOS)
        {
            segments.push(Segment::take(&mut rest).ok_or(Error::Truncated(Format::Jpeg))?);
        }
        let is_frame = |segment: &&Segment| matches!(segment.marker, 0xC0..=0xC3 | 0xC5..=0xC7 | 0xC9..=0xCB | 0xCD..=0xCF);
        let frame = segments.iter().find(is_frame).and_then(FrameHeader::parse);
        let frame = frame.ok_or_else(|| Error::damaged(Format::Jpeg, "it has no frame header"))?;
        Ok(Self {
            segments,
            frame,
            rest: without_unwritten_end(rest),
        })
    }

    /// The payloads of the `marker` segments that start with `signature`, after it.
    pub fn signed(&self, marker: u8, signature: &[u8]) -> impl Iterator<Item = &'a [u8]> {
        self.segments
            .iter()
            .filter_map(move |segment| segment.signed(marker, signature))
    }

    /// The transform that Adobe's segment names: 0 for none, 1 for YCbCr, 2 for YCCK.
    pub fn adobe_transform(&self) -> Option<u8> {
        self.signed(marker::APP14, b"Adobe").last()?.get(6).copied()
    }

    /// Whether the planes are Y, Cb and Cr, by libjpeg's rules, and not RGB, grey or inks.
    pub fn is_ycbcr(&self) -> bool {
        let ids = self.frame.components.iter().map(|component| component.id);
        ids.len() == 3
            && (self.is_ycbcr_by_marker() || self.adobe_transform().is_none() && ids.ne(*b"RGB"))
    }

    /// Whether a segment says that the planes are Y, Cb and Cr.
    fn is_ycbcr_by_marker(&self) -> bool {
        let has_jfif = self
            .signed(marker::APP0, super::segments::JFIF)
            .next()
            .is_some();
        has_jfif
            || self
                .adobe_transform()
                .is_some_and(|transform| transform != 0)
    }

    /// The header and the metadata. Refuses the kinds of JPEG that aren't decoded.
    pub fn describe(&self) -> Result<(Header, Metadata)> {
        use marker::{SOF0, SOF1, SOF2, SOF3, SOF9, SOF10};
        let FrameHeader {
            marker,
            precision,
            size,
            ref components,
        } = self.frame;
        let refuse = |feature: &str| Err(Error::unsupported(Format::Jpeg, feature));
        let channels = match components.len() {
            _ if ![SOF0, SOF1, SOF2, SOF3, SOF9, SOF10].contains(&marker) => {
                return refuse("hierarchical or lossless arithmetic coding");
            }
            2.. if marker == SOF3 && (components.len() > 3 || self.is_ycbcr_by_marker()) => {
                return refuse("lossless coding of anything but grey or RGB");
            }
            _ if precision != 8 => return refuse(&format!("{precision}-bit samples")),
            _ if size.area() == 0 => return refuse("a header that doesn't give the size"),
            1 => Channels::Gray,
            3 | 4 => Channels::Rgb,
            count => return refuse(&format!("{count} components")),
        };
        let metadata = self.metadata();
        let header = Header {
            orientation: metadata.orientation(),
            profile: self.profile(),
            // A progressive file's coefficients are all held, and so is a copy of its scans.
            decoder_bytes: match marker {
                SOF2 | SOF10 => 2 * size.area() * components.len() as u64 + self.rest.len() as u64,
                _ => 0,
            },
            ..Header::still(Format::Jpeg, size, PixelType::new(channels, Depth::U8))
        };
        Ok((header, metadata))
    }
}
