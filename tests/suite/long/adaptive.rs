use super::{assert_same, error, rays, studio};
use crate::support::Folder;

#[test]
fn an_even_sky_stops_at_the_first_check() {
    let folder = Folder::with(&[("sky.toml", "[[entity]]\nperspective = {}\n[[entity]]\nsky = { top = 1 }")]);
    assert_eq!(rays(&folder, "sky.toml --size 43x21 --spp 500 --noise-threshold 0.001", "camera"), 43 * 21 * 16);
    assert!(folder.pixels("sky.png").iter().all(|&level| level == 255));
}

#[test]
fn it_beats_uniform_sampling_that_traces_as_many_rays() {
    let folder = studio();
    let view = "s.toml --fov 70 --size 96x64";
    folder.succeed(&format!("{view} --spp 1024 --seed 1 -o truth.png"));
    let adaptive = rays(&folder, &format!("{view} --spp 512 --noise-threshold 0.005 -o adaptive.png"), "total");
    let per_sample = rays(&folder, &format!("{view} --spp 8 -o uniform.png"), "total") / 8;
    folder.succeed(&format!("{view} --spp {} -o uniform.png", adaptive.div_ceil(per_sample)));
    let [adaptive, uniform] = ["adaptive.png", "uniform.png"].map(|name| error(&folder, name, "truth.png"));
    assert!(adaptive < uniform, "errors: adaptive {adaptive}, uniform {uniform}");
}

#[test]
fn threads_pauses_and_crops_change_nothing() {
    let (folder, render) = (studio(), "s.toml --spp 80 --noise-threshold 0.02");
    folder.succeed(&format!("{render} --threads 1 -o one.png"));
    folder.succeed(&format!("{render} --threads 7 --save-every 1ms -o seven.png"));
    assert_same(&folder, "one.png", "seven.png");
    folder.succeed(&format!("{render} --crop 29,13,30,22 -o part.png"));
    assert!(
        folder.pixels("part.png") == image::imageops::crop_imm(&folder.pixels("one.png"), 29, 13, 30, 22).to_image()
    );
    folder.fail("s.toml --spp 1 --noise-threshold 0.02", 2, &["needs --spp"]);
}
