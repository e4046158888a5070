//! The scene formats. Each translates a file's conventions into components and settings, and only spawns entities.

mod course;
mod json;
mod lines;
pub mod models;
pub(crate) mod native;
mod plain;
mod renderers;
mod words;
mod xml;

use crate::registry::Registry;

/// All built-in types and formats.
impl Default for Registry {
    fn default() -> Self {
        [lines::register, course::register, renderers::register, models::register, native::register]
            .iter()
            .fold(Self::with_builtin_types(), |all, add| add(all))
            .into_built_in()
    }
}
