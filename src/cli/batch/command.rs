//! Running a batch, and saying how it went.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex};

use super::listing::{self, Item};
use super::worker::{self, Ending, Report};
use super::{BatchArgs, supervisor};
use crate::cli::signals;
use crate::cli::terminal::{Failure, Outcome, tell};
use crate::diagnostic::{Error, shown};
use crate::registry::Registry;
use crate::render::lock;
use crate::session::{Event, create_folder};

/// Where the files are read and rendered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::cli) enum Isolation {
    /// In this program, started again with the same arguments.
    Worker,
    /// In this process, since its arguments are not the command's.
    None,
}

pub(in crate::cli) fn run(args: &BatchArgs, registry: &Registry, isolation: Isolation) -> Outcome {
    signals::listen();
    let progress = Arc::new(signals::progress());
    if args.worker {
        return worker::work(args, registry, &supervisor::receive(progress.clone())?, &progress, &supervisor::send);
    }
    args.request(registry)?;
    let (all, errors) = listing::list(args, registry);
    errors.iter().for_each(|(_, error)| tell(error));
    if all.is_empty() {
        let mut extensions: Vec<_> =
            registry.formats().filter(|own| own.holds_models()).flat_map(|own| own.extensions()).copied().collect();
        extensions.sort_unstable();
        return Err(Error::new("there are no models to picture")
            .help(format!("folders are searched for {}", extensions.join(", ")))
            .into());
    }
    let (number, count) = args.shard.map_or((1, 1), |shard| (shard.number(), shard.count()));
    let items: Vec<_> = all.into_iter().skip(number as usize - 1).step_by(count as usize).collect();
    create_folder(&args.output)?;

    let endings = Mutex::new(Vec::new());
    let ended = |place: usize, ending| {
        let (mut endings, Item { model, picture }) = (lock(&endings), &items[place]);
        endings.push((model, ending));
        let (file, remark) = match ending {
            Ending::Rendered => (picture, ""),
            Ending::UpToDate => (picture, " is up to date"),
            Ending::Failed => (model, " failed"),
        };
        (!args.quiet).then(|| tell(format!("[{}/{}] {}{remark}", endings.len(), items.len(), shown(Path::new(file)))));
    };
    if isolation == Isolation::None {
        let report = |report| {
            if let Report::Ended(place, ending) = report {
                ended(place, ending)
            }
        };
        worker::work(args, registry, &items, &progress, &report)?;
    } else {
        // The worker saves what it has when it is stopped, and this process waits for that.
        signals::follow(Event::Unsaved(true));
        signals::heed_a_second();
        supervisor::supervise(&mut this_command_as_worker()?, &items, &progress, &mut { ended })?;
        signals::conclude(Ok(()))?;
    }

    let endings = lock(&endings);
    let those = |wanted| endings.iter().filter(move |own| own.1 == wanted).map(|own| shown(Path::new(own.0)));
    let [rendered, skipped] = [Ending::Rendered, Ending::UpToDate].map(|ending| those(ending).count());
    let failed: Vec<_> = errors.iter().map(|(path, _)| shown(path)).chain(those(Ending::Failed)).collect();
    if !failed.is_empty() || !args.quiet {
        let names: String = failed.iter().map(|name| format!("\n  {name}")).collect();
        tell(format!("{rendered} rendered, {skipped} up to date, {} failed{names}", failed.len()));
    }
    if failed.is_empty() { Ok(()) } else { Err(Failure::Status(1)) }
}

fn this_command_as_worker() -> Outcome<Command> {
    let program =
        std::env::current_exe().map_err(|cause| Error::new(format!("cannot tell where this program is: {cause}")))?;
    let (mut command, mut words) = (Command::new(program), std::env::args_os().skip(1).collect::<Vec<_>>());
    // After `--` it would be a file's name.
    words.insert(words.iter().position(|word| word == "--").unwrap_or(words.len()), "--worker".into());
    command.args(words);
    Ok(command)
}
