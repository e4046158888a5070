//! Progress on standard error: a bar on a terminal, an occasional line elsewhere, and nothing for a quick render.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::render::RenderArgs;
use super::{shown, tell};
use crate::render::Progress;

/// Runs `work` while another thread reports on it.
pub(super) fn showing<T>(progress: &Progress, file: &Path, args: &RenderArgs, work: impl FnOnce() -> T) -> T {
    if args.quiet {
        return work();
    }
    let (running, ended) = channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || report(progress, &shown(file), args.long.time_limit, &ended));
        let result = work();
        drop(running);
        result
    })
}

fn report(progress: &Progress, name: &str, limit: Option<Duration>, ended: &Receiver<()>) {
    let (start, terminal) = (Instant::now(), std::io::stderr().is_terminal());
    let still_running =
        |milliseconds| ended.recv_timeout(Duration::from_millis(milliseconds)) == Err(RecvTimeoutError::Timeout);
    if !still_running(400) {
        return;
    }
    // The pace is measured from here, since a resumed render does not start at nothing.
    let (measured_from, done_before) = (Instant::now(), progress.fraction());
    let state = || {
        let done = progress.fraction();
        let by_samples = measured_from.elapsed().mul_f64((1.0 - done) / (done - done_before).max(1e-7));
        let left = limit.map_or(by_samples, |limit| by_samples.min(limit.saturating_sub(start.elapsed())));
        (limit.map_or(done, |limit| done.max(start.elapsed().div_duration_f64(limit)).min(1.0)), HumanDuration(left))
    };
    if terminal {
        let style = ProgressStyle::with_template("{prefix} {wide_bar} {percent:>3}%  {msg} left")
            .unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::new(10_000).with_style(style).with_prefix(name.to_owned());
        while still_running(100) {
            let (done, left) = state();
            bar.set_message(format!("{left:#}"));
            bar.set_position((done * 1e4) as u64);
        }
        bar.finish_and_clear();
        tell(format!("{name}: {:.1} s", start.elapsed().as_secs_f64()));
    }
    while !terminal && still_running(10_000) {
        let (done, left) = state();
        tell(format!("{name}: {:.0}%, about {left} left", 100.0 * done));
    }
}
