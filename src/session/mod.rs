//! A whole job, as the `render` command does it: frames, cameras, passes, time limits, checkpoints, shards, denoising
//! and files.

mod cameras;
mod event;
mod finish;
mod job;
mod layers;
mod merge;
mod movie;
mod orbit;
mod origin;
mod outputs;
mod overrides;
mod passes;
mod pinhole;
mod plan;
mod poses;
mod request;
mod run;
mod staging;
mod store;
mod tally;

pub use event::Event;
pub use merge::Merge;
pub use overrides::Overrides;
pub use request::Request;
pub use run::Session;

#[cfg(feature = "cli")]
pub(crate) use {
    layers::{from_colors, heat},
    outputs::{check_formats, check_names, create_folder},
    plan::prefixed,
    store::is_piped,
};
