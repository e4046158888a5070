//! Cameras, shapes, lights and materials, against values worked out on paper.

use super::*;

const MATTE: &str = "hfov 60\nmtlcolor 1 1 1  0 0 0  0 1 0 1\n";

#[test]
fn the_local_colour_sums_three_terms() {
    // The light is 60° off the normal: N·L = 0.5 and (N·H)² = 0.75.
    let scene = "hfov 60\nlight -0.8660254 0 -0.5 0 1 1 1\nmtlcolor 1 0.5 0.25 0 1 1 0.1 0.5 0.25 2\nsphere 0 0 -3 1";
    assert_color(seen(scene), [0.35, 0.3625, 0.275]);
}

#[test]
fn flat_materials_ignore_lights() {
    let lit = "hfov 60\nlight 0 0 0 1 1 1 1\n";
    assert_color(seen(&format!("{lit}mtlcolor 0.2 0.4 0.6\nsphere 0 0 -3 1")), [0.2, 0.4, 0.6]);
    assert_color(seen(&format!("{lit}mtlcolor 0.2 0.4 0.6 1 1 1 0 1 1 5\nsphere 0 0 -3 1\nunlit")), [0.2, 0.4, 0.6]);
}

#[test]
fn a_light_behind_a_sphere_still_gives_a_highlight() {
    // 120° off the normal: N·L < 0 and N·H = 0.5.
    let scene = "hfov 60\nlight -0.8660254 0 0.5 0 1\nmtlcolor 1 1 1 1 1 1 0 1 1 2\nsphere 0 0 -3 1";
    assert_color(seen(scene), [0.25; 3]);
}

#[test]
fn only_attenuated_lights_fade() {
    let lit_by = |light: &str| seen(&format!("{MATTE}{}{light}", wall(-2.0)));
    assert_color(lit_by("light 0 0 0 1 0.5"), [0.5; 3]);
    // 1 + 0.5 × 2 + 0.5 × 2² = 4.
    assert_color(lit_by("attlight 0 0 0 1  1 0.5 2  1 0.5 0.5"), [0.25, 0.125, 0.5]);
    assert_color(lit_by("attlight 0 0 0 1  1  1 0.5 0.5"), [0.25; 3]);
    assert_color(lit_by("attlight 0 0 -1 0  0.5  1 0.5 0.5"), [0.5; 3]);
    assert_color(lit_by("attspotlight 0 0 0  0 0 -1  10  1 1 1  1 0.5 0.5"), [0.25; 3]);
}

#[test]
fn a_spotlight_has_a_hard_edge_at_its_half_angle() {
    let with_angle = |angle| seen(&format!("{MATTE}{}spotlight 0 0 0  1 0 -1  {angle}  1 0.5 0", wall(-2.0)));
    assert_color(with_angle(45.1), [1.0, 0.5, 0.0]);
    assert_color(with_angle(44.9), [0.0; 3]);
}

#[test]
fn shadows_multiply_and_stop_at_the_light() {
    // The light is 45° off the normal. Each sphere counts once, and the opaque one is behind the light.
    let blockers = "light 4 0 0 1 1 1 1\nsphere 5 0 1 0.5\nmtlcolor 0 0 0 0 0 0 0 0 0 1 0.5 1.5\nsphere 1 0 -3 0.3\n\
        mtlcolor 0 0 0 0 0 0 0 0 0 1 0.2 0.6 1 1.5\nsphere 2 0 -2 0.3";
    assert_color(seen(&format!("{MATTE}{}{blockers}", wall(-4.0))), [0.282_843, 0.141_421, 0.0]);
}

#[test]
fn the_diagonal_of_a_pane_dims_a_shadow_once() {
    let pane = format!("light 0 0 2 1 1 1 1\nmtlcolor 0 0 0 0 0 0 0 0 0 1 0.5 1\n{}", wall(1.0));
    assert_color(seen(&format!("{MATTE}{}{pane}", wall(-2.0))), [0.5; 3]);
}

#[test]
fn vertex_normals_are_mixed_and_then_normalised() {
    // At the centroid the mix is (3, 0, 4) / 3.
    let face = "v -1 -1 -2\nv 1 -1 -2\nv 0 2 -2\nvn 3 0 0\nvn 0 0 2\nf 1//1 2//2 3//2\nlight 0 0 -1 0 1";
    assert_color(seen(&format!("{MATTE}{face}")), [0.8; 3]);
}

#[test]
fn curved_shapes_have_their_normals() {
    let cosine = |shape: &str| seen(&format!("{MATTE}light 0 0 -1 0 1\n{shape}"));
    // Hit at x = 1.2 and z = 0.8, where the normal is along (1.2 / 4, 0, 0.8).
    assert_color(cosine("ellipsoid -1.2 0 -5  2 3 1"), [0.936_329; 3]);
    for side in ["cylinder 0.6 -1 -5  0 7 0  1 2", "cyly 0.6 -5 1", "cylx 0.6 -5 1 -1 1", "cylx 0.6 -5 1 1 -1"] {
        assert_color(cosine(side), [0.8; 3]);
    }
    assert_color(cosine("cylz 0.5 0 1 -9 -4"), [1.0; 3]);
    assert_color(cosine("cyly 0.6 -5 1 0.1 3"), [0.0; 3]);
}

#[test]
fn depth_cueing_fades_objects_and_spares_the_background() {
    for cue in ["depthcueing 0 0 1  1 0.2  5 1", "depthcueing 0 0 1  0.2 1  1 5"] {
        let at = |z| seen(&format!("hfov 60\n{cue}\nmtlcolor 1 0.5 0\n{}", wall(z)));
        assert_color(at(-0.5), [1.0, 0.5, 0.0]);
        assert_color(at(-2.0), [0.8, 0.4, 0.2]);
        assert_color(at(-9.0), [0.2, 0.1, 0.8]);
        assert_color(seen(&format!("hfov 60\n{cue}\nbkgcolor 0 1 0")), [0.0, 1.0, 0.0]);
    }
}

#[test]
fn each_projection_has_its_window() {
    // Which pixel of 9 x 5 sees a small ball, with the outermost pixels on the window's edges.
    let pixel_of = |lines: &str, ball: &str| {
        let picture = picture(format!("{CAMERA}imsize 9 5\n{lines}\nmtlcolor 1 1 1\nsphere {ball} 0.02\n"));
        (0..45).map(|at| (at % 9, at / 9)).find(|&(x, y)| picture.pixel(x, y).x > 0.0)
    };
    assert_eq!(pixel_of("hfov 90", "2 0 -2"), Some((8, 2)));
    assert_eq!(pixel_of("fovh 90", "-1 0 -2"), Some((2, 2)));
    assert_eq!(pixel_of("vfov 90\nhfov 10", "3.6 2 -2"), Some((8, 0)));
    assert_eq!(pixel_of("fovv 90\nparallel", "0 -0.5 -7"), Some((4, 3)));
    assert_eq!(pixel_of("fovv 90\nprojection parallel", "0 -0.5 -7"), Some((4, 3)));
    assert_eq!(pixel_of("parallel 8", "3 0 -7"), Some((7, 2)));
}
