//! The command line. Hand [`main`] your own [`Registry`](crate::Registry) to get every command with your types included.

mod args;
mod batch;
mod bench;
mod check;
mod commands;
mod diff;
mod long;
mod merge;
mod meter;
mod pixel;
mod render;
mod signals;
mod slurm;
mod stats;
mod terminal;
mod types;
mod values;
mod watch;

pub use commands::{main, run};
