//! A camera in its place, and what it is aimed at.

use std::sync::Arc;

use super::FlatScene;
use crate::camera::{Camera, Lens};
use crate::math::{Ray8, Transform, Vec3};
use crate::query::Schedule;
use crate::settings::RenderSettings;

/// One camera with everything that decides its picture.
#[derive(Clone)]
pub struct View {
    /// The entity's name, or its number among the cameras, from 1.
    pub name: String,
    /// The projection.
    pub camera: Arc<dyn Camera>,
    /// From the camera's space to the world.
    pub transform: Transform,
    /// How far it moves while the shutter is open.
    pub motion: Vec3,
    /// The point that the scene aims it at, if the scene names one.
    pub target: Option<Vec3>,
    /// Depth of field, in the camera's space.
    pub lens: Lens,
    /// Size, samples and the rest.
    pub settings: RenderSettings,
}

impl View {
    /// One unit of the camera's space along the view.
    pub fn forward(&self) -> Vec3 {
        self.transform.vector(-Vec3::unit_z())
    }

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

    /// The [`Lens::focus`] for what the middle of the picture shows, or else for the subject.
    pub fn autofocus(&self, scene: &FlatScene) -> f32 {
        let to_subject = || (self.subject(scene) - self.transform.translation).mag();
        self.distance_ahead(scene).unwrap_or_else(to_subject) / self.forward().mag()
    }
}
