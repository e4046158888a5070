//! STL as text. Keywords may be in any letter case, and line breaks matter only after a solid's name.

use crate::diagnostic::{Error, Result, Source};
use crate::formats::models::faces::Faces;
use crate::formats::models::numbers::check_count;
use crate::formats::words::Words;
use crate::scene::PartNames;
use crate::shape::Mesh;

/// Every solid's facets, and the solids' names.
pub(super) fn read(source: &Source) -> Result<(Mesh, PartNames)> {
    let text = source.text.as_bytes();
    let mut words = Words::new(text, 0..text.len());
    let (mut points, mut faces, mut names, mut corners) = (Vec::new(), Faces::default(), Vec::new(), Vec::new());
    while words.more() {
        // On one line, the last solid's name has taken the next one's keyword with it.
        if names.is_empty() || !words.clone().keyword("facet") {
            require(&mut words, "solid")?;
        }
        names.push((faces.triangles.len() as u32, name(source, &mut words).to_owned()));
        while words.keyword("facet") {
            // Stored normals are often zero or NaN, and the corners' order says the same.
            if words.keyword("normal") {
                (0..3).for_each(|_| _ = words.number_or_nan());
            }
            ["outer", "loop"].into_iter().try_for_each(|keyword| require(&mut words, keyword))?;
            corners.clear();
            while words.keyword("vertex") {
                corners.push(points.len() as u32);
                points.push(words.point()?);
            }
            if corners.len() < 3 {
                return Err(missing(&words, "`vertex`"));
            }
            faces.push(&corners);
            ["endloop", "endfacet"].into_iter().try_for_each(|keyword| require(&mut words, keyword))?;
        }
        if !(words.keyword("endsolid") || words.keyword("end") && words.keyword("solid")) {
            return Err(missing(&words, "`facet` or `endsolid`"));
        }
        name(source, &mut words);
    }
    check_count(faces.triangles.len(), usize::MAX, "facets")?;
    Ok((faces.take_mesh(points.len(), |index| points[index])?, PartNames(names.into())))
}

#[inline(always)]
fn require(words: &mut Words, keyword: &str) -> Result<()> {
    if words.keyword(keyword) { Ok(()) } else { Err(missing(words, &format!("`{keyword}`"))) }
}

#[cold]
fn missing(words: &Words, what: &str) -> Error {
    let (error, mut after) = (words.expected(what), words.clone());
    after.word();
    if after.rest().is_empty() { error.context("the file is cut off") } else { error }
}

/// The rest of the line, or what comes before the next facet in a file that is all one line.
fn name<'a>(source: &'a Source, words: &mut Words) -> &'a str {
    let (start, mut end) = (words.position(), words.position());
    let is_facet = |mut next: Words| next.keyword("facet") && next.keyword("normal");
    while words.more()
        && !source.text[end..words.position()].contains(['\n', '\r'])
        && !is_facet(words.clone())
        && let Some((_, span)) = words.word()
    {
        end = span.end;
    }
    source.text[start..end].trim()
}
