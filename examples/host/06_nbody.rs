//! A simulation stays on the device from step to step, in two buffers that take turns.

use warpix_example_kernels::nbody::{Body, SOFTENING, step};
use warpix_kernel::glam::Vec3;
use warpix_runtime::{Items, Result, Stream};

fn main() -> Result<()> {
    run(&warpix_examples::stream()?)
}

pub(crate) fn run(stream: &Stream) -> Result<()> {
    // A sun, and six specks at the speed that keeps them on a circle around it.
    let speed = (1.0 + SOFTENING).powf(-0.75);
    let around = |k| Vec3::X.rotate_z(k as f32);
    let mut start = vec![Body {
        position: Vec3::ZERO,
        mass: 1.0,
    }];
    start.extend((0..6).map(|k| Body {
        position: around(k),
        mass: 1e-9,
    }));
    let velocities = start
        .iter()
        .map(|body| Vec3::Z.cross(body.position) * speed);

    let mut velocities = stream.upload(&Vec::from_iter(velocities))?;
    let (mut bodies, mut moved) = (stream.upload(&start)?, stream.buffer(start.len())?);
    let (steps, half_a_year) = (1000, std::f32::consts::PI / speed);
    for _ in 0..steps {
        let call = step(
            half_a_year / steps as f32,
            bodies.view(),
            velocities.view_mut(),
            moved.view_mut(),
        );
        stream.launch(Items::new(start.len() as u32), call)?;
        std::mem::swap(&mut bodies, &mut moved);
    }

    let end = bodies.download()?;
    println!(
        "in half a year, {:.2} went to {:.2}",
        start[1].position, end[1].position
    );
    for (start, end) in start.iter().zip(end) {
        assert!(end.position.abs_diff_eq(-start.position, 0.01));
    }
    Ok(())
}
