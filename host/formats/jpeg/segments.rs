//! The application segments that hold a JPEG's profile and metadata.

use super::{Markers, Segment, marker};
use crate::{
    formats::{
        Error, Format, Metadata, MetadataPolicy, Profile, Result,
        metadata::{self, Density, Exif, Text},
    },
    raster::Size,
};

pub(super) const JFIF: &[u8] = b"JFIF\0";
const XMP: &[u8] = b"http://ns.adobe.com/xap/1.0/\0";
const EXTENDED_XMP: &[u8] = b"http://ns.adobe.com/xmp/extension/\0";
const ICC: &[u8] = b"ICC_PROFILE\0";
const PHOTOSHOP: &[u8] = b"Photoshop 3.0\0";

/// What precedes each piece of extended XMP: a digest, the whole length, and the piece's offset.
const EXTENSION_HEADER: usize = 32 + 4 + 4;

impl Markers<'_> {
    /// The embedded profile, put together from its numbered pieces but not parsed.
    pub fn profile(&self) -> Option<Profile> {
        Profile::embedded(join_in_order(self.signed(marker::APP2, ICC), 2))
    }

    /// The EXIF, XMP, IPTC, comments and resolution.
    pub fn metadata(&self) -> Metadata {
        let mut xmp: Vec<_> = self.signed(marker::APP1, XMP).map(<[u8]>::to_vec).collect();
        let extension = join_in_order(self.signed(marker::APP1, EXTENDED_XMP), EXTENSION_HEADER);
        xmp.extend(Some(extension).filter(|packet| !packet.is_empty()));
        let resources = self
            .signed(marker::APP13, PHOTOSHOP)
            .collect::<Vec<_>>()
            .concat();
        Metadata {
            exif: self
                .signed(marker::APP1, Exif::PREFIX)
                .next()
                .map(Exif::read)
                .unwrap_or_default(),
            xmp,
            iptc: metadata::iptc_from_photoshop(&resources)
                .unwrap_or_default()
                .to_vec(),
            texts: self.signed(marker::COM, b"").map(Text::comment).collect(),
            density: self.signed(marker::APP0, JFIF).next().and_then(density),
            ..Metadata::default()
        }
    }
}

/// Joins pieces in the order of their headers, each `header` bytes long.
fn join_in_order<'a>(pieces: impl Iterator<Item = &'a [u8]>, header: usize) -> Vec<u8> {
    let mut pieces: Vec<_> = pieces
        .filter_map(|piece| piece.split_at_checked(header))
        .collect();
    pieces.sort_by_key(|&(header, _)| header);
    pieces
        .iter()
        .map(|&(_, data)| data)
        .collect::<Vec<_>>()
        .concat()
}

fn density(jfif: &[u8]) -> Option<Density> {
    let &[_, _, unit @ (1 | 2), x0, x1, y0, y1, ..] = jfif else {
        return None;
    };
    let units = if unit == 1 {
        Density::INCH
    } else {
        Density::CENTIMETRE
    };
    Density::new(
        u16::from_be_bytes([x0, x1]).into(),
        u16::from_be_bytes([y0, y1]).into(),
        units,
    )
}

/// Appends the segments that follow the start marker of an upright, grey or YCbCr JPEG of `size`:
/// JFIF, what `policy` keeps of `metadata`, and `profile` as it is given.
///
/// The profile must suit the pixels ([`Profile::for_color`]). Under [`MetadataPolicy::None`] the
/// caller converts to sRGB, unless [`Profile::acts_as_srgb`], and gives no profile.
pub fn write_segments(
    out: &mut Vec<u8>,
    metadata: &Metadata,
    profile: Option<&Profile>,
    size: Size,
    policy: MetadataPolicy,
) -> Result<()> {
    let kept = metadata.keep(policy, Format::Jpeg, size);
    let [x, y] = kept
        .density
        .map_or([1.0; 2], |dpi| [dpi.x, dpi.y])
        .map(|dpi| (dpi.round() as u16).max(1).to_be_bytes());
    let (version, unit, no_thumbnail) = ([1, 1], u8::from(kept.density.is_some()), [0, 0]);
    Segment::write(
        out,
        marker::APP0,
        &[JFIF, &version, &[unit], &x, &y, &no_thumbnail],
    );
    let comments: Vec<_> = kept.comments().map(str::to_owned).collect();
    if let Some(exif) = kept
        .exif
        .write_within(Segment::MAX_LENGTH - Exif::PREFIX.len())
    {
        Segment::write(out, marker::APP1, &[Exif::PREFIX, &exif]);
    }
    if let Some(xmp) = &kept.xmp {
        write_xmp(out, xmp);
    }
    if let Some(profile) = profile {
        let pieces = profile.bytes().chunks(Segment::MAX_LENGTH - ICC.len() - 2);
        let count = u8::try_from(pieces.len()).map_err(|_| {
            Error::encoding(
                Format::Jpeg,
                "the profile is over 16 MB; pass --to-profile srgb",
            )
        })?;
        for (number, piece) in (1..=count).zip(pieces) {
            Segment::write(out, marker::APP2, &[ICC, &[number, count], piece]);
        }
    }
    if !kept.iptc.is_empty() {
        for piece in
            metadata::iptc_to_photoshop(&kept.iptc).chunks(Segment::MAX_LENGTH - PHOTOSHOP.len())
        {
            Segment::write(out, marker::APP13, &[PHOTOSHOP, piece]);
        }
    }
    for piece in comments
        .iter()
        .flat_map(|comment| comment.as_bytes().chunks(Segment::MAX_LENGTH))
    {
        Segment::write(out, marker::COM, &[piece]);
    }
    Ok(())
}

/// Writes `xmp` in one segment or, if it is too long, as extended XMP.
fn write_xmp(out: &mut Vec<u8>, xmp: &str) {
    let packet = metadata::wrap_xmp(xmp);
    if XMP.len() + packet.len() <= Segment::MAX_LENGTH {
        return Segment::write(out, marker::APP1, &[XMP, packet.as_bytes()]);
    }
    let digest = format!("{:X}", md5::compute(xmp));
    Segment::write(
        out,
        marker::APP1,
        &[
            XMP,
            metadata::wrap_xmp(&metadata::extended_packet(&digest)).as_bytes(),
        ],
    );
    let room = Segment::MAX_LENGTH - EXTENDED_XMP.len() - EXTENSION_HEADER;
    for (index, piece) in xmp.as_bytes().chunks(room).enumerate() {
        let [length, offset] =
            [xmp.len(), index * room].map(|number| (number as u32).to_be_bytes());
        Segment::write(
            out,
            marker::APP1,
            &[EXTENDED_XMP, digest.as_bytes(), &length, &offset, piece],
        );
    }
}
