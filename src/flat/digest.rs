//! A hash of what was flattened. It leaves out trees and entities' handles, which depend on earlier frames.

use bytemuck::{Pod, cast_slice};
use twox_hash::XxHash3_128;

use super::FlatScene;
use crate::math::Vec3;
use crate::sampling::{Sampler8, uniform_cone};
use crate::shape::{Attribute, VertexValues};
use crate::simd::{Lanes, splat, u32x8};

struct Digest(XxHash3_128);

impl Digest {
    fn add<T: Pod>(&mut self, values: &[T]) {
        self.0.write(&(values.len() as u64).to_le_bytes());
        self.0.write(cast_slice(values));
    }

    fn add_lanes(&mut self, wide: impl Lanes) {
        wide.map_fields(|field| (self.add(&[field]), field).1);
    }

    fn add_attribute<T: Pod>(&mut self, attribute: Option<&Attribute<T>>) {
        self.add(attribute.map_or(&[][..], |own| &own.values));
        self.add(attribute.map_or(&[][..], |own| &own.indices));
    }
}

impl FlatScene {
    /// Textures and environments are known by their values at some points.
    pub(crate) fn digest(&self) -> u128 {
        let (mut digest, geometry) = (Digest(XxHash3_128::new()), &self.geometry);
        for mesh in &geometry.meshes.meshes {
            [Some(mesh.positions()), mesh.normals(), mesh.colors()]
                .into_iter()
                .for_each(|own| digest.add_attribute(own));
            digest.add_attribute(mesh.uvs());
            mesh.tangents().inspect(|&own| digest.add_attribute(Some(own)));
            mesh.attributes().for_each(|(_, values)| match values {
                VertexValues::Numbers(own) => digest.add_attribute(Some(own)),
                VertexValues::Vectors(own) => digest.add_attribute(Some(own)),
            });
        }
        geometry.meshes.parts.iter().for_each(|part| digest.add(&[part.mesh]));
        geometry
            .objects
            .list
            .iter()
            .for_each(|own| digest.add(&[own.material, own.emitter, own.placement, own.hidden_from]));
        let (materials, lights) = (&self.materials, &self.lights);
        let shapes = geometry.shapes.iter().map(|(own, _)| own.blocks());
        let groups = shapes.chain(materials.groups.iter().map(|(own, _)| own.blocks()));
        let tables = [geometry.objects.placements.blocks(), lights.emissions.blocks(), lights.motions.blocks()];
        let maps = [materials.normal_maps.blocks(), materials.bump_maps.blocks(), materials.cutouts.blocks()];
        let all = groups.chain(lights.groups.iter().map(|(own, _)| own.blocks())).chain(tables).chain(maps);
        all.for_each(|blocks| digest.add(blocks));
        digest.add::<Vec3>(&[lights.ambient]);
        self.catcher.inspect(|plane| digest.add(plane));
        lights.inverse_ranges.is_used().then(|| digest.add(lights.inverse_ranges.blocks()));
        let choices = [materials.blends.blocks(), materials.backs.blocks(), materials.relative_iors.blocks()];
        choices.into_iter().filter(|own| !own.is_empty()).for_each(|own| digest.add(own));
        for packet in 0..32 {
            let indices = u32x8::new(std::array::from_fn(|lane| 8 * packet + lane as u32));
            let random = Sampler8::new(0, u32x8::splat(0), indices).pair(0);
            self.textures.all_at(random).for_each(|color| digest.add_lanes(color));
            let directions = uniform_cone(random, splat(2.0));
            lights.environments.iter().for_each(|own| digest.add_lanes(own.radiance(directions)));
        }
        digest.0.finish_128()
    }
}
