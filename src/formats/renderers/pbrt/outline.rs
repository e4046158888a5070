//! Following the directives, to find the transform, material and other state that each thing is declared under.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::rc::Rc;

use super::script::Script;
use super::spectra::ColorSpace;
use super::syntax::{Directive, Parameter};
use crate::diagnostic::{Error, Result, shortened};
use crate::formats::renderers::assembly::{MAX_OBJECTS, check_finite, too_many};
use crate::formats::renderers::texts::{span, unsupported};
use crate::math::{Transform, Vec3};

/// What `Attribute` has given to a kind of thing, after what the one before it gave.
pub(super) struct Inherited<'a> {
    pub directive: &'a Directive<'a>,
    pub earlier: Option<Rc<Inherited<'a>>>,
    count: usize,
}

/// A directive with the state that it is under.
#[derive(Clone)]
pub(super) struct Stated<'a> {
    pub directive: &'a Directive<'a>,
    /// At the start and at the end of the motion.
    pub transforms: [Transform; 2],
    pub space: ColorSpace,
    pub inherited: Option<Rc<Inherited<'a>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum MaterialName<'a> {
    Default,
    /// Its place among the materials.
    Unnamed(usize),
    Named(&'a str),
}

pub(super) struct Shape<'a> {
    pub stated: Stated<'a>,
    pub material: MaterialName<'a>,
    pub light: Option<Rc<Stated<'a>>>,
    pub is_reversed: bool,
}

#[derive(Default)]
pub(super) struct Outline<'a> {
    /// `Camera`, `Film` and the like, by that name.
    pub settings: HashMap<&'a str, Stated<'a>>,
    pub options: Vec<&'a Parameter<'a>>,
    /// What `TransformTimes` says.
    pub times: Option<[f32; 2]>,
    /// By whether they are numbers, and their name.
    pub textures: HashMap<(bool, &'a str), Stated<'a>>,
    pub materials: Vec<Stated<'a>>,
    pub named_materials: HashMap<&'a str, usize>,
    pub lights: Vec<Stated<'a>>,
    pub shapes: Vec<Shape<'a>>,
    pub objects: HashMap<&'a str, Vec<Shape<'a>>>,
    pub instances: Vec<Stated<'a>>,
}

#[derive(Clone)]
struct State<'a> {
    transforms: [Transform; 2],
    /// Which of those two change.
    active: [bool; 2],
    space: ColorSpace,
    inherited: Option<Rc<Inherited<'a>>>,
    material: MaterialName<'a>,
    light: Option<Rc<Stated<'a>>>,
    is_reversed: bool,
    /// The name of a medium on either side.
    medium: Option<&'a str>,
}

struct Follower<'a> {
    script: &'a Script<'a>,
    outline: Outline<'a>,
    state: State<'a>,
    /// With the directive that saved each.
    saved: Vec<(&'a str, State<'a>)>,
    systems: HashMap<&'a str, [Transform; 2]>,
    object: Option<&'a str>,
    is_in_world: bool,
    shapes: usize,
}

/// How many `Attribute` directives may be in force at once.
const MAX_INHERITED: usize = 100;

impl<'a> Outline<'a> {
    /// A file that is not the `whole` scene may hold only a world.
    pub fn follow(script: &'a Script<'a>, is_whole: bool) -> Result<Self> {
        let state = State {
            transforms: Default::default(),
            active: [true; 2],
            space: ColorSpace::SRGB,
            inherited: None,
            material: MaterialName::Default,
            light: None,
            is_reversed: false,
            medium: None,
        };
        let (outline, saved, systems, object, shapes) = Default::default();
        let is_in_world =
            !is_whole && script.files.iter().flat_map(|file| &file.directives).all(|own| own.name != "WorldBegin");
        let mut follower = Follower { script, outline, state, saved, systems, object, is_in_world, shapes };
        follower.file(script.files.len() - 1)?;
        match follower.saved.last() {
            Some((name, _)) => {
                Err(Error::at(span(name), format!("this `{name}` is never ended")).help("the file may be cut off"))
            }
            None if !follower.is_in_world => {
                Err(Error::at(span(script.end), "expected `WorldBegin`, but the file ends here"))
            }
            None => Ok(follower.outline),
        }
    }
}

/// What a directive multiplies the transform by, if it is one of those.
fn step(own: &Directive) -> Option<Result<Transform>> {
    let (numbers, at) = (&own.numbers[..], span(own.name));
    let vector = |first: usize| Vec3::new(numbers[first], numbers[first + 1], numbers[first + 2]);
    Some(match own.name {
        "Identity" => Ok(Transform::IDENTITY),
        "Translate" => Ok(Transform::translation(vector(0))),
        "Scale" => Ok(Transform::scaling(vector(0))),
        "Rotate" if numbers[0] == 0.0 => Ok(Transform::IDENTITY),
        "Rotate" if vector(1).mag_sq().is_normal() => Ok(Transform::rotation(vector(1), numbers[0])),
        "Rotate" => Err(Error::at(at, "expected an axis that is not zero")),
        // Looking backwards gives the frame whose z is forwards.
        "LookAt" => Transform::looking_along(vector(0), vector(0) - vector(3), vector(6))
            .and_then(|camera| camera.inverse())
            .ok_or_else(|| {
                Error::at(at, "expected the target to differ from the eye, and the up vector not to lie along the view")
            }),
        "Transform" | "ConcatTransform"
            if [3, 7, 11].iter().all(|&at| numbers[at].abs() < 1e-6) && numbers[15] != 0.0 =>
        {
            Ok(Transform::from_axes([0, 4, 8].map(|first| vector(first) / numbers[15]), vector(12) / numbers[15]))
        }
        "Transform" | "ConcatTransform" => {
            Err(Error::at(at, "expected a matrix whose last row is `0 0 0 1`").help("write it column by column"))
        }
        _ => return None,
    })
}

fn define<K: Eq + std::hash::Hash, V>(all: &mut HashMap<K, V>, key: K, value: V, name: &str) -> Result<()> {
    match all.entry(key) {
        Entry::Occupied(_) => Err(Error::at(span(name), format!("`{}` is defined twice", shortened(name)))),
        Entry::Vacant(place) => Ok(_ = place.insert(value)),
    }
}

impl<'a> Follower<'a> {
    fn file(&mut self, number: usize) -> Result<()> {
        let file = &self.script.files[number];
        let mut included = file.included.iter();
        for directive in &file.directives {
            match directive.name {
                "Include" | "Import" => {
                    let before = (directive.name == "Import").then(|| self.state.clone());
                    included.next().map_or(Ok(()), |&number| self.file(number))?;
                    before.into_iter().for_each(|before| self.state = before);
                }
                _ => self.change(directive)?,
            }
        }
        Ok(())
    }

    fn set_transforms(&mut self, own: &Directive, change: impl Fn(usize, Transform) -> Transform) -> Result<()> {
        for (time, transform) in
            self.state.transforms.iter_mut().enumerate().filter(|(time, _)| self.state.active[*time])
        {
            *transform = check_finite(change(time, *transform), span(own.name))?;
        }
        Ok(())
    }

    fn stated(&self, directive: &'a Directive<'a>) -> Stated<'a> {
        Stated {
            directive,
            transforms: self.state.transforms,
            space: self.state.space,
            inherited: self.state.inherited.clone(),
        }
    }

    /// The directives that change the state, and then the rest.
    fn change(&mut self, own: &'a Directive<'a>) -> Result<()> {
        let (state, name) = (&mut self.state, own.names[0]);
        match own.name {
            _ if let Some(step) = step(own).transpose()? => {
                let replaces = matches!(own.name, "Identity" | "Transform");
                self.set_transforms(own, |_, old| if replaces { step } else { old * step })?;
            }
            "CoordinateSystem" => _ = self.systems.insert(name, state.transforms),
            "CoordSysTransform" => {
                state.transforms =
                    *self.systems.get(name).ok_or_else(|| unknown("coordinate system", name, self.systems.keys()))?;
            }
            "ActiveTransform" if matches!(name, "All" | "StartTime" | "EndTime") => {
                state.active = [name != "EndTime", name != "StartTime"]
            }
            "ActiveTransform" => return Err(Error::unknown(span(name), "time", name, ["All", "StartTime", "EndTime"])),
            "TransformTimes" => self.outline.times = Some([own.numbers[0], own.numbers[1]]),
            "ColorSpace" => state.space = ColorSpace::named(name)?,
            "Option" => self.outline.options.extend(&own.parameters),
            "MediumInterface" => state.medium = own.names[..2].iter().copied().find(|name| !name.is_empty()),
            "MakeNamedMedium" => {}
            "AttributeBegin" | "TransformBegin" => self.saved.push((own.name, state.clone())),
            "AttributeEnd" | "TransformEnd" | "ObjectEnd" => self.end(own)?,
            "Attribute" => {
                const TARGETS: [&str; 5] = ["shape", "light", "material", "medium", "texture"];
                let count = state.inherited.as_ref().map_or(1, |last| last.count + 1);
                if !TARGETS.contains(&name) {
                    return Err(Error::unknown(span(name), "target", name, TARGETS));
                } else if count > MAX_INHERITED {
                    return Err(Error::at(
                        span(name),
                        format!("attributes are past the limit of {MAX_INHERITED} at a time"),
                    ));
                }
                state.inherited = Some(Rc::new(Inherited { directive: own, earlier: state.inherited.take(), count }));
            }
            "Camera" | "Film" | "Sampler" | "PixelFilter" | "Integrator" | "Accelerator" | "WorldBegin" => {
                self.set_up(own)?
            }
            _ if self.is_in_world => self.declare(own)?,
            _ => return Err(Error::at(span(own.name), format!("expected `WorldBegin` before `{}`", own.name))),
        }
        Ok(())
    }

    fn end(&mut self, own: &Directive) -> Result<()> {
        let begin = own.name.replace("End", "Begin");
        let Some((_, before)) = self.saved.pop_if(|last| (last.0 == "ObjectBegin") == (begin == "ObjectBegin")) else {
            let help = self.saved.last().map(|last| format!("the `{}` before it is still open", last.0));
            return Err(help
                .into_iter()
                .fold(Error::at(span(own.name), format!("this ends no `{begin}`")), Error::help));
        };
        self.object = self.object.filter(|_| own.name != "ObjectEnd");
        self.state = before;
        Ok(())
    }

    fn check_for_media(&self) -> Result<()> {
        self.state.medium.map_or(Ok(()), |name| Err(unsupported(span(name), "a participating medium")))
    }

    fn set_up(&mut self, own: &'a Directive<'a>) -> Result<()> {
        if self.is_in_world {
            return Err(Error::at(span(own.name), format!("expected no `{}` after `WorldBegin`", own.name)));
        }
        let mut stated = self.stated(own);
        if own.name == "Camera" {
            self.check_for_media()?;
            let [start, end] = stated.transforms.map(|to_camera| to_camera.inverse());
            let both = start
                .zip(end)
                .ok_or_else(|| Error::at(span(own.name), "expected a camera's transform not to flatten it"))?;
            stated.transforms = both.into();
            self.systems.insert("camera", stated.transforms);
        } else if own.name == "WorldBegin" {
            (self.is_in_world, self.state.transforms, self.state.active) = (true, Default::default(), [true; 2]);
            self.systems.insert("world", Default::default());
        }
        self.outline.settings.insert(own.name, stated);
        Ok(())
    }

    fn declare(&mut self, own: &'a Directive<'a>) -> Result<()> {
        let (stated, name) = (self.stated(own), own.names[0]);
        let (state, outline) = (&mut self.state, &mut self.outline);
        match own.name {
            "ReverseOrientation" => state.is_reversed ^= true,
            "NamedMaterial" => state.material = MaterialName::Named(name),
            "Material" => {
                (state.material, _) = (MaterialName::Unnamed(outline.materials.len()), outline.materials.push(stated))
            }
            "MakeNamedMaterial" => {
                define(&mut outline.named_materials, name, outline.materials.len(), name)?;
                outline.materials.push(stated);
            }
            "Texture" if matches!(own.names[1], "float" | "spectrum" | "color") => {
                define(&mut outline.textures, (own.names[1] == "float", name), stated, name)?;
            }
            "Texture" => return Err(Error::unknown(span(own.names[1]), "type", own.names[1], ["float", "spectrum"])),
            "LightSource" => outline.lights.push(stated),
            "AreaLightSource" => state.light = Some(Rc::new(stated)),
            "ObjectBegin" | "ObjectInstance" if self.object.is_some() => {
                return Err(Error::at(span(own.name), format!("expected no `{}` within an object", own.name)));
            }
            "ObjectBegin" => {
                define(&mut outline.objects, name, Vec::new(), name)?;
                self.saved.push((own.name, state.clone()));
                self.object = Some(name);
            }
            "ObjectInstance" => outline.instances.push(stated),
            _ => {
                let shape = Shape {
                    stated,
                    material: state.material,
                    light: state.light.clone(),
                    is_reversed: state.is_reversed,
                };
                self.object.and_then(|name| outline.objects.get_mut(name)).unwrap_or(&mut outline.shapes).push(shape);
                self.check_for_media()?;
            }
        }
        self.shapes += usize::from(matches!(own.name, "Shape" | "ObjectInstance" | "LightSource" | "Material"));
        if self.shapes > MAX_OBJECTS { Err(too_many(span(own.name))) } else { Ok(()) }
    }
}

/// An error about a `name` that is a slice of a file, and is not among the `known`, which may come in any order.
pub(super) fn unknown<'k>(what: &str, name: &str, known: impl Iterator<Item = &'k &'k str>) -> Error {
    let mut known: Vec<_> = known.copied().collect();
    known.sort_unstable();
    Error::unknown(span(name), what, name, known)
}
