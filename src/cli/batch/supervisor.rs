//! Running a batch's worker as a process of its own, and starting another if it dies. A release build cannot catch
//! a panic, and no build can catch a crash in C code or a lack of memory.

use std::collections::{BTreeSet, VecDeque};
use std::io::{self, BufRead, BufReader, Write};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::listing::Item;
use super::worker::{Ending, Report};
use crate::cli::terminal::{Failure, Outcome, print, tell};
use crate::diagnostic::Error;
use crate::render::Progress;

/// How soon a signal is passed on.
const POLL: Duration = Duration::from_millis(50);

/// In a worker: its items. Their stream's end cancels `progress`, so that it does not outlive its supervisor.
pub(super) fn receive(progress: Arc<Progress>) -> Outcome<Vec<Item>> {
    let mut line = String::new();
    let items = io::stdin().read_line(&mut line).and_then(|_| Ok(serde_json::from_str(&line)?));
    std::thread::spawn(move || (io::copy(&mut io::stdin(), &mut io::sink()), progress.cancel()));
    Ok(items.map_err(|cause| Error::new(format!("cannot read the list of files: {cause}")))?)
}

/// In a worker: tells the supervisor.
pub(super) fn send(report: Report) {
    _ = print(serde_json::to_string(&report).unwrap_or_default());
}

/// Takes all items through workers that `command` starts, and tells `ended` of each by its place.
pub(super) fn supervise(
    command: &mut Command,
    items: &[Item],
    progress: &Progress,
    ended: &mut dyn FnMut(usize, Ending),
) -> Outcome {
    let mut queue = VecDeque::from([(0..items.len()).collect::<Vec<_>>()]);
    while let Some(places) = queue.pop_front().filter(|_| !progress.is_cancelled()) {
        let (mut begun, mut open) = (0, BTreeSet::new());
        let own: Vec<_> = places.iter().map(|&place| &items[place]).collect();
        let status = watch(command, &own, progress, |report| match report {
            Report::Began(at) => _ = (begun = at + 1, open.insert(places[at])),
            Report::Ended(at, ending) => _ = (ended(places[at], ending), open.remove(&places[at])),
        });
        let status = status.map_err(|cause| Error::new(format!("cannot run the batch's worker: {cause}")))?;
        match status.code() {
            _ if progress.is_cancelled() || status.success() => continue,
            Some(code @ 129..=192) => return Err(Failure::Status(code as u8)),
            _ if begun == 0 => return Err(Error::new(format!("the batch's worker did not start: {status}")).into()),
            _ => {}
        }
        queue.extend((begun < places.len()).then(|| places[begun..].to_vec()));
        // One file was being loaded and another rendered, so each is tried alone to see which is at fault.
        if let [place] = Vec::from_iter(open.iter().copied())[..] {
            tell(Error::new(format!("raypack crashed on this file: {status}")).in_file(Path::new(&items[place].model)));
            ended(place, Ending::Failed);
        } else {
            open.into_iter().rev().for_each(|place| queue.push_front(vec![place]));
        }
    }
    Ok(())
}

/// Runs one worker to its end.
fn watch(
    command: &mut Command,
    items: &[&Item],
    progress: &Progress,
    mut heed: impl FnMut(Report),
) -> io::Result<ExitStatus> {
    let mut worker = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
    let (mut input, output, (sender, reports)) = (worker.stdin.take(), worker.stdout.take(), channel());
    let list = serde_json::to_string(items)?;
    // A worker that cannot take its list has ended, and its status says why.
    input.iter_mut().for_each(|input| _ = writeln!(input, "{list}"));
    std::thread::spawn(move || {
        let lines = output.into_iter().flat_map(|output| BufReader::new(output).split(b'\n').map_while(Result::ok));
        lines.filter_map(|line| serde_json::from_slice(&line).ok()).try_for_each(|report: Report| sender.send(report))
    });
    loop {
        match reports.recv_timeout(POLL) {
            Ok(report @ (Report::Began(at) | Report::Ended(at, _))) if at < items.len() => heed(report),
            Err(RecvTimeoutError::Disconnected) => return worker.wait(),
            _ => {}
        }
        input.take_if(|_| progress.is_cancelled());
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    /// Like the real worker, it begins each item before it ends the one before. It dies on reaching the model `!`.
    const WORKER: &str = r#"read -r list; at=0
        for model in $(echo "$list" | grep -o '"model":{"Unix":\[[0-9]*' | grep -o '[0-9]*$'); do
            echo "{\"Began\":$at}"
            [ "$model" = 33 ] && kill -ABRT $$
            [ $at -gt 0 ] && echo "{\"Ended\":[$((at - 1)),\"Rendered\"]}"
            at=$((at + 1))
        done
        echo "{\"Ended\":[$((at - 1)),\"Rendered\"]}""#;

    #[test]
    fn a_crash_fails_only_the_file_that_caused_it() {
        let (names, mut endings) = (["!", "a", "b", "!", "!", "c"], Vec::new());
        let items = names.map(|name| Item { model: name.into(), picture: name.into() });
        let mut command = Command::new("sh");
        let ended = &mut |place, ending| endings.push((place, ending));
        supervise(command.args(["-c", &format!("ulimit -c 0; {WORKER}")]), &items, &Progress::default(), ended)
            .unwrap();
        let wanted = names.map(|name| if name == "!" { Ending::Failed } else { Ending::Rendered });
        assert_eq!(endings, wanted.into_iter().enumerate().collect::<Vec<_>>());
    }
}
