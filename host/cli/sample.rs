//! The sample picture: balloons over a mountain lake at sunset.
//!
//! It has what shows an operation off: smooth gradients, saturated colours, hard edges and fine
//! detail. Places are measured in heights of the picture, from its top left corner.

use glam::{Vec2, Vec3, vec2, vec3};
use rayon::prelude::*;

use crate::raster::{Channels, Raster, Samples, Size};

const SIZE: Size = Size::new(1200, 800);
const PIXEL: f32 = 1.0 / SIZE.height as f32;
const SHORE: f32 = 0.68;
const SUN: Vec2 = vec2(0.56, 0.4);

const SKY: [Vec3; 5] = [
    vec3(0.05, 0.11, 0.33),
    vec3(0.2, 0.33, 0.62),
    vec3(0.8, 0.5, 0.58),
    vec3(1.0, 0.68, 0.36),
    vec3(1.0, 0.85, 0.5),
];
const STRIPES: [Vec3; 6] = [
    vec3(0.9, 0.12, 0.15),
    vec3(1.0, 0.55, 0.08),
    vec3(1.0, 0.88, 0.2),
    vec3(0.15, 0.7, 0.35),
    vec3(0.1, 0.5, 0.9),
    vec3(0.97, 0.95, 0.9),
];

/// Draws the picture.
pub(super) fn draw() -> Raster {
    let width = SIZE.width as usize;
    let mut samples = vec![0; 3 * SIZE.area() as usize];
    let rows = samples.par_chunks_mut(3 * width).enumerate();
    rows.for_each(|(y, row)| {
        for (x, pixel) in row.as_chunks_mut::<3>().0.iter_mut().enumerate() {
            let color = scene((vec2(x as f32, y as f32) + 0.5) * PIXEL);
            *pixel = (color * 255.0 + 0.5).to_array().map(|level| level as u8);
        }
    });
    Raster::new(SIZE, Channels::Rgb, Samples::U8(samples))
}

fn scene(place: Vec2) -> Vec3 {
    let depth = place.y - SHORE;
    if depth <= 0.0 {
        return above_water(place);
    }
    // Ripples crowd together towards the far shore.
    let surface = vec2((place.x - 0.75) * 4.0, 9.0) / (depth + 0.12);
    let ripple = noise(surface * vec2(1.0, 2.5), 2) - 0.5;
    let mirrored = vec2(place.x, SHORE - depth * 1.25) + ripple * depth * vec2(0.1, 0.25);
    above_water(mirrored).lerp(vec3(0.04, 0.12, 0.32), 0.16 + 0.35 * depth + 0.2 * ripple)
}

fn above_water(place: Vec2) -> Vec3 {
    let mut color = sky(place);
    color = balloon(color, (place - vec2(0.24, 0.24)) / 0.05, PIXEL / 0.05, 3);
    color = ridge(color, place, 0.47, vec3(0.55, 0.4, 0.6));
    color = ridge(color, place, 0.55, vec3(0.27, 0.27, 0.5));
    color = ridge(color, place, 0.63, vec3(0.1, 0.24, 0.34));
    color = pines(color, place, 0.017, vec3(0.07, 0.24, 0.2));
    color = pines(color, place, 0.037, vec3(0.02, 0.12, 0.1));
    balloon(color, (place - vec2(1.08, 0.23)) / 0.15, PIXEL / 0.15, 0)
}

fn sky(place: Vec2) -> Vec3 {
    let height = (place.y / 0.55).clamp(0.0, 0.999) * 4.0;
    let mut color = SKY[height as usize].lerp(SKY[height as usize + 1], height.fract());
    let from_sun = place.distance(SUN);
    color += vec3(0.6, 0.4, 0.15) * (-9.0 * from_sun).exp();
    let cloud = (noise(place * vec2(2.5, 14.0), 5) - 0.52).max(0.0) * 3.0;
    color = color.lerp(vec3(1.0, 0.72, 0.62), cloud * (place.y * 3.0).min(1.0));
    color.lerp(vec3(1.8, 1.4, 0.9), coverage(0.045 - from_sun, PIXEL))
}

/// A range of mountains whose crest wanders around the height `level`.
fn ridge(behind: Vec3, place: Vec2, level: f32, rock: Vec3) -> Vec3 {
    if place.y < level - 0.14 {
        return behind;
    }
    let crest = level + 0.26 * (noise(vec2(place.x * 3.2, level * 91.0), 7) - 0.5);
    let below = place.y - crest;
    let texture = noise(vec2(place.x + 0.5 * below, place.y * 0.5) * 45.0, 4);
    let lit = (rock * (0.75 + 0.5 * texture)).lerp(vec3(0.9, 0.62, 0.55), (below * 3.0).min(0.5));
    behind.lerp(lit, coverage(below, PIXEL))
}

/// A row of trees on the shore, one in every `spacing`.
fn pines(behind: Vec3, place: Vec2, spacing: f32, needles: Vec3) -> Vec3 {
    let tree = (place.x / spacing).floor();
    let height = spacing * (1.2 + 2.0 * random(tree as i32, 7)) * (0.3 + (place.x - SUN.x).abs());
    let below_tip = place.y - (SHORE - height);
    let boughs = 0.6 + 0.4 * (below_tip * 5.0 / spacing).fract();
    let reach = (0.26 * below_tip).min(0.5 * spacing) * boughs;
    let from_trunk = (place.x - (tree + 0.5) * spacing).abs();
    behind.lerp(needles, coverage(reach - from_trunk, PIXEL))
}

/// `place` and `pixel` are in radii of the envelope, from its centre.
fn balloon(behind: Vec3, place: Vec2, pixel: f32, first_stripe: usize) -> Vec3 {
    let Vec2 { x, y } = place;
    if x.abs() > 1.1 || !(-1.1..1.9).contains(&y) {
        return behind;
    }
    let rope = (x.abs() - (0.2 - 0.25 * (y - 1.35))).abs();
    let ropes = coverage(0.008 - rope, pixel) * coverage(0.15 - (y - 1.48).abs(), pixel);
    let basket = coverage((0.15 - x.abs()).min(0.1 - (y - 1.7).abs()), pixel);
    let wicker = vec3(0.4, 0.23, 0.1) * (0.85 + 0.3 * (x * 90.0).sin() * (y * 90.0).sin());
    let color = behind.lerp(Vec3::splat(0.08), ropes).lerp(wicker, basket);

    // A sphere above, and below it the cone that touches it.
    let (half_width, inside) = match y {
        ..0.6 => ((1.0 - y * y).max(1e-6).sqrt(), 1.0 - place.length()),
        _ => (
            1.25 - 0.75 * y,
            (1.0 - 0.6 * y - 0.8 * x.abs()).min(1.38 - y),
        ),
    };
    let across = (x / half_width).clamp(-1.0, 1.0);
    let gore = (across.asin() * 3.82 + 6.0).max(0.0);
    let stripe = |index: usize| STRIPES[(index + first_stripe) % STRIPES.len()];
    let seam = coverage(gore.fract() * half_width / 3.82 - 0.5 * pixel, pixel);
    let cloth = stripe(gore as usize + 5).lerp(stripe(gore as usize), seam);
    let puff = 0.85 + 0.6 * gore.fract() * (1.0 - gore.fract());
    let light = 0.85 - 0.25 * across - 0.12 * y;
    color.lerp(cloth * puff * light, coverage(inside, pixel))
}

/// How much of a pixel a shape covers, when the pixel's centre is `inside` its edge by that much.
fn coverage(inside: f32, pixel: f32) -> f32 {
    (inside / pixel + 0.5).clamp(0.0, 1.0)
}

/// Value noise from 0 to 1, each octave twice as fine and half as strong as the last.
fn noise(mut place: Vec2, octaves: i32) -> f32 {
    let (mut sum, mut weight) = (0.5, 0.5);
    for _ in 0..octaves {
        let (left, top) = (place.x.floor(), place.y.floor());
        let ease = |t: f32| t * t * (3.0 - 2.0 * t);
        let mix = |a: f32, b: f32, t: f32| a + (b - a) * ease(t);
        let row = |y| {
            mix(
                random(left as i32, y),
                random(left as i32 + 1, y),
                place.x - left,
            )
        };
        sum += weight * (mix(row(top as i32), row(top as i32 + 1), place.y - top) - 0.5);
        place = place * 2.0 + 0.37;
        weight *= 0.5;
    }
    sum
}

/// A number from 0 to 1 that depends only on `x` and `y`.
fn random(x: i32, y: i32) -> f32 {
    let seed = (x as u32).wrapping_mul(0x9E37_79B1) ^ (y as u32).wrapping_mul(0x85EB_CA77);
    let mixed = (seed ^ seed >> 15).wrapping_mul(0x2C1B_3C6D);
    (mixed ^ mixed >> 13).wrapping_mul(0x297A_2D39) as f32 / u32::MAX as f32
}
