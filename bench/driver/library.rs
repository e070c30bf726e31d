//! Times the library as its users call it: an `image` in, and an `image` out.

use warpix::device::Stream;
use warpix::formats::Profile;
use warpix::ops::Settings;
use warpix::pipeline::{Decoded, Step};
use warpix::raster::Raster;
use warpix::{Pipeline, Recipe};

use crate::{Result, Timed, median_milliseconds};

/// `overlay` takes a file, and `to-profile` always means Display P3.
pub fn time(
    stream: &Stream,
    settings: Settings,
    steps: &[(String, String)],
    source: Raster,
) -> Result<Timed> {
    let mut recipe = Recipe {
        settings,
        ..Recipe::default()
    };
    for (flag, value) in steps {
        recipe = match flag.as_str() {
            "overlay" => {
                let layer = Decoded::new(stream, &std::fs::read(value)?, &recipe.decode)?;
                recipe.then(layer.to_overlay()?)
            }
            "to-profile" => recipe.then_step(Step::ToProfile(Profile::display_p3())),
            _ => recipe.then_flag(flag, value)?,
        };
    }
    let (mut pipeline, image) = (Pipeline::new(&recipe, stream.device())?, source.into());
    let milliseconds = median_milliseconds(|| Ok(pipeline.apply(&image).map(drop)?))?;
    Ok(Timed {
        milliseconds,
        result: Raster::try_from(&pipeline.apply(&image)?)?,
    })
}
