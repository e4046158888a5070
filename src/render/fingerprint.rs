//! Telling whether two runs, perhaps of different releases, add up the same samples.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::{self, Display};

use super::Renderer;
use crate::diagnostic::printable;
use crate::params::Choice;
use crate::settings::RenderSettings;
use crate::simd::u32x8;
use crate::transport::CameraRays;

/// The key that says that samples go exactly through their pixels' points only because there is just one.
pub(super) const LONE_SAMPLE: &str = "lone_sample";

/// The start of the keys that count how often a feature has come to converge to something else.
const REVISED: &str = "revised.";
/// The feature that is the AOVs which are not averaged. They are no sums, and can be made anew.
pub(super) const CENTERS: &str = "pixel_centers";

/// The keys of a [probe](Renderer::probe), and of the build of this library that took it.
const PROBE: [&str; 2] = ["probe", "probed_by"];

/// Everything that decides a render's sums, as named values. They are kept apart so that a mismatch can be named.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Fingerprint(BTreeMap<String, String>);

impl Fingerprint {
    /// Records a value, with everything but printable ASCII escaped.
    pub fn set(&mut self, key: &str, value: impl Display) {
        self.0.insert(key.to_owned(), value.to_string().escape_default().to_string());
    }

    /// Records a value if there is one.
    pub fn set_some(&mut self, key: &'static str, value: Option<impl Display>) {
        value.into_iter().for_each(|value| self.set(key, value));
    }

    /// Records a value unless it is the `usual` one, so that a setting added later leaves older fingerprints valid.
    pub fn set_unless<T: Display + PartialEq>(&mut self, key: &'static str, value: T, usual: T) {
        self.set_some(key, (value != usual).then_some(value));
    }

    /// Records a probe. Its last bits depend on the instruction set and on the release, so a release that changes
    /// any picture must raise the package's version.
    pub fn set_probe(&mut self, probe: &str) {
        let rounding = if cfg!(target_feature = "fma") { "fused" } else { "unfused" };
        self.set(PROBE[0], probe);
        self.set(PROBE[1], format_args!("{} {} {rounding}", env!("CARGO_PKG_VERSION"), std::env::consts::ARCH));
    }

    /// Numbers as a value.
    pub fn list(numbers: &[f32]) -> String {
        numbers.iter().map(f32::to_string).collect::<Vec<_>>().join(",")
    }

    /// Bytes as a value: their XXH3 hash of 128 bits.
    pub fn digest(bytes: &[u8]) -> String {
        format!("{:032x}", twox_hash::XxHash3_128::oneshot(bytes))
    }

    pub(super) fn get(&self, key: &str) -> Option<&str> {
        self.0.get(key).map(String::as_str)
    }

    pub fn remove(&mut self, key: &str) -> Option<String> {
        self.0.remove(key)
    }

    /// The features that this one's release and `other`'s render differently, and whether they differ in anything else.
    pub(super) fn compare<'a>(&'a self, other: &'a Self) -> (Vec<&'a str>, bool) {
        let mut differing = self.differing(other);
        let is_other_build = differing.contains(&PROBE[1]);
        // These refine other keys, and older files lack them.
        let is_detail = |key: &str| key.starts_with("moved.") || key == "missing";
        differing.retain(|&key| key != PROBE[1] && (!is_detail(key) || self.get(key).and(other.get(key)).is_some()));
        let feature = |key: &&'a str| {
            key.strip_prefix(REVISED).or((is_other_build && *key == PROBE[0]).then_some("outside_types"))
        };
        let revised: Vec<_> = differing.iter().filter_map(feature).collect();
        let differs = revised.len() < differing.len();
        (revised, differs)
    }

    fn differing<'a>(&'a self, other: &'a Self) -> Vec<&'a str> {
        let keys: BTreeSet<_> = self.0.keys().chain(other.0.keys()).map(String::as_str).collect();
        keys.into_iter().filter(|key| self.get(key) != other.get(key)).collect()
    }

    /// Reads what [`Display`] wrote.
    pub(super) fn parse(text: &str) -> Option<Self> {
        let entry = |line: &str| line.split_once(' ').map(|(key, value)| (key.to_owned(), value.to_owned()));
        text.lines().map(entry).collect::<Option<_>>().map(Self)
    }

    /// In words, how this one departs from `wanted`.
    pub(super) fn departures(&self, wanted: &Self) -> String {
        // Another scene has other features, whichever release has rendered it.
        let (_, differs) = self.compare(wanted);
        let keys = self.differing(wanted).into_iter().filter(|key| !(differs && key.starts_with(REVISED)));
        // The area follows from the size and the crop.
        let keys = keys.filter(|&key| key != "area");
        let describe = |key: &str| match (key, [self, wanted].map(|side| side.get(key).unwrap_or("the default"))) {
            ("scene", _) => "the scene file differs".to_owned(),
            ("assets", _) => "a file that the scene reads differs".to_owned(),
            ("missing", _) => "other files are missing".to_owned(),
            ("defines", _) => "the values of `-D` differ; for more samples, keep them and add `--spp`".to_owned(),
            ("env", _) => "the environment image differs".to_owned(),
            ("probe", _) => "the scene's entities differ, or what its outside types do".to_owned(),
            (LONE_SAMPLE, _) => "only one of them has a single sample".to_owned(),
            _ if let Some(feature) = key.strip_prefix(REVISED) => {
                printable(&format!("their releases of raypack render {} differently", feature.replace('_', " ")))
            }
            (_, [found, wanted]) => printable(&format!("`{key}` is {found}, not {wanted}")),
        };
        keys.map(describe).collect::<Vec<_>>().join("; ")
    }
}

/// One line for each value, sorted by key.
impl Display for Fingerprint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|(key, value)| writeln!(f, "{key} {value}"))
    }
}

impl Renderer<'_> {
    /// Adds the settings, crop and layers of this render to what identifies its scene.
    pub(crate) fn fingerprint(&self, mut print: Fingerprint) -> Fingerprint {
        // Every field is named, so that a new one does not compile until it has been placed. Files on users' disks hold
        // these keys and omit these usual values: neither may change, even if a default does.
        let settings @ RenderSettings {
            size: [width, height],
            integrator,
            noise_threshold,
            seed,
            max_depth,
            filter,
            filter_scale,
            antialias,
            pixel_grid,
            background,
            background_reach,
            transparent,
            ambient_ior,
            ray_offset,
            leave_by_front,
            mend_normals,
            self_shadows,
            local_solid_angles,
            soft_shadows,
            light_size,
            clamp_bounces,
            depth_cue,
            clamp_indirect,
            strategy,
            conserve_energy,
            roulette,
            display,
            samples: _,
            output: _,
        } = &self.view.settings;
        print.set("size", format!("{width}x{height}"));
        print.set_unless("crop", self.crop.to_string(), format!("0,0,{width},{height}"));
        let layers: Vec<_> = self.layers.iter().map(|layer| layer.name).collect();
        print.set_unless("layers", layers.join(",").as_str(), "");
        print.set_unless(LONE_SAMPLE, *antialias && !settings.jitters(), false);
        print.set_some("noise_threshold", *noise_threshold);
        // Noise is measured against white, which is otherwise only a matter of display.
        print.set_unless("noise_white", noise_threshold.map_or(1.0, |_| display.white), 1.0);
        print.set_unless("integrator", integrator.name(), "path");
        print.set_unless("seed", *seed, 0);
        print.set_unless("max_depth", *max_depth, 12);
        print.set_unless("filter", filter.name(), "box");
        print.set_unless("filter_scale", *filter_scale, 1.0);
        print.set_unless("antialias", *antialias, true);
        print.set_unless("pixel_grid", pixel_grid.name(), "centers");
        print.set_unless("background", Fingerprint::list(background.color.as_slice()).as_str(), "0,0,0");
        print.set_unless("background_textured", background.texture.is_some(), false);
        print.set_unless("background_reach", background_reach.name(), "all");
        print.set_unless("transparent", *transparent, false);
        print.set_unless("ambient_ior", *ambient_ior, 1.0);
        print.set_unless("ray_offset", *ray_offset, 0.0);
        print.set_unless("leave_by_front", *leave_by_front, false);
        print.set_unless("mend_normals", *mend_normals, true);
        print.set_unless("self_shadows", *self_shadows, true);
        print.set_unless("local_solid_angles", *local_solid_angles, false);
        print.set_unless("soft_shadows", *soft_shadows, false);
        print.set_some("light_size", *light_size);
        print.set_unless("clamp_bounces", *clamp_bounces, false);
        let haze = depth_cue
            .map(|cue| [cue.color.x, cue.color.y, cue.color.z, cue.near, cue.far, cue.near_share, cue.far_share]);
        print.set_some("depth_cue", haze.map(|numbers| Fingerprint::list(&numbers)));
        print.set_some("clamp_indirect", *clamp_indirect);
        print.set_unless("strategy", strategy.name(), "both");
        print.set_unless("conserve_energy", *conserve_energy, true);
        print.set_unless("roulette", *roulette, true);
        self.mark_revisions(&mut print);
        print
    }

    fn mark_revisions(&self, print: &mut Fingerprint) {
        let (settings, mut camera) = (&self.view.settings, CameraRays::default());
        let spread = |side: u32, steps: [u32; 8]| u32x8::new(steps.map(|step| step * (side - 1) / 7));
        let pixels =
            [spread(settings.size[0], [0, 1, 2, 3, 4, 5, 6, 7]), spread(settings.size[1], [0, 5, 2, 7, 4, 1, 6, 3])];
        camera.generate_centers(self.view, std::iter::once(pixels));
        let strays = settings.jitters() || self.view.lens.aperture > 0.0 || self.is_timed();
        let centers = (strays && self.planes.iter().any(|plane| !plane.is_averaged)).then_some((CENTERS, 1));
        for (feature, revision) in self.scene.revisions(settings, &camera.rays).into_iter().chain(centers) {
            print.set(&format!("{REVISED}{feature}"), revision);
        }
    }
}
