//! The `pixel` command.

use super::args::{SceneArgs, ViewArgs};
use super::terminal::{Outcome, load, print, usage};
use crate::diagnostic::{Error, printable};
use crate::image::{Picture, ToneMap};
use crate::math::Vec3;
use crate::registry::{Loaded, Registry};
use crate::render::{PointHit, Progress, Rect, RenderOptions, Renderer, Step};
use crate::scene::{Entity, World, label};
use crate::session::Request;

#[derive(clap::Args)]
pub(super) struct PixelArgs {
    #[command(flatten)]
    scene: SceneArgs,
    /// The column, counted from 0 at the left
    x: u32,
    /// The row, counted from 0 at the top
    y: u32,
    /// Which of the pixel's samples to follow, counted from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    sample: u32,
    /// The frame of an animation
    #[arg(long, value_name = "N", default_value_t = 0)]
    frame: u32,
    #[command(flatten)]
    view: ViewArgs,
}

/// Six significant digits, which is about all that single precision holds.
fn short(number: f32) -> String {
    let rounded = format!("{number:.5e}").parse().unwrap_or(number) + 0.0;
    if rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) { rounded.to_string() } else { format!("{rounded:e}") }
}

fn triple(vector: Vec3) -> String {
    format!("({})", <[f32; 3]>::from(vector).map(short).join(" "))
}

/// A point of the world in the file's own coordinates, with as many more digits as those need.
pub(super) fn place(loaded: &Loaded, point: Vec3) -> String {
    if loaded.origin == Vec3::zero() {
        return triple(point);
    }
    let decimals = (5.0 - point.abs().component_max().log10().floor()).clamp(0.0, 9.0) as usize;
    format!("({})", loaded.to_file(point).map(|number| format!("{number:.decimals$}")).join(" "))
}

/// The text of a ray tree.
struct Listing<'a> {
    world: &'a World,
    loaded: &'a Loaded,
    lines: Vec<String>,
    has_tree: bool,
}

impl Listing<'_> {
    fn say(&mut self, indent: usize, line: &str) {
        self.lines.push("  ".repeat(indent) + &printable(line));
    }

    fn name(&self, entity: u64) -> String {
        Entity::from_bits(entity).map_or_else(|| "an object".to_owned(), |entity| label(self.world, entity))
    }

    fn ray(&mut self, depth: usize, title: &str, step: &Step) {
        self.say(depth, &format!("{title} from {} along {}", place(self.loaded, step.origin), triple(step.direction)));
        match &step.hit {
            None if !self.has_tree => self.say(depth + 1, "this integrator does not report what its rays hit"),
            Some(hit) => self.hit(depth + 1, hit, step),
            None => self.say(depth + 1, "hits nothing"),
        }
        if let Some(radiance) = step.radiance {
            self.say(depth + 1, &format!("returns {}", triple(radiance)));
        }
    }

    fn hit(&mut self, depth: usize, hit: &PointHit, step: &Step) {
        let heads_outwards = |step: &Step| step.direction.dot(hit.normal) > 0.0;
        let side = if heads_outwards(step) { "back" } else { "front" };
        self.say(depth, &format!("hits the {side} of {} at distance {}", self.name(hit.entity), short(hit.distance)));
        self.say(depth, &format!("point {}, normal {}", place(self.loaded, hit.position), triple(hit.normal)));
        self.say(depth, &format!("ambient light and emission add {}", triple(hit.unlit)));
        for light in &hit.lights {
            let name = light.entity.map_or_else(|| "a random light".to_owned(), |entity| self.name(entity));
            let verb = if light.blocked { "is blocked, and would add" } else { "adds" };
            self.say(depth, &format!("{name} {verb} {}", triple(light.radiance)));
        }
        for child in &step.children {
            let kind = if heads_outwards(child) == heads_outwards(step) { "transmitted" } else { "reflected" };
            self.ray(depth, &format!("{kind} ray, depth {depth}, weight {},", triple(child.weight)), child);
        }
    }
}

/// The pixel's value over all its samples, from a picture of just that pixel.
fn summary(pixel: &Picture) -> String {
    let radiance = triple(pixel.pixel(0, 0));
    // That operator exposes for the whole picture, so one pixel cannot tell its levels.
    if pixel.display.tonemap == ToneMap::Photographic {
        return format!("radiance {radiance}, before tone mapping");
    }
    let levels = pixel.to_bytes();
    format!("radiance {radiance}, shown as {} {} {}", levels[0], levels[1], levels[2])
}

pub(super) fn run(args: &PixelArgs, registry: Registry) -> Outcome {
    let (&PixelArgs { x, y, sample, .. }, path) = (args, &args.scene.scene);
    let request = Request { overrides: args.view.overrides(&registry)?, ..Request::default() };
    let mut session = args.scene.session(registry, request);
    load(&mut session)?;
    let (view, scene) = (&session.views(args.frame)?[0], &session.scene);
    let mut listing = Listing {
        world: &scene.world,
        loaded: &scene.loaded,
        lines: Vec::new(),
        has_tree: view.settings.integrator.is_built_in(),
    };
    let samples = view.settings.samples;
    if sample >= samples {
        return Err(usage(format!("--sample must be below {samples}, the number of samples in a pixel")));
    }
    let renderer = |crop| {
        let options = RenderOptions { crop, ..RenderOptions::default() };
        Renderer::new(scene.flat(), view, options).map_err(|error| error.in_file(path))
    };
    let tree = renderer(None)?.explain(x, y, sample).map_err(Error::into_usage)?;
    let pixel = renderer(Some(Rect { x, y, width: 1, height: 1 }))?.render(&Progress::default());
    listing.say(0, &format!("pixel {x} {y} of camera {}: {}", view.name, summary(&pixel)));
    if samples > 1 {
        listing.say(0, &format!("that is the mean of {samples} samples, of which this is number {sample}"));
    }
    listing.ray(0, "camera ray", &tree);
    print(listing.lines.join("\n"))
}
