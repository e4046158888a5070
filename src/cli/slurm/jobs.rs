//! The scripts that render a shard and that merge the shards.

use std::ffi::OsString;
use std::path::PathBuf;

use super::script::Script;
use crate::diagnostic::{Error, Result};
use crate::session::prefixed;

/// How the names of shards start.
const SHARDS: &str = "shard";

/// What the scripts need to know about a render that has been found sound.
pub(super) struct Survey {
    /// For each camera, its image files, each with whether the user chose its name, and the digest of its record.
    /// Empty if frames are shared out, which needs no merging.
    pub images: Vec<(Vec<(PathBuf, bool)>, String)>,
    /// Where scripts, logs, shards and checkpoints go.
    pub folder: PathBuf,
    /// The start of the checkpoints' names. A changed scene gets others, and so starts afresh instead of failing.
    /// A batch has none.
    pub checkpoints: Option<PathBuf>,
    pub time_limited: bool,
}

/// A script that goes to the working folder, and has this program's path in `$raypack`.
fn start_script() -> Result<Script> {
    let lost = |cause| Error::new(format!("cannot tell where this program or the working folder is: {cause}"));
    let mut script = Script::new();
    script.line("cd").word(std::env::current_dir().map_err(lost)?);
    // Not every cluster binds a task to its cores.
    script.line(r#"[ -z "${SLURM_CPUS_PER_TASK-}" ] || export RAYON_NUM_THREADS="$SLURM_CPUS_PER_TASK""#);
    script.line("raypack=").glued(std::env::current_exe().map_err(lost)?);
    Ok(script)
}

impl Survey {
    pub(super) fn render_script(&self, tasks: u32, arguments: &[OsString]) -> Result<Script> {
        let mut script = start_script()?;
        let Some(checkpoints) = &self.checkpoints else {
            script.line(r#"exec "$raypack" batch --shard "$SLURM_ARRAY_TASK_ID"/"#).glued(tasks.to_string());
            script.words(&arguments[1..]);
            return Ok(script);
        };
        // With `exec`, Slurm's SIGTERM reaches the renderer, and its grace period lasts until the checkpoint is saved.
        script.line(r#"exec "$raypack" render --shard "$SLURM_ARRAY_TASK_ID"/"#).glued(tasks.to_string());
        script.code(" --checkpoint").word(checkpoints).code(r#""$SLURM_ARRAY_TASK_ID""#);
        if !self.images.is_empty() {
            script.code(" --shard-prefix").word(self.folder.join(SHARDS));
        }
        script.words(arguments);
        Ok(script)
    }

    pub(super) fn merge_script(&self, tasks: u32, keep: bool) -> Result<Script> {
        let (mut script, shards) = (start_script()?, self.folder.join(SHARDS));
        for (index, (files, digest)) in self.images.iter().enumerate() {
            script.line("shard=").glued(prefixed(&shards, index, ""));
            // An earlier submission's shards stay until tasks replace them, and must not stand in for tasks that fail.
            script.line(r#""$raypack" merge --expect"#).word(digest);
            (1..=tasks).for_each(|task| _ = script.code(r#" "$shard""#).glued(format!("{task}.exr")));
            script.code(if self.time_limited { " --time-limited" } else { "" });
            for (file, is_chosen) in files {
                script.code(" --output=").glued(file).code(if *is_chosen { "" } else { " --unchosen" });
            }
        }
        if !keep {
            script.line("rm -f --").word(shards).code("-*.exr").word(self.folder.join("checkpoint")).code("-*");
        }
        Ok(script)
    }
}
