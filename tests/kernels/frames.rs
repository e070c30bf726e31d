//! Moving images to a device and back.

use warpix::device::Stream;
use warpix::frame::Frame;
use warpix::raster::{Channels, Raster, Samples, Size};
use warpix_testing::device_test;

#[device_test(cpu, gpu)]
fn a_large_image_arrives_whole_in_its_bands(stream: &Stream) {
    let size = Size::new(1001, 2803);
    let samples = (0..3 * size.area()).map(|index| index as f32);
    let raster = Raster::new(size, Channels::Rgb, Samples::F32(samples.collect()));
    assert!(raster.bytes().len() > 32 << 20);
    let frame = Frame::absorb(stream, raster.clone()).unwrap();
    assert!(frame.download().unwrap() == raster);
}
