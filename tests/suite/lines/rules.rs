//! Where the three sets of rules differ, and how one is chosen.

use raypack::registry::LoadOptions;
use raypack::settings::RenderSettings;

use super::*;

/// Checks the middle pixel's red under the `vfov`, `fovv` and `course` rules.
#[track_caller]
fn assert_reds(statements: &str, expected: [f32; 3]) {
    let folder = Folder::with(&[("scene.txt", &format!("{CAMERA}hfov 60\n{statements}\n"))]);
    let reds = ["vfov", "fovv", "course"].map(|rules| {
        let mut scene = Scene::new();
        let options = LoadOptions { rules: Some(rules.to_owned()), ..LoadOptions::default() };
        scene.open(folder.path("scene.txt"), &options).unwrap();
        scene.render().unwrap().pixel(1, 1).x
    });
    assert_color(reds.into(), expected);
}

#[test]
fn the_keywords_choose_the_rules() {
    let (long, short) = ("mtlcolor 1 1 1 1 1 1 1 1 1 1 1 1", "mtlcolor 1 1 1 1 1 1 1 1 1 1");
    let conventions = |lines: String| {
        let mut scene = load(format!("{CAMERA}{lines}")).unwrap();
        let settings = scene.world.query_mut::<&RenderSettings>().into_iter().next().unwrap();
        format!("{:?} {:?} {}", settings.pixel_grid, settings.background_reach, settings.max_depth)
    };
    assert_eq!(conventions(format!("vfov 60\n{long}")), "Centers All 8");
    assert_eq!(conventions(format!("{short}\nfovv 60")), "Corners Transmitted 5");
    assert_eq!(conventions(format!("vfov 60\n{long}\n{short}")), "Corners All 5");
    assert_eq!(conventions(format!("vfov 60\nhfov 60\n{long}")), "Corners All 5");
}

#[test]
fn unknown_rules_are_refused_with_the_known_ones() {
    let run = Folder::with(&[("scene.txt", SAMPLE)]).run("render scene.txt --rules other");
    assert_ne!(run.status, Some(0));
    assert!(["vfov", "fovv", "course"].iter().all(|name| run.stderr.contains(name)), "{}", run.stderr);
}

#[test]
fn lighting_differs() {
    let (ball, from_eye) = ("sphere 0 0 -3 1", "light 0 0 -1 0");
    assert_reds(&format!("{from_eye} 4\nmtlcolor 1 1 1 0 0 0 0 0.2 0 1\n{ball}"), [0.2, 0.8, 0.8]);
    assert_reds(&format!("{from_eye} 0.25\nmtlcolor 1 1 1 1 1 1 0 1 1 1\n{ball}"), [0.5, 0.25, 0.5]);
    // N·H = 0.8, to the power of 2.5 or 2.
    assert_reds(
        &format!("light -0.96 0 -0.28 0 1\nmtlcolor 0 0 0 1 1 1 0 0 1 2.5\n{ball}"),
        [0.572_433, 0.64, 0.572_433],
    );
    let back = wall(-2.0).replace("-4 -3 -2 -1", "-1 -2 -3 -4");
    assert_reds(&format!("{from_eye} 1\nmtlcolor 1 1 1 0 0 0 0 1 0 1\n{back}"), [1.0, 0.0, 0.0]);
}

#[test]
fn reflections_differ() {
    // An index of 3 reflects a quarter head on.
    let mirror = |specular| format!("mtlcolor 0 0 0 0 0 0 0 0 {specular} 1 1 3\nsphere 0 0 -3 1");
    assert_reds(&format!("bkgcolor 1 1 1\n{}", mirror(1)), [0.25, 0.0, 0.25]);
    assert_reds(&format!("mtlcolor 1 0 0\nsphere 0 0 3 1\n{}", mirror(0)), [0.25, 0.25, 0.0]);
}

#[test]
fn only_the_vfov_rules_invert_a_low_index() {
    // At 45°, an index of 0.5 reflects totally and one of 2 lets 1 - 0.113027 through.
    let pane = format!("viewdir 1 0 -1\nmtlcolor 0 0 0 0 0 0 0 0 0 1 0 0.5\n{}mtlcolor 1 0 0\n", wall(-1.0));
    assert_reds(&(pane + &wall(-2.0)), [0.886_973, 0.0, 0.0]);
}
