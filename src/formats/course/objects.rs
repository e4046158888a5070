//! The `Objects` section.

use std::path::Path;

use hecs::EntityBuilder;

use super::geometry::Geometry;
use super::ids::entity_name;
use super::instances::Meshes;
use super::layout::Layout;
use super::materials::{Look, Materials};
use super::registered;
use super::transforms::Transforms;
use super::tree::Node;
use crate::diagnostic::Result;
use crate::light::Emissive;
use crate::material::Phong;
use crate::math::{Transform, Vec3};
use crate::params::rule::{direction, not_negative};
use crate::registry::{FileResolver, Loading};
use crate::scene::{MaterialRef, Motion};
use crate::shape::{Plane, Sphere};
use crate::texture::Space;

/// The members that any object may have.
macro_rules! common {
    ($($own:literal)?) => {
        concat!($($own, " ",)? "id Material Transformations Textures Texture MotionBlur")
    };
}

/// The course's kinds of object, and their members.
const KINDS: [(&str, &str); 7] = [
    ("Sphere", common!("Center Radius")),
    ("Triangle", common!("Indices shadingMode")),
    ("Mesh", common!("Faces shadingMode Radiance")),
    ("MeshInstance", common!("baseMeshId resetTransform shadingMode")),
    ("LightSphere", common!("Center Radius Radiance")),
    ("LightMesh", common!("Faces shadingMode Radiance")),
    ("Plane", common!("Point Normal")),
];

struct Spawner<'t, 'a, 'l> {
    geometry: &'t Geometry<'t>,
    transforms: &'t Transforms<'t>,
    materials: Materials<'t>,
    meshes: Meshes<'t>,
    path: &'t Path,
    loading: &'a mut Loading<'l>,
    entity: EntityBuilder,
    layout: Layout,
}

/// Spawns the objects in file order.
pub fn spawn(
    scene: Node,
    geometry: &Geometry,
    transforms: &Transforms,
    materials: Materials,
    (path, loading): (&Path, &mut Loading),
) -> Result<Layout> {
    scene.all("Objects").flat_map(Node::children).filter(|object| object.is_skipped()).for_each(Node::skip);
    let objects: Vec<_> = scene.section("Objects").collect();
    for object in &objects {
        KINDS.iter().filter(|kind| object.is(kind.0)).try_for_each(|kind| object.only(kind.1))?;
    }
    let (meshes, entity) = (Meshes::new(&objects, geometry, transforms), EntityBuilder::new());
    let mut spawner =
        Spawner { geometry, transforms, materials, meshes, path, loading, entity, layout: Layout::default() };
    objects.iter().enumerate().try_for_each(|(number, &object)| spawner.spawn(number, object))?;
    Ok(spawner.layout)
}

fn is_still(object: Node) -> bool {
    object.get("MotionBlur").is_none()
}

impl<'t> Spawner<'t, '_, '_> {
    fn spawn(&mut self, number: usize, object: Node<'t>) -> Result<()> {
        let is_mesh = matches!(object.name(), "Triangle" | "Mesh" | "MeshInstance" | "LightMesh");
        let transform = if is_mesh { self.add_mesh(number, object)? } else { self.add_shape(object)? };
        if transform != Transform::IDENTITY {
            self.entity.add(transform);
        }
        if let Some(blur) = object.get("MotionBlur") {
            self.entity.add(Motion { shift: blur.value()? });
        }
        self.loading.world.spawn(self.entity.add(entity_name(object)).build());
        Ok(())
    }

    /// Gives the object its material, or its emission if it has no look. Returns whether it shows an image.
    fn add_surface(&mut self, object: Node, look: Option<Look<'t>>, space: Space) -> Result<bool> {
        let Some(look) = look else {
            let radiance = object.need("Radiance")?.checked::<Vec3>(not_negative)?.into();
            self.entity.add(Phong::default()).add(Emissive { radiance, two_sided: true, lamp: true });
            return Ok(false);
        };
        let coat = self.materials.coat(look, space, self.loading.world)?;
        self.entity.add(MaterialRef(coat.material));
        Ok(coat.needs_uvs)
    }

    fn add_mesh(&mut self, number: usize, object: Node<'t>) -> Result<Transform> {
        object.all("Radiance").filter(|_| object.is("Mesh")).for_each(|radiance| {
            radiance.warn(|| "`Radiance` is skipped on a `Mesh`: only a `LightMesh` emits".to_owned());
        });
        let placed = self.meshes.place(number)?;
        let needs_uvs = self.add_surface(object, placed.look, Space::Local)?;
        let mesh = self.meshes.mesh(&placed, needs_uvs)?;
        self.layout.add_mesh(&mesh, &placed.transform, is_still(object));
        self.entity.add(mesh);
        Ok(placed.transform)
    }

    fn add_shape(&mut self, object: Node<'t>) -> Result<Transform> {
        let (transform, mut space) = (self.transforms.of(object)?, Space::Local);
        match object.name() {
            "Sphere" | "LightSphere" => {
                let center = self.geometry.vertex(object.need("Center")?)?;
                let radius: f32 = object.need("Radius")?.checked(not_negative)?;
                self.layout.reach([-radius, radius].map(|side| center + Vec3::broadcast(side)), &transform);
                self.entity.add(Sphere { center, radius });
                space = Space::World;
            }
            "Plane" => {
                let point = self.geometry.vertex(object.need("Point")?)?;
                let plane = Plane { point, normal: object.need("Normal")?.checked(direction)? };
                self.layout.add_plane(plane, &transform, is_still(object));
                self.entity.add(plane);
            }
            _ => {
                let shape = registered::shape(object, self.loading.registry, KINDS.map(|kind| kind.0))?;
                registered::add(
                    shape,
                    object,
                    common!(),
                    &mut FileResolver { scene: self.path, loading: self.loading },
                    &mut self.entity,
                )?;
            }
        }
        let look = (!object.is("LightSphere")).then(|| Look::of(object, None)).transpose()?;
        self.add_surface(object, look, space).map(|_| transform)
    }
}
