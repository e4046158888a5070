//! The command line. Hand [`main`] your own [`Registry`] to get every command with your types included.

mod args;
mod bench;
mod check;
mod diff;
mod finish;
mod job;
mod layers;
mod long;
mod merge;
mod meter;
mod origin;
mod outputs;
mod overrides;
mod passes;
mod pixel;
mod plan;
mod render;
mod signals;
mod slurm;
mod stats;
mod types;
mod values;
mod views;
mod watch;

use std::ffi::OsString;
use std::io::Write;
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use crate::diagnostic::{Error, near_miss, printable};
use crate::registry::Registry;
use args::{Cli, Command};

/// Why a command did not succeed.
#[derive(Debug)]
enum Failure {
    /// Bad input, or output that could not be written: status 1.
    Input(Error),
    /// Flags that make no sense together, or for this scene: status 2.
    Usage(Error),
    /// All has been said; exit with this status.
    Status(u8),
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Input(error)
    }
}

type Outcome<T = ()> = Result<T, Failure>;

fn usage(message: impl Into<String>) -> Failure {
    Failure::Usage(Error::new(message))
}

/// Writes a line to standard error, which may be closed.
fn tell(line: impl std::fmt::Display) {
    _ = writeln!(std::io::stderr(), "{line}");
}

/// Writes a command's result to standard output. A reader that has gone away is no fault of ours.
fn print(text: impl std::fmt::Display) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(cause) if cause.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write to standard output: {cause}")).into())
        }
        _ => Ok(()),
    }
}

/// A path as messages show it.
fn shown(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}

/// Runs the command that the process was started with.
pub fn main(registry: Registry) -> ExitCode {
    crate::simd::tune_allocator();
    run(registry, std::env::args_os())
}

/// Runs a command line, whose first word is the program's name.
pub fn run(registry: Registry, words: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let cli = match Cli::try_parse_from(with_command(words.into_iter().map(Into::into).collect())) {
        Ok(cli) => cli,
        Err(error) => {
            _ = error.print();
            return ExitCode::from(if error.use_stderr() { 2 } else { 0 });
        }
    };
    let (status, error) = match execute(cli, registry) {
        Ok(()) => (0, None),
        Err(Failure::Input(error)) => (1, Some(error)),
        Err(Failure::Usage(error)) => (2, Some(error)),
        Err(Failure::Status(status)) => (status, None),
    };
    error.inspect(|error| tell(error));
    ExitCode::from(status)
}

/// Puts `render` in front of the short form. A misspelt command is left for the parser to explain.
fn with_command(mut words: Vec<OsString>) -> Vec<OsString> {
    let Some(first) = words.get(1).map(|word| word.to_string_lossy()) else { return words };
    let names = || Command::NAMES.into_iter();
    let asks_about_us = ["-h", "--help", "-V", "--version"].contains(&&*first);
    let names_command = names().any(|name| name == first)
        || near_miss(&first, names()).is_some() && !first.contains('.') && !std::path::Path::new(&words[1]).exists();
    if !asks_about_us && !names_command {
        words.insert(1, "render".into());
    }
    words
}

fn execute(Cli { threads, command }: Cli, registry: Registry) -> Outcome {
    if !matches!(command, Command::Types(_) | Command::Completions { .. } | Command::Man) {
        // This thread works too, which saves a hand-over at every parallel step. A host program may have a pool already.
        let built = rayon::ThreadPoolBuilder::new()
            .num_threads(threads.unwrap_or(0).into())
            .use_current_thread()
            .build_global();
        if let Some(cause) =
            built.err().filter(|_| threads.is_some_and(|count| usize::from(count) != rayon::current_num_threads()))
        {
            return Err(Error::new(format!("cannot start the threads: {cause}")).into());
        }
    }
    let renders = matches!(&command, Command::Render(args) if !args.quiet) || matches!(command, Command::Bench(_));
    if renders && crate::simd::cpu_is_underused() {
        let rebuild = "RUSTFLAGS=\"-C target-cpu=x86-64-v3\"";
        tell(format!(
            "note: this raypack was built without AVX2, which this CPU has; build it with {rebuild} for about four times the speed"
        ));
    }
    match command {
        Command::Render(args) => render::run(&args, registry),
        Command::Check(args) => check::run(&args, registry),
        Command::Bench(args) => bench::run(&args, &registry),
        Command::Diff(args) => diff::run(&args),
        Command::Pixel(args) => pixel::run(&args, registry),
        Command::Merge(args) => merge::run(&args),
        Command::Slurm(args) => slurm::run(&args, registry),
        Command::Types(args) => types::run(&args, &registry),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "raypack", &mut script);
            print(String::from_utf8_lossy(&script))
        }
        Command::Man => print(args::manual()),
    }
}
