//! Every test that uses the public API or the binary, in one executable so that it links once.

mod course;
mod lines;
mod models;
mod queries;
mod support;
