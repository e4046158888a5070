//! What the names in a scene file mean, and which systems run. Built-in and outside types enter by the same methods.

mod assets;
mod builtin;
mod copying;
mod files;
mod finder;
mod format;
mod interface;
mod loading;
mod origin;
mod register;
mod types;

pub use files::FileResolver;
pub use interface::{Format, LoadOptions, Loaded, Loading, Playback, Registry, SceneFile, SystemResult};
pub use types::{Kind, Stage, Type};

pub(crate) use finder::Finder;
