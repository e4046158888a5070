//! The `slurm` command: a render as a job array, and a job that merges its shards. Slurm and a shared folder do all the
//! moving of work and data.

mod jobs;
mod sbatch;
mod script;

use std::ffi::OsString;
use std::io::Write;
use std::path::{Path, PathBuf};

use clap::{Args, Parser};

use super::batch::BatchArgs;
use super::render::RenderArgs;
use super::terminal::{Outcome, load, print, tell, unparsed, usage};
use super::{signals, values};
use crate::diagnostic::{Error, Result, printable, shown};
use crate::files::{Links, with_suffix, write_atomically};
use crate::registry::Registry;
use crate::render::{Fingerprint, Shard};
use crate::session::{check_names, create_folder, is_piped};
use jobs::Survey;
use sbatch::UserOptions;
use script::Script;

#[derive(Args, Clone, Debug)]
pub(super) struct SlurmArgs {
    /// How many tasks share the render: a shard each, every Nth frame, or every Nth file of a batch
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
    /// The scene, then any flags of `render`; or `batch`, then its arguments
    #[arg(value_name = "SCENE", required = true, trailing_var_arg = true, allow_hyphen_values = true)]
    render: Vec<OsString>,
}

pub(super) fn run(args: &SlurmArgs, registry: Registry) -> Outcome {
    signals::listen();
    let user = UserOptions::sort(&args.sbatch, args.tasks)?;
    let survey = if args.render[0] == "batch" { args.survey_batch(&registry)? } else { args.survey(registry)? };
    let folder = &survey.folder;
    let options = |job: &str, log: &str| {
        let common = ["--parsable", "--ignore-pbs", "--requeue", "--open-mode=append"].map(String::from);
        let own = [format!("--job-name=raypack-{job}"), format!("--output={}", log_pattern(folder, log))];
        let cpus = args.cpus.map(|cpus| format!("--cpus-per-task={cpus}"));
        common.into_iter().chain(own).chain(cpus).map(OsString::from).chain(user.for_both.clone()).collect::<Vec<_>>()
    };
    let merges = !survey.images.is_empty();
    let render_script = save(&folder.join("render.sh"), &survey.render_script(args.tasks, &args.render)?)?;
    let merge_script =
        merges.then(|| save(&folder.join("merge.sh"), &survey.merge_script(args.tasks, args.keep)?)).transpose()?;

    let mut array = options("render", "task-%a");
    array.push(format!("--array=1-{}{}", args.tasks, user.throttle).into());
    array.extend(user.dependency.iter().map(|list| format!("--dependency={list}").into()));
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
    write_atomically((path, Links::Replace), false, |mut file| file.write_all(&script.bytes()))
        .map(|()| path.to_owned())
}

/// Beside the first image. A dry run makes no folder for frames, and so works beside where that would be.
fn work_folder(image: &Path, spares_folder: bool) -> Result<PathBuf> {
    let missing = image.ancestors().skip(1).take_while(|folder| spares_folder && !Path::new(".").join(folder).exists());
    let folder = with_suffix(missing.last().unwrap_or(image), ".slurm");
    if folder.is_symlink() {
        return Err(Error::new("this is a symbolic link, and nothing is written through it").in_file(&folder));
    }
    create_folder(&folder)?;
    std::path::absolute(&folder).map_err(|cause| Error::new(cause.to_string()).in_file(&folder))
}

/// The arguments of the command that the tasks will run.
fn parsed<A: Args>(command: &str, words: &[OsString]) -> Outcome<A> {
    #[derive(Parser)]
    struct Task<A: Args> {
        /// Threads to use
        #[arg(long, value_name = "N", value_parser = values::threads())]
        threads: Option<u16>,
        #[command(flatten)]
        args: A,
    }
    Ok(Task::try_parse_from(std::iter::once(command.into()).chain(words.iter().cloned())).map_err(unparsed)?.args)
}

impl SlurmArgs {
    fn render_args(&self) -> Outcome<RenderArgs> {
        let args: RenderArgs = parsed("raypack render", &self.render)?;
        if args.watch || args.long.shard.is_some() || args.long.checkpoint.is_some() {
            return Err(usage("`slurm` sets --shard and --checkpoint itself, and cannot --watch"));
        }
        Ok(args)
    }

    /// Loads the scene and checks the outputs, so that mistakes show now and not after a wait in the queue.
    fn survey(&self, registry: Registry) -> Outcome<Survey> {
        let mut session = self.render_args()?.session(registry)?;
        load(&mut session)?;
        let (several_frames, time_limited) =
            (session.request.has_several_frames(), session.request.time_limit.is_some());
        if session.request.movie().is_some() || session.request.poses.is_some() && !several_frames {
            return Err(usage("`slurm` cannot make an animated GIF, or --poses for a single frame"));
        }
        if session.request.skip_existing && !several_frames {
            return Err(usage("with `slurm`, --skip-existing applies only to several frames"));
        }
        if session.request.output.as_deref().is_some_and(is_piped) {
            return Err(usage("`slurm` needs a file or a folder for -o"));
        }
        if self.keep && several_frames {
            return Err(usage("--keep needs a single frame; finished frames of an animation are skipped, not resumed"));
        }
        let rehearsal = signals::conclude(session.rehearse(&signals::progress(), &mut signals::follow))?;
        let folder = work_folder(&rehearsal.images[0].0[0].0, self.dry_run && session.request.is_sequence())?;
        check_names(&["render.sh", "merge.sh"].map(|name| folder.join(name)), &session.scene.loaded)?;
        let digest = Fingerprint::digest(format!("{}{}", rehearsal.sums, self.tasks).as_bytes());
        let checkpoints = folder.join(format!("checkpoint-{}-", &digest[..12]));
        let images = if several_frames { Vec::new() } else { rehearsal.images };
        Ok(Survey { images, folder, checkpoints: Some(checkpoints), time_limited })
    }

    fn survey_batch(&self, registry: &Registry) -> Outcome<Survey> {
        let batch: BatchArgs = parsed("raypack batch", &self.render[1..])?;
        if batch.shard.is_some() || batch.worker || self.keep {
            return Err(usage("`slurm` sets a batch's --shard itself, and has nothing to --keep"));
        }
        batch.request(registry)?;
        if let Some(missing) = batch.inputs.iter().find(|input| !input.exists()) {
            return Err(Error::new("there is no such file or folder").in_file(missing).into());
        }
        let folder = work_folder(&batch.output.join("batch"), self.dry_run)?;
        Ok(Survey { images: Vec::new(), folder, checkpoints: None, time_limited: false })
    }

    /// Runs sbatch, and returns the job's id. `last` is whether the render ends with this job.
    fn submit(&self, mut options: Vec<OsString>, script: &Path, last: bool) -> Outcome<String> {
        options.extend((self.wait && last).then(|| "--wait".into()).into_iter().chain([script.into()]));
        if self.dry_run {
            return print(printable(&Script::command("sbatch", &options))).map(|()| "ARRAY_ID".to_owned());
        }
        let sbatch::Accepted { id, is_well, remarks } = sbatch::submit(&options, script)?;
        remarks.lines().for_each(tell);
        print(format!("job {id}: {}", shown(script)))?;
        let failure = || Error::new(format!("job {id} failed")).help("the logs are beside this script").in_file(script);
        if is_well { Ok(id) } else { Err(failure().into()) }
    }
}
