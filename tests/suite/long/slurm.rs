//! The scripts that `slurm` writes, run by a plain shell. `tests/slurm/run` puts them through a real cluster.

use std::path::Path;
use std::process::Command;

use super::{SCENE, SECOND_CAMERA, assert_same, studio};
use crate::support::Folder;

/// Runs a script as one task, from another folder, and says whether it succeeded.
fn run_task(folder: &Folder, script: &str, task: u32) -> bool {
    let mut shell = Command::new("sh");
    shell.arg(folder.path(script)).env("SLURM_ARRAY_TASK_ID", task.to_string());
    shell.current_dir(folder.path(script).parent().unwrap()).output().unwrap().status.success()
}

fn names(folder: &Path) -> Vec<String> {
    let mut names: Vec<_> =
        folder.read_dir().unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn odd_names_stay_text() {
    let (folder, scene, output) = (studio(), "it's $(touch a) `touch b`\r\n#SBATCH %j *.toml", "out $HOME; \"x\"\\");
    folder.write(scene, format!("{SCENE}{}", SECOND_CAMERA.replace("side", "'$(touch c)' &")));
    let run = |command: &str, output| {
        assert!(folder.command(command).args([scene, "-q", "-o", output]).output().unwrap().status.success());
    };
    run("render", "whole");
    run("slurm --tasks 3 --dry-run", output);
    let images = names(&folder.path("whole"));
    let work = format!("{output}/{}", names(&folder.path(output))[0]);
    assert!((1..=3).all(|task| run_task(&folder, &format!("{work}/render.sh"), task)));
    assert!(run_task(&folder, &format!("{work}/merge.sh"), 0));

    assert_eq!(images.len(), 2);
    images.iter().for_each(|name| assert_same(&folder, &format!("whole/{name}"), &format!("{output}/{name}")));
    assert_eq!(folder.names(), ["floor.ppm", scene, output, "s.toml", "whole"]);
    assert_eq!(names(&folder.path(&work)), ["merge.sh", "render.sh"]);
}

#[test]
fn a_failed_task_fails_the_merge_and_loses_nothing() {
    let folder = studio();
    let commands = folder.succeed("slurm --tasks 2 --cpus 4 --sbatch=--partition=long --dry-run s.toml").stdout;
    let [array, merge] = commands.lines().collect::<Vec<_>>()[..] else { panic!("{commands}") };
    assert!(
        ["--array=1-2", "--requeue", "--cpus-per-task=4", "--partition=long"].iter().all(|flag| array.contains(flag))
    );
    assert!(merge.contains("--dependency=afterany:") && merge.contains("--partition=long"));
    assert!(run_task(&folder, "s.png.slurm/render.sh", 1) && !run_task(&folder, "s.png.slurm/merge.sh", 0));
    assert!(folder.path("s.png.slurm/shard-1-1.exr").exists() && !folder.path("s.png").exists());
}

#[test]
fn frames_need_no_merging() {
    let folder = studio();
    assert_eq!(folder.succeed("slurm --tasks 2 --dry-run s.toml --frames 0..2 -o ##.png").stdout.lines().count(), 1);
    assert!((1..=2).all(|task| run_task(&folder, "00.png.slurm/render.sh", task)));
    assert_eq!(folder.names(), ["00.png", "00.png.slurm", "01.png", "02.png", "floor.ppm", "s.toml"]);
}

#[test]
fn mistakes_show_before_submitting() {
    let folder = studio();
    folder.fail("slurm --tasks 2 --dry-run gone.toml", 1, &["gone.toml"]);
    folder.fail("slurm --tasks 2 --dry-run s.toml --spp 0", 2, &["--spp"]);
    folder.fail("slurm --tasks 2 --dry-run s.toml --shard 1/2", 2, &["itself"]);
    folder.fail("slurm --tasks 2 --dry-run s.toml -o floor.ppm", 1, &["which belongs to the scene"]);
    folder.fail("slurm --tasks 2 --dry-run --keep s.toml --frames 0..1", 2, &["--keep needs a single frame"]);
    assert_eq!(folder.names(), ["floor.ppm", "s.toml"]);
    let run = folder.command("slurm --tasks 2 s.toml").env("PATH", folder.path("none")).output().unwrap();
    assert!(run.status.code() == Some(1) && String::from_utf8_lossy(&run.stderr).contains("cannot run sbatch"));
}
