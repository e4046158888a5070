//! Elements of one kind, by their `id`.

use std::borrow::Cow;
use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::tree::Node;
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::scene::Name;

/// What messages call an object or a light: its tag and its id, such as `Sphere 2`.
pub fn entity_name(node: Node) -> Name {
    Name(node.get("id").map_or_else(|| node.name().to_owned(), |id| [node.name(), " ", id.text()].concat()))
}

pub struct Ids<'t, T> {
    /// What messages call the kind.
    kind: &'static str,
    values: HashMap<Cow<'t, str>, T>,
    count: usize,
}

impl<'t, T> Ids<'t, T> {
    pub fn new(kind: &'static str) -> Self {
        Self { kind, values: HashMap::new(), count: 0 }
    }

    /// Reads each of `nodes`.
    pub fn read(
        kind: &'static str,
        mut nodes: impl Iterator<Item = Node<'t>>,
        read: impl Fn(Node<'t>) -> Result<T>,
    ) -> Result<Self> {
        let mut ids = Self::new(kind);
        nodes.try_for_each(|node| read(node).map(|value| ids.add(node, value))).map(|()| ids)
    }

    /// Files a value under its element's id. An element without one is numbered by its position.
    pub fn add(&mut self, node: Node<'t>, value: T) {
        self.count += 1;
        match self.values.entry(node.get("id").map_or_else(|| self.count.to_string().into(), |id| id.text().into())) {
            Entry::Vacant(free) => _ = free.insert(value),
            Entry::Occupied(taken) => node.warn(|| {
                format!("more than one {} has the id `{}`, which names the first", self.kind, shortened(taken.key()))
            }),
        }
    }

    pub fn get(&self, id: &str) -> Option<&T> {
        self.values.get(id)
    }

    /// The value with an id that was written at `span`.
    pub fn find(&self, id: &str, span: Span) -> Result<&T> {
        self.get(id).ok_or_else(|| {
            let error = Error::at(span, format!("no {} has the id `{}`", self.kind, shortened(id)));
            let mut known: Vec<_> = self.values.keys().map(|id| shortened(id)).collect();
            known.sort_by_key(|id| (id.len(), *id));
            if (1..=20).contains(&known.len()) {
                error.help(format!("expected one of: {}", known.join(", ")))
            } else {
                error
            }
        })
    }

    /// The value whose id is the content of `reference`.
    pub fn named_by(&self, reference: Node) -> Result<&T> {
        self.find(reference.text(), reference.content())
    }
}
