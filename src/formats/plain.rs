//! A shortcut for the lines that large OBJ files and text scenes are made of: vertices and triangles with nothing unusual about them.
//!
//! Each function returns what it read and the text after it. Where it returns `None`, the general reader takes over, and
//! that alone reports errors.

use crate::math::{Vec2, Vec3};

/// What a plain line holds.
pub(super) enum Plain {
    Position(Vec3),
    Normal(Vec3),
    Uv(Vec2),
    /// Its positions, and its texture coordinates and normals if it has them, counted from 0.
    Triangle([Option<[u32; 3]>; 3]),
}

/// The first line of `text` that is not blank.
#[inline(always)]
pub(super) fn line(text: &[u8]) -> Option<(Plain, &[u8])> {
    match text.trim_ascii_start() {
        [b'f', rest @ ..] => triangle(rest),
        [b'v', b't', rest @ ..] => numbers::<2>(rest).map(|(uv, rest)| (Plain::Uv(Vec2::from(uv)), rest)),
        [b'v', b'n', rest @ ..] => numbers::<3>(rest).map(|(xyz, rest)| (Plain::Normal(xyz.into()), rest)),
        [b'v', rest @ ..] => numbers::<3>(rest).map(|(xyz, rest)| (Plain::Position(xyz.into()), rest)),
        _ => None,
    }
}

/// The rest of a line that holds exactly `N` finite numbers.
#[inline(always)]
fn numbers<const N: usize>(mut text: &[u8]) -> Option<([f32; N], &[u8])> {
    let mut numbers = [0.0_f32; N];
    for number in &mut numbers {
        text = blanks(text)?;
        let length;
        (*number, length) = fast_float2::parse_partial(text).ok()?;
        text = &text[length..];
    }
    numbers.iter().all(|number| number.is_finite()).then_some((numbers, line_end(text)?))
}

/// The rest of a line that holds three corners of one form.
#[inline(always)]
fn triangle(mut text: &[u8]) -> Option<(Plain, &[u8])> {
    let [mut positions, mut uvs, mut normals] = [[0; 3]; 3];
    for corner in 0..3 {
        (positions[corner], text) = index(blanks(text)?)?;
        if let [b'/', rest @ ..] = text {
            (uvs[corner], text) = if rest.first() == Some(&b'/') { (0, rest) } else { index(rest)? };
            if let [b'/', rest @ ..] = text {
                (normals[corner], text) = index(rest)?;
            }
        }
    }
    // An index that is left out is 0 here.
    let from_zero = |[a, b, c]: [u32; 3]| match (a | b | c, a.min(b).min(c)) {
        (0, _) => Some(None),
        (_, 0) => None,
        _ => Some(Some([a - 1, b - 1, c - 1])),
    };
    Some((Plain::Triangle([from_zero(positions)?, from_zero(uvs)?, from_zero(normals)?]), line_end(text)?))
}

/// One to nine digits that are not all 0.
#[inline(always)]
fn index(text: &[u8]) -> Option<(u32, &[u8])> {
    let (mut value, mut rest) = (0_u32, text);
    while let [digit @ b'0'..=b'9', more @ ..] = rest {
        (value, rest) = (value.wrapping_mul(10).wrapping_add(u32::from(digit - b'0')), more);
    }
    (value != 0 && text.len() - rest.len() <= 9).then_some((value, rest))
}

/// One or more blanks.
#[inline(always)]
fn blanks(text: &[u8]) -> Option<&[u8]> {
    let [b' ' | b'\t', rest @ ..] = text else { return None };
    let mut text = rest;
    while let [b' ' | b'\t', rest @ ..] = text {
        text = rest;
    }
    Some(text)
}

#[inline(always)]
fn line_end(text: &[u8]) -> Option<&[u8]> {
    let [b'\n' | b'\r', rest @ ..] = blanks(text).unwrap_or(text) else { return None };
    Some(rest)
}
