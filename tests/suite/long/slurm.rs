//! The scripts that `slurm` writes, run by a plain shell. `tests/slurm/run` puts them through a real cluster.

use std::path::Path;
use std::process::Command;

use super::running::Running;
use super::{SCENE, SECOND_CAMERA, assert_same, studio, wait_until};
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

#[test]
fn the_users_dependency_and_array_go_to_the_render_job_alone() {
    let folder = studio();
    for options in ["--dependency=afterok:7 --array=1-2%1", "-d afterok:7 -a%1", "--depend afterok:7 --arr=%1"] {
        let options: String = options.split(' ').map(|word| format!("--sbatch={word} ")).collect();
        let commands = folder.succeed(&format!("slurm --tasks 2 {options} --dry-run s.toml")).stdout;
        let [array, merge] = commands.lines().collect::<Vec<_>>()[..] else { panic!("{commands}") };
        assert!(array.contains("'--array=1-2%1' '--dependency=afterok:7'"), "{array}");
        assert!(merge.contains("afterany") && !merge.contains("afterok") && !merge.contains("%1"), "{merge}");
    }
    folder.fail("slurm --tasks 2 --sbatch=--array=0-5 --dry-run s.toml", 2, &["--tasks makes the array 1-2"]);
}

#[test]
fn earlier_shards_outlive_a_refusal_and_never_stand_in_for_new_ones() {
    use std::os::unix::fs::PermissionsExt;
    let folder = studio();
    folder.succeed("slurm --tasks 1 --dry-run s.toml");
    assert!(run_task(&folder, "s.png.slurm/render.sh", 1));
    folder.write("bin/sbatch", "#!/bin/sh\necho 'sbatch: error: Invalid job array specification' >&2\nexit 1\n");
    std::fs::set_permissions(folder.path("bin/sbatch"), PermissionsExt::from_mode(0o755)).unwrap();
    let run = folder.command("slurm --tasks 2000 s.toml").env("PATH", folder.path("bin")).output().unwrap();
    assert!(run.status.code() == Some(1) && String::from_utf8_lossy(&run.stderr).contains("MaxArraySize"));

    folder.succeed("slurm --tasks 1 --dry-run s.toml --seed 5");
    assert!(!run_task(&folder, "s.png.slurm/merge.sh", 0) && folder.path("s.png.slurm/shard-1-1.exr").exists());
}

#[test]
fn a_time_limit_lets_the_merge_accept_only_what_it_ended() {
    let folder = studio();
    folder.succeed("slurm --tasks 1 --dry-run s.toml --spp 1000000 --time-limit 1s --save-every 10ms");
    let mut task = Command::new("sh");
    let task = Running::of(task.arg(folder.path("s.png.slurm/render.sh")).env("SLURM_ARRAY_TASK_ID", "1"));
    wait_until(|| folder.path("s.png.slurm/shard-1-1.exr").exists());
    drop(task);
    assert!(!run_task(&folder, "s.png.slurm/merge.sh", 0));
    assert!(names(&folder.path("s.png.slurm")).iter().any(|name| name.starts_with("checkpoint")));
    assert!(run_task(&folder, "s.png.slurm/render.sh", 1) && run_task(&folder, "s.png.slurm/merge.sh", 0));
}

#[test]
fn a_dry_run_makes_no_folder_for_frames_and_prints_no_control_character() {
    let folder = studio();
    let commands = folder.succeed("slurm --tasks 1 --dry-run s.toml --frames 0..1 -o a\x1b[2J/b/#.png").stdout;
    assert!(commands.contains(r"a\u{1b}[2J.slurm/render.sh") && !folder.path("a\x1b[2J").exists(), "{commands}");
    assert!(run_task(&folder, "a\x1b[2J.slurm/render.sh", 1) && folder.path("a\x1b[2J/b/1.png").exists());
}

#[test]
fn the_merge_job_keeps_a_file_whose_name_the_user_did_not_choose() {
    let folder = studio();
    folder.write("s.toml", SCENE.replace("name = \"front\"", "render.output = \"s.exr\""));
    folder.write("s.png", "mine");
    folder.succeed("slurm --tasks 1 --dry-run s.toml");
    assert!(run_task(&folder, "s.exr.slurm/render.sh", 1) && run_task(&folder, "s.exr.slurm/merge.sh", 0));
    assert!(folder.read("s-kept.png") == b"mine" && folder.pixels("s.png").width() == 75);
}
