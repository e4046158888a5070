use super::{EVERYTHING, assert_same, error, render_shards, studio, survives_kills};
use crate::support::Folder;

#[test]
fn a_library_that_does_not_load_is_reported_before_rendering() {
    let folder = studio();
    for name in ["libOpenImageDenoise.so.2", "libOpenImageDenoise.2.dylib", "OpenImageDenoise.dll"] {
        folder.write(&format!("broken/{name}"), "not a library");
    }
    let run = folder.command("s.toml --denoise --spp 1000000").env("OIDN_DIR", folder.path("broken")).output().unwrap();
    let message = String::from_utf8_lossy(&run.stderr);
    assert!(run.status.code() == Some(1) && message.contains("openimagedenoise") && message.contains("OIDN_DIR"));
    assert_eq!(folder.names(), ["broken", "floor.ppm", "s.toml"]);
}

#[test]
fn shards_carry_guides_without_the_library() {
    let folder = studio();
    folder.succeed(&format!("merge {} --no-denoise -o merged.exr", render_shards(&folder, "--denoise", 2)));
    folder.succeed("s.toml -o whole.exr");
    assert_same(&folder, "merged.exr", "whole.exr");
    folder.fail(&format!("merge {} --denoise -o merged.exr", render_shards(&folder, "", 2)), 2, &["guides"]);
}

#[test]
#[ignore = "needs Open Image Denoise: set OIDN_DIR"]
fn sixteen_denoised_samples_beat_128_plain_ones() {
    let folder = Folder::with(&[("box.toml", include_str!("../../../benches/long/box.toml"))]);
    folder.succeed("box.toml --size 128x128 --spp 1024 --seed 1 -o truth.png");
    // One seed's error varies by as much as the two differ.
    let mean_error = |flags: &str| {
        let errors = [0, 2, 3, 4].map(|seed| {
            folder.succeed(&format!("box.toml --size 128x128 --seed {seed} {flags} -o own.png"));
            error(&folder, "own.png", "truth.png")
        });
        errors.iter().sum::<f64>() / 4.0
    };
    let [denoised, plain] = ["--spp 16 --denoise", "--spp 128"].map(mean_error);
    assert!(denoised < plain, "errors: denoised {denoised}, plain {plain}");
}

#[test]
#[ignore = "needs Open Image Denoise: set OIDN_DIR"]
fn shards_and_threads_change_nothing() {
    let (folder, flags) = (studio(), format!("{EVERYTHING} --denoise"));
    folder.succeed(&format!("s.toml {flags} --threads 1 -o whole.png"));
    folder.succeed(&format!("merge {} --threads 3 -o merged.png", render_shards(&folder, &flags, 3)));
    assert_same(&folder, "merged.png", "whole.png");
    folder.succeed(&format!("s.toml {EVERYTHING} -o noisy.png"));
    assert!(folder.pixels("noisy.png") != folder.pixels("whole.png"));
    assert!(!folder.path("whole-normal.png").exists() && folder.path("whole-albedo.png").exists());
}

#[test]
#[ignore = "needs Open Image Denoise: set OIDN_DIR"]
fn twenty_kills_change_nothing() {
    survives_kills(&studio(), "--denoise");
}
