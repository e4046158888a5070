//! Shapes that are not the course's own: any in the registry can be written as a tag under `Objects`.

use hecs::EntityBuilder;

use super::tree::Node;
use crate::diagnostic::{Error, Result, Span};
use crate::params::{Data, Entry, Value};
use crate::registry::{FileResolver, Kind, Registry, Type};

/// `MinorRadius` as `minor_radius`.
fn snake_case(tag: &str) -> String {
    let mut name = String::new();
    for letter in tag.chars() {
        if letter.is_uppercase() && !name.is_empty() {
            name.push('_');
        }
        name.extend(letter.to_lowercase());
    }
    name
}

/// `minor_radius` as `MinorRadius`.
fn camel_case(name: &str) -> String {
    name.split('_')
        .flat_map(|word| word.chars().take(1).flat_map(char::to_uppercase).chain(word.chars().skip(1)))
        .collect()
}

/// The shape type that an object's tag names. `own_tags` are offered too if there is none.
pub fn shape<'r>(
    object: Node,
    registry: &'r Registry,
    own_tags: impl IntoIterator<Item = &'static str>,
) -> Result<&'r Type> {
    let is_shape = |found: &&Type| found.kind == Kind::Shape;
    let mut tags: Vec<_> = own_tags.into_iter().map(str::to_owned).collect();
    // A slip such as `sphere` must not reach the general type, whose parameters mean something else.
    let is_own = tags.iter().any(|tag| tag.eq_ignore_ascii_case(object.name()));
    registry.component_type(&snake_case(object.name())).filter(is_shape).filter(|_| !is_own).ok_or_else(|| {
        tags.extend(registry.types().iter().filter(is_shape).map(|shape| camel_case(shape.name)));
        tags.sort();
        tags.dedup();
        Error::unknown(object.span(), "kind of object", object.name(), tags.iter().map(String::as_str))
    })
}

/// Adds a shape to an entity. The object's members are its parameters, apart from the blank-separated `others`.
pub fn add(
    shape: &Type,
    object: Node,
    others: &str,
    files: &mut FileResolver,
    entity: &mut EntityBuilder,
) -> Result<()> {
    let own: Vec<_> = (shape.parameters)().iter().map(|parameter| camel_case(parameter.name)).collect();
    object.only(&[&own.join(" "), others].join(" "))?;
    shape.add(&parameters(object, others), files, entity)
}

fn parameters(node: Node, others: &str) -> Value {
    let entry = |member: Node| Entry { key: snake_case(member.name()), span: member.span(), value: value(member) };
    let entries =
        node.children().filter(|member| !member.is_among(others) && !member.is_skipped()).map(entry).collect();
    Value { data: Data::Table(entries), span: node.span() }
}

fn value(node: Node) -> Value {
    if node.children().next().is_some() {
        return parameters(node, "");
    }
    let number =
        |(word, span): (&str, Span)| word.parse().ok().map(|number| Value { data: Data::Number(number), span });
    let data = match (node.text().parse(), node.names().map(number).collect::<Option<Vec<_>>>()) {
        (Ok(set), _) => Data::Bool(set),
        (_, Some(mut numbers)) if numbers.len() == 1 => numbers.remove(0).data,
        (_, Some(numbers)) => Data::List(numbers),
        (_, None) => Data::Text(node.text().to_owned()),
    };
    Value { data, span: node.content() }
}
