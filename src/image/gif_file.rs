//! Writing GIF files, still or animated.

use std::fs::File;
use std::io::{self, BufWriter, Write};

use gif::{DisposalMethod, Frame, Repeat};

use super::{Encoder, Picture};

/// The quantiser learns from every so many pixels.
const SAMPLING: i32 = 5;

/// Writes frames as they come, each with a palette of its own.
pub(crate) struct GifWriter<'a> {
    encoder: gif::Encoder<BufWriter<&'a File>>,
    fps: Option<f32>,
    frames: u32,
}

impl<'a> GifWriter<'a> {
    /// Browsers slow down any frame that is shorter than two hundredths of a second.
    pub const MOST_FPS: f32 = 50.0;

    /// With `fps` it is an animation that repeats for ever.
    pub fn new(file: &'a File, [width, height]: [u32; 2], fps: Option<f32>) -> io::Result<Self> {
        let mut encoder =
            gif::Encoder::new(BufWriter::new(file), width as u16, height as u16, &[]).map_err(io::Error::other)?;
        fps.map_or(Ok(()), |_| encoder.set_repeat(Repeat::Infinite)).map_err(io::Error::other)?;
        Ok(Self { encoder, fps, frames: 0 })
    }

    pub fn add(&mut self, picture: &Picture) -> io::Result<()> {
        let [width, height] = picture.size.map(|side| side as u16);
        let mut pixels = picture.encode(&Encoder::for_picture(picture), 0..picture.channels[0].values.len(), true);
        let is_transparent = picture.is_transparent();
        for pixel in pixels.as_chunks_mut::<4>().0 {
            *pixel = if is_transparent && pixel[3] < 128 { [0; 4] } else { [pixel[0], pixel[1], pixel[2], 255] };
        }
        // Delays are whole hundredths of a second. Rounding the moments, and not the steps, keeps the pace.
        let moment = |frame: u32| self.fps.map_or(0.0, |fps| (f64::from(frame) * 100.0 / f64::from(fps)).round());
        let frame = Frame {
            delay: (moment(self.frames + 1) - moment(self.frames)) as u16,
            dispose: DisposalMethod::Background,
            ..Frame::from_rgba_speed(width, height, &mut pixels, SAMPLING)
        };
        self.frames += 1;
        self.encoder.write_frame(&frame).map_err(io::Error::other)
    }

    pub fn finish(self) -> io::Result<()> {
        self.encoder.into_inner().map_err(io::Error::other)?.flush()
    }
}
