//! raypack's command line, with seven types of our own. With no arguments it renders `scene.toml`.
//!
//! ```sh
//! cargo run --release --example custom_components
//! cargo run --release --example custom_components -- types torus
//! ```

mod ambient_occlusion;
mod position;
mod ring_light;
mod spin;
mod stripes;
mod torus;
mod velvet;

use raypack::registry::{Registry, Stage};

fn main() -> std::process::ExitCode {
    let registry = Registry::default()
        .shape::<torus::Torus>("torus")
        .material::<velvet::Velvet>("velvet")
        .texture::<stripes::Stripes>("stripes")
        .light::<ring_light::RingLight>("ring_light")
        .integrator::<ambient_occlusion::AmbientOcclusion>("ambient_occlusion")
        .aov::<position::Position>("position")
        .component::<spin::Spin>("spin")
        .system(Stage::Animate, spin::spin);
    if std::env::args_os().len() > 1 {
        return raypack::cli::main(registry);
    }
    let scene = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/custom_components/scene.toml");
    raypack::cli::run(registry, ["custom_components", scene, "-o", "custom_components.png"])
}
