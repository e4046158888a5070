//! A light that reads a data file and textures: a luminaire as an IES LM-63 file measures it. With no arguments it
//! renders `scene.toml`.
//!
//! ```sh
//! cargo run --release --example ies_light
//! ```

use std::f32::consts::{PI, TAU};
use std::sync::Arc;

use raypack::image::Image;
use raypack::light::{Incident8, Light};
use raypack::math::{Transform8, normalize};
use raypack::params::DataFile;
use raypack::simd::{Lanes, Vec2x8, Vec3x8, u32x8};
use raypack::texture::{Paint8, Textures, Wrap};
use raypack::{Error, Result, prelude::*};

raypack::element! {
    /// A measured luminaire at the origin, whose vertical angle 0 is -y and horizontal angle 0 is +x.
    pub struct IesLight {
        /// An IES file of photometric type C, with `TILT=NONE`.
        pub file: Option<DataFile> = None,
        /// The radiant intensity of one candela. A texture is laid out by horizontal and vertical angle.
        pub color: Paint = 1.0.into(),
    }
}

/// The candelas in each direction, with a texel for each half degree of vertical angle.
fn read_candelas(file: &DataFile) -> Result<Image> {
    let source = file.source();
    let fail = |cause| Error::new(cause).in_file(&file.path);
    let (_, body) = source.text.split_once("TILT=NONE").ok_or_else(|| fail("expected `TILT=NONE`"))?;
    let number = |word: &str| word.parse().map_err(|_| source.locate(Error::at(source.span_of(word), "not a number")));
    let words = body.split(|letter: char| letter == ',' || letter.is_whitespace()).filter(|word| !word.is_empty());
    let numbers: Vec<f32> = words.map(number).collect::<Result<_>>()?;
    let [_, _, factor, rows, columns, 1.0, _, _, _, _, ballast, _, _, ref rest @ ..] = numbers[..] else {
        return Err(fail("expected the thirteen numbers of a header of type C"));
    };
    if rows < 1.0 || columns < 1.0 || rest.len() as f32 != rows.floor() * columns.floor() + rows + columns {
        return Err(fail("the numbers of angles and candelas are not those that the header gives"));
    }
    let (vertical, rest) = rest.split_at(rows as usize);
    let (horizontal, candelas) = rest.split_at(columns as usize);
    let blend = |angles: &[f32], angle: f32, value: &dyn Fn(usize) -> f32| {
        let high = angles.partition_point(|&own| own < angle).min(angles.len() - 1);
        let low = high.saturating_sub(1);
        let share = if low == high { 0.0 } else { (angle - angles[low]) / (angles[high] - angles[low]) };
        value(low) + (value(high) - value(low)) * share
    };
    // A file that stops at 90 or 180 degrees around is mirrored to the rest of the circle.
    let widest = horizontal[horizontal.len() - 1].max(1.0);
    Ok(Image::from_fn([360, 360], |x, y| {
        let (around, down) = (widest - ((x as f32 + 0.5) % (2.0 * widest) - widest).abs(), (y as f32 + 0.5) / 2.0);
        let plane = |column: usize| blend(vertical, down, &|row| candelas[column * vertical.len() + row]);
        let is_measured = (vertical[0]..=vertical[vertical.len() - 1]).contains(&down);
        [if is_measured { factor * ballast * blend(horizontal, around, &plane) } else { 0.0 }; 4]
    }))
}

raypack::lanes! {
    /// Eight luminaires.
    pub struct IesLight8 { to_world: Transform8, candelas: Paint8, color: Paint8 }
}

impl Light for IesLight {
    type Wide = IesLight8;

    fn wide(&self, transform: &Transform) -> IesLight8 {
        IesLight8 { to_world: transform.wide(), ..Lanes::ZERO }
    }

    fn link(&self, wide: &mut IesLight8, textures: &mut Textures) -> Result<()> {
        let image = read_candelas(self.file.as_ref().ok_or_else(|| Error::new("`ies_light` needs a `file`"))?)?;
        let table =
            ImageTexture { file: Some(Arc::new(image)), wrap: [Wrap::Repeat, Wrap::Clamp], ..Default::default() };
        (wide.candelas, wide.color) = (Paint::textured(table).wide(textures), self.color.wide(textures));
        Ok(())
    }

    fn illuminate(lights: &IesLight8, points: Vec3x8, _: Vec2x8) -> Incident8 {
        let way = Incident8::from_point(lights.to_world.point(Vec3x8::zero()), points);
        Incident8 { light: Vec3x8::one() / (way.distance * way.distance), ..way }
    }

    fn paint(lights: &IesLight8, incident: &mut Incident8, textures: &Textures) {
        let local = normalize(lights.to_world.transposed(-incident.direction));
        let from_axis = (local.x * local.x + local.z * local.z).sqrt();
        let angles = Vec2x8::new((-local.z).atan2(local.x) / TAU, from_axis.atan2(-local.y) / PI);
        incident.light *= lights.candelas.at(angles, textures) * lights.color.at(angles, textures);
    }

    fn power(&self, _: f32) -> f32 {
        let candelas = self.file.as_ref().and_then(|file| read_candelas(file).ok());
        let around = u32x8::new([0, 45, 90, 135, 180, 225, 270, 315]);
        let ring = |image: &Image, y| {
            let mean = image.texels(around, u32x8::splat(y), false).0.x.reduce_add() / 8.0;
            mean * TAU * ((y as f32 + 0.5) * PI / 360.0).sin() * PI / 360.0
        };
        let lumens = candelas.map_or(0.0, |image| (0..360).map(|y| ring(&image, y)).sum());
        lumens * raypack::light::brightness(self.color.color)
    }
}

/// The built-in types, and `ies_light`.
pub fn registry() -> Registry {
    Registry::default().light::<IesLight>("ies_light")
}

fn main() -> std::process::ExitCode {
    if std::env::args_os().len() > 1 {
        return raypack::cli::main(registry());
    }
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/ies_light/scene.toml");
    raypack::cli::run(registry(), ["ies_light", scene, "-o", "ies_light.png"])
}
