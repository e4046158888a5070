//! An element's attributes, as numbers and as transforms.

use crate::diagnostic::{Error, Result, Span, shortened};
use crate::math::{Frame8, Transform, Vec3, lane3, splat3};

/// An element's name and attributes, with parameters filled in.
pub(super) struct Tag<'a> {
    pub name: &'a str,
    pub at: Span,
    /// Each one's name, value and place.
    pub attributes: Vec<(&'a str, String, Span)>,
}

/// Numbers that commas, colons or blanks separate.
pub(super) fn numbers(text: &str) -> Result<Vec<f32>> {
    let words = text.split(|own: char| own.is_whitespace() || own == ',' || own == ':').filter(|word| !word.is_empty());
    words.map(|word| number(word).map(|number| number as f32)).collect()
}

pub(super) fn number(word: &str) -> Result<f64> {
    let number = word.trim().parse().ok().filter(|&number: &f64| (number as f32).is_finite());
    number.ok_or_else(|| Error::new(format!("expected a finite number, found `{}`", shortened(word))))
}

/// Some x and y around a unit `z`.
pub(super) fn around(z: Vec3, origin: Vec3) -> Transform {
    let frame = Frame8::around(splat3(z));
    Transform::from_axes([lane3(&frame.x, 0), lane3(&frame.y, 0), z], origin)
}

impl Tag<'_> {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.attributes.iter().find(|own| own.0 == name).map(|own| own.1.as_str())
    }

    /// An attribute as `read` makes it out, if it is there.
    pub fn get<T>(&self, name: &str, read: impl Fn(&str) -> Result<T>) -> Result<Option<T>> {
        let found = self.attributes.iter().find(|own| own.0 == name);
        found.map(|(_, text, at)| read(text).map_err(|error| error.or_at(at.clone()))).transpose()
    }

    pub fn need<T>(&self, name: &str, read: impl Fn(&str) -> Result<T>) -> Result<T> {
        self.get(name, read)?.ok_or_else(|| {
            Error::at(self.at.clone(), format!("expected `{}` to have the attribute `{name}`", self.name))
        })
    }

    /// Refuses attributes that are not among the blank-separated `known`.
    pub fn only(&self, known: &str) -> Result<()> {
        let stray = self.attributes.iter().find(|own| !known.split(' ').any(|name| name == own.0));
        stray.map_or(Ok(()), |(name, _, at)| Err(Error::unknown(at.clone(), "attribute", name, known.split(' '))))
    }

    /// `value`, or else `x`, `y` and `z`.
    pub fn vector(&self, default: f32) -> Result<Vec3> {
        let axis = |name| Ok(self.get(name, number)?.map_or(default, |number| number as f32));
        self.get("value", triple)?.map_or_else(|| Ok(Vec3::new(axis("x")?, axis("y")?, axis("z")?)), Ok)
    }

    /// What one step of a `transform` does.
    pub fn step(&self) -> Result<Transform> {
        let refuse = |what: &str| Error::at(self.at.clone(), what);
        match self.name {
            "translate" => self.only("x y z value").and_then(|()| self.vector(0.0)).map(Transform::translation),
            "scale" => self.only("x y z value").and_then(|()| self.vector(1.0)).map(Transform::scaling),
            "rotate" => {
                let ((), axis, angle) =
                    (self.only("x y z value angle")?, self.vector(0.0)?, self.need("angle", number)?);
                let is_defined = axis.mag_sq().is_normal();
                is_defined
                    .then(|| Transform::rotation(axis, angle as f32))
                    .ok_or_else(|| refuse("expected an axis that is not zero"))
            }
            "matrix" => self.need("value", matrix),
            "lookat" | "lookAt" => {
                self.only("origin target up")?;
                let (eye, up) =
                    (self.need("origin", triple)?, self.get("up", triple)?.filter(|up| *up != Vec3::zero()));
                let forward = self.need("target", triple)? - eye;
                let up = up.unwrap_or_else(|| around(forward.normalized(), eye).linear.cols[0]);
                // Looking backwards gives the frame whose z is forwards, and whose x is to the left.
                Transform::looking_along(eye, -forward, up).ok_or_else(|| {
                    refuse("expected `target` to differ from `origin`, and `up` not to lie along the view")
                })
            }
            name => Err(Error::unknown(
                self.at.clone(),
                "transform",
                name,
                ["translate", "scale", "rotate", "matrix", "lookat"],
            )),
        }
    }
}

/// One number stands for three.
pub(super) fn triple(text: &str) -> Result<Vec3> {
    match numbers(text)?[..] {
        [all] => Ok(Vec3::broadcast(all)),
        [x, y, z] => Ok(Vec3::new(x, y, z)),
        ref found => Err(Error::new(format!("expected 1 or 3 numbers, found {}", found.len()))),
    }
}

fn matrix(text: &str) -> Result<Transform> {
    let all = numbers(text)?;
    match all.as_chunks::<4>() {
        (&[x, y, z, [a, b, c, w]], []) if a.abs().max(b.abs()).max(c.abs()) < 1e-6 && w != 0.0 => {
            Ok(Transform::from_rows([x, y, z].map(|row| row.map(|number| number / w))))
        }
        ([_, _, _, _], []) => {
            Err(Error::new("expected a matrix whose last row is `0 0 0 1`").help("write it row by row"))
        }
        _ if all.len() == 9 => Ok(Transform::from_rows([0, 3, 6].map(|at| [all[at], all[at + 1], all[at + 2], 0.0]))),
        _ => Err(Error::new(format!("expected 9 or 16 numbers, found {}", all.len()))),
    }
}
