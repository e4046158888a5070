//! The scripts that render a shard and that merge the shards.

use super::script::Script;
use super::{SHARDS, SlurmArgs, Survey};
use crate::cli::plan::prefixed;
use crate::diagnostic::{Error, Result};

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

impl SlurmArgs {
    pub(super) fn render_script(&self, survey: &Survey) -> Result<Script> {
        let mut script = start_script()?;
        // With `exec`, Slurm's SIGTERM reaches the renderer, and its grace period lasts until the checkpoint is saved.
        script.line(r#"exec "$raypack" render --shard "$SLURM_ARRAY_TASK_ID"/"#).glued(self.tasks.to_string());
        script.code(" --checkpoint").word(&survey.checkpoints).code(r#""$SLURM_ARRAY_TASK_ID""#);
        if !survey.images.is_empty() {
            script.code(" --shard-prefix").word(survey.folder.join(SHARDS));
        }
        script.words(&self.render);
        Ok(script)
    }

    pub(super) fn merge_script(&self, survey: &Survey) -> Result<Script> {
        let (mut script, shards) = (start_script()?, survey.folder.join(SHARDS));
        for (index, files) in survey.images.iter().enumerate() {
            script.line(r#""$raypack" merge"#).word(prefixed(&shards, index, "")).code("*.exr");
            script.code(if survey.time_limited { " --partial" } else { "" });
            files.iter().for_each(|file| _ = script.code(" --output=").glued(file));
        }
        if !self.keep {
            script.line("rm -f --").word(shards).code("-*.exr").word(survey.folder.join("checkpoint")).code("-*");
        }
        Ok(script)
    }
}
