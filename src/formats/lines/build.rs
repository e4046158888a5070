//! Carrying out a file's statements in order.

use std::collections::HashSet;

use super::assets::Asset;
use super::keyword::{Keyword, meant_by};
use super::lights;
use super::materials::{Mapping, Materials};
use super::parsed::{Parsed, Piece, Run, Step, Vertices};
use super::rules::Rules;
use super::shapes::Solid;
use super::statement::{Statement, at_number};
use super::view::View;
use crate::diagnostic::{Error, Result, Source, shortened};
use crate::light::{AmbientLight, EnvironmentMap};
use crate::math::Vec3;
use crate::registry::Loading;
use crate::scene::MaterialRef;
use crate::shape::Sphere;

/// The most different unknown keywords that are skipped.
const MAX_UNKNOWN: usize = 1000;

/// Spawns a parsed file's entities. Only the root of a scene has a camera.
pub(super) fn build(parsed: Parsed, source: &Source, is_root: bool, loading: &mut Loading) -> Result<()> {
    let chosen = loading.options.rules.as_deref().map(Rules::named).transpose()?;
    let rules = chosen.unwrap_or_else(|| Rules::suggested_by(parsed.keywords()));
    loading.loaded.used_rules = true;
    let unlit = parsed.keywords().any(|(keyword, _)| keyword == Keyword::Unlit);
    let mut builder = Builder {
        source,
        rules,
        view: View::new(rules),
        materials: Materials::new(rules, unlit),
        vertices: parsed.vertices,
        runs: Vec::new(),
        runs_material: None,
        spheres: Vec::new(),
        environment: None,
        unknown: HashSet::new(),
        loading,
    };
    parsed.pieces.into_iter().try_for_each(|piece| builder.carry_out(piece))?;
    builder.finish(is_root)
}

struct Builder<'a, 'w> {
    source: &'a Source<'a>,
    loading: &'a mut Loading<'w>,
    rules: &'static Rules,
    view: View,
    materials: Materials,
    vertices: Vertices,
    /// The faces of the mesh in progress. They have one form and one material.
    runs: Vec<Run>,
    runs_material: Option<MaterialRef>,
    /// Spawned all at once, which is faster.
    spheres: Vec<(Sphere, MaterialRef)>,
    environment: Option<EnvironmentMap>,
    unknown: HashSet<&'a str>,
}

impl Builder<'_, '_> {
    fn carry_out(&mut self, piece: Piece) -> Result<()> {
        let file = self.source.text.as_bytes();
        piece.steps.into_iter().try_for_each(|step| match step {
            Step::Statement { keyword, span, numbers } => {
                let statement = Statement { file, span, numbers: &piece.numbers[numbers] };
                self.statement(keyword, &statement).map_err(|error| error.or_at(statement.span))
            }
            Step::Run(run) => self.faces(*run),
            Step::Remark(span) => {
                self.loading.warn(self.source, Error::at(span, "words after a statement are ignored"));
                Ok(())
            }
            Step::Fault(error) => Err(error),
        })
    }

    fn statement(&mut self, keyword: Keyword, statement: &Statement) -> Result<()> {
        let (scene, loading) = (self.source.path, &mut *self.loading);
        match keyword {
            Keyword::Shape(word) => self.solid(Solid::read(word, statement)?, statement)?,
            Keyword::Look(word) => self.materials.read(word, statement, scene, loading)?,
            Keyword::Light(word) => lights::spawn(word, statement, self.rules, loading.world)?,
            Keyword::View(word) => self.view.read(word, statement)?,
            Keyword::Environment => {
                self.environment = Some(EnvironmentMap::new(Asset::required_by(statement, scene)?.image(loading)?));
            }
            Keyword::Obj => {
                for mesh in Asset::required_by(statement, scene)?.meshes(loading)? {
                    let mapping = if mesh.uvs().is_some() { Mapping::Direct } else { Mapping::None };
                    let material = self.materials.current(mapping, loading.world)?;
                    loading.world.spawn((mesh, material));
                }
            }
            Keyword::Gltf => Asset::required_by(statement, scene)?.include(loading)?,
            Keyword::Unknown => self.skip(statement)?,
            // These have had their effect already.
            Keyword::Position | Keyword::Normal | Keyword::Uv | Keyword::Face | Keyword::Unlit | Keyword::Ignored => {}
        }
        Ok(())
    }

    fn solid(&mut self, solid: Solid, statement: &Statement) -> Result<()> {
        if solid.is_invisible() {
            let warning = Error::at(statement.span.clone(), "a shape with a radius of 0 or less is invisible");
            self.loading.warn(self.source, warning);
            return Ok(());
        }
        let mapping = if matches!(solid, Solid::Cylinder(_)) { Mapping::Direct } else { Mapping::Globe };
        let material = self.materials.current(mapping, self.loading.world)?;
        match solid {
            Solid::Sphere(sphere) => self.spheres.push((sphere, material)),
            Solid::Ellipsoid(place) => _ = self.loading.world.spawn((Sphere::default(), place, material)),
            Solid::Cylinder(cylinder) => _ = self.loading.world.spawn((cylinder, material)),
        }
        Ok(())
    }

    fn faces(&mut self, mut run: Run) -> Result<()> {
        run.keep_uvs(self.materials.is_mapped())?;
        let mapping = if run.form()[0] { Mapping::Direct } else { Mapping::None };
        let material = self.materials.current(mapping, self.loading.world);
        let material = Some(material.map_err(|error| error.or_at(run.span.clone()))?);
        if material != self.runs_material || self.runs.last().is_some_and(|last| last.form() != run.form()) {
            self.end_mesh()?;
        }
        self.runs_material = material;
        self.runs.push(run);
        Ok(())
    }

    fn end_mesh(&mut self) -> Result<()> {
        if let Some(material) = self.runs_material.take() {
            self.loading.world.spawn((Run::join(&mut self.runs, &self.vertices)?, material));
            self.runs.clear();
        }
        Ok(())
    }

    /// Skips a line with an unknown keyword, unless that would leave out something that was meant.
    fn skip(&mut self, statement: &Statement) -> Result<()> {
        let mut words = statement.words_from(0);
        if at_number(&mut words) {
            return Err(words.expected("a keyword").help("a statement cannot go on over several lines"));
        }
        let span = statement.span.start..statement.words_from(1).position();
        let word = &self.source.text[span.clone()];
        // Three numbers make a point or a colour, so the line is surely meant to show.
        let shows = statement.words_from(1).numbers::<3>().is_ok();
        if !self.unknown.insert(word) && !shows {
            return Ok(());
        }
        let error = Error::at(span, format!("unknown keyword `{}`", shortened(word)));
        if let Some(meant) = meant_by(word) {
            let blank = if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
                ""
            } else {
                ", followed by an ordinary blank"
            };
            return Err(error.help(format!("did you mean `{meant}`{blank}?")));
        }
        if shows {
            return Err(error.help("leaving it out would change the picture; to do so all the same, put `#` before it"));
        }
        if self.unknown.len() > MAX_UNKNOWN {
            return Err(error.help(format!("the file is past the limit of {MAX_UNKNOWN} unknown keywords")));
        }
        self.loading.warn(self.source, error.help("lines that start with it are skipped"));
        Ok(())
    }

    fn finish(mut self, is_root: bool) -> Result<()> {
        self.end_mesh()?;
        let world = &mut *self.loading.world;
        world.extend(self.environment.map(|environment| (environment,)));
        world.spawn_batch(self.spheres).for_each(drop);
        if is_root {
            // The ambient term is ka times the colour, whatever lights there are.
            world.spawn((AmbientLight { radiance: Vec3::one() },));
            let end = self.source.text.trim_end().len();
            self.view.spawn(self.loading).map_err(|error| error.or_at(end..end))?;
            self.loading.loaded.default_output = Some(self.source.path.with_extension("ppm"));
        }
        Ok(())
    }
}
