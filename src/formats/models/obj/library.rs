//! The statements of an MTL file.

use std::path::PathBuf;

use super::map::Map;
use super::names::name_at;
use crate::diagnostic::{Error, Result, Source, Span};
use crate::files::line_end;
use crate::formats::words::{Words, comment_start};
use crate::math::Vec3;
use crate::registry::{Finder, Loading};

/// Statements for effects that a path tracer works out for itself, or that the materials here have no layer for.
const IGNORED: [&str; 24] = [
    "map_ka",
    "map_ao",
    "map_aat",
    "map_tf",
    "map_ps",
    "map_pc",
    "map_pcr",
    "map_disp",
    "disp",
    "decal",
    "refl",
    "sharpness",
    "ps",
    "pc",
    "pcr",
    "aniso",
    "anisor",
    "km",
    "kr",
    "ia",
    "ir",
    "it",
    "nt",
    "ne",
];

/// The statements to suggest for a slip.
const COMMON: [&str; 16] = [
    "newmtl", "Ka", "Kd", "Ks", "Ke", "Tf", "Ns", "Ni", "d", "Tr", "illum", "map_Kd", "map_Ks", "map_Ke", "map_d",
    "map_Bump",
];

/// One material, as written.
#[derive(Default)]
pub(super) struct Definition<'a> {
    pub name: &'a str,
    /// Whether Blender wrote it, which gives `Ka`, `Ns` and some maps other meanings.
    pub from_blender: bool,
    pub illum: Option<i64>,
    pub ambient: Option<Vec3>,
    pub diffuse: Option<Vec3>,
    pub diffuse_span: Span,
    pub specular: Option<Vec3>,
    pub emission: Option<Vec3>,
    pub filter: Option<Vec3>,
    pub exponent: Option<f32>,
    pub ior: Option<f32>,
    pub dissolve: Option<(f32, Span)>,
    pub transparency: Option<(f32, Span)>,
    pub roughness: Option<f32>,
    pub metallic: Option<f32>,
    pub diffuse_map: Option<Map<'a>>,
    pub specular_map: Option<Map<'a>>,
    pub emission_map: Option<Map<'a>>,
    pub alpha_map: Option<Map<'a>>,
    pub bump_map: Option<Map<'a>>,
    pub normal_map: Option<Map<'a>>,
    pub roughness_map: Option<Map<'a>>,
    pub metallic_map: Option<Map<'a>>,
}

impl<'a> Definition<'a> {
    /// A statement that cannot be read gives a warning, unless the file stops in it.
    pub fn read_all(source: &'a Source, loading: &mut Loading) -> Result<Vec<Self>> {
        let (text, mut all, mut start) = (&*source.text, Vec::<Self>::new(), 0);
        let from_blender = text.trim_start().starts_with("# Blender");
        while start < text.len() {
            let end = line_end(text.as_bytes(), start);
            let mut words = Words::new(text.as_bytes(), start..comment_start(text.as_bytes(), start));
            start = end + 1;
            let Some((_, span)) = words.word() else { continue };
            let rest = name_at(text, span.end..end);
            if text[span.clone()].eq_ignore_ascii_case("newmtl") {
                all.push(Self { name: rest, from_blender, ..Self::default() });
                continue;
            }
            let mut warnings = Vec::new();
            let outcome = match all.last_mut() {
                Some(current) => current.statement(source, span, (words, rest), &mut warnings),
                None => Err(Error::at(span, "expected `newmtl` first")),
            };
            match outcome {
                Err(error) if end == text.len() => return Err(error.context("the file may be cut off")),
                outcome => warnings.extend(outcome.err().map(|error| error.context("a line is skipped"))),
            }
            warnings.into_iter().for_each(|warning| loading.warn(source, warning));
        }
        Ok(all)
    }

    fn statement(
        &mut self,
        source: &'a Source,
        span: Span,
        (mut words, rest): (Words, &'a str),
        warnings: &mut Vec<Error>,
    ) -> Result<()> {
        let (keyword, words) = (&source.text[span.clone()], &mut words);
        let mut map = |slot: &mut Option<Map<'a>>| Map::read(source, rest, warnings).map(|map| *slot = map);
        match keyword.to_ascii_lowercase().as_str() {
            "ka" => self.ambient = Some(color(words)?),
            "kd" => (self.diffuse, self.diffuse_span) = (Some(color(words)?), source.span_of(rest)),
            "ks" => self.specular = Some(color(words)?),
            "ke" => self.emission = Some(color(words)?),
            "tf" | "kt" => self.filter = Some(color(words)?),
            "ns" => self.exponent = Some(words.number()?),
            "ni" => self.ior = Some(words.number()?),
            "pr" => self.roughness = Some(words.number()?),
            "pm" => self.metallic = Some(words.number()?),
            // Some programs write these two as three equal numbers.
            "d" => {
                // A halo would be more opaque towards the outline.
                words.keyword("-halo");
                self.dissolve = Some((color(words)?.x, source.span_of(rest)));
            }
            "tr" => self.transparency = Some((color(words)?.x, span)),
            "illum" => self.illum = Some(words.number()? as i64),
            "map_kd" => return map(&mut self.diffuse_map),
            "map_ks" => return map(&mut self.specular_map),
            "map_ke" => return map(&mut self.emission_map),
            "map_d" | "map_tr" | "map_opacity" => return map(&mut self.alpha_map),
            "bump" | "map_bump" => return map(&mut self.bump_map),
            "norm" | "map_norm" | "map_normal" | "map_kn" => return map(&mut self.normal_map),
            "map_pr" => return map(&mut self.roughness_map),
            "map_pm" => return map(&mut self.metallic_map),
            "map_ns" if self.from_blender => return map(&mut self.roughness_map),
            "map_refl" | "refl" if self.from_blender => return map(&mut self.metallic_map),
            other if IGNORED.contains(&other) || matches!(other, "map_ns" | "map_refl") => return Ok(()),
            _ => warnings.push(Error::unknown(span, "statement", keyword, COMMON).context("a line is skipped")),
        }
        Ok(())
    }
}

/// Every image that a library names, used or not, and however faulty the rest is.
pub(super) fn images<'a>(source: &'a Source, finder: &'a Finder) -> impl Iterator<Item = PathBuf> + 'a {
    let named = |line: &'a str| {
        let keyword = line.split_ascii_whitespace().next()?;
        let (lower, rest) = (
            keyword.to_ascii_lowercase(),
            name_at(&source.text, source.span_of(keyword).end..source.span_of(line).end),
        );
        if !lower.starts_with("map_") && !matches!(&*lower, "bump" | "norm" | "disp" | "decal" | "refl") {
            return None;
        }
        Map::read(source, rest, &mut Vec::new())
            .map_or_else(|_| rest.split_ascii_whitespace().next_back(), |map| Some(map?.file))
    };
    source.text.split(['\n', '\r']).filter_map(named).map(|name| finder.nearest(source.path, name).path)
}

/// Three numbers, or one for a grey, perhaps in CIE XYZ. Some programs add an alpha that `d` repeats.
fn color(words: &mut Words) -> Result<Vec3> {
    const FROM_XYZ: [[f32; 3]; 3] = [[3.2406, -1.5372, -0.4986], [-0.9689, 1.8758, 0.0415], [0.0557, -0.204, 1.057]];
    let (is_xyz, first) = (words.keyword("xyz"), words.number()?);
    let color = if words.more() { Vec3::new(first, words.number()?, words.number()?) } else { Vec3::broadcast(first) };
    let color = if is_xyz { FROM_XYZ.map(|row| color.dot(row.into()).min(f32::MAX)).into() } else { color };
    Ok(color.max_by_component(Vec3::zero()))
}
