//! Materials, against values worked out on paper.

use std::f32::consts::PI;

use super::{AMBIENT, LAMP, MATTE, PLAIN, SQUARE, Sketch, ball, transformations};

const HALF_MIRROR: &str = "<MirrorReflectance>0.5 0.5 0.5</MirrorReflectance>";

/// Under [`LAMP`] the squared cosine of the half vector is (1 + 0.8) / 2 = 0.9.
fn glossy() -> Sketch {
    let material = "<AmbientReflectance>0.5 0.5 0.5</AmbientReflectance><DiffuseReflectance>1 0.5 0</DiffuseReflectance>\
        <SpecularReflectance>0.5 0.5 0.5</SpecularReflectance><PhongExponent>2</PhongExponent>";
    Sketch::new(&format!("<AmbientLight>10 20 30</AmbientLight>{LAMP}"), material, SQUARE)
}

/// The square, and a copy of it that faces it from behind the camera.
fn facing_walls(material: &str, far_material: u32) -> Sketch {
    let far = format!(
        r#"<MeshInstance id="2" baseMeshId="1"><Material>{far_material}</Material><Transformations>r1 t2</Transformations></MeshInstance>"#
    );
    Sketch::new(AMBIENT, material, &(SQUARE.to_owned() + &far))
        .add("Materials", &format!(r#"<Material id="2">{PLAIN}</Material>"#))
        .add("Scene", &transformations(&["r 180 0 1 0", "t 0 0 8"]))
}

fn typed(sketch: &Sketch, kind: &str) -> Sketch {
    sketch.with(r#"<Material id="1""#, &format!(r#"<Material id="1" type="{kind}""#))
}

#[test]
fn ambient_diffuse_and_highlight_add_up() {
    glossy().shows([5.0 + 80.0 + 45.0, 10.0 + 40.0 + 45.0, 15.0 + 45.0], 0.01);
}

#[test]
fn only_what_is_nearer_than_the_light_casts_a_shadow() {
    let with_ball = |at| glossy().add("Objects", &ball(1, 0.3, "t1")).add("Scene", &transformations(&[at]));
    with_ball("t 1.5 0 2").shows([5.0, 10.0, 15.0], 0.01);
    with_ball("t 6 0 8").shows([130.0, 95.0, 60.0], 0.01);
}

#[test]
fn back_faces_are_drawn_but_not_turned_to_the_viewer() {
    glossy().with("1 2 3  1 3 4", "1 3 2  1 4 3").shows([5.0, 10.0, 15.0], 0.01);
}

#[test]
fn degamma_raises_the_colours() {
    let half = 0.5_f32.powf(2.2);
    let wanted = [10.0 * half + 80.0, 20.0 * half + 80.0 * half, 30.0 * half].map(|sum| sum + 90.0 * half);
    glossy().with("<Material id", r#"<Material degamma="true" id"#).shows(wanted, 0.01);
}

#[test]
fn the_five_brdfs_follow_their_formulas() {
    // The mirror lobe is 0.8² and the half-vector lobe 0.9. An index of 2 reflects 0.111522 at a cosine of √0.9.
    let (fresnel, facets) = (0.111_522, 100.0 * 0.5 * 1.8 / 4.0);
    for (tag, attribute, wanted) in [
        ("OriginalPhong", "", 80.0 + 32.0),
        ("OriginalBlinnPhong", "", 80.0 + 45.0),
        ("ModifiedPhong", "", 80.0 * 1.32),
        ("ModifiedBlinnPhong", "", 80.0 * 1.45),
        ("ModifiedPhong", r#"normalized="true""#, 80.0 * (1.0 + 0.32 * 2.0) / PI),
        ("ModifiedBlinnPhong", r#"normalized="true""#, 80.0 * (1.0 + 0.45 * 1.25) / PI),
        ("TorranceSparrow", "", (80.0 + facets * fresnel) / PI),
        ("TorranceSparrow", r#"kdfresnel="true""#, (80.0 * (1.0 - fresnel) + facets * fresnel) / PI),
    ] {
        let material = "<SpecularReflectance>0.5 0.5 0.5</SpecularReflectance><RefractionIndex>2</RefractionIndex>";
        Sketch::new(LAMP, &(MATTE.to_owned() + material), SQUARE)
            .with("<Material id", r#"<Material BRDF="7" id"#)
            .add("Scene", &format!(r#"<BRDFs><{tag} id="7" {attribute}><Exponent>2</Exponent></{tag}></BRDFs>"#))
            .shows([wanted; 3], 0.01);
    }
}

#[test]
fn mirrors_bounce_as_often_as_the_depth_allows() {
    let mirrors = typed(&facing_walls(&(PLAIN.to_owned() + HALF_MIRROR), 1), "mirror");
    for (depth, wanted) in [(0, 100.0), (1, 150.0), (2, 175.0), (3, 187.5)] {
        mirrors.deep(depth).shows([wanted; 3], 0.01);
    }
    mirrors.shows([200.0 - 100.0 / 64.0; 3], 0.01);
}

#[test]
fn only_camera_rays_see_the_background() {
    let blue =
        |objects| Sketch::new("", HALF_MIRROR, objects).add("Scene", "<BackgroundColor>1 2 99.5</BackgroundColor>");
    blue("").shows([1.0, 2.0, 99.5], 0.0);
    typed(&blue(SQUARE), "mirror").shows([0.0; 3], 0.0);
}

#[test]
fn a_ray_off_the_back_of_a_mirror_hits_its_front() {
    let back = Sketch::new(AMBIENT, &(PLAIN.to_owned() + HALF_MIRROR), SQUARE).with("1 2 3  1 3 4", "1 3 2  1 4 3");
    typed(&back, "mirror").shows([150.0; 3], 0.01);
}

#[test]
fn a_mirror_colour_without_a_type_reflects_only_in_old_files() {
    let untyped = facing_walls(HALF_MIRROR, 2);
    let recent = untyped.with("<Mesh id", r#"<Mesh shadingMode="flat" id"#);
    let to_ppm = recent.add("Camera", "<ImageName>a.ppm</ImageName>");
    untyped.shows([50.0; 3], 0.01);
    recent.shows([0.0; 3], 0.0);
    to_ppm.shows([50.0; 3], 0.01);
    to_ppm.add("Materials", r#"<Material id="3" type="mirror"/>"#).shows([0.0; 3], 0.0);
}

#[test]
fn a_conductor_reflects_by_its_fresnel_term() {
    // Head on, ((n - 1)² + k²) / ((n + 1)² + k²) = 4 / 8.
    let metal = "<MirrorReflectance>1 0.5 0</MirrorReflectance>\
        <RefractionIndex>1</RefractionIndex><AbsorptionIndex>2</AbsorptionIndex>";
    typed(&facing_walls(metal, 2), "conductor").shows([50.0, 25.0, 0.0], 0.01);
}

/// The square, seen through two units of glass.
fn behind_glass(attribute: &str, fading: &str) -> Sketch {
    let glass = format!(r#"<Material id="2" {attribute}><RefractionIndex>1.5</RefractionIndex>{fading}</Material>"#);
    Sketch::new(AMBIENT, PLAIN, &(SQUARE.to_owned() + &ball(2, 1.0, "t1")))
        .add("Materials", &glass)
        .add("Scene", &transformations(&["t 0 0 2"]))
}

#[test]
fn glass_passes_96_percent_at_each_face_and_absorbs_in_between() {
    let clear = 100.0 * 0.96 * 0.96;
    let new = behind_glass(r#"type="dielectric""#, "<AbsorptionCoefficient>0 0.5 1</AbsorptionCoefficient>");
    new.deep(1).shows([0.0; 3], 0.0);
    new.deep(2).shows([0.0, -1.0, -2.0_f32].map(|power| clear * power.exp()), 0.05);
    behind_glass("", "<Transparency>1 0.5 0</Transparency>").deep(2).shows([clear, clear / 4.0, 0.0], 0.05);
}

#[test]
fn glass_is_shaded_only_on_entering() {
    behind_glass(r#"type="dielectric""#, PLAIN).deep(1).shows([100.0; 3], 0.01);
}

#[test]
fn glass_a_thousand_bounces_deep_ends_with_the_sum_of_the_series() {
    // All rays together pass (1 - F) / (1 + F) of the light.
    let deep = behind_glass(r#"type="dielectric""#, "").deep(1000).sized(33).render();
    crate::support::assert_near(deep.pixel(16, 16), [100.0 * 0.96 / 1.04; 3], 0.05);
}

#[test]
fn roughness_spreads_reflections_over_a_square() {
    // Eight units away the square is 8 wide, of which the far wall covers a quarter.
    let rough = facing_walls(&(HALF_MIRROR.to_owned() + "<Roughness>1</Roughness>"), 2);
    typed(&rough, "mirror").with("-1 1 -1 1", "-1e-3 1e-3 -1e-3 1e-3").sampled(1024).shows([12.5; 3], 0.5);
}
