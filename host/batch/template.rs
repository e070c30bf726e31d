//! Patterns for the names of outputs, such as `web/{dir}/{stem}-{width}.jpg`.

use std::ffi::OsStr;
use std::io::Write;
use std::path::{Path, PathBuf, is_separator};

use bstr::{ByteSlice, ByteVec};

use crate::raster::Size;

/// A part of a name that differs between outputs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Field {
    Dir,
    Stem,
    Ext,
    Width,
    Height,
}

const FIELDS: [(&str, Field); 5] = [
    ("{dir}", Field::Dir),
    ("{stem}", Field::Stem),
    ("{ext}", Field::Ext),
    ("{width}", Field::Width),
    ("{height}", Field::Height),
];

/// What the fields stand for in one output's name.
#[derive(Clone, Copy)]
pub(super) struct Values<'a> {
    pub dir: &'a Path,
    pub stem: &'a OsStr,
    pub ext: &'a str,
    /// While this is unknown, `{width}` and `{height}` stay as they are.
    pub size: Option<Size>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
enum Piece {
    Byte(u8),
    Field(Field),
}

/// A name with fields to fill in.
#[derive(Clone, Debug)]
pub(super) struct Template(Vec<Piece>);

/// A word in braces that is not a field.
#[derive(Debug, thiserror::Error)]
#[error(
    "the output template has no field {0}; there are {{dir}}, {{stem}}, {{ext}}, {{width}} and \
     {{height}}, and a doubled brace stands for itself"
)]
pub struct UnknownField(String);

impl Template {
    /// Exactly `path`, whatever braces it holds.
    pub fn literal(path: &Path) -> Self {
        let bytes = path.as_os_str().as_encoded_bytes();
        Self(bytes.iter().copied().map(Piece::Byte).collect())
    }

    /// Finds the fields in `pattern`. One that has none is a plain name.
    pub fn parse(pattern: &Path) -> Result<Self, UnknownField> {
        let mut rest = pattern.as_os_str().as_encoded_bytes();
        if !FIELDS.iter().any(|(name, _)| rest.contains_str(name)) {
            return Ok(Self::literal(pattern));
        }
        let mut pieces = Vec::new();
        while let [first, ..] = *rest {
            let (piece, length) = if rest.starts_with(b"{{") || rest.starts_with(b"}}") {
                (Piece::Byte(first), 2)
            } else if let Some(word) = braced_word(rest) {
                let known = FIELDS.iter().find(|(name, _)| name.as_bytes() == word);
                let (_, field) = known.ok_or_else(|| UnknownField(word.as_bstr().to_string()))?;
                (Piece::Field(*field), word.len())
            } else {
                (Piece::Byte(first), 1)
            };
            pieces.push(piece);
            rest = &rest[length..];
        }
        Ok(Self(pieces))
    }

    /// Takes this as a folder, and mirrors the input tree in it.
    pub fn mirrored(mut self) -> Self {
        let [slash, dot] = b"/.".map(Piece::Byte);
        if self.0.last() != Some(&slash) {
            self.0.push(slash.clone());
        }
        if !self.has(Field::Dir) {
            self.0.extend([Piece::Field(Field::Dir), slash]);
        }
        self.0
            .extend([Piece::Field(Field::Stem), dot, Piece::Field(Field::Ext)]);
        self
    }

    /// Whether `field` occurs.
    pub fn has(&self, field: Field) -> bool {
        self.0.contains(&Piece::Field(field))
    }

    /// Whether there are no fields at all.
    pub fn is_literal(&self) -> bool {
        FIELDS.iter().all(|&(_, field)| !self.has(field))
    }

    /// The deepest folder that holds every output.
    pub fn root(&self) -> PathBuf {
        let mut fixed: Vec<u8> = (self.0.iter())
            .map_while(|piece| match piece {
                Piece::Byte(byte) => Some(*byte),
                Piece::Field(_) => None,
            })
            .collect();
        let last_separator = fixed.iter().rposition(|&byte| is_separator(byte.into()));
        match last_separator {
            Some(index) => fixed.truncate(index + 1),
            None => fixed = b".".into(),
        }
        into_path(fixed)
    }

    /// The name for `values`.
    pub fn fill(&self, values: Values) -> PathBuf {
        let mut name = Vec::with_capacity(self.0.len() + values.stem.len() + 32);
        let mut pieces = self.0.iter().peekable();
        while let Some(piece) = pieces.next() {
            match *piece {
                Piece::Byte(byte) => name.push(byte),
                // With no folder to name, `{dir}/a.jpg` must not become `/a.jpg`.
                Piece::Field(Field::Dir) if values.dir.as_os_str().is_empty() => {
                    if name.last().is_none_or(|&byte| is_separator(byte.into())) {
                        pieces.next_if_eq(&&Piece::Byte(b'/'));
                    }
                }
                Piece::Field(Field::Dir) => {
                    name.push_str(values.dir.as_os_str().as_encoded_bytes())
                }
                Piece::Field(Field::Stem) => name.push_str(values.stem.as_encoded_bytes()),
                Piece::Field(Field::Ext) => name.push_str(values.ext),
                Piece::Field(Field::Width) => match values.size {
                    Some(size) => push_number(&mut name, size.width),
                    None => name.push_str("{width}"),
                },
                Piece::Field(Field::Height) => match values.size {
                    Some(size) => push_number(&mut name, size.height),
                    None => name.push_str("{height}"),
                },
            }
        }
        // An empty field must not make `{dir}//a.jpg` or `{stem}/a.jpg` start from the root.
        if let [Piece::Field(_), ..] = self.0[..] {
            let slashes = name.iter().take_while(|&&byte| is_separator(byte.into()));
            name.drain(..slashes.count());
        }
        into_path(name)
    }
}

/// The `{word}` that `text` starts with.
fn braced_word(text: &[u8]) -> Option<&[u8]> {
    let after_brace = text.strip_prefix(b"{")?;
    let letters = after_brace.iter().position(|c| !c.is_ascii_alphabetic())?;
    (letters > 0 && after_brace[letters] == b'}').then(|| &text[..letters + 2])
}

fn push_number(name: &mut Vec<u8>, number: u32) {
    write!(name, "{number}").expect("a vector takes every write");
}

/// Lossless on Unix, where a path is any bytes.
fn into_path(bytes: Vec<u8>) -> PathBuf {
    bytes.into_path_buf_lossy()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn fill(pattern: &str, dir: &str) -> String {
        let values = Values {
            dir: Path::new(dir),
            stem: OsStr::new("{ext} a"),
            ext: "png",
            size: Some(Size::new(40, 30)),
        };
        let template = Template::parse(Path::new(pattern)).unwrap();
        template.fill(values).to_str().unwrap().to_owned()
    }

    #[test]
    fn fields_are_filled_once() {
        let name = fill("w/{dir}/{stem}-{width}x{height}.{ext}", "x/y");
        assert_eq!(name, "w/x/y/{ext} a-40x30.png");
    }

    #[test]
    fn an_empty_folder_never_makes_a_path_absolute() {
        assert_eq!(fill("{dir}/{width}.jpg", ""), "40.jpg");
        assert_eq!(fill("{dir}//{width}.jpg", ""), "40.jpg");
        assert_eq!(fill("w/{dir}/{width}.jpg", ""), "w/40.jpg");
        assert_eq!(fill("w{dir}/{width}.jpg", ""), "w/40.jpg");
    }

    #[test]
    fn braces_can_stand_for_themselves() {
        assert_eq!(fill("{{raw}}/{1}{width}.jpg", ""), "{raw}/{1}40.jpg");
        assert_eq!(fill("{raw}/{{a}}.jpg", ""), "{raw}/{{a}}.jpg");
        assert!(Template::parse(Path::new("{name}-{width}.jpg")).is_err());
    }

    #[test]
    fn the_root_ends_before_the_first_field() {
        let root = |pattern| Template::parse(Path::new(pattern)).unwrap().root();
        assert_eq!(root("a/b/c{width}/{stem}.jpg"), Path::new("a/b"));
        assert_eq!(root("{stem}.jpg"), Path::new("."));
        assert_eq!(root("/{stem}.jpg"), Path::new("/"));
    }
}
