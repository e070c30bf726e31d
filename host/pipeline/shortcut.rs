//! Decoding less of a JPEG, or uploading less of an image, where the recipe's first step
//! would throw most of it away.

use std::sync::Arc;

use super::{Recipe, Step};
use crate::formats::jpeg::decoder::Part;
use crate::formats::{Format, Header};
use crate::ops::{Crop, Filter, Operation, Orient, Resize};
use crate::raster::Size;

/// A part of a picture, and the step that makes of it what the first step would of the whole.
pub(super) struct Shortcut {
    pub part: Part,
    pub first: Step,
}

impl Shortcut {
    /// A smaller picture is decoded too soon to gain.
    pub fn is_worthwhile(size: Size) -> bool {
        size.area() >= 250_000
    }

    /// It depends only on the recipe and the header, so every device takes the same one.
    pub fn find(recipe: &Recipe, header: &Header) -> Option<Self> {
        let Some(Step::Apply(first)) = recipe.steps.first() else {
            return None;
        };
        if header.format != Format::Jpeg || !Self::is_worthwhile(header.size) {
            return None;
        }
        Self::by_halving(recipe, header, first).or_else(|| Self::by_cropping(recipe, header))
    }

    /// About the share of their time that the decoder and the first step still take.
    pub fn share(&self, header: &Header) -> f64 {
        match self.part {
            Part::Whole => 1.0,
            Part::Half => 0.6,
            Part::Area { size, .. } => {
                let rows = f64::from(size.height) / f64::from(header.size.height);
                0.1 + 0.3 * rows + 0.6 * size.area() as f64 / header.size.area() as f64
            }
        }
    }

    fn by_halving(recipe: &Recipe, header: &Header, first: &[Arc<dyn Operation>]) -> Option<Self> {
        // Other filters end up over half a level off on some patterns, and in linear light
        // all fine detail adds to the brightness.
        let is_smooth = matches!(recipe.settings.filter, Filter::Lanczos3 | Filter::Bicubic);
        if !is_smooth || recipe.settings.linear {
            return None;
        }
        let input = header.upright_size();
        let on_half = |operation: &Arc<dyn Operation>| {
            let resize: Resize = operation.as_resize()?;
            let Size { width, height } = resize.scaled_size(input);
            let is_far = |from: u32, to: u32| from / Part::LEAST_REDUCTION >= to;
            (is_far(input.width, width) && is_far(input.height, height))
                .then(|| Arc::new(resize.with_size_for(input)) as _)
        };
        Some(Self {
            part: Part::Half,
            first: Step::Apply(first.iter().map(on_half).collect::<Option<_>>()?),
        })
    }

    fn by_cropping(recipe: &Recipe, header: &Header) -> Option<Self> {
        let FirstCrops { corner, size, step } = FirstCrops::find(recipe, header.upright_size())?;
        let (corner, size) = Orient(header.orientation).source_of(corner, size, header.size);
        Some(Self {
            part: Part::Area { corner, size },
            first: step,
        })
    }
}

/// The rectangle around the crops of a recipe's first step, and the step that cuts them out of it.
pub(super) struct FirstCrops {
    pub corner: [u32; 2],
    pub size: Size,
    pub step: Step,
}

impl FirstCrops {
    /// `None` unless that step only crops, and within an upright picture of `size`.
    pub fn find(recipe: &Recipe, size: Size) -> Option<Self> {
        let Some(Step::Apply(first)) = recipe.steps.first() else {
            return None;
        };
        let place = |operation: &Arc<dyn Operation>| {
            let crop = operation.as_crop()?;
            Some((crop.corner(size, recipe.settings.gravity).ok()?, crop.size))
        };
        let crops: Vec<_> = first.iter().map(place).collect::<Option<_>>()?;
        let (mut start, mut end) = (crops.first()?.0, [0; 2]);
        for &([x, y], size) in &crops {
            start = [start[0].min(x), start[1].min(y)];
            end = [end[0].max(x + size.width), end[1].max(y + size.height)];
        }
        let within = |&([x, y], size): &([u32; 2], Size)| {
            let offset = Some([x - start[0], y - start[1]]);
            Arc::new(Crop { size, offset }) as _
        };
        Some(Self {
            corner: start,
            size: Size::new(end[0] - start[0], end[1] - start[1]),
            step: Step::Apply(crops.iter().map(within).collect()),
        })
    }
}
