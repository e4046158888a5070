//! Counting the images that were skipped, and why the others were not.

use std::collections::BTreeMap;
use std::path::Path;

use super::Event;
use super::event::Listener;
use super::store::MISSING;

/// How many reasons are spelt out. Each image's own has been told already.
const MOST_REASONS: usize = 5;

#[derive(Default)]
pub(super) struct Tally {
    skipped: usize,
    reasons: BTreeMap<String, usize>,
}

impl Tally {
    /// Counts an image that has a `reason` to be rendered, or has none and is skipped, and says which.
    pub fn skips(&mut self, file: &Path, reason: Option<String>, tell: Listener) -> bool {
        match reason.as_deref() {
            None => tell(Event::Note(file, "skipped, since it is up to date")),
            Some(MISSING) => {}
            Some(reason) => tell(Event::Note(file, &format!("rendering it again, since {reason}"))),
        }
        let skips = reason.is_none();
        *reason.map_or(&mut self.skipped, |reason| self.reasons.entry(reason).or_default()) += 1;
        skips
    }

    pub fn summary(&self) -> String {
        let (skipped, rendered) = (self.skipped, self.reasons.values().sum::<usize>());
        let mut text = format!("skipped {skipped} of {} images as up to date", skipped + rendered);
        for (reason, count) in self.reasons.iter().take(MOST_REASONS) {
            text += &format!("\n  {count} to render, since {reason}");
        }
        if self.reasons.len() > MOST_REASONS {
            text +=
                &format!("\n  {} to render for other reasons", self.reasons.values().skip(MOST_REASONS).sum::<usize>());
        }
        text
    }
}
