//! One step of gravity between all pairs of bodies, with `glam`'s vectors on both sides.

use warpix_kernel::glam::Vec3;
use warpix_kernel::prelude::*;

/// Added to each squared distance, so that a near miss doesn't fling bodies apart.
pub const SOFTENING: f32 = 0.01;

/// A point mass. Its alignment lets a GPU load it with one instruction.
#[derive(Clone, Copy, Debug, PartialEq, Portable)]
#[repr(C, align(16))]
pub struct Body {
    /// Where it is.
    pub position: Vec3,
    /// Its mass, in units that make the gravitational constant 1.
    pub mass: f32,
}

/// `#[device]` marks a function that kernels call.
#[device]
fn add_pull(acceleration: Vec3, at: Vec3, other: Body) -> Vec3 {
    let to = other.position - at;
    // Rust never fuses a multiply and an add by itself, since that changes the result.
    let squared = to.z.fma(to.z, to.y.fma(to.y, to.x.fma(to.x, SOFTENING)));
    to.fma(
        Vec3::splat(other.mass / (squared * squared.sqrt())),
        acceleration,
    )
}

/// Every item reads all of `bodies`, so the new positions go to another buffer.
#[kernel]
pub fn step(i: Index, seconds: f32, bodies: In<Body>, velocities: Out<Vec3>, moved: Out<Body>) {
    let (mut body, mut acceleration) = (bodies.get(i), Vec3::ZERO);
    repeat(bodies.len(), |other| {
        acceleration = add_pull(acceleration, body.position, bodies.get(other))
    });
    let velocity = acceleration.fma(Vec3::splat(seconds), velocities.get(i));
    body.position = velocity.fma(Vec3::splat(seconds), body.position);
    velocities.set(i, velocity);
    moved.set(i, body);
}
