//! A data-oriented CPU ray tracer. Meshes, spheres, lights, cameras and materials are components in a [`hecs`] world.
//! Systems flatten them into packed arrays and 8-wide trees, and rays go through those in packets of eight.
//!
//! ```
//! use raypack::prelude::*;
//!
//! let mut scene = Scene::new();
//! scene.world.spawn((Sphere::new([0.0, 1.0, 0.0], 1.0), Metal::new([0.9, 0.6, 0.2], 0.3)));
//! scene.world.spawn((Plane::default(), Diffuse::new(0.5)));
//! scene.world.spawn((Sky::default(),));
//! let place = Transform::looking_at([0.0, 2.0, 6.0], [0.0, 1.0, 0.0]);
//! scene.world.spawn((Perspective::new(30.0), place, RenderSettings::path([96, 64], 16)));
//!
//! let picture = scene.render()?;
//! let gold = picture.pixel(48, 26);
//! assert!(gold.x > gold.z);
//! # Ok::<(), raypack::Error>(())
//! ```
//!
//! | To | Start at |
//! |---|---|
//! | load, build, animate and render scenes | [`Scene`] |
//! | run whole jobs, with passes, checkpoints, shards and files | [`session`] |
//! | trace your own rays against your own triangles | [`query`] |
//! | add shapes, materials, textures, lights, cameras, integrators, AOVs, systems and formats | [`Registry`] |

// One paragraph is one layer. A module uses only those of earlier paragraphs, and a test holds it to that.

pub mod diagnostic;
pub mod simd;

mod files;
pub mod math;

pub mod params;
pub mod sampling;
pub mod spectrum;

mod bvh;
pub mod image;

pub mod camera;
mod denoise;
pub mod shape;

pub mod texture;

pub mod light;
pub mod medium;
pub mod query;
pub mod settings;

mod geometry;
pub mod material;

pub mod flat;

pub mod transport;

pub mod integrator;

pub mod render;
pub mod scene;
#[doc(hidden)] // For the benchmarks.
pub mod workload;

mod flatten;

pub mod registry;

pub mod formats;

mod engine;

pub mod session;

pub mod testing;

#[cfg(feature = "cli")]
pub mod cli;

pub use diagnostic::{Error, Result};
pub use engine::{Identity, Scene};
pub use flatten::Work;
pub use hecs;
pub use registry::Registry;

/// Runs the manual's examples as tests.
#[cfg(doctest)]
#[doc = include_str!("../docs/library.md")]
struct Manual;

/// What building and rendering a scene in code usually needs.
pub mod prelude {
    pub use crate::camera::{Lens, Orthographic, Perspective};
    pub use crate::image::{Display, Picture, ToneMap};
    pub use crate::light::{
        AmbientLight, Daylight, DirectionalLight, Emissive, EnvironmentMap, PanelLight, PointLight, Sky, SpotLight,
        Studio,
    };
    pub use crate::material::{
        Coat, CoatedMetal, ComplexIndex, Conductor, Dielectric, Diffuse, FuzzyMetal, Glass, Metal, Microfacets, Pbr,
        Phong, Plastic, Translucent, Unlit,
    };
    pub use crate::math::{Transform, Vec2, Vec3};
    pub use crate::render::{Progress, RenderOptions, Renderer};
    pub use crate::scene::{
        Animation, Attributes, Dynamic, Ease, Entity, Hidden, Keyframes, MaterialRef, MeshRef, Motion, Name, Parent,
        Time, Visibility, World,
    };
    pub use crate::session::{Request, Session};
    pub use crate::settings::{Integrator, RenderSettings};
    pub use crate::shape::{Cylinder, Disk, Dome, Mesh, Plane, Sphere, Tube};
    pub use crate::texture::{AttributeRef, AttributeTexture, Checker, ImageTexture, Noise, Paint};
    pub use crate::{Registry, Scene};
}
