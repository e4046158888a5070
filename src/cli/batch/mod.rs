//! The `batch` command: one picture of each model in some folders.

mod args;
mod command;
mod listing;
mod supervisor;
mod worker;

pub(super) use args::BatchArgs;
pub(super) use command::{Isolation, run};
