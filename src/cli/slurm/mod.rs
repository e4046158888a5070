//! The `slurm` command: a render as a job array, and a job that merges its shards. Slurm and a shared folder do all the
//! moving of work and data.

mod jobs;
mod script;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use clap::{Args, Parser};

use super::render::RenderArgs;
use super::terminal::{Outcome, load, print, unparsed, usage};
use super::{signals, values};
use crate::diagnostic::{Error, Result, shown};
use crate::files::write_atomically;
use crate::registry::Registry;
use crate::render::{Fingerprint, Shard};
use crate::session::{check_outputs, with_suffix};
use jobs::{SHARDS, Survey};
use script::Script;

#[derive(Args, Clone, Debug)]
pub(super) struct SlurmArgs {
    /// How many tasks share the render: a shard each, or every Nth frame
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Shard::MAX_COUNT)))]
    tasks: u32,
    /// Cores for each task [default: the cluster's]
    #[arg(long, value_name = "N", value_parser = values::threads())]
    cpus: Option<u16>,
    /// An option for sbatch, as in --sbatch=--partition=long. Repeat it for several
    #[arg(long, value_name = "OPTION", allow_hyphen_values = true)]
    sbatch: Vec<OsString>,
    /// Return only when the render has ended, and fail if it did
    #[arg(long)]
    wait: bool,
    /// Keep shards and checkpoints after merging, so that submitting again with a higher --spp goes on from them
    #[arg(long)]
    keep: bool,
    /// Write the scripts and show the sbatch commands, but submit nothing
    #[arg(long, conflicts_with = "wait")]
    dry_run: bool,
    /// The scene, then any flags of `render`
    #[arg(value_name = "SCENE", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    render: Vec<OsString>,
}

pub(super) fn run(args: &SlurmArgs, registry: Registry) -> Outcome {
    signals::listen();
    let survey = args.survey(registry)?;
    let folder = &survey.folder;
    let options = |job: &str, log: &str| {
        let common = ["--parsable", "--ignore-pbs", "--requeue", "--open-mode=append"].map(String::from);
        let own = [format!("--job-name=raypack-{job}"), format!("--output={}", log_pattern(folder, log))];
        let cpus = args.cpus.map(|cpus| format!("--cpus-per-task={cpus}"));
        common.into_iter().chain(own).chain(cpus).map(OsString::from).collect::<Vec<_>>()
    };
    let merges = !survey.images.is_empty();
    let render_script = save(&folder.join("render.sh"), &survey.render_script(args.tasks, &args.render)?)?;
    let merge_script = merges.then(|| save(&folder.join("merge.sh"), &survey.merge_script(args.keep)?)).transpose()?;
    if !args.dry_run {
        remove_old_shards(folder)?;
    }

    let mut array = options("render", "task-%a");
    array.push(format!("--array=1-{}", args.tasks).into());
    let id = args.submit(array, &render_script, !merges)?;
    if let Some(script) = merge_script {
        let mut merge = options("merge", "merge");
        // It runs even if a task fails, and then names the shards that are missing.
        merge.push(format!("--dependency=afterany:{id}").into());
        args.submit(merge, &script, true)?;
    }
    Ok(())
}

/// A log's path in sbatch's own notation, where `%` starts a pattern unless there is a backslash anywhere.
/// In that case the tasks share one log. A path that is not text cannot be given, and gets none.
fn log_pattern(folder: &Path, name: &str) -> String {
    match folder.to_str() {
        Some(folder) if folder.contains('\\') => {
            format!("{}/{}.log", folder.replace('\\', r"\\"), name.replace("-%a", "s"))
        }
        Some(folder) => format!("{}/{name}.log", folder.replace('%', "%%")),
        None => "/dev/null".to_owned(),
    }
}

fn save(path: &Path, script: &Script) -> Result<PathBuf> {
    write_atomically(path, false, |mut file| file.write_all(&script.bytes())).map(|()| path.to_owned())
}

/// Otherwise an earlier submission's shard could stand in for one whose task fails.
fn remove_old_shards(folder: &Path) -> Result<()> {
    let is_shard = |name: &str| name.starts_with(SHARDS) && name.ends_with(".exr");
    let removed = folder.read_dir().and_then(|entries| {
        let mut shards = entries.flatten().filter(|entry| entry.file_name().to_str().is_some_and(is_shard));
        shards.try_for_each(|shard| std::fs::remove_file(shard.path()))
    });
    removed.map_err(|cause| Error::new(format!("cannot remove earlier shards: {cause}")).in_file(folder))
}

impl SlurmArgs {
    fn render_args(&self) -> Outcome<RenderArgs> {
        #[derive(Parser)]
        #[command(name = "raypack render")]
        struct Render {
            /// Threads to use
            #[arg(long, value_name = "N", value_parser = values::threads())]
            threads: Option<u16>,
            #[command(flatten)]
            args: RenderArgs,
        }

        let words = std::iter::once("raypack render".into()).chain(self.render.iter().cloned());
        let args = Render::try_parse_from(words).map_err(unparsed)?.args;
        if args.watch || args.long.shard.is_some() || args.long.checkpoint.is_some() {
            return Err(usage("`slurm` sets --shard and --checkpoint itself, and cannot --watch"));
        }
        Ok(args)
    }

    /// Loads the scene and checks the outputs, so that mistakes show now and not after a wait in the queue.
    fn survey(&self, registry: Registry) -> Outcome<Survey> {
        let mut session = self.render_args()?.session(registry)?;
        let (several_frames, time_limited) =
            (session.request.has_several_frames(), session.request.time_limit.is_some());
        if session.request.skip_existing && !several_frames {
            return Err(usage("with `slurm`, --skip-existing applies only to several frames"));
        }
        if self.keep && several_frames {
            return Err(usage("--keep needs a single frame; finished frames of an animation are skipped, not resumed"));
        }
        load(&mut session)?;
        let (images, fingerprint) = signals::conclude(session.rehearse(&signals::progress(), &mut signals::follow))?;

        let folder = with_suffix(&images[0][0], ".slurm");
        let folder = std::fs::create_dir_all(&folder)
            .and_then(|()| std::path::absolute(&folder))
            .map_err(|cause| Error::new(format!("cannot create the folder: {cause}")).in_file(&folder))?;
        check_outputs(&["render.sh", "merge.sh"].map(|name| folder.join(name)), &session.scene.loaded)?;
        let digest = Fingerprint::digest(format!("{fingerprint}{}", self.tasks).as_bytes());
        let checkpoints = folder.join(format!("checkpoint-{}-", &digest[..12]));
        Ok(Survey { images: if several_frames { Vec::new() } else { images }, folder, checkpoints, time_limited })
    }

    /// Runs sbatch, and returns the job's id. `last` is whether the render ends with this job.
    fn submit(&self, mut options: Vec<OsString>, script: &Path, last: bool) -> Outcome<String> {
        options.extend((self.wait && last).then(|| "--wait".into()));
        options.extend(self.sbatch.iter().cloned().chain([script.into()]));
        if self.dry_run {
            return print(Script::command("sbatch", &options)).map(|()| "ARRAY_ID".to_owned());
        }
        let answer = Command::new("sbatch").args(options).stderr(Stdio::inherit()).output().map_err(|cause| {
            Error::new(format!("cannot run sbatch: {cause}")).help("run this on a machine that can submit Slurm jobs")
        })?;
        // On a federation, the cluster's name follows the id.
        let id: String =
            answer.stdout.iter().take_while(|byte| byte.is_ascii_digit()).map(|&digit| char::from(digit)).collect();
        if id.is_empty() {
            return Err(Error::new("sbatch did not accept the job").in_file(script).into());
        }
        print(format!("job {id}: {}", shown(script)))?;
        if !answer.status.success() {
            return Err(Error::new(format!("job {id} failed"))
                .help("the logs are beside this script")
                .in_file(script)
                .into());
        }
        Ok(id)
    }
}
