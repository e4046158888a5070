//! The `check` command.

use super::args::SceneArgs;
use super::pixel::place;
use super::stats::megabytes;
use super::terminal::{Outcome, load, print, tell};
use super::values::MAX_FRAMES;
use crate::diagnostic::{printable, shown};
use crate::params::Choice;
use crate::registry::Registry;
use crate::render::{RenderOptions, Renderer};
use crate::session::Request;

#[derive(clap::Args)]
pub(super) struct CheckArgs {
    #[command(flatten)]
    scene: SceneArgs,
}

pub(super) fn run(CheckArgs { scene: args }: &CheckArgs, registry: Registry) -> Outcome {
    let mut session = args.session(registry, Request::default());
    load(&mut session)?;
    session.check_keyframes(&(0..=MAX_FRAMES - 1))?;
    session.update(0)?;
    let scene = &session.scene;
    session.darkness_warning(scene.flat().views()).inspect(|warning| tell(warning.as_warning()));
    let (census, bounds) = (scene.flat().census(), scene.flat().bounds());
    let [low, high] = [bounds.min, bounds.max].map(|corner| place(&scene.loaded, corner));
    let mut lines = vec![
        format!("{} is valid", shown(&args.scene)),
        format!("entities   {}", scene.world.len()),
        format!("triangles  {} ({} stored, {} instances)", census.triangles, census.stored_triangles, census.instances),
        format!("shapes     {}", census.shapes),
        format!("materials  {}", census.materials),
        format!("lights     {}", census.lights),
        if bounds.is_empty() { "bounds     none".to_owned() } else { format!("bounds     {low} to {high}") },
        format!("memory     {} of trees and packed primitives", megabytes(census.bytes)),
        format!("cameras    {}", scene.flat().views().len()),
    ];
    lines.extend(
        scene
            .flat()
            .views()
            .is_empty()
            .then(|| "  none, so it can be rendered only as a part of another scene".to_owned()),
    );
    for view in scene.flat().views() {
        Renderer::new(scene.flat(), view, RenderOptions::default()).map_err(|error| error.in_file(&args.scene))?;
        let (own, [width, height]) = (&view.settings, view.settings.size);
        let output = own.output.as_ref().map_or_else(String::new, |name| format!(", to {name}"));
        let summary = format!(
            "{width}x{height}, {}, {} spp, depth {}{output}",
            own.integrator.name(),
            own.samples,
            own.max_depth
        );
        lines.push(printable(&format!("  {}: {summary}", view.name)));
    }
    for (what, names) in [("variants  ", &scene.loaded.variants), ("animations", &scene.loaded.animations)] {
        lines.extend((!names.is_empty()).then(|| printable(&format!("{what} {}", names.join(", ")))));
    }
    print(lines.join("\n"))
}
