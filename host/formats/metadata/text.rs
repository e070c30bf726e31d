//! Free text in metadata.

use encoding_rs::WINDOWS_1252;

/// Free text under a keyword.
#[derive(Clone, Debug)]
pub struct Text {
    pub keyword: String,
    pub text: String,
}

impl Text {
    pub const COMMENT: &str = "Comment";

    pub fn comment(bytes: &[u8]) -> Self {
        Self {
            keyword: Self::COMMENT.into(),
            text: decode(bytes),
        }
    }

    /// Whether it stands under `keyword`, which ImageMagick writes in small letters.
    pub(super) fn is(&self, keyword: &str) -> bool {
        self.keyword.eq_ignore_ascii_case(keyword)
    }

    pub(super) fn is_safe(&self) -> bool {
        let safe = "Author,Copyright,Description,Title,Creation Time,Source";
        safe.split(',').any(|keyword| self.is(keyword)) && !is_machine_data(self.text.as_bytes())
    }
}

/// Whatever its format prescribes, a field holds UTF-8 or the Windows-1252 of older programs.
pub fn decode(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text += chunk.valid();
        text += &WINDOWS_1252.decode_without_bom_handling(chunk.invalid()).0;
    }
    text
}

/// Whether a caption is really a program's record. Mapping apps keep the position there, and
/// microscopes the layout of pixels that the output no longer has.
pub(super) fn is_machine_data(caption: &[u8]) -> bool {
    match caption.trim_ascii_start() {
        [b'{', rest @ ..] => rest.trim_ascii_start().starts_with(b"\""),
        caption => caption.starts_with(b"<?xml") || caption.starts_with(b"ImageJ="),
    }
}
