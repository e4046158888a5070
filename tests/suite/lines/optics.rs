//! Glass, soft shadows and depth of field, against values worked out on paper.

use super::*;

/// Clear glass with no colour of its own. With ks = 0 it reflects nothing under the course rules.
fn glass(index: f32) -> String {
    format!("mtlcolor 0 0 0  0 0 0  0 0 0 1  0 {index}\n")
}

/// Two walls whose fronts face outwards.
fn slab(near: f32, far: f32) -> String {
    wall(near) + &wall(far).replace("f -4 -3 -2 -1", "f -1 -2 -3 -4")
}

#[test]
fn nested_balls_reflect_by_the_indices_on_both_sides() {
    let balls = format!("hfov 60\n{}sphere 0 0 -5 2\n{}sphere 0 0 -5 1\n", glass(1.5), glass(2.0));
    // (1 - (0.5 / 2.5)²)² × (1 - (0.5 / 3.5)²)²
    assert_color(seen(&format!("{balls}bkgcolor 1 1 1")), [0.884_368; 3]);
    // In a medium like its own, the outer ball is not there.
    assert_color(seen(&format!("{balls}bkgcolor 1 1 1 1.5")), [0.959_600; 3]);
}

#[test]
fn nested_slabs_bend_light_by_snells_law() {
    // At 45°, the slopes are 0.53452 in the outer slab and 0.37796 in the inner one, so at z = -5 the ray is at
    // x = 1 + 2 × 0.53452 + 0.37796 + 1. The four surfaces reflect 0.042069, 0.020431, 0.020409 and 0.040022.
    let slabs = glass(1.5) + &slab(-1.0, -4.0) + &glass(2.0) + &slab(-2.0, -3.0);
    let scene = format!("viewdir 1 0 -1\nhfov 60\n{slabs}mtlcolor 1 0 0\nsphere 3.44701 0 -5 0.005");
    assert_color(seen(&scene), [0.882_42, 0.0, 0.0]);
}

#[test]
fn a_prism_reflects_totally_past_the_critical_angle() {
    // The ray enters head on, meets the long side at 45°, and leaves head on towards a red ball.
    let through_prism = |index| {
        let prism = "v -1 -1 -2\nv 1 -1 -2\nv 1 -1 -4\nv -1 2 -2\nv 1 2 -2\nv 1 2 -4\nf 1 2 5 4\nf 2 3 6 5\nf 3 1 4 6";
        seen(&format!("vfov 60\n{}{prism}\nmtlcolor 1 0 0 0 0 0 1 0 0 1 1 1\nsphere 5 0 -3 1", glass(index)))
    };
    // 0.96² × (1 + 0.04²), with one more round trip inside.
    assert_color(through_prism(1.5), [0.923_075, 0.0, 0.0]);
    // The critical angle is now 50.3°, which leaves F = 0.019132 between two passes of 0.982987.
    assert_color(through_prism(1.3), [0.018_487, 0.0, 0.0]);
}

#[test]
fn glass_absorbs_over_the_length_inside() {
    let scene = "hfov 60\nbkgcolor 1 1 1\nmtlcolor 0 0 0  0 0 0  0 0 0 1  0 1 0.5\nsphere 0 0 -3 1";
    assert_color(seen(scene), [(-1.0_f32).exp(); 3]);
}

#[test]
fn opacity_and_bounces_limit_what_comes_through() {
    let panes = format!("hfov 60\nbkgcolor 1 1 1\nmtlcolor 1 0 0  0 0 0  0.1 0 0 1  0.5 1\n{}", slab(-1.0, -2.0));
    assert_color(seen(&panes), [0.4, 0.25, 0.25]);
    assert_color(seen(&format!("{panes}bounces 1")), [0.15, 0.0, 0.0]);
}

#[test]
fn a_penumbra_is_as_wide_as_the_light_looks() {
    // A light of side 1 is 10 from the wall, and an edge half way to it. So the lit share at x is 0.5 + x,
    // and the penumbra ends at 0.5 / 0.9, because the light's nearest side is at 9.5.
    let edge = "v -9 -9 4\nv 0 -9 4\nv 0 9 4\nv -9 9 4\nf -4 -3 -2 -1";
    let scene = format!("{CAMERA}imsize 17 3\nparallel 1.6\nlight 0 0 9 1 1\nmtlcolor 1 1 1 0 0 0 0 1 0 1\n");
    let scene = format!("{scene}{}{edge}\n", wall(-1.0));
    let (hard, soft) = (picture(&scene), picture(format!("{scene}softshadow\nsamples 1024\n")));
    for (column, share) in [(1, 0.0), (5, 0.2), (8, 0.5), (11, 0.8), (15, 1.0)] {
        assert!((soft.pixel(column, 1).x - share).abs() < 0.02, "column {column}: {:?}", soft.pixel(column, 1));
    }
    assert!(hard.pixel(7, 1).x == 0.0 && hard.pixel(9, 1).x > 0.99);
}

#[test]
fn the_circle_of_confusion_follows_the_lens() {
    // An edge at distance 1, with 0.005 of its plane to a pixel.
    let edge = "imsize 21 3\nhfov 5.7248\nmtlcolor 1 1 1\nv 0 -9 -1\nv 9 -9 -1\nv 9 9 -1\nv 0 9 -1\nf 1 2 3 4";
    let check = |viewdist: &str, flags: &str, expected: [f32; 4]| {
        let folder = Folder::with(&[("edge.txt", &format!("{CAMERA}{edge}\nsamples 1024\n{viewdist}\n"))]);
        folder.succeed(&format!("edge.txt out.png {flags}"));
        let found = [3, 8, 12, 17].map(|column| f32::from(folder.pixels("out.png")[(column, 1)][0]) / 255.0);
        assert!(found.iter().zip(expected).all(|(found, expected)| (found - expected).abs() < 0.02), "{found:?}");
    };
    // A lens of diameter 0.0866 focused at d blurs it by a disc of radius 0.0433 × (1 - 1 / d): 5.77 pixels at 3, and
    // 2.89 at 1.5. The edge cuts 28.4% and 9.7% off those discs when it is 2 pixels from their middle.
    check("", "0 1", [0.0, 0.284, 0.716, 1.0]);
    check("viewdist 1.5", "0 1", [0.0, 0.097, 0.903, 1.0]);
    check("viewdist 1", "0 1", [0.0, 0.0, 1.0, 1.0]);
    check("viewdist 3", "0 0", [0.0, 0.0, 1.0, 1.0]);
}
