//! What a camera is aimed at.

use super::{FlatScene, View};
use crate::math::{Ray8, Vec3};
use crate::query::Schedule;

impl View {
    /// How far away the thing in the middle of the picture is.
    fn distance_ahead(&self, scene: &FlatScene) -> Option<f32> {
        let (rays, mut hits) = (Ray8::pack(&[(self.transform.translation, self.forward().normalized())]), Vec::new());
        scene.closest_hits(&rays, &mut hits, Schedule::Auto, None);
        hits[0].found().any().then(|| hits[0].t.to_array()[0])
    }

    /// The point that it is taken to be about: its target, or as near the scene's middle as its axis comes, unless it
    /// stands in the middle or that lies far beyond what it sees.
    pub fn subject(&self, scene: &FlatScene) -> Vec3 {
        self.target.unwrap_or_else(|| {
            let (eye, forward, bounds) = (self.transform.translation, self.forward().normalized(), scene.bounds());
            let (middle, seen) = ((bounds.center() - eye).dot(forward), self.distance_ahead(scene));
            let is_outside = middle > bounds.size().mag() / 2.0;
            let plausible =
                middle > 0.0 && seen.is_none_or(|seen| middle < 2.0 * seen && (is_outside || middle > 0.5 * seen));
            eye + forward * if plausible { middle } else { seen.unwrap_or(1.0) }
        })
    }

    /// The [`Lens::focus`](crate::camera::Lens::focus) for what the middle of the picture shows, or else for the subject.
    pub fn autofocus(&self, scene: &FlatScene) -> f32 {
        let to_subject = || (self.subject(scene) - self.transform.translation).mag();
        self.distance_ahead(scene).unwrap_or_else(to_subject) / self.forward().mag()
    }
}
