//! The commands, and running the one that is named.

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};

use super::batch::{self, Isolation};
use super::terminal::{Failure, Outcome, print, tell, unparsed};
use super::{bench, check, diff, merge, pixel, render, slurm, types, values};
use crate::diagnostic::{Error, near_miss};
use crate::registry::Registry;

const SHORT_FORM: &str = "`raypack SCENE [OUTPUT] [SOFT] [DOF]` is short for `raypack render`.";

fn version() -> &'static str {
    format!("{} ({})", env!("CARGO_PKG_VERSION"), crate::simd::INSTRUCTION_SET).leak()
}

/// A data-oriented CPU ray tracer
#[derive(Parser)]
#[command(name = "raypack", version = version(), after_help = SHORT_FORM, arg_required_else_help = true)]
struct Cli {
    /// Threads to use [default: all cores]
    #[arg(long, global = true, value_name = "N", value_parser = values::threads())]
    threads: Option<u16>,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Render a scene or a model
    Render(Box<render::RenderArgs>),
    /// Picture every model in some folders
    Batch(Box<batch::BatchArgs>),
    /// Load a scene, and list what it holds
    Check(check::CheckArgs),
    /// Measure packet throughput on a scene, or on built-in ones
    Bench(bench::BenchArgs),
    /// Compare two images
    Diff(diff::DiffArgs),
    /// Show every ray behind one pixel of a scene
    Pixel(Box<pixel::PixelArgs>),
    /// Join the shards of a render into one image
    Merge(merge::MergeArgs),
    /// Submit a render or a batch to a Slurm cluster, as a job array and a job that merges its shards
    Slurm(slurm::SlurmArgs),
    /// List the types that scene files can name, with their parameters
    Types(types::TypesArgs),
    /// Print a completion script for a shell
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    Man,
}

impl Command {
    /// Listed, so that telling a command from a scene's name does not need the whole parser.
    const NAMES: [&str; 12] =
        ["render", "batch", "check", "bench", "diff", "pixel", "merge", "slurm", "types", "completions", "man", "help"];
}

/// The manual page in roff: the program, then each command's arguments.
fn manual() -> String {
    let (mut program, mut page) = (Cli::command(), Vec::new());
    program.build();
    // Writing to memory cannot fail.
    _ = clap_mangen::Man::new(program.clone()).render(&mut page);
    let mut page = String::from_utf8_lossy(&page).into_owned();
    for command in program.get_subcommands().filter(|command| command.get_name() != "help") {
        let mut options = Vec::new();
        _ = clap_mangen::Man::new(command.clone()).render_options_section(&mut options);
        page += &String::from_utf8_lossy(&options)
            .replace(".SH OPTIONS", &format!(".SH \"RAYPACK {}\"", command.get_name().to_uppercase()));
    }
    page
}

/// Runs the command that the process was started with.
pub fn main(registry: Registry) -> ExitCode {
    crate::simd::tune_allocator();
    run_with(registry, std::env::args_os().collect(), Isolation::Worker)
}

/// Runs a command line, whose first word is the program's name. Unlike [`main`], it cannot shield a batch from a crash.
pub fn run(registry: Registry, words: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    run_with(registry, words.into_iter().map(Into::into).collect(), Isolation::None)
}

fn run_with(registry: Registry, words: Vec<OsString>, isolation: Isolation) -> ExitCode {
    let cli = Cli::try_parse_from(with_command(words)).map_err(unparsed);
    ExitCode::from(match cli.and_then(|cli| execute(cli, registry, isolation)) {
        Ok(()) => 0,
        Err(Failure::Status(status)) => status,
        Err(Failure::Error(error)) => {
            tell(&error);
            if error.is_usage() { 2 } else { 1 }
        }
    })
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

fn execute(Cli { threads, command }: Cli, registry: Registry, isolation: Isolation) -> Outcome {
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
        Command::Batch(args) => batch::run(&args, &registry, isolation),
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
        Command::Man => print(manual()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_listed_names_are_the_commands() {
        let mut program = Cli::command();
        program.build();
        assert_eq!(program.get_subcommands().map(clap::Command::get_name).collect::<Vec<_>>(), Command::NAMES);
    }
}
