//! Shapes and object instances into objects.

use std::collections::HashMap;

use super::arguments::Arguments;
use super::builder::Builder;
use super::meshes::{Lists, with_default_uvs, with_inverse_areas};
use super::outline::{Shape, unknown};
use super::textures::NUMBER;
use crate::diagnostic::{Error, Result};
use crate::formats::models::read_mesh;
use crate::formats::renderers::assembly::{AROUND_Z, Form, Object};
use crate::formats::renderers::look::Look;
use crate::formats::renderers::texts::{span, unzipped};
use crate::math::{Transform, Vec3};
use crate::scene::Visibility;
use crate::shape::{Disk, Dome, Mesh, Sphere, Tube};

/// What is done to a mesh once it has been read.
#[derive(Clone, Copy)]
struct Finish {
    is_reversed: bool,
    is_textured: bool,
    /// If a light's power is given for each face: the transform that their areas are measured under.
    measured: Option<Transform>,
}

impl Finish {
    fn apply(&self, mesh: Mesh, faces: &[usize]) -> Result<Mesh> {
        let mesh = if self.is_textured { with_default_uvs(mesh)? } else { mesh };
        let mesh = self.measured.iter().try_fold(mesh, |mesh, to_world| with_inverse_areas(mesh, faces, to_world))?;
        Ok(if self.is_reversed { mesh.inverted() } else { mesh })
    }
}

/// A sphere, a disc or a cylinder, with where it is in its own space, and its area there. `None` if it has no area.
fn round(own: &Arguments, inverted: bool) -> Result<Option<(Form, Transform, f32)>> {
    let (radius, sweep) = (own.amount("radius", 1.0)?, own.amount("phimax", 360.0)?.min(360.0));
    let heights = |default: f32| {
        let (low, high) = (own.float_or("zmin", -default)?, own.float_or("zmax", default)?);
        Ok::<_, Error>([low.min(high), low.max(high)])
    };
    let (form, lift, extent) = match own.kind {
        "sphere" => match heights(radius)?.map(|height| (height / radius).clamp(-1.0, 1.0)) {
            [-1.0, 1.0] if sweep == 360.0 && !inverted => {
                (Form::Sphere(Sphere::new(Vec3::zero(), radius)), 0.0, 2.0 * radius)
            }
            heights => (Form::Dome(Dome { radius, heights, sweep, inverted }), 0.0, (heights[1] - heights[0]) * radius),
        },
        "disk" => {
            let hole = (own.amount("innerradius", 0.0)? / radius).min(1.0);
            (
                Form::Disk(Disk { radius, hole, sweep, inverted, radial_u: false }),
                own.float_or("height", 0.0)?,
                (1.0 - hole * hole) * radius / 2.0,
            )
        }
        _ => {
            let [low, high] = heights(1.0)?;
            (Form::Tube(Tube { radius, length: high - low, sweep, inverted }), low, high - low)
        }
    };
    let area = sweep.to_radians() * radius * extent;
    Ok(area.is_normal().then(|| (form, Transform::translation([0.0, 0.0, lift]) * AROUND_Z, area)))
}

impl<'a> Builder<'a, '_, '_, '_> {
    pub fn objects(&mut self) -> Result<()> {
        let (outline, mut groups) = (self.outline, HashMap::new());
        let top = self.group(&outline.shapes, false)?;
        self.assembly.instance(top, Default::default(), 0..0)?;
        for instance in &outline.instances {
            let name = instance.directive.names[0];
            if !groups.contains_key(name) {
                let shapes =
                    outline.objects.get(name).ok_or_else(|| unknown("object", name, outline.objects.keys()))?;
                groups.insert(name, self.group(shapes, true)?);
            }
            let place = self.place(instance.transforms, span(name))?;
            self.assembly.instance(groups[name], place, span(name))?;
        }
        Ok(())
    }

    fn group(&mut self, shapes: &'a [Shape<'a>], is_instanced: bool) -> Result<usize> {
        let mut objects = Vec::with_capacity(shapes.len());
        for shape in shapes {
            let own = shape.stated.arguments("shape");
            objects.extend(own.close(self.object(shape, &own, is_instanced))?);
        }
        Ok(self.assembly.group(objects))
    }

    /// The material, with the shape's `alpha` and `displacement`, and whether it has a texture.
    fn look(&mut self, shape: &Shape<'a>, own: &Arguments<'a>) -> Result<(Look, bool)> {
        let (mut look, mut is_textured) = self.material(shape.material, 0)?;
        if let Some(alpha) = own.given.get("alpha") {
            let key = (shape.material, alpha.values);
            if !self.cut_looks.contains_key(&key) {
                let cut = look.cut(self.paint_of(own, alpha, NUMBER)?)?;
                self.cut_looks.insert(key, cut);
            }
            (look, is_textured) = (self.cut_looks[&key].clone(), is_textured || alpha.kind == "texture");
        }
        if let Some(height) = own.given.get("displacement").filter(|_| own.kind == "plymesh") {
            self.warn(span(height.name), "a bump map stands in for the `displacement` of a mesh");
            (look, is_textured) = (look.bumped(self.paint_of(own, height, NUMBER)?), true);
        }
        Ok((look, is_textured))
    }

    /// `None` for a shape that no ray can meet.
    fn object(&mut self, shape: &'a Shape<'a>, own: &Arguments<'a>, is_instanced: bool) -> Result<Option<Object>> {
        let ((mut look, is_textured), (to_world, shift)) =
            (self.look(shape, own)?, self.place(shape.stated.transforms, own.at())?);
        let light = shape.light.as_ref().map(|light| light.arguments("light"));
        if let Some(light) = light.as_ref().filter(|_| is_instanced) {
            self.warn(light.at(), "an area light within an object gives no light, as in pbrt");
        }
        let light = light.filter(|_| !is_instanced);
        let has = |name| light.as_ref().is_some_and(|light| light.given.get(name).is_some());
        let (form, local, area) = match own.kind {
            "sphere" | "disk" | "cylinder" => match round(own, shape.is_reversed)? {
                Some((form, local, area)) => (form, local, Some(area)),
                None => return Ok(None),
            },
            _ => {
                let (is_textured, measured) = (is_textured || has("filename"), has("power").then_some(to_world));
                (
                    self.mesh(shape, own, Finish { is_reversed: shape.is_reversed, is_textured, measured })?,
                    Transform::IDENTITY,
                    None,
                )
            }
        };
        let emission = light.map(|light| light.close(self.area_light(&light, area))).transpose()?;
        let mut visibility = Visibility::ALL;
        if look.is_invisible() {
            if emission.is_none() {
                return Ok(None);
            }
            // With an alpha of 0 only its light shows. An interface shows as well, and lets other light pass.
            let shows = self.material(shape.material, 0)?.0.is_invisible();
            (look, visibility) = (Look::matte(0.0), Visibility { camera: shows, shadow: false, bounce: false });
        }
        let name =
            if let super::outline::MaterialName::Named(name) = shape.material { Some(name.to_owned()) } else { None };
        Ok(Some(Object {
            form: if emission.is_some() { form.for_lamp(&look) } else { form },
            place: (to_world * local, shift),
            material: look.entity(self.loading.world),
            emission,
            visibility,
            name,
        }))
    }

    fn mesh(&mut self, shape: &'a Shape<'a>, own: &Arguments<'a>, finish: Finish) -> Result<Form> {
        let variant = if finish.measured.is_some() { std::ptr::from_ref(shape).addr() } else { 0 };
        let variant = variant + usize::from(finish.is_reversed) + 2 * usize::from(finish.is_textured);
        if own.kind == "plymesh" {
            own.given.skip("edgelength");
            let name = own.text("filename")?.ok_or_else(|| Error::new("expected `plymesh` to have a `filename`"))?;
            let path = self.find(name);
            let file = Some(path.clone());
            let build = move |bytes: &[u8]| finish.apply(read_mesh(&path, &unzipped(bytes)?)?.uncolored(), &[]);
            return Ok(self.assembly.mesh(file, [0, variant], span(name), build));
        }
        if !matches!(own.kind, "trianglemesh" | "bilinearmesh" | "loopsubdiv") {
            return Err(own.unknown(
                "shape",
                "trianglemesh plymesh bilinearmesh loopsubdiv sphere disk cylinder",
                "curve",
            ));
        }
        own.given.skip("S faceIndices scheme emissionfilename");
        let list = |name| own.given.get(name).copied();
        let positions =
            list("P").ok_or_else(|| Error::new(format!("expected `{}` to have the points `P`", own.kind)))?;
        let lists = Lists { positions, indices: list("indices"), normals: list("N"), uvs: list("uv") };
        let (kind, levels) = (own.kind, if own.kind == "loopsubdiv" { own.whole("levels", 3)? } else { 0 });
        let build = move |_: &[u8]| match kind {
            "trianglemesh" => finish.apply(lists.triangles()?, &[]),
            // pbrt's normals of a limit surface point against its winding.
            "loopsubdiv" => finish.apply(lists.triangles()?.subdivided(levels)?.inverted(), &[]),
            _ => lists.patches().and_then(|(mesh, faces)| finish.apply(mesh, &faces)),
        };
        // A file that is included several times has the same meshes each time, unless their lists are inherited.
        let source = if shape.stated.inherited.is_some() { std::ptr::from_ref(shape).addr() } else { own.at().start };
        Ok(self.assembly.mesh(None, [source, variant], own.at(), build))
    }
}
