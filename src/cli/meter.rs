//! Progress on standard error: a bar on a terminal, an occasional line elsewhere, and nothing for a quick render.

use std::io::IsTerminal;
use std::path::Path;
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

use super::terminal::tell;
use crate::diagnostic::shown;
use crate::render::Progress;

/// Reports from another thread until it is dropped.
pub(super) struct Meter(Option<(Sender<()>, JoinHandle<()>)>);

impl Meter {
    pub fn start(progress: Arc<Progress>, file: &Path, limit: Option<Duration>) -> Self {
        let ((running, ended), name) = (channel(), shown(file));
        let thread = std::thread::Builder::new().spawn(move || report(&progress, &name, limit, &ended));
        Self(thread.ok().map(|thread| (running, thread)))
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        if let Some((running, thread)) = self.0.take() {
            drop(running);
            _ = thread.join();
        }
    }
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
