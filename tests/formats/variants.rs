//! Kinds of file that only others write: TIFF's many layouts above all.

use std::{num::NonZeroU32, time::Duration};

use libtest_mimic::Trial;
use warpix::{
    formats::{self, DecodeOptions, Error, ExtraBands, Format},
    raster::Samples,
};

use crate::{
    fixtures::*,
    needs::{Need, trials},
    peers::{Folder, Reader},
};

pub fn trials() -> Vec<Trial> {
    let mut all = trials!([Need::Peers, Need::Codec(Format::Avif)]; files_from_other_writers_are_read, an_avif_may_leave_its_range_to_the_av1_stream, an_av1_frame_that_claims_too_few_bytes_is_refused);
    all.extend(trials!([Need::Peers]; each_page_keeps_its_resolution, a_band_is_lost_only_on_request, a_fast_animation_stays_fast_as_a_gif));
    all
}

fn files_from_other_writers_are_read() {
    let folder = Folder::new();
    folder.python(include_str!("variants.py"));
    give_the_peers_picture(&folder);

    assert_eq!(
        pixels(&folder.read("twelve")).samples(),
        &Samples::U16(vec![0, 65535, 32776, 4369])
    );
    assert_eq!(
        levels(&pixels(&folder.read("signed")))
            .iter()
            .map(|pixel| pixel[0].round())
            .collect::<Vec<_>>(),
        [-1.0, 0.0, 10.0]
    );
    assert_eq!(decode(&folder.read("pyramid.tif")).frames.len(), 1);

    assert!(
        refusal(&folder.read("stack"))
            .to_string()
            .contains("ImageJ")
    );

    let animated = folder.read("animated");
    assert_eq!(formats::probe(&animated).unwrap().frames, 3);
    assert!(refusal(&animated).to_string().contains("--frame 1"));
    formats::decode(
        &animated,
        &DecodeOptions {
            frame: NonZeroU32::new(1),
            ..Default::default()
        },
    )
    .unwrap();
}

fn each_page_keeps_its_resolution() {
    let folder = Folder::new();
    folder.python(
        "from PIL import Image, TiffImagePlugin\n\
         with TiffImagePlugin.AppendingTiffWriter('in.tif', new=True) as file:\n  \
           for dpi in 300, 150: Image.new('L', (4, 4)).save(file, 'TIFF', dpi=(dpi, dpi)); file.newFrame()",
    );
    let file = folder.read("in.tif");
    let second = DecodeOptions {
        frame: NonZeroU32::new(2),
        ..Default::default()
    };
    folder.write("all.tif", &encode(decode(&file), Format::Tiff));
    folder.write(
        "second.jpg",
        &encode(formats::decode(&file, &second).unwrap(), Format::Jpeg),
    );
    folder.python(
        "from PIL import Image, ImageSequence\n\
         dpis = lambda name: [page.info['dpi'][0] for page in ImageSequence.Iterator(Image.open(name))]\n\
         assert (dpis('all.tif'), dpis('second.jpg')) == ([300, 150], [150])",
    );
}

fn a_band_is_lost_only_on_request() {
    let folder = Folder::new();
    folder.python(
        "from PIL import Image\n\
         for name, last in ('band', 8), ('padding', 4):\n  \
           Image.frombytes('RGBX', (2, 1), bytes([1, 2, 3, 4, 5, 6, 7, last])).save(name, 'TIFF')",
    );
    let read = |name, extra_bands| {
        let options = DecodeOptions {
            extra_bands,
            ..Default::default()
        };
        formats::decode(folder.read(name), &options)
            .map(|read| read.frames[0].raster.bytes().to_vec())
    };
    let colors = Ok(vec![1, 2, 3, 5, 6, 7]);
    assert_eq!(
        read("band", None),
        Err(Error::ExtraBand {
            could_be_alpha: true
        })
    );
    assert_eq!(read("band", Some(ExtraBands::Alpha)), Ok((1..=8).collect()));
    assert_eq!(read("band", Some(ExtraBands::Drop)), colors);
    assert_eq!(read("padding", None), colors);
}

/// Browsers show a delay of 10 ms as one of 100.
fn a_fast_animation_stays_fast_as_a_gif() {
    let (folder, mut document) = (Folder::new(), animation(RGB8));
    for frame in &mut document.frames {
        frame.duration = Some(Duration::from_secs(1) / 60);
    }
    let path = folder.write("a.gif", &encode(document, Format::Gif));
    let frames = Reader::Pillow.read(&[path]).remove(0).frames;
    let delays: Vec<_> = frames
        .iter()
        .filter_map(|frame| frame.milliseconds)
        .collect();
    assert_eq!(delays, [20.0; 4]);
}

fn give_the_peers_picture(folder: &Folder) {
    let all = std::fs::read_dir(folder.path(""))
        .unwrap()
        .map(|entry| entry.unwrap().path());
    let paths: Vec<_> = all.filter(|path| path.extension().is_some()).collect();
    let [pillow, libvips] = [Reader::Pillow, Reader::Libvips].map(|reader| reader.read(&paths));
    let mut failures = Vec::new();
    for ((path, pillow), libvips) in paths.iter().zip(pillow).zip(libvips) {
        let tolerance = if path.to_string_lossy().contains("lossy") {
            1.5
        } else {
            0.0
        };
        let differences = formats::decode(folder.read(path), &Default::default()).map(|ours| {
            [pillow, libvips].map(|peer| {
                let frame = |(index, ours): (usize, &formats::Frame)| {
                    peer.rasters
                        .get(index)
                        .map_or(f64::INFINITY, |theirs| difference(&ours.raster, theirs))
                };
                ours.frames
                    .iter()
                    .enumerate()
                    .map(frame)
                    .fold(0.0, f64::max)
            })
        });
        if !matches!(differences, Ok([a, b]) if a.min(b) <= tolerance) {
            failures.push(format!("{path:?}: {differences:?}"));
        }
    }
    assert!(paths.len() > 50 && failures.is_empty(), "{failures:#?}");
}

/// The odd size also shows a plane whose last row or column is lost.
fn an_avif_may_leave_its_range_to_the_av1_stream() {
    let folder = Folder::new();
    folder.python(
        "from PIL import Image\n\
         ramp = Image.linear_gradient('L').resize((67, 45))\n\
         image = Image.merge('RGB', [ramp, ramp.point(lambda level: 40 + level // 2), ramp])\n\
         image.save('a.ppm')\n\
         for range in 'full', 'limited':\n  \
           for layout in '4:2:0', '4:2:2', '4:4:4':\n    \
             name = f'{range}-{layout}.avif'\n    \
             image.save(name, quality=100, range=range, subsampling=layout)\n    \
             file = open(name, 'rb').read()\n    \
             assert b'colrnclx' in file\n    \
             open(name, 'wb').write(file.replace(b'colrnclx', b'freenclx'))",
    );
    let expected = pixels(&folder.read("a.ppm"));
    for range in ["full", "limited"] {
        for layout in ["4:2:0", "4:2:2", "4:4:4"] {
            let read = pixels(&folder.read(format!("{range}-{layout}.avif")));
            let pairs = read.bytes().iter().zip(expected.bytes());
            let most = pairs.map(|(a, b)| a.abs_diff(*b)).max();
            assert!(most <= Some(4), "{range} {layout}: {most:?} levels off");
        }
    }
}

/// The frame is the last unit of the file. Its last two bytes are left over, and are an empty frame.
fn an_av1_frame_that_claims_too_few_bytes_is_refused() {
    let folder = Folder::new();
    folder.python(
        "import random\n\
         from PIL import Image\n\
         Image.frombytes('RGB', (40, 30), random.Random(1).randbytes(3600)).save('sound.avif')\n\
         file = open('sound.avif', 'rb').read()\n\
         frame = lambda length: bytes([0x32, length & 127 | 128, length >> 7])\n\
         at = next(at for at in range(len(file)) if file.startswith(frame(len(file) - at - 3), at))\n\
         short = file[:at] + frame(len(file) - at - 5) + file[at + 3 : -2] + bytes([0x32, 0])\n\
         open('short.avif', 'wb').write(short)",
    );
    let read = |name| formats::decode(folder.read(name), &Default::default());
    assert!(read("sound.avif").is_ok() && read("short.avif").is_err());
}
