//! Running sbatch, with the user's own options for it.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

use crate::diagnostic::{Error, Result, printable};

/// The values of `--sbatch`. sbatch heeds only the last of an option, so two of them must not reach the merge job.
#[derive(Default)]
pub(super) struct UserOptions {
    pub for_both: Vec<OsString>,
    /// The merge job waits for the render, and so for this too.
    pub dependency: Option<String>,
    /// `%N`, to run at most N tasks at once.
    pub throttle: String,
}

/// The value of an option in any of getopt's spellings: `--name=V`, `--nam V`, `-nV`, `-n V`.
fn value_of<'a>(word: &str, name: &str, rest: &mut impl Iterator<Item = &'a OsString>) -> Option<String> {
    const SHORTEST: usize = "--dep".len();
    let (key, joined) = word.split_once('=').map_or((word, None), |(key, value)| (key, Some(value)));
    let attached = match word.strip_prefix(&name[1..3]) {
        Some(value) => Some(value).filter(|value| !value.is_empty()),
        None if name.starts_with(key) && (key.len() >= SHORTEST || key == "--ar") => joined,
        None => return None,
    };
    let next = || rest.next().map(|value| value.to_string_lossy().into_owned()).unwrap_or_default();
    Some(attached.map_or_else(next, |value| value.trim().to_owned()))
}

impl UserOptions {
    pub fn sort(words: &[OsString], tasks: u32) -> Result<Self> {
        let (mut options, mut words) = (Self::default(), words.iter());
        while let Some(word) = words.next() {
            if let Some(list) = value_of(&word.to_string_lossy(), "--dependency", &mut words) {
                options.dependency = Some(list);
            } else if let Some(array) = value_of(&word.to_string_lossy(), "--array", &mut words) {
                let (indices, throttle) = array.split_at(array.find('%').unwrap_or(array.len()));
                if !indices.is_empty() && indices != format!("1-{tasks}") {
                    let error = Error::usage(format!(
                        "--tasks makes the array 1-{tasks}, so it cannot be `{}`",
                        printable(indices)
                    ));
                    return Err(error.help("to run at most 4 tasks at once, pass --sbatch=--array=%4"));
                }
                options.throttle = throttle.to_owned();
            } else {
                options.for_both.push(word.clone());
            }
        }
        Ok(options)
    }
}

/// A job that Slurm has accepted.
pub(super) struct Accepted {
    pub id: String,
    /// False if sbatch waited for it, and it failed.
    pub is_well: bool,
    /// What sbatch wrote to standard error.
    pub remarks: String,
}

pub(super) fn submit(options: &[OsString], script: &Path) -> Result<Accepted> {
    // That variable is another way to give --array.
    let answer = Command::new("sbatch").args(options).env_remove("SBATCH_ARRAY_INX").output().map_err(|cause| {
        Error::new(format!("cannot run sbatch: {cause}")).help("run this on a machine that can submit Slurm jobs")
    })?;
    let remarks = String::from_utf8_lossy(&answer.stderr).lines().map(printable).collect::<Vec<_>>().join("\n");
    // On a federation, the cluster's name follows the id.
    let id: String =
        answer.stdout.iter().take_while(|byte| byte.is_ascii_digit()).map(|&digit| char::from(digit)).collect();
    if !id.is_empty() {
        return Ok(Accepted { id, is_well: answer.status.success(), remarks });
    }
    let error = Error::new(format!("sbatch did not accept the job: {remarks}")).in_file(script);
    Err(match remarks.contains("job array") {
        true => error.help("--tasks must be below the cluster's MaxArraySize, which `scontrol show config` gives"),
        false => error,
    })
}
