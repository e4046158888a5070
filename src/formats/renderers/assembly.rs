//! A scene's objects and instances. They are gathered first, so that meshes are read on all threads, and so that it is
//! known how often each is used.

use std::collections::HashMap;
use std::path::PathBuf;

use hecs::{Entity, EntityBuilder};
use rayon::prelude::*;

use super::look::Look;
use crate::diagnostic::{Error, Result, Span};
use crate::light::Emissive;
use crate::math::{Transform, Vec3};
use crate::registry::Loading;
use crate::scene::{MaterialRef, Motion, Name, Visibility};
use crate::shape::{Disk, Dome, Mesh, Sphere, Tube};

/// The most objects, counting each instance's.
pub(super) const MAX_OBJECTS: usize = 10_000_000;
/// Copies in one tree are traced faster than instances, so a mesh is copied while its copies have at most so many
/// triangles, and all copies have at most so many.
const MOST_COPIED: [usize; 2] = [1 << 18, 1 << 21];

/// From the space of raypack's round shapes to one in which they go around z, from +x towards +y.
pub(super) const AROUND_Z: Transform = Transform::from_axes(
    [Vec3::new(-1.0, 0.0, 0.0), Vec3::new(0.0, 0.0, 1.0), Vec3::new(0.0, 1.0, 0.0)],
    Vec3::broadcast(0.0),
);

pub(super) fn too_many(at: Span) -> Error {
    Error::at(at, format!("the scene is past the limit of {MAX_OBJECTS} objects, counting each instance's"))
}

pub(super) fn check_finite(transform: Transform, at: Span) -> Result<Transform> {
    let is_finite = transform.rows().as_flattened().iter().all(|number| number.abs() < 1e30);
    if is_finite { Ok(transform) } else { Err(Error::at(at, "the transform is too large to be worked out")) }
}

#[derive(Clone, Copy)]
pub(super) enum Form {
    /// The number that [`Assembly::mesh`] gave.
    Mesh(usize),
    Sphere(Sphere),
    Disk(Disk),
    Tube(Tube),
    Dome(Dome),
}

impl Form {
    /// A [`Sphere`] emits inwards too, so a lamp that rays can enter is made of the open shape, which does not.
    pub fn for_lamp(self, look: &Look) -> Self {
        match self {
            Self::Sphere(Sphere { radius, .. }) if look.lets_rays_in() => {
                Self::Dome(Dome { radius, heights: [-1.0, 1.0], ..Dome::default() })
            }
            _ => self,
        }
    }
}

/// Where something is when the shutter opens, and how far it then moves.
pub(super) type Place = (Transform, Vec3);

pub(super) struct Object {
    pub form: Form,
    pub place: Place,
    pub material: Entity,
    pub emission: Option<Box<Emissive>>,
    pub visibility: Visibility,
    pub name: Option<String>,
}

type Build<'a> = Box<dyn Fn(&[u8]) -> Result<Mesh> + Sync + 'a>;

struct Recipe<'a> {
    file: Option<PathBuf>,
    at: Span,
    build: Build<'a>,
}

#[derive(Default)]
pub(super) struct Assembly<'a> {
    recipes: Vec<Recipe<'a>>,
    known: HashMap<(Option<PathBuf>, [usize; 2]), usize>,
    groups: Vec<Vec<Object>>,
    instances: Vec<(usize, Place)>,
    count: usize,
}

impl<'a> Assembly<'a> {
    /// A mesh that `build` will make, from the bytes of `file` if there is one. The same file and `key` give the same.
    pub fn mesh(
        &mut self,
        file: Option<PathBuf>,
        key: [usize; 2],
        at: Span,
        build: impl Fn(&[u8]) -> Result<Mesh> + Sync + 'a,
    ) -> Form {
        Form::Mesh(*self.known.entry((file.clone(), key)).or_insert_with(|| {
            self.recipes.push(Recipe { file, at, build: Box::new(build) });
            self.recipes.len() - 1
        }))
    }

    /// Objects that show only as instances, and their number for [`instance`](Self::instance).
    pub fn group(&mut self, objects: Vec<Object>) -> usize {
        self.groups.push(objects);
        self.groups.len() - 1
    }

    pub fn instance(&mut self, group: usize, place: Place, at: Span) -> Result<()> {
        self.instances.push((group, place));
        self.count += self.groups[group].len();
        if self.count > MAX_OBJECTS { Err(too_many(at)) } else { Ok(()) }
    }

    fn placed(&self) -> impl Iterator<Item = (&Object, Place)> {
        self.instances.iter().flat_map(|&(group, (outer, shift))| {
            self.groups[group].iter().map(move |own| (own, (outer * own.place.0, outer.vector(own.place.1) + shift)))
        })
    }

    /// Each mesh that is used, with its number of uses. One that is used once has been moved to its place.
    fn build_meshes(&self, loading: &mut Loading) -> Result<Vec<Option<(Mesh, usize)>>> {
        let mut uses = vec![(0, Transform::IDENTITY); self.recipes.len()];
        for (object, (transform, _)) in self.placed() {
            if let Form::Mesh(number) = object.form {
                uses[number] = (uses[number].0 + 1, transform);
            }
        }
        let (mut files, mut inline) = (Vec::<(PathBuf, Vec<usize>)>::new(), Vec::new());
        let mut numbers = HashMap::new();
        for (number, recipe) in self.recipes.iter().enumerate().filter(|(number, _)| uses[*number].0 > 0) {
            let Some(path) = &recipe.file else {
                inline.push(number);
                continue;
            };
            let at = *numbers.entry(path).or_insert(files.len());
            files.extend((at == files.len()).then(|| (path.clone(), Vec::new())));
            files[at].1.push(number);
        }
        let recipes = &self.recipes;
        let build = |numbers: &Vec<usize>, bytes: &[u8]| -> Vec<_> {
            let one = |&number: &usize| {
                let (count, transform) = &uses[number];
                (
                    number,
                    (recipes[number].build)(bytes).map(|mesh| if *count == 1 { mesh.baked(transform) } else { mesh }),
                )
            };
            numbers.par_iter().map(one).collect()
        };
        let read = loading.read_each(&files, build).into_iter().zip(&files);
        let read = read.flat_map(|(built, file)| built.unwrap_or_else(|error| vec![(file.1[0], Err(error))]));
        let mut built: Vec<_> = read.chain(build(&inline, &[])).collect();
        built.sort_by_key(|own| own.0);
        let mut meshes = vec![None; recipes.len()];
        for (number, mesh) in built {
            let Recipe { file, at, .. } = &recipes[number];
            let blame = |error: Error| file.iter().fold(error, |error, path| error.in_file(path)).or_at(at.clone());
            meshes[number] = Some((mesh.map_err(blame)?, uses[number].0));
        }
        Ok(meshes)
    }

    pub fn spawn(self, loading: &mut Loading) -> Result<()> {
        let (meshes, mut budget) = (self.build_meshes(loading)?, MOST_COPIED[1]);
        let mut is_copied = |(mesh, uses): &(Mesh, usize)| {
            let cost = mesh.triangle_count() * uses;
            let fits = *uses > 1 && cost <= MOST_COPIED[0].min(budget);
            budget -= if fits { cost } else { 0 };
            fits
        };
        let copied: Vec<_> = meshes.iter().map(|own| own.as_ref().is_some_and(&mut is_copied)).collect();
        let mut entity = EntityBuilder::new();
        for (object, (transform, shift)) in self.placed() {
            match object.form {
                Form::Mesh(number) => match &meshes[number] {
                    Some((mesh, 1)) => entity.add(mesh.clone()),
                    Some((mesh, _)) if copied[number] => entity.add(mesh.clone().baked(&transform)),
                    Some((mesh, _)) => entity.add(mesh.clone()).add(transform),
                    None => continue,
                },
                Form::Sphere(shape) => entity.add(shape).add(transform),
                Form::Disk(shape) => entity.add(shape).add(transform),
                Form::Tube(shape) => entity.add(shape).add(transform),
                Form::Dome(shape) => entity.add(shape).add(transform),
            };
            entity.add(MaterialRef(object.material));
            object.emission.as_deref().map(|emission| entity.add(emission.clone()));
            object.name.as_deref().map(|name| entity.add(Name::from(name)));
            (object.visibility != Visibility::ALL).then(|| entity.add(object.visibility));
            (shift != Vec3::zero()).then(|| entity.add(Motion { shift }));
            loading.world.spawn(entity.build());
        }
        Ok(())
    }
}
