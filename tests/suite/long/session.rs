//! Whole jobs through the library, with an integrator and an AOV from outside it.

#[path = "../../../examples/custom_components/ambient_occlusion.rs"]
mod ambient_occlusion;
#[path = "../../../examples/custom_components/position.rs"]
mod position;

use raypack::prelude::*;
use raypack::session::Merge;

use super::{assert_same, studio};
use crate::support::{Folder, assert_near};

fn registry() -> Registry {
    Registry::default().integrator::<ambient_occlusion::AmbientOcclusion>("ao").aov::<position::Position>("position")
}

fn request(folder: &Folder, output: &str) -> Request {
    let mut request = Request::default();
    request.output = Some(folder.path(output));
    request
}

fn render(folder: &Folder, request: Request) -> raypack::Result<()> {
    Session::open(registry(), folder.path("s.toml"), request)?.render(&Progress::default(), |_| {})
}

#[test]
fn a_session_writes_what_the_command_does() {
    let folder = studio();
    folder.succeed("s.toml --turntable 2 --fov 30 --spp 3 -o command#.png");
    let mut request = request(&folder, "library#.png");
    (request.turntable, request.overrides.fov, request.overrides.spp) = (Some(2), Some(30.0), Some(3));
    let mut session = Session::open(Registry::default(), folder.path("s.toml"), request).unwrap();
    session.render(&Progress::default(), |_| {}).unwrap();
    assert_same(&folder, "command1.png", "library1.png");
}

#[test]
fn shards_of_an_outside_integrator_and_aov_merge_to_the_whole() {
    let folder = studio();
    for (output, shard) in [("whole.exr", None), ("1.exr", Some("1/2")), ("2.exr", Some("2/2"))] {
        let mut request = request(&folder, output);
        request.overrides.integrator = Some(registry().integrator_named("ao").unwrap());
        request.options.aovs = vec![registry().aov_named("position").unwrap()];
        request.shard = shard.map(|shard| shard.parse().unwrap());
        render(&folder, request).unwrap();
    }
    let mut merge = Merge::default();
    (merge.shards, merge.outputs) = (vec![folder.path("2.exr"), folder.path("1.exr")], vec![folder.path("merged.exr")]);
    merge.run(&Progress::default(), |_| {}).unwrap();
    assert_same(&folder, "whole.exr", "merged.exr");
}

/// A ball of radius 1 whose centre is 2 above a point hides a quarter of its cosine-weighted sky.
#[test]
fn an_outside_integrator_and_aov_give_their_values() {
    let scene = r#"render = { size = [4, 4], samples = 256, integrator = "ao" }
        entity = [
            { perspective.fov = 0.001, ao.distance = 9, transform = { translate = [3, 1, 5], look_at = [3, 0, 1] } },
            { plane = {} }, { sphere.center = [3, 2, 1] },
        ]"#;
    let (folder, mut request) = (Folder::with(&[("s.toml", scene)]), Request::default());
    request.options.aovs = vec![registry().aov_named("position").unwrap()];
    let mut session = Session::open(registry(), folder.path("s.toml"), request).unwrap();
    let picture = session.picture(0, &Progress::default()).unwrap();
    assert_near(picture.mean(), [0.75; 3], 0.01);
    let point = ["X", "Y", "Z"].map(|axis| picture.channel(&format!("position.{axis}")).unwrap()[5]);
    assert_near(point.into(), [3.0, 0.0, 1.0], 1e-3);
}

#[test]
fn a_stored_checkpoint_of_a_program_with_outside_types_opens() {
    let folder = super::stored::stored("1-probed");
    let mut request = request(&folder, "out.png");
    request.checkpoint = Some(folder.path("checkpoint"));
    render(&folder, request).unwrap();
    assert_eq!(folder.pixels("out.png").dimensions(), (8, 8));
}
