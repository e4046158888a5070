//! Counting the images that were skipped, and why the others were not.

use std::collections::BTreeMap;

/// How many reasons are spelt out. Each image's own has been told already.
const MOST_REASONS: usize = 5;

#[derive(Default)]
pub(super) struct Tally {
    skipped: usize,
    reasons: BTreeMap<String, usize>,
}

impl Tally {
    /// Counts an image that was rendered for a reason, or skipped.
    pub fn add(&mut self, reason: Option<String>) {
        *reason.map_or(&mut self.skipped, |reason| self.reasons.entry(reason).or_default()) += 1;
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
