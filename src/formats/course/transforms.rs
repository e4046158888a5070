//! The `Transformations` section, and lists such as `s1 r2 t1` that refer to it.

use super::ids::Ids;
use super::tree::Node;
use crate::diagnostic::{Error, Result, shortened};
use crate::math::{Transform, Vec3};
use crate::params::rule::require;

type Reader = fn(Node) -> Result<Transform>;

/// Each kind's letter in lists, its tag, and how to read it.
const KINDS: [(char, &str, Reader); 4] = [
    ('t', "Translation", |node| node.value::<Vec3>().map(Transform::translation)),
    ('s', "Scaling", |node| node.value::<Vec3>().map(Transform::scaling)),
    ('r', "Rotation", rotation),
    ('c', "Composite", composite),
];

fn rotation(node: Node) -> Result<Transform> {
    let [degrees, x, y, z] = node.value()?;
    let axis = Vec3::new(x, y, z);
    if degrees == 0.0 {
        return Ok(Transform::IDENTITY);
    }
    require(axis != Vec3::zero(), "an angle and an axis that is not zero").map_err(|wanted| node.expected(wanted))?;
    Ok(Transform::rotation(axis / axis.abs().component_max(), degrees))
}

fn composite(node: Node) -> Result<Transform> {
    let numbers: [f32; 16] = node.value()?;
    let rows = numbers.as_chunks().0;
    require(rows[3] == [0.0, 0.0, 0.0, 1.0], "a matrix whose last row is 0 0 0 1")
        .map_err(|wanted| node.expected(wanted))?;
    Ok(Transform::from_rows([rows[0], rows[1], rows[2]]))
}

pub struct Transforms<'t>(Vec<(char, Ids<'t, Transform>)>);

impl<'t> Transforms<'t> {
    pub fn read(scene: Node<'t>) -> Result<Self> {
        scene.all("Transformations").try_for_each(|section| section.only("Translation Scaling Rotation Composite"))?;
        let read_kind = |&(letter, tag, read): &(char, &'static str, Reader)| {
            Ok((letter, Ids::read(tag, scene.section("Transformations").filter(|node| node.is(tag)), read)?))
        };
        KINDS.iter().map(read_kind).collect::<Result<_>>().map(Self)
    }

    /// The transformations that an object, a light or a camera lists, applied from left to right.
    pub fn of(&self, owner: Node) -> Result<Transform> {
        let Some(list) = owner.get("Transformations") else { return Ok(Transform::IDENTITY) };
        list.only("")?;
        let whole = list.names().try_fold(Transform::IDENTITY, |so_far, (word, span)| {
            let Some((_, ids)) = self.0.iter().find(|kind| word.starts_with([kind.0, kind.0.to_ascii_uppercase()]))
            else {
                let message = format!("expected `t`, `s`, `r` or `c` and an id, found `{}`", shortened(word));
                return Err(Error::at(span, message));
            };
            Ok(so_far.then(*ids.find(&word[1..], span)?))
        })?;
        let is_finite = whole.linear.as_slice().iter().chain(whole.translation.as_slice()).all(|part| part.is_finite());
        if is_finite { Ok(whole) } else { Err(list.expected("transformations whose product is finite")) }
    }
}
