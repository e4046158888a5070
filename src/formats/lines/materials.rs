//! `mtlcolor`, `texture` and `bump`: the state that shapes take their materials from.

use std::collections::HashMap;
use std::path::Path;
use std::sync::Arc;

use hecs::{Entity, World};

use super::assets::Asset;
use super::keyword::LookWord;
use super::rules::Rules;
use super::statement::Statement;
use crate::diagnostic::{Error, Result};
use crate::image::Image;
use crate::material::{NormalMap, Phong, Translucent};
use crate::math::Vec3;
use crate::params::rule::not_negative;
use crate::registry::Loading;
use crate::scene::MaterialRef;
use crate::scene::Vetted;
use crate::texture::{ImageTexture, Lookup, Paint, TextureRef, Wrap};

/// Stands in for an index of 0. Both reflect everything, but this one can be divided by.
const LEAST_INDEX: f32 = 1e-6;

/// How images are laid onto a shape.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Mapping {
    /// Not at all: the shape has no texture coordinates.
    None,
    /// By its texture coordinates as they are.
    Direct,
    /// Around a sphere, with the seam where the rules put it.
    Globe,
}

/// The numbers of an `mtlcolor` line, as bits so that they can be hashed.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Coefficients {
    bits: [u32; 14],
    count: usize,
}

/// Equal materials share an entity. Textures are told apart by address.
#[derive(PartialEq, Eq, Hash)]
struct Key(Coefficients, [Option<usize>; 2]);

pub(super) struct Materials {
    rules: &'static Rules,
    unlit: bool,
    coefficients: Option<Coefficients>,
    texture: Option<Arc<Image>>,
    bump: Option<Arc<Image>>,
    /// For each mapping, the material of the present state, once a shape has asked for it.
    current: [Option<Entity>; 3],
    spawned: HashMap<Key, Entity>,
    textures: HashMap<(usize, Mapping), TextureRef>,
}

impl Materials {
    pub fn new(rules: &'static Rules, unlit: bool) -> Self {
        let (spawned, textures) = Default::default();
        Self { rules, unlit, coefficients: None, texture: None, bump: None, current: [None; 3], spawned, textures }
    }

    pub fn read(&mut self, word: LookWord, statement: &Statement, scene: &Path, loading: &mut Loading) -> Result<()> {
        let mut image = || Asset::named_by(statement, scene).map(|asset| asset.image(loading)).transpose();
        match word {
            LookWord::Material => self.coefficients = Some(self.coefficients_of(statement)?),
            LookWord::Texture => self.texture = image()?,
            LookWord::TextureOff => self.texture = None,
            LookWord::Bump => self.bump = image()?,
        }
        self.current = [None; 3];
        Ok(())
    }

    fn coefficients_of(&self, statement: &Statement) -> Result<Coefficients> {
        let (numbers, mut bits) = (statement.numbers, [0; 14]);
        // The exponent, the index and the absorption.
        let never_negative: &[usize] = match numbers.len() {
            3 => &[],
            10 => &[9],
            12 => &[9, 11],
            13 => &[9, 11, 12],
            _ => &[9, 13],
        };
        never_negative.iter().try_for_each(|&index| statement.checked(index, not_negative).map(drop))?;
        let count = if self.unlit { 3 } else { numbers.len() };
        bits[..count].copy_from_slice(bytemuck::cast_slice(&numbers[..count]));
        Ok(Coefficients { bits, count })
    }

    /// Whether shapes now need texture coordinates.
    pub fn is_mapped(&self) -> bool {
        self.texture.is_some() || self.bump.is_some()
    }

    /// The material for the next shape.
    #[inline]
    pub fn current(&mut self, mapping: Mapping, world: &mut World) -> Result<MaterialRef> {
        let entity = match self.current[mapping as usize] {
            Some(entity) => entity,
            None => self.find_or_spawn(mapping, world)?,
        };
        self.current[mapping as usize] = Some(entity);
        Ok(MaterialRef(entity))
    }

    fn find_or_spawn(&mut self, mapping: Mapping, world: &mut World) -> Result<Entity> {
        let coefficients =
            self.coefficients.ok_or_else(|| Error::new("expected an `mtlcolor` line before the first shape"))?;
        let [texture, bump] = [&self.texture, &self.bump].map(|image| {
            let image = image.as_ref().filter(|_| mapping != Mapping::None)?;
            let known = self.textures.entry((Arc::as_ptr(image).addr(), mapping));
            Some(known.or_insert_with(|| Arc::new(laid_out(image.clone(), mapping, self.rules))).clone())
        });
        let addresses = [&texture, &bump].map(|own| own.as_ref().map(|own| Arc::as_ptr(own).addr()));
        Ok(*self.spawned.entry(Key(coefficients, addresses)).or_insert_with(|| {
            let numbers = bytemuck::cast_slice(&coefficients.bits[..coefficients.count]);
            let entity = spawn(numbers, texture, self.rules, world);
            if bump.is_some() {
                _ = world.insert_one(entity, NormalMap { texture: bump, ..NormalMap::default() });
            }
            entity
        }))
    }
}

fn laid_out(image: Arc<Image>, mapping: Mapping, rules: &Rules) -> ImageTexture {
    let (turn, wrap) = if mapping == Mapping::Globe {
        (rules.sphere_turn, [Wrap::Repeat, Wrap::Clamp])
    } else {
        (0.0, [rules.wrap; 2])
    };
    let mapping = [Vec3::new(1.0, 0.0, turn), Vec3::unit_y()];
    ImageTexture {
        srgb: false,
        lookup: Lookup::Nearest,
        mipmaps: false,
        grid: rules.texel_grid,
        wrap,
        mapping,
        ..ImageTexture::new(image)
    }
}

/// Spawns the simplest material that does what the numbers of an `mtlcolor` line say.
fn spawn(numbers: &[f32], texture: Option<TextureRef>, rules: &Rules, world: &mut World) -> Entity {
    let color = if texture.is_some() { Vec3::one() } else { Vec3::new(numbers[0], numbers[1], numbers[2]) };
    let paint = Paint { color, texture };
    let [_, _, _, red, green, blue, ambient, diffuse, specular, exponent, ref interior @ ..] = *numbers else {
        return world.spawn((Phong { ambient: paint, ..Phong::default() }, Vetted));
    };
    let base = Phong {
        ambient: paint.scaled(ambient),
        diffuse: paint.scaled(diffuse),
        specular: (Vec3::new(red, green, blue) * specular).into(),
        exponent: if rules.whole_exponents { exponent.trunc() } else { exponent },
        two_sided: rules.two_sided,
        backlit_highlight: true,
        clamp_each_light: rules.clamp_each_light,
        ..Phong::default()
    };
    let (opacity, index, absorption) = match *interior {
        [opacity, index] => (Vec3::broadcast(opacity), index, 0.0),
        [opacity, index, absorption] => (Vec3::broadcast(opacity), index, absorption),
        [red, green, blue, index] => (Vec3::new(red, green, blue), index, 0.0),
        _ => return world.spawn((base, Vetted)),
    };
    let (opacity, reflects) = (opacity.clamped(Vec3::zero(), Vec3::one()), rules.matte_reflects || specular != 0.0);
    let (opaque, index) = (opacity == Vec3::one(), index.max(LEAST_INDEX));
    if opaque && !reflects {
        return world.spawn((base, Vetted));
    }
    world.spawn((
        Translucent {
            base: Phong { mirror: Vec3::broadcast(f32::from(u8::from(reflects))), ..base },
            opacity,
            ior: if rules.inverts_low_index && !opaque { index.max(index.recip()) } else { index },
            absorption: Vec3::broadcast(absorption),
        },
        Vetted,
    ))
}
