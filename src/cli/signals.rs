//! Ctrl-C, SIGTERM and SIGHUP. They end the process at once, except while there is work to save: then only a second
//! Ctrl-C or SIGTERM does.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, LazyLock, Once};
use std::time::Duration;

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::terminal::{Failure, Outcome, tell};
use crate::diagnostic::Result;
use crate::render::Progress;
use crate::session::Event;

/// `timeout` and some launchers send one request as two signals, so a second one counts only after this long.
const ECHO: Duration = Duration::from_millis(80);

struct Flags {
    quit_at_once: Arc<AtomicBool>,
    /// A closing terminal and its shell each send SIGHUP, so a second one means no haste.
    has_nothing_to_save: Arc<AtomicBool>,
    stop: Arc<AtomicBool>,
    /// The exit status that a signal asked for, or 0.
    status: Arc<AtomicUsize>,
}

static FLAGS: LazyLock<Flags> = LazyLock::new(|| {
    let [quit_at_once, has_nothing_to_save] = [(); 2].map(|()| Arc::new(true.into()));
    let flags = Flags { quit_at_once, has_nothing_to_save, stop: Arc::default(), status: Arc::default() };
    let hangup = hangup().map(|signal| (signal, &flags.has_nothing_to_save));
    for (signal, quits) in [(SIGINT, &flags.quit_at_once), (SIGTERM, &flags.quit_at_once)].into_iter().chain(hangup) {
        // Where handlers cannot be had, the signal ends the process as usual.
        _ = flag::register_conditional_shutdown(signal, 128 + signal, quits.clone())
            .and_then(|_| flag::register_usize(signal, flags.status.clone(), 128 + signal as usize))
            .and_then(|_| flag::register(signal, flags.stop.clone()));
    }
    flags
});

/// SIGHUP, if it is known not to be ignored. A handler would undo `nohup`.
fn hangup() -> Option<i32> {
    const SIGHUP: i32 = 1;
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let ignored =
        u128::from_str_radix(status.lines().find_map(|line| line.strip_prefix("SigIgn:"))?.trim(), 16).ok()?;
    (ignored >> (SIGHUP - 1) & 1 == 0).then_some(SIGHUP)
}

/// From now on, a signal makes the exit status 128 plus its number.
pub(super) fn listen() {
    LazyLock::force(&FLAGS);
}

/// Lets a second signal end work that is slow to stop. It takes a thread, which the quickest renders would notice.
pub(super) fn heed_a_second() {
    static STARTED: Once = Once::new();
    let arm = || {
        while !FLAGS.stop.load(Ordering::SeqCst) {
            std::thread::sleep(ECHO);
        }
        std::thread::sleep(ECHO);
        FLAGS.quit_at_once.store(true, Ordering::SeqCst);
    };
    STARTED.call_once(|| _ = std::thread::Builder::new().spawn(arm));
}

/// Progress that a signal cancels.
pub(super) fn progress() -> Progress {
    Progress::stopped_by(FLAGS.stop.clone())
}

/// While a session has unsaved work, a signal only cancels its progress.
pub(super) fn follow(event: Event) {
    match event {
        Event::Unsaved(unsaved) => {
            [&FLAGS.quit_at_once, &FLAGS.has_nothing_to_save]
                .iter()
                .for_each(|flag| flag.store(!unsaved, Ordering::SeqCst));
        }
        Event::ImageBegan { has_film: true, .. } => heed_a_second(),
        _ => {}
    }
}

/// Ends the command if a signal has come.
pub(super) fn conclude<T>(outcome: Result<T>) -> Outcome<T> {
    match FLAGS.status.load(Ordering::SeqCst) {
        0 => Ok(outcome?),
        status => {
            outcome.err().into_iter().for_each(tell);
            Err(Failure::Status(status as u8))
        }
    }
}
