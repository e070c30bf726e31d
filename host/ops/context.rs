//! What operations share on one stream: settings, the colour space, and tables made earlier.

use std::any::Any;
use std::sync::Arc;

use super::color_space::ColorSpace;
use super::{Filter, Gravity, Opacity, Result};
use crate::color::{Color, MatrixSpace, Profile};
use crate::device::Stream;
use crate::raster::Channels;

/// Settings that apply to every operation.
#[derive(Clone, Debug, Default, clap::Args)]
#[group(id = "operation-settings")]
pub struct Settings {
    /// How to resample
    #[arg(
        long,
        value_name = "NAME",
        value_enum,
        default_value_t,
        ignore_case = true
    )]
    pub filter: Filter,

    /// Resize, rotate and warp in linear light, which keeps the brightness of fine detail
    #[arg(long)]
    pub linear: bool,

    /// How far from the border's colour --trim still cuts, such as 5%
    #[arg(long, value_name = "LEVEL", default_value_t, value_parser = super::trim::fuzz)]
    pub fuzz: f64,

    /// Which part --cover and --crop keep, and where --pad and --overlay put an image
    #[arg(
        long,
        value_name = "WHERE",
        value_enum,
        default_value_t,
        ignore_case = true
    )]
    pub gravity: Gravity,

    /// What fills new or transparent areas: a name, '#ffaa00' or 255,170,0 [default: white, or
    /// clear where there is alpha]
    #[arg(long, value_name = "COLOUR")]
    pub background: Option<Color>,

    /// Pixels between an overlay and the edges that --gravity draws it to
    #[arg(long, value_name = "PIXELS", default_value_t)]
    pub margin: u32,

    /// How much of an overlay shows, from 0 to 1 or from 0% to 100%
    #[arg(long, value_name = "F", default_value = "1")]
    pub opacity: Opacity,
}

/// How many tables a context keeps. A folder of photos has only so many sizes.
const KEPT_TABLES: usize = 256;

struct Kept {
    key: Box<dyn Any + Send>,
    table: Arc<dyn Any + Send + Sync>,
}

/// One worker's state. Keep it from image to image, so that tables are made and uploaded once.
pub struct Context {
    pub(super) stream: Stream,
    pub(super) settings: Settings,
    color_space: Option<Arc<ColorSpace>>,
    profile: Option<Profile>,
    /// The longest unused comes first.
    tables: Vec<Kept>,
}

impl Context {
    /// A context for frames on `stream`.
    pub fn new(stream: Stream, settings: Settings) -> Self {
        Self {
            stream,
            settings,
            color_space: None,
            profile: None,
            tables: Vec::new(),
        }
    }

    /// Says what colours the next frames' samples stand for. `None`, the default, is sRGB.
    pub fn set_color_space(&mut self, space: Option<MatrixSpace>) {
        self.color_space = space.map(|space| Arc::new(ColorSpace::from(space)));
    }

    /// Gives the next frames' profile, to which added colours are converted. `None` is sRGB.
    pub fn set_profile(&mut self, profile: Option<Profile>) {
        self.profile = profile;
    }

    pub(super) fn profile(&self) -> Option<&Profile> {
        self.profile.as_ref()
    }

    /// The red, green, blue and alpha that fill new areas of a frame with `channels`, from 0 to 1.
    pub fn background(&self, channels: Channels) -> Result<[f32; 4]> {
        let default = if channels.has_alpha() {
            Color::CLEAR
        } else {
            Color::WHITE
        };
        Ok(self
            .settings
            .background
            .unwrap_or(default)
            .in_profile(self.profile())?)
    }

    pub(super) fn color_space(&self) -> Arc<ColorSpace> {
        self.color_space.clone().unwrap_or_else(ColorSpace::srgb)
    }

    /// As [`table`](Self::table), for a type that grows with the image, of which only the last is kept.
    pub(super) fn large_table<K, T>(
        &mut self,
        key: K,
        make: impl FnOnce(&Stream, &K) -> Result<T>,
    ) -> Result<Arc<T>>
    where
        K: PartialEq + Send + 'static,
        T: Send + Sync + 'static,
    {
        self.tables
            .retain(|kept| !kept.table.is::<T>() || kept.key.downcast_ref() == Some(&key));
        self.table(key, make)
    }

    /// The table that `make` made for this key, lately or now.
    pub(super) fn table<K, T>(
        &mut self,
        key: K,
        make: impl FnOnce(&Stream, &K) -> Result<T>,
    ) -> Result<Arc<T>>
    where
        K: PartialEq + Send + 'static,
        T: Send + Sync + 'static,
    {
        let found = self
            .tables
            .iter()
            .rposition(|kept| kept.table.is::<T>() && kept.key.downcast_ref() == Some(&key));
        let kept = match found {
            Some(index) => self.tables.remove(index),
            None => Kept {
                table: Arc::new(make(&self.stream, &key)?),
                key: Box::new(key),
            },
        };
        let table = kept
            .table
            .clone()
            .downcast()
            .expect("the table's type was matched");
        if self.tables.len() == KEPT_TABLES {
            self.tables.remove(0);
        }
        self.tables.push(kept);
        Ok(table)
    }
}
