//! Shading a packet, whatever types of material its lanes have.

use super::FlatScene;
use crate::material::{Branch8, Material};
use crate::math::{Surface8, any_positive, dot};
use crate::sampling::Sampler8;
use crate::simd::{Compare, Lanes, Mask8, Table, Vec2x8, Vec3x8, f32x8, splat, u32x8};
use crate::texture::Textures;

pub(super) struct MaterialTable<M: Material>(pub Table<M::Wide>);

pub(super) trait MaterialGroup: Send + Sync {
    fn shader(&self) -> Box<dyn Shader + '_>;
}

impl<M: Material> MaterialGroup for MaterialTable<M> {
    fn shader(&self) -> Box<dyn Shader + '_> {
        Box::new(Bound::<M> { table: &self.0, wide: M::Wide::ZERO, plain_rows: None })
    }
}

crate::lanes! {
    /// The spread part of eight materials in one direction each.
    pub(crate) struct Response8 {
        pub direction: Vec3x8,
        pub value: Vec3x8,
        pub density: f32x8,
    }
}

impl Response8 {
    /// What the light from a sampled direction is multiplied by.
    #[inline(always)]
    pub fn weight(&self) -> Vec3x8 {
        (self.density.gt(1e-20) & dot(self.direction, self.direction).gt(0.5))
            .keep(self.value * (splat(1.0) / self.density))
    }
}

/// One type's code, with the parameters of the packet at hand.
pub(super) trait Shader {
    fn bind(&mut self, rows: u32x8, surface: &Surface8, textures: Option<&Textures>);
    fn albedo(&self, surface: &Surface8) -> Vec3x8;
    fn unlit(&self, surface: &Surface8, ambient: &Vec3x8) -> Vec3x8;
    fn spread(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8;
    fn respond(&self, surface: &Surface8, direction: &Vec3x8) -> Response8;
    fn scatter(&self, surface: &Surface8, random: &Vec2x8) -> Response8;
    fn branches(&self, surface: &Surface8, random: (&Sampler8, u32), whitted: bool) -> Option<[Branch8; 2]>;
    fn glossy(&self, surface: &Surface8) -> Mask8;
    fn surplus(&self) -> f32x8;
    fn unbranched(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8;
}

struct Bound<'a, M: Material> {
    table: &'a Table<M::Wide>,
    wide: M::Wide,
    /// The rows in `wide`, unless textures have changed it. Neighbouring packets mostly have the same ones.
    plain_rows: Option<u32x8>,
}

impl<M: Material> Shader for Bound<'_, M> {
    fn bind(&mut self, rows: u32x8, surface: &Surface8, textures: Option<&Textures>) {
        if self.plain_rows != Some(rows) {
            self.wide.assign(&self.table.gather(rows));
        }
        self.plain_rows = textures.is_none().then_some(rows);
        if let Some(textures) = textures {
            M::paint(&mut self.wide, surface, textures);
        }
    }

    fn albedo(&self, surface: &Surface8) -> Vec3x8 {
        M::albedo(&self.wide, surface)
    }

    fn surplus(&self) -> f32x8 {
        M::surplus(&self.wide)
    }

    fn unlit(&self, surface: &Surface8, ambient: &Vec3x8) -> Vec3x8 {
        M::unlit(&self.wide, surface, *ambient)
    }

    fn spread(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8 {
        M::spread(&self.wide, surface, *to_light)
    }

    fn unbranched(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8 {
        M::unbranched(&self.wide, surface, *to_light)
    }

    #[inline]
    fn respond(&self, surface: &Surface8, &direction: &Vec3x8) -> Response8 {
        Response8 {
            direction,
            value: M::spread(&self.wide, surface, direction),
            density: M::density(&self.wide, surface, direction),
        }
    }

    fn scatter(&self, surface: &Surface8, random: &Vec2x8) -> Response8 {
        self.respond(surface, &M::sample(&self.wide, surface, *random))
    }

    fn branches(
        &self,
        surface: &Surface8,
        (sampler, dimension): (&Sampler8, u32),
        whitted: bool,
    ) -> Option<[Branch8; 2]> {
        let random = || sampler.pair(dimension);
        if !whitted {
            return M::branches(&self.wide, surface, random);
        } else if !M::GLOSSY {
            return M::whitted_branches(&self.wide, surface, random);
        }
        let (branches, glossy) = (M::whitted_branches(&self.wide, surface, random), self.glossy(surface));
        if glossy.none() {
            return branches;
        }
        let ([first, second], response) = (branches.unwrap_or(Lanes::ZERO), self.scatter(surface, &random()));
        Some([glossy.select(Branch8 { direction: response.direction, weight: response.weight() }, first), second])
    }

    #[inline]
    fn glossy(&self, surface: &Surface8) -> Mask8 {
        if M::GLOSSY { any_positive(M::albedo(&self.wide, surface)) } else { Mask8::NONE }
    }
}

/// A thread's view of the materials of one packet at a time. Each question costs one indirect call per type present.
pub(crate) struct Shading<'a> {
    scene: &'a FlatScene,
    shaders: Vec<Box<dyn Shader + 'a>>,
    present: Vec<(usize, Mask8)>,
}

impl<'a> Shading<'a> {
    pub fn new(scene: &'a FlatScene) -> Self {
        Self {
            scene,
            shaders: scene.materials.groups.iter().map(|group| group.0.shader()).collect(),
            present: Vec::new(),
        }
    }

    /// Looks up and paints the materials of a packet, which has at least one live lane.
    #[inline(always)]
    pub fn bind(&mut self, materials: u32x8, surface: &Surface8) {
        let textures = self.scene.is_painted().then_some(&self.scene.textures);
        self.present.clear();
        for (index, (first, lanes)) in self.scene.materials.by_type(materials, surface.live).enumerate() {
            if lanes.any() {
                self.shaders[index].bind(lanes.fill(materials) - u32x8::splat(first), surface, textures);
                self.present.push((index, lanes));
            }
        }
    }

    #[inline(always)]
    fn ask<T: Lanes>(&self, question: impl Fn(&dyn Shader) -> T) -> T {
        let mut answer = question(&*self.shaders[self.present[0].0]);
        for &(index, lanes) in &self.present[1..] {
            answer = lanes.select(question(&*self.shaders[index]), answer);
        }
        answer
    }

    #[inline(always)]
    pub fn albedo(&self, surface: &Surface8) -> Vec3x8 {
        self.ask(|shader| shader.albedo(surface))
    }

    /// What takes the [surplus](Material::surplus) out of the spread part; `None` if the scene has none.
    #[inline(always)]
    pub fn restraint(&self) -> Option<f32x8> {
        self.scene.materials.has_surplus.then(|| splat(1.0) / self.ask(|shader| shader.surplus()))
    }

    /// The lanes whose spread part Whitted tracing follows with a ray.
    #[inline(always)]
    pub fn glossy(&self, surface: &Surface8) -> Mask8 {
        self.ask(|shader| shader.glossy(surface))
    }

    #[inline(always)]
    pub fn unlit(&self, surface: &Surface8, ambient: &Vec3x8) -> Vec3x8 {
        self.ask(|shader| shader.unlit(surface, ambient))
    }

    #[inline(always)]
    pub fn spread(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8 {
        self.ask(|shader| shader.spread(surface, to_light))
    }

    #[inline(always)]
    pub fn unbranched(&self, surface: &Surface8, to_light: &Vec3x8) -> Vec3x8 {
        self.ask(|shader| shader.unbranched(surface, to_light))
    }

    #[inline(always)]
    pub fn respond(&self, surface: &Surface8, direction: &Vec3x8) -> Response8 {
        self.ask(|shader| shader.respond(surface, direction))
    }

    #[inline(always)]
    pub fn scatter(&self, surface: &Surface8, random: &Vec2x8) -> Response8 {
        self.ask(|shader| shader.scatter(surface, random))
    }

    #[inline(always)]
    pub fn branches(&self, surface: &Surface8, random: (&Sampler8, u32), whitted: bool) -> Option<[Branch8; 2]> {
        if let [(index, _)] = self.present[..] {
            return self.shaders[index].branches(surface, random, whitted);
        }
        let mut all = None;
        for &(index, lanes) in &self.present {
            if let Some(own) = &self.shaders[index].branches(surface, random, whitted) {
                all.get_or_insert(<[Branch8; 2]>::ZERO).assign_where(lanes, own);
            }
        }
        all
    }
}
