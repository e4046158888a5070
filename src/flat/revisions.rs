//! Which of a scene's features have come to converge to something else since checkpoints of version 1 were first
//! written. Sums from before such a change must not be added to, and scenes without the feature must not be held up.

use std::any::Any;

use super::FlatScene;
use crate::geometry::Shapes;
use crate::math::{Ray8, Transform, dot, splat3};
use crate::sampling::Distribution;
use crate::settings::RenderSettings;
use crate::shape::{Mesh, Sphere};
use crate::simd::Compare;
use crate::texture::{ImageTexture, Texture};

impl FlatScene {
    /// Each changed feature that the scene has, and how often it has changed. `rays` are some of the camera's.
    pub(crate) fn revisions(&self, settings: &RenderSettings, rays: &[Ray8]) -> Vec<(&str, u32)> {
        let powers = &self.lights.powers;
        let has_mipmap = |own: &dyn Texture| (own as &dyn Any).downcast_ref().is_some_and(ImageTexture::has_mipmap);
        let features = [
            ("solids", self.solids.are_physical),
            ("normal_maps", settings.mend_normals && self.materials.tilt_normals() && self.has_mirror_directions()),
            ("instanced_slivers", self.has_instanced_slivers()),
            ("faint_lights", Distribution::new(powers, powers.len()).least_share() < 1e-6),
            ("mipmaps", self.textures.given().any(has_mipmap)),
            ("sphere_centers", self.starts_level_with_a_center(rays)),
        ];
        let own = features.into_iter().filter(|feature| feature.1).map(|(name, _)| (name, 1));
        own.chain(self.materials.revisions.iter().map(|(name, revision)| (name.as_str(), *revision))).collect()
    }

    fn has_mirror_directions(&self) -> bool {
        let matte = self.materials.groups[0].1;
        self.geometry.objects.list.iter().any(|object| object.material >= matte)
    }

    fn has_instanced_slivers(&self) -> bool {
        let meshes = &self.geometry.meshes;
        let mut is_placed = vec![false; meshes.meshes.len()];
        let instances = meshes.parts[meshes.merged_parts..].iter();
        instances.for_each(|part| is_placed[part.mesh as usize] |= part.transform != Transform::IDENTITY);
        let has_slivers = |mesh: &Mesh| {
            let mut triangles = (0..mesh.triangle_count()).map(|triangle| mesh.positions().corners(triangle));
            triangles.any(|[a, b, c]| (b - a).mag() * (c - a).mag() > 8.0 * (b - a).cross(c - a).mag())
        };
        meshes.meshes.iter().zip(is_placed).any(|(mesh, is_placed)| is_placed && has_slivers(mesh))
    }

    /// Whether a ray starts in a sphere, where it is neither nearing the centre nor leaving it.
    fn starts_level_with_a_center(&self, rays: &[Ray8]) -> bool {
        let groups =
            self.geometry.shapes.iter().filter_map(|(own, _)| (&**own as &dyn Any).downcast_ref::<Shapes<Sphere>>());
        groups.flat_map(|group| &group.placed).any(|own| {
            let back = own.placement.as_ref().and_then(|placement| placement.0.inverse()).unwrap_or_default().wide();
            rays.iter().map(|rays| back.ray(rays)).any(|rays| {
                let inward = splat3(own.shape.center) - rays.origin;
                (dot(inward, rays.direction).equals(0.0) & dot(inward, inward).lt(own.shape.radius.powi(2))).any()
            })
        })
    }
}
