//! `raypack diff` and `raypack pixel`.

use raypack::image::{Display, Picture};

use super::{AMBIENT, LAMP, MATTE, PLAIN, SQUARE, Sketch, ball, transformations};
use crate::support::Folder;

#[track_caller]
fn assert_says(text: &str, phrases: &[&str]) {
    phrases.iter().for_each(|phrase| assert!(text.contains(phrase), "no `{phrase}` in:\n{text}"));
}

/// Two pixels are the same, one is a level off, and one is off by -3, 5 and 1.
fn two_images() -> Folder {
    Folder::with(&[
        ("a.ppm", "P3 2 2 255  0 0 0  9 9 9  200 100 50  254 255 255\n"),
        ("b.ppm", "P3 2 2 255  0 0 0  9 9 9  197 105 51  255 255 255\n"),
    ])
}

#[test]
fn diff_reports_figures_worked_out_on_paper() {
    // The squares add up to 36 over 12 numbers: the RMSE is √3, and 20 log(255 / √3) = 43.36.
    let report = two_images().succeed("diff a.ppm b.ppm").stdout;
    assert_says(
        &report,
        &["within 0     50.000%", "within 1     75.000% (1 off", "within 8     100.000%", "1.7321 levels"],
    );
    assert_says(&report, &["43.36 dB", "-0.5000 +1.2500 +0.2500", "0 1: A has 200 100 50, B has 197 105 51"]);
}

#[test]
fn diff_sets_the_exit_status_by_the_tolerance() {
    let folder = two_images();
    folder.succeed("diff a.ppm b.ppm --within 5");
    folder.succeed("diff a.ppm b.ppm --within 1 --min-agree 75");
    folder.succeed("diff a.ppm a.ppm --within 0");
    folder.fail("diff a.ppm b.ppm --within 4", 1, &["75% of the pixels are within 4, not 100%"]);
    folder.fail("diff a.ppm b.ppm --min-agree 75.1", 1, &["within 1"]);
    folder.fail("diff a.ppm b.ppm --min-agree 101", 2, &["0 to 100"]);
}

#[test]
fn the_heat_map_marks_only_pixels_that_disagree_and_never_replaces_an_input() {
    let folder = two_images();
    folder.fail("diff a.ppm b.ppm --within 1 -o heat.png", 1, &[]);
    let marked: Vec<_> = folder.pixels("heat.png").pixels().map(|pixel| pixel.0 != [0; 3]).collect();
    assert_eq!(marked, [false, false, true, false]);
    folder.fail("diff a.ppm b.ppm -o ./b.ppm", 1, &["would replace"]);
    assert!(folder.read("b.ppm").ends_with(b"255 255 255\n"));
}

#[test]
fn diff_compares_radiance_and_finds_nan() {
    let folder = two_images();
    for (name, values) in [("a.exr", [1.0, 300.0, 0.0, 0.0]), ("b.exr", [1.0, 302.0, 0.0, f32::NAN])] {
        let planes = [values.to_vec(), vec![0.0; 4], vec![0.0; 4]];
        Picture::from_planes([2, 2], planes, Display::default()).save(folder.path(name)).unwrap();
    }
    let report = folder.succeed("diff a.exr b.exr --white 255").stdout;
    assert_says(
        &report,
        &["within 1     50.000%", "within 2     75.000%", "1 1: A has 0 0 0, B has NaN", "not finite   1"],
    );
    assert_says(&folder.succeed("diff a.exr b.exr").stdout, &["within 8     50.000%"]);
    folder.fail("diff a.ppm b.exr", 1, &["b.exr holds radiance, but a.ppm holds display levels"]);
}

#[test]
fn diff_names_the_likely_cause_only_when_one_fits() {
    type Shade<'a> = &'a dyn Fn(f32, f32) -> [f32; 3];
    let right = |x: f32, y: f32| match (x - 20.0).hypot(y - 14.0) < 9.3 {
        true => [0.9, 0.2, 0.1],
        false => [0.1, 0.2 + x / 100.0, 0.1 + y / 80.0],
    };
    let (folder, random) = (Folder::with(&[]), std::cell::RefCell::new(crate::support::Random::new(1)));
    let save = |name: &str, shade: Shade| {
        let pixels: Vec<_> = (0..64 * 48).map(|at| shade((at % 64) as f32, (at / 64) as f32)).collect();
        let planes = [0, 1, 2].map(|channel| pixels.iter().map(|pixel| pixel[channel]).collect());
        let display = Display { gamma: Some(1.0), ..Display::default() };
        Picture::from_planes([64, 48], planes, display).save(folder.path(name)).unwrap();
    };
    let mistakes: [(Shade, &str); 9] = [
        (&|x, y| right(x, 47.0 - y), "flipped top to bottom"),
        (&|x, y| right(63.0 - x, y), "flipped left to right"),
        (&|x, y| right(x + 0.5, y + 0.5), "half a pixel left and up"),
        (&|x, y| right(x, y - 1.0), "one pixel down,"),
        (&|x, y| right(x, y).map(|level| level.powf(1.0 / 2.2)), "B has a gamma of 2.2"),
        (&|x, y| [2, 1, 0].map(|channel| right(x, y)[channel]), "order BGR"),
        (&|x, y| right(x, y).map(|level| level * 1.5), "factor of 1.5"),
        (&|x, y| right(x, y).map(|level| level + 0.1 * (random.borrow_mut().unit() - 0.5)), ""),
        (&|x, y| if x > 40.0 && y > 30.0 { [0.0; 3] } else { right(x, y) }, ""),
    ];
    for extension in ["png", "pfm"] {
        save(&format!("a.{extension}"), &right);
        for (mistake, cause) in mistakes {
            save(&format!("b.{extension}"), mistake);
            for (pair, wanted) in [("a.* b.*", cause), ("b.* a.*", "")] {
                let report =
                    folder.succeed(&format!("diff {}", pair.replace('*', extension))).stdout.replace("1.499", "1.5");
                assert!(
                    report.contains(wanted) && report.contains("likely cause") != cause.is_empty(),
                    "{cause}: {report}"
                );
            }
        }
    }
}

#[test]
fn diff_names_images_that_it_cannot_compare() {
    let folder = two_images();
    folder.write("small.ppm", "P3 1 1 255 0 0 0\n");
    folder.write("cut.ppm", "P3 2 2 255 0 0 0 9");
    folder.fail("diff a.ppm small.ppm", 1, &["a.ppm is 2x2", "small.ppm is 1x1"]);
    folder.fail("diff a.ppm cut.ppm", 1, &["cut.ppm"]);
    folder.fail("diff absent.png a.ppm", 1, &["absent.png"]);
}

#[test]
fn pixel_lists_hits_lights_and_fresnel_weights() {
    let hidden = LAMP.replace("id=\"1\"", "id=\"2\"").replace("3 0 4", "0 0 5");
    let sketch =
        Sketch::new(&[AMBIENT, LAMP, &hidden].concat(), &[PLAIN, MATTE].concat(), &(ball(2, 0.5, "t1") + SQUARE))
            .add("Materials", r#"<Material id="2" type="dielectric"><RefractionIndex>1.5</RefractionIndex></Material>"#)
            .add("Scene", &(transformations(&["t 0 0 2"]) + "<ShadowRayEpsilon>0</ShadowRayEpsilon>"))
            .deep(2);
    let folder = Folder::with(&[("a.xml", &sketch.0)]);
    // 0.96² × (100 + 80) = 165.888.
    assert_says(
        &folder.succeed("pixel a.xml 0 0").stdout,
        &[
            "radiance (165.888 165.888 165.888), shown as 165 165 165",
            "\ncamera ray from (0 0 4) along (0 0 -1)\n  hits the front of `Sphere 1` at distance 1.5\n",
            "\n  reflected ray, depth 1, weight (0.04 0.04 0.04)",
            "\n    hits nothing",
            "\n    hits the back of `Sphere 1`",
            "\n    transmitted ray, depth 2, weight (0.96 0.96 0.96)",
            "\n      `PointLight 1` adds (80 80 80)",
            "\n      `PointLight 2` is blocked, and would add (100 100 100)",
            "\n      returns (180 180 180)",
        ],
    );
    folder.fail("pixel a.xml 1 0", 2, &["outside the picture of 1 x 1"]);
    folder.fail("pixel a.xml 0 0 --sample 1", 2, &["below 1"]);
    assert_eq!(folder.names(), ["a.xml"]);
}

#[test]
fn pixel_follows_one_sample_of_a_path() {
    let folder = Folder::with(&[("a.xml", &Sketch::new(LAMP, MATTE, SQUARE).0)]);
    let report = folder.succeed("pixel a.xml 0 0 --integrator path --spp 4 --sample 3").stdout;
    assert_says(&report, &["mean of 4 samples, of which this is number 3", "`Mesh 1`", "a random light adds"]);
}
