//! Named values, of which each must be asked for.

use std::cell::{Cell, RefCell};

use crate::diagnostic::{Error, Span};

pub(super) struct Parameters<'a, T> {
    /// Each with where it is named, and whether it has been asked for.
    given: Vec<(&'a str, Span, &'a T, Cell<bool>)>,
    asked: RefCell<Vec<&'static str>>,
}

impl<'a, T> Parameters<'a, T> {
    pub fn new(given: impl Iterator<Item = (&'a str, Span, &'a T)>) -> Self {
        Self {
            given: given.map(|(name, at, value)| (name, at, value, Cell::new(false))).collect(),
            asked: RefCell::default(),
        }
    }

    /// Adds values that count only where there is no other of their name, and need not be asked for.
    pub fn or(mut self, defaults: impl Iterator<Item = (&'a str, &'a T)>) -> Self {
        self.given.extend(defaults.map(|(name, value)| (name, 0..0, value, Cell::new(true))));
        self
    }

    /// The first with this name.
    pub fn get(&self, name: &'static str) -> Option<&'a T> {
        self.asked.borrow_mut().push(name);
        let named = self.given.iter().filter(|own| own.0 == name).inspect(|own| own.3.set(true));
        named.fold(None, |first, own| first.or(Some(own.2)))
    }

    /// Those that `wanted` picks, whatever their names.
    pub fn all(&self, wanted: impl Fn(&T) -> bool) -> Vec<&'a T> {
        self.given.iter().filter(|own| wanted(own.2)).inspect(|own| own.3.set(true)).map(|own| own.2).collect()
    }

    /// Accepts blank-separated names that change nothing in the picture.
    pub fn skip(&self, names: &'static str) {
        names.split_ascii_whitespace().for_each(|name| _ = self.get(name));
    }

    /// An error for each that nobody has asked for.
    pub fn unknown(&self) -> impl Iterator<Item = Error> {
        let unknown = |(name, at, ..): &(&str, Span, _, _)| {
            let mut known = self.asked.borrow().clone();
            known.sort_unstable();
            known.dedup();
            Error::unknown(at.clone(), "parameter", name, known)
        };
        self.given.iter().filter(|own| !own.3.get()).map(unknown)
    }
}
