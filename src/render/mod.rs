//! From a [`FlatScene`](crate::flat::FlatScene) to pixels: tiles, the film, AOVs, checkpoints and shards.
//!
//! A pixel's value depends only on the scene, the view and its number of samples. Threads, crops, schedules and the
//! order of passes never change it.

mod adaptive;
mod aov;
mod aov_pass;
mod catcher;
mod checkpoint;
mod explain;
mod exposure;
mod film;
mod fingerprint;
mod probe;
mod progress;
mod record;
mod renderer;
mod rows;
mod shard;
mod shard_file;
mod tile;
mod worker;

pub use aov::{Aov, AovKind, AovShader};
pub use film::Film;
pub use progress::Progress;
pub use renderer::{RenderOptions, Renderer};
pub use shard::Shard;
pub use tile::Rect;

pub use crate::integrator::{LightShare, PointHit, Step};
pub use crate::transport::RayCounts;
pub(crate) use aov::is_layer_name;
pub(crate) use fingerprint::Fingerprint;
#[cfg(feature = "cli")]
pub(crate) use progress::lock;
pub(crate) use record::{Ending, Finish, Record};
pub(crate) use shard_file::ShardFile;
