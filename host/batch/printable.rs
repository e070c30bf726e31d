//! Names as they appear in messages.

use std::ffi::OsStr;
use std::fmt::{self, Display, Write};

/// Shows a path or other text on one line, escaping control characters and bytes that aren't UTF-8.
pub struct Printable<T>(pub T);

impl<T: AsRef<OsStr>> Display for Printable<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for chunk in self.0.as_ref().as_encoded_bytes().utf8_chunks() {
            for character in chunk.valid().chars() {
                if character.is_control() {
                    character.escape_default().fmt(f)?;
                } else {
                    f.write_char(character)?;
                }
            }
            chunk.invalid().escape_ascii().fmt(f)?;
        }
        Ok(())
    }
}
