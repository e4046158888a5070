//! Progress on standard error: a bar on a terminal, an occasional line elsewhere, and nothing for a quick render.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::{shown, tell};
use crate::render::Progress;

/// Runs `work` while another thread reports on it.
pub(super) fn showing<T>(progress: &Progress, file: &Path, quiet: bool, work: impl FnOnce() -> T) -> T {
    if quiet {
        return work();
    }
    let (running, ended) = channel::<()>();
    std::thread::scope(|threads| {
        threads.spawn(move || report(progress, &shown(file), &ended));
        let result = work();
        drop(running);
        result
    })
}

fn report(progress: &Progress, name: &str, ended: &Receiver<()>) {
    let (start, terminal) = (Instant::now(), std::io::stderr().is_terminal());
    let still_running =
        |milliseconds| ended.recv_timeout(Duration::from_millis(milliseconds)) == Err(RecvTimeoutError::Timeout);
    if terminal && still_running(400) {
        let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {eta} left")
            .unwrap_or(ProgressStyle::default_bar());
        let bar = ProgressBar::new(10_000).with_style(style).with_message(name.to_owned());
        while still_running(100) {
            bar.set_position((progress.fraction() * 1e4) as u64);
        }
        bar.finish_and_clear();
        tell(format!("{name}: {:.1} s", start.elapsed().as_secs_f64()));
    }
    while !terminal && still_running(10_000) {
        let done = progress.fraction().max(1e-6);
        tell(format!(
            "{name}: {:.0}%, about {} left",
            100.0 * done,
            HumanDuration(start.elapsed().mul_f64((1.0 - done) / done))
        ));
    }
}
