//! The XML and JSON scenes of the METU graphics courses, in all years' dialects. See `docs/course-format.md`.
//!
//! Both syntaxes are parsed into one tree of elements, and everything else reads that tree.

mod assets;
mod cameras;
mod dialect;
mod front_wall;
mod geometry;
mod ids;
mod instances;
mod json;
mod layout;
mod lights;
mod materials;
mod objects;
mod registered;
mod textures;
mod transforms;
mod tree;
mod values;
mod xml;

use assets::Assets;
use cameras::Shared;
use dialect::Dialect;
use geometry::Geometry;
use materials::Materials;
use textures::Textures;
use transforms::Transforms;
use tree::{Node, Syntax, Tree};

use crate::diagnostic::{Error, Result};
use crate::registry::{Format, Loading, Registry, SceneFile};

pub(super) fn register(registry: Registry) -> Registry {
    registry.format(Syntax::Xml).format(Syntax::Json)
}

impl Format for Syntax {
    fn name(&self) -> &'static str {
        match self {
            Self::Xml => "course XML",
            Self::Json => "course JSON",
        }
    }

    fn holds_models(&self) -> bool {
        false
    }

    fn extensions(&self) -> &[&str] {
        match self {
            Self::Xml => &["xml"],
            Self::Json => &["json"],
        }
    }

    fn recognizes(&self, head: &str) -> bool {
        let (opening, root) = if *self == Self::Xml { ('<', "<Scene") } else { ('{', "\"Scene\"") };
        head.trim_start().starts_with(opening) && head.contains(root)
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        let source = file.source();
        let tree = if *self == Self::Xml { xml::parse(&source.text) } else { json::parse(&source.text) };
        let tree = tree.map_err(|error| source.locate(error))?;
        let outcome = spawn(&tree, *self, file, loading);
        loading.white = cameras::WHITE;
        tree.into_warnings().into_iter().for_each(|warning| loading.warn(&source, warning));
        outcome.map_err(|error| source.locate(error))
    }
}

fn spawn(tree: &Tree, syntax: Syntax, file: SceneFile, loading: &mut Loading) -> Result<()> {
    let scene = tree.root();
    check_sections(tree)?;
    let (dialect, transforms) = (Dialect::of(tree, syntax)?, Transforms::read(scene)?);
    let mut assets = Assets::new(file.path, loading);
    let (images, geometry) = (assets.images(tree)?, Geometry::read(tree, &mut assets)?);
    let textures = Textures::read(scene, &images)?;
    let materials = Materials::read(scene, dialect, &textures)?;

    let layout = &objects::spawn(scene, &geometry, &transforms, materials, (file.path, loading))?;
    let has_environment = lights::spawn(scene, &transforms, &images, layout, loading.world)?;
    let shared = Shared { scene, dialect, transforms: &transforms, textures: &textures, has_environment, layout };
    let cameras: Vec<Node> = scene.all("Camera").chain(scene.section("Cameras")).collect();
    if cameras.is_empty() && file.is_root {
        return Err(scene.error("expected a `Camera` in `Cameras`, found none"));
    }
    let planes = cameras.into_iter().map(|camera| cameras::spawn(camera, &shared, loading.world));
    let planes = planes.collect::<Result<Vec<_>>>()?;
    // A part's own cameras are not used.
    if file.is_root {
        front_wall::open(&planes, layout, loading.world)?;
        let is_opened = loading.world.query_mut::<&crate::scene::Visibility>().into_iter().next().is_some();
        loading.loaded.revised.extend(is_opened.then_some("front_walls"));
    }
    Ok(())
}

fn check_sections(tree: &Tree) -> Result<()> {
    let scene = tree.root();
    if scene.name() != "Scene" {
        return Err(scene.error(format!("expected the root `Scene`, found `{}`", scene.shown_name())));
    }
    if let Some(plane) = tree.named("ImagePlane").next() {
        return Err(Error::at(plane.span(), "this is a scene for the course's rasteriser, which is another format"));
    }
    scene.only(
        "BackgroundColor ShadowRayEpsilon IntersectionTestEpsilon MaxRecursionDepth ZeroBasedIndexing Integrator \
         IntegratorParams Camera Cameras Lights BRDFs Materials Textures Transformations VertexData TexCoordData Objects",
    )?;
    scene.all("Cameras").try_for_each(|cameras| cameras.only("Camera"))
}
