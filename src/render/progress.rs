//! Following and stopping a render.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::transport::RayCounts;

/// A panic elsewhere is reported by its own thread, so poisoning has nothing to add.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> std::sync::MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
}

/// Follows a render, and can stop it, from any thread.
#[derive(Debug, Default)]
pub struct Progress {
    pub(super) done: AtomicU64,
    total: AtomicU64,
    cancelled: AtomicBool,
    stop: Option<Arc<AtomicBool>>,
    pub(super) rays: Mutex<RayCounts>,
}

impl Progress {
    /// Progress that also counts as cancelled once `stop` is set, as by a signal handler.
    pub fn stopped_by(stop: Arc<AtomicBool>) -> Self {
        Self { stop: Some(stop), ..Self::default() }
    }

    /// The share of the samples that is done, from 0 to 1.
    pub fn fraction(&self) -> f64 {
        (self.done.load(Ordering::Relaxed) as f64 / self.total.load(Ordering::Relaxed).max(1) as f64).min(1.0)
    }

    /// Makes the render return soon, with the samples that it has.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Whether [`cancel`](Self::cancel) was called.
    pub fn is_cancelled(&self) -> bool {
        self.cancelled.load(Ordering::Relaxed) || self.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
    }

    /// The rays of the passes that have ended.
    pub fn rays(&self) -> RayCounts {
        *lock(&self.rays)
    }

    /// Starts counting anew, in samples of one block of pixels.
    pub(super) fn restart(&self, done: u64, total: u64) {
        self.done.store(done, Ordering::Relaxed);
        self.total.store(total, Ordering::Relaxed);
    }
}
