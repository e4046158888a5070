//! Shapes, groups and instances into objects.

use super::meshes::{self, Reading, Source};
use super::properties::Properties;
use super::reader::Reader;
use super::textures::Use;
use super::transforms::around;
use crate::diagnostic::{Error, Result};
use crate::formats::renderers::assembly::{AROUND_Z, Form, Object};
use crate::formats::renderers::texts::unsupported;
use crate::light::Emissive;
use crate::math::{Transform, Vec3};
use crate::scene::Visibility;
use crate::shape::{Disk, Dome, Sphere, Tube};

impl<'a> Reader<'a, '_, '_> {
    /// Adds a shape to `objects`. `depth` is the number of shapes around it.
    pub fn shape(&mut self, own: &Properties<'a>, objects: &mut Vec<Object>, depth: u32) -> Result<()> {
        own.given.skip("silhouette_sampling_weight");
        match own.kind() {
            "shapegroup" | "instance" | "merge" if depth > 0 => {
                return Err(Error::at(own.at(), "a group may hold only plain shapes"));
            }
            // It is read by its first instance.
            "shapegroup" => return Ok(()),
            "instance" => {
                let group = self.group(&own.need("shape")?)?;
                self.assembly.instance(group, (own.transform("to_world")?, Vec3::zero()), own.at())?;
            }
            "merge" => own.nested("shape").iter().try_for_each(|inner| self.shape(inner, objects, depth + 1))?,
            _ => objects.extend(self.object(own).map_err(|error| error.or_at(own.at()))?),
        }
        self.close(own)
    }

    fn group(&mut self, own: &Properties<'a>) -> Result<usize> {
        if own.kind() != "shapegroup" {
            return Err(Error::at(own.at(), "expected an `instance` to name a `shapegroup`, and not this"));
        }
        if !self.groups.contains_key(&own.number) {
            let mut objects = Vec::new();
            own.nested("shape").iter().try_for_each(|inner| self.shape(inner, &mut objects, 1))?;
            self.close(own)?;
            self.groups.insert(own.number, self.assembly.group(objects));
        }
        Ok(self.groups[&own.number])
    }

    /// `None` for a shape that no ray can meet.
    fn object(&mut self, own: &Properties<'a>) -> Result<Option<Object>> {
        if let Some(sensor) = own.one("sensor")? {
            return Err(unsupported(sensor.at(), "a sensor on a shape"));
        }
        let to_world = own.transform("to_world")?;
        let (form, local) = self.form(own, to_world.mirrors())?;
        let emission = own.one("emitter")?.map(|emitter| self.area_light(&emitter)).transpose()?;
        let look = match own.one("bsdf")? {
            Some(bsdf) => self.bsdf(&bsdf, 0)?,
            None => self.default_looks[usize::from(emission.is_some())].clone(),
        };
        // An emitter with no surface shows its light, and lets all other light pass.
        let (look, visibility) = match (look.is_invisible(), &emission) {
            (true, None) => return Ok(None),
            (true, Some(_)) => {
                self.warn(own.at(), "an emitter that casts no shadow stands in for one with the BSDF `null`");
                (self.default_looks[1].clone(), Visibility { shadow: false, ..Visibility::ALL })
            }
            _ => (look, Visibility::ALL),
        };
        let form = if emission.is_some() { form.for_lamp(&look) } else { form };
        let (material, name) = (look.entity(self.loading.world), own.plugin.id.clone());
        Ok(Some(Object { form, place: (to_world * local, Vec3::zero()), material, emission, visibility, name }))
    }

    fn area_light(&mut self, own: &Properties<'a>) -> Result<Box<Emissive>> {
        if own.kind() != "area" {
            return Err(own.unknown("area", "directionalarea"));
        }
        own.given.skip("sampling_weight");
        let emission = Emissive {
            two_sided: own.flag("twosided", false)?,
            ..Emissive::new(self.paint(own, "radiance", 1.0, Use::Light)?)
        };
        self.close(own).map(|()| Box::new(emission))
    }

    /// The geometry, and where it is before `to_world`.
    fn form(&mut self, own: &Properties<'a>, is_mirrored: bool) -> Result<(Form, Transform)> {
        let (inverted, is_faceted) = (own.flag("flip_normals", false)?, own.flag("face_normals", false)?);
        let radius = || match own.float_or("radius", 1.0)? {
            radius @ 0.0.. => Ok(radius),
            _ => Err(Error::at(own.at_name("radius"), "expected a radius of 0 or more")),
        };
        Ok(match own.kind() {
            "sphere" => {
                let (radius, center) = (radius()?, own.vector("center")?.unwrap_or_default());
                let hollow = Dome { radius, heights: [-1.0, 1.0], inverted, ..Dome::default() };
                let form = if inverted { Form::Dome(hollow) } else { Form::Sphere(Sphere::new(Vec3::zero(), radius)) };
                (form, Transform::translation(center) * AROUND_Z)
            }
            "disk" => (Form::Disk(Disk { inverted, radial_u: true, ..Disk::default() }), AROUND_Z),
            "cylinder" => {
                let (start, end) = (own.vector("p0")?.unwrap_or_default(), own.vector("p1")?.unwrap_or(Vec3::unit_z()));
                let length = Some((end - start).mag()).filter(|length| length.is_normal());
                let length = length.ok_or_else(|| Error::new("expected `p0` and `p1` to differ"))?;
                // A tube's v grows towards its origin, so that is put at the end.
                let local = around((end - start) / length, end) * Transform::scaling([1.0, 1.0, -1.0]) * AROUND_Z;
                (Form::Tube(Tube { radius: radius()?, length, inverted, ..Tube::default() }), local)
            }
            kind @ ("rectangle" | "cube") => {
                let build = move |_: &[u8]| {
                    let mesh = if kind == "cube" { meshes::cube() } else { meshes::rectangle() };
                    mesh.map(|mesh| if inverted { mesh.inverted() } else { mesh })
                };
                (
                    self.assembly.mesh(None, [usize::from(kind == "cube"), usize::from(inverted)], own.at(), build),
                    Transform::IDENTITY,
                )
            }
            kind @ ("obj" | "ply" | "serialized") => {
                own.given.skip("srgb collapse load_materials");
                if own.given.get("max_smooth_angle").is_some() {
                    self.warn(
                        own.at_name("max_smooth_angle"),
                        "the mesh keeps its own normals, whatever `maxSmoothAngle` is",
                    );
                }
                let source = if kind == "serialized" {
                    Source::Serialized(own.integer("shape_index", 0)?)
                } else {
                    Source::Model
                };
                let v_is_down = !own.flag("flip_tex_coords", kind == "obj")?;
                let reading = Reading { source, v_is_down, is_faceted, is_inverted: inverted, is_mirrored };
                let ((path, at), attributes) = (self.file(own)?, self.attributes.clone());
                let file = Some(path.clone());
                (
                    self.assembly.mesh(file, reading.key(), at, move |bytes| reading.read(&path, bytes, &attributes)),
                    Transform::IDENTITY,
                )
            }
            _ => {
                return Err(own.unknown(
                    "obj ply serialized sphere cylinder disk rectangle cube shapegroup instance merge",
                    "linearcurve bsplinecurve hair sdfgrid ellipsoids ellipsoidsmesh heightfield",
                ));
            }
        })
    }
}
