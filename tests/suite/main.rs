//! Every test that uses the public API or the binary, in one executable so that it links once.

mod cli;
mod course;
mod light_transport;
mod lines;
mod long;
mod models;
mod project;
mod queries;
mod renderers;
mod support;
mod world;
