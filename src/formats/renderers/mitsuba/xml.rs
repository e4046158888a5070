//! XML into a document.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use roxmltree::Node;

use super::document::{Data, Document, Plugin, Property, Spectrum};
use super::transforms::{Tag, number, numbers, triple};
use crate::diagnostic::{Error, Result, Span, shortened};
use crate::formats::renderers::assembly::check_finite;
use crate::formats::renderers::texts::{MAX_INCLUDE_DEPTH, Texts, span, too_deep, unsupported};
use crate::formats::xml;
use crate::image::srgb_to_linear;
use crate::math::{Transform, Vec3, lane3, map3, splat3};
use crate::registry::{Loading, SceneFile};

/// How deeply elements may nest.
const MAX_NESTING: usize = 100;
/// How much text includes may repeat, and parameters may add. A few small files could otherwise make it astronomical.
const MOST_ADDED: usize = 1 << 26;

#[rustfmt::skip]
const CLASSES: [&str; 15] = [
    "scene", "shape", "bsdf", "emitter", "texture", "spectrum", "sensor", "film", "rfilter", "sampler", "integrator",
    "medium", "phase", "volume", "subsurface",
];
#[rustfmt::skip]
const OTHER_TAGS: [&str; 15] = [
    "float", "integer", "boolean", "string", "point", "vector", "rgb", "srgb", "blackbody", "transform", "ref", "default",
    "alias", "include", "path",
];

struct Parser<'a, 't, 'l> {
    texts: &'a Texts<'t>,
    loading: &'a mut Loading<'l>,
    document: Document,
    parameters: HashMap<String, String>,
    ids: HashMap<String, usize>,
    /// Each new name, with the id that it stands for.
    aliases: Vec<(String, String, Span)>,
    included: HashMap<PathBuf, &'a str>,
    added: usize,
}

/// The file that an element is in, and how deep both are.
#[derive(Clone, Copy)]
struct Within<'a> {
    text: &'a str,
    path: &'a Path,
    is_old: bool,
    includes: usize,
    nesting: usize,
}

impl Within<'_> {
    fn span(&self, range: Span) -> Span {
        range.start + span(self.text).start..range.end + span(self.text).start
    }
}

pub(super) fn parse<'t>(texts: &Texts<'t>, file: SceneFile<'t>, loading: &mut Loading) -> Result<Document> {
    let text = texts.add(file.path, file.source().text);
    let scene = Plugin {
        class: "scene",
        kind: String::new(),
        id: None,
        at: span(&text[..0]),
        is_old: false,
        properties: Vec::new(),
    };
    let document =
        Document { plugins: vec![scene], folders: vec![file.path.parent().unwrap_or(Path::new("")).to_owned()] };
    let (parameters, (ids, aliases, included, added)) =
        (loading.options.defines.clone().into_iter().collect(), Default::default());
    let mut parser = Parser { texts, loading, document, parameters, ids, aliases, included, added };
    parser.file(Within { text, path: file.path, is_old: false, includes: 0, nesting: 0 }, 0)?;
    parser.resolve()
}

/// With blanks for comments, the declaration and the document type. People put `--` in the first and lines before the
/// second, which Mitsuba allows and XML does not.
fn without_remarks(text: &str) -> String {
    const REMARKS: [(&str, &str); 3] = [("<!--", "-->"), ("<?", "?>"), ("<!DOCTYPE", ">")];
    let mut plain = String::with_capacity(text.len());
    for (start, _) in text.match_indices('<') {
        let remark = REMARKS.iter().find(|own| start >= plain.len() && text[start..].starts_with(own.0));
        let Some((_, close)) = remark else { continue };
        let Some(length) = text[start..].find(close) else { break };
        plain.extend([&text[plain.len()..start], &" ".repeat(length + close.len())]);
    }
    let rest = &text[plain.len()..];
    plain + rest
}

/// `intIOR` as `int_ior`.
fn snake_case(name: &str) -> String {
    let before = std::iter::once('_').chain(name.chars());
    let part = |(own, before): (char, char)| {
        (own.is_uppercase() && before.is_lowercase()).then_some('_').into_iter().chain(own.to_lowercase())
    };
    name.chars().zip(before).flat_map(part).collect()
}

fn srgb(text: &str) -> Result<Vec3> {
    let hex = text
        .trim()
        .strip_prefix('#')
        .filter(|digits| digits.len() == 6)
        .and_then(|digits| u32::from_str_radix(digits, 16).ok());
    let levels = hex
        .map_or_else(|| triple(text), |bits| Ok([16, 8, 0].map(|shift| (bits >> shift & 255) as f32 / 255.0).into()))?;
    Ok(lane3(&map3(splat3(levels), srgb_to_linear), 0))
}

fn boolean(text: &str) -> Result<bool> {
    let word = text.trim().to_lowercase();
    word.parse().map_err(|_| Error::new(format!("expected `true` or `false`, found `{}`", shortened(text))))
}

fn spectrum(text: &str) -> Result<Spectrum> {
    let all = numbers(text)?;
    Ok(if let [level] = all[..] { Spectrum::Uniform(level) } else { Spectrum::Pairs(all) })
}

impl<'a> Parser<'a, '_, '_> {
    /// Adds what a file holds to the plugin `parent`.
    fn file(&mut self, within: Within, parent: usize) -> Result<()> {
        let plain = without_remarks(within.text);
        let tree = roxmltree::Document::parse(&plain);
        let tree = tree.map_err(|error| xml::error(&plain, &error, "</scene>").moved_by(span(within.text).start))?;
        let root = tree.root_element();
        let at = within.span(root.range().start..root.range().start + 1 + root.tag_name().name().len());
        let major = root.attribute("version").and_then(|version| version.trim().split('.').next()?.parse::<u32>().ok());
        if major.is_none() && within.includes == 0 {
            let error = Error::at(at, "expected a Mitsuba scene to have a version, such as `version=\"3.0.0\"`");
            return Err(error.help("the root of a course scene is `Scene`, with a capital"));
        }
        let within = Within { is_old: major.map_or(within.is_old, |major| major < 2), ..within };
        if root.has_tag_name("scene") {
            self.children(root, within, parent)
        } else {
            self.element(root, within, parent)
        }
    }

    fn children(&mut self, node: Node, within: Within, parent: usize) -> Result<()> {
        let within = Within { nesting: within.nesting + 1, ..within };
        node.children().filter(Node::is_element).try_for_each(|child| self.element(child, within, parent))
    }

    fn spend(&mut self, length: usize) -> Result<()> {
        self.added += length;
        let message = "includes and parameters repeat text past the limit of 64 MiB";
        if self.added > MOST_ADDED { Err(Error::new(message)) } else { Ok(()) }
    }

    /// Replaces each `$name`, by the longest parameter that fits.
    fn filled(&mut self, text: &str) -> Result<String> {
        let mut pieces = text.split('$');
        let mut filled = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            if filled.ends_with('\\') {
                filled.pop();
                filled.extend(["$", piece]);
                continue;
            }
            let word =
                shortened(piece.split(|own: char| !own.is_alphanumeric() && own != '_').next().unwrap_or_default());
            let mut names = (1..=word.len()).rev().filter_map(|length| word.get(..length));
            let Some(name) = names.find(|name| self.parameters.contains_key(*name)) else {
                let help = format!("pass `-D {word}=VALUE`, or give it a `default`");
                return Err(Error::new(format!("the parameter `${word}` has no value")).help(help));
            };
            self.spend(self.parameters[name].len())?;
            filled.extend([&self.parameters[name], &piece[name.len()..]]);
            self.loading.loaded.defines.insert(name.to_owned());
        }
        Ok(filled)
    }

    fn tag<'n>(&mut self, node: Node<'n, '_>, within: Within) -> Result<Tag<'n>> {
        let (name, start) = (node.tag_name().name(), node.range().start + 1);
        let attribute = |own: roxmltree::Attribute<'n, '_>| {
            let at = within.span(own.range());
            Ok((own.name(), self.filled(own.value()).map_err(|error| error.or_at(at.clone()))?, at))
        };
        let attributes =
            node.attributes().filter(|own| own.namespace().is_none()).map(attribute).collect::<Result<_>>()?;
        Ok(Tag { name, at: within.span(start..start + name.len()), attributes })
    }

    fn element(&mut self, node: Node, within: Within, parent: usize) -> Result<()> {
        let tag = self.tag(node, within)?;
        if within.nesting > MAX_NESTING {
            return Err(Error::at(tag.at, format!("elements nest past the limit of {MAX_NESTING} levels")));
        }
        let text = |name| tag.need(name, |text| Ok(text.to_owned()));
        let data = match tag.name {
            "default" => {
                self.loading.loaded.defines.insert(text("name")?);
                self.parameters.entry(text("name")?).or_insert(text("value")?);
                return Ok(());
            }
            "alias" => {
                self.aliases.push((text("as")?, text("id")?, tag.at.clone()));
                return Ok(());
            }
            "include" => return self.include(&text("filename")?, within, parent).map_err(|error| error.or_at(tag.at)),
            "path" => {
                self.document.folders.insert(0, within.path.with_file_name("").join(text("value")?));
                return Ok(());
            }
            "animation" => return Err(unsupported(tag.at, "an animated transform")),
            "float" | "integer" => Data::Number(tag.need("value", number)?),
            "boolean" => Data::Bool(tag.need("value", boolean)?),
            "string" => Data::Text(text("value")?),
            "point" | "vector" => Data::Vector(tag.only("name value x y z").and_then(|()| tag.vector(0.0))?),
            "rgb" => Data::Rgb(tag.need("value", triple)?),
            "srgb" => Data::Rgb(tag.need("value", srgb)?),
            "blackbody" => {
                let kelvin = tag.need("temperature", |text| number(text.trim().trim_end_matches(['K', 'k'])))?;
                let scale = tag.get("scale", number)?.unwrap_or(1.0);
                Data::Rgb(
                    crate::spectrum::blackbody(kelvin.max(1.0) as f32).max_by_component(Vec3::zero()) * scale as f32,
                )
            }
            "spectrum" if tag.text("filename").is_some() => Data::Spectrum(Spectrum::File(text("filename")?)),
            "spectrum" if tag.text("type").is_none() => Data::Spectrum(tag.need("value", spectrum)?),
            "transform" => {
                let mut steps = node.children().filter(Node::is_element);
                let all = steps.try_fold(Transform::IDENTITY, |all, step| {
                    self.tag(step, within)?.step().map(|step| all.then(step))
                });
                Data::Transform(check_finite(all?, tag.at.clone())?)
            }
            "ref" => Data::Reference(text("id")?),
            _ => Data::Plugin(self.plugin(node, &tag, within)?),
        };
        let (is_plugin, name) = (matches!(data, Data::Plugin(_) | Data::Reference(_)), text("name"));
        let name = snake_case(&if is_plugin { name.unwrap_or_default() } else { name? });
        let at = tag.attributes.iter().find(|own| own.0 == "name").map_or(tag.at, |own| own.2.clone());
        self.document.plugins[parent].properties.push(Property { name, at, data });
        Ok(())
    }

    fn plugin(&mut self, node: Node, tag: &Tag, within: Within) -> Result<usize> {
        let unknown = || Error::unknown(tag.at.clone(), "element", tag.name, CLASSES.into_iter().chain(OTHER_TAGS));
        let class = CLASSES[1..].iter().find(|class| **class == tag.name).ok_or_else(unknown)?;
        let (kind, id, number) = (
            tag.need("type", |text| Ok(text.to_owned()))?,
            tag.text("id").map(str::to_owned),
            self.document.plugins.len(),
        );
        let at = tag.attributes.iter().find(|own| own.0 == "type").map_or(tag.at.clone(), |own| own.2.clone());
        if let Some(id) = id.as_ref().filter(|&id| self.ids.insert(id.clone(), number).is_some()) {
            return Err(Error::at(tag.at.clone(), format!("the id `{}` is given twice", shortened(id))));
        }
        self.document.plugins.push(Plugin { class, kind, id, at, is_old: within.is_old, properties: Vec::new() });
        self.children(node, within, number)?;
        let mut names = HashSet::new();
        let mut values = self.document.plugins[number]
            .properties
            .iter()
            .filter(|own| !matches!(own.data, Data::Plugin(_) | Data::Reference(_)));
        match values.find(|own| !names.insert(&own.name)).filter(|_| !within.is_old) {
            Some(again) => Err(Error::at(again.at.clone(), format!("`{}` is given twice", shortened(&again.name)))),
            None => Ok(number),
        }
    }

    fn include(&mut self, name: &str, within: Within, parent: usize) -> Result<()> {
        let folders: Vec<_> = self.document.folders.iter().cloned().chain([within.path.with_file_name("")]).collect();
        let path = self.texts.find(self.loading, &folders, name, span(within.text));
        let text = match self.included.get(&path) {
            // Each time costs some work, however short the file is.
            Some(&text) => self.spend(text.len() + 1000).map(|()| text)?,
            None => self.texts.read(&path, self.loading)?,
        };
        self.included.insert(path.clone(), text);
        if within.includes >= MAX_INCLUDE_DEPTH {
            return Err(too_deep());
        }
        self.file(Within { text, path: &path, includes: within.includes + 1, ..within }, parent)
    }

    fn resolve(mut self) -> Result<Document> {
        let find = |ids: &HashMap<String, usize>, id: &str, at: &Span| {
            let mut known: Vec<_> =
                if ids.contains_key(id) { Vec::new() } else { ids.keys().map(String::as_str).collect() };
            known.sort_unstable();
            ids.get(id).copied().ok_or_else(|| Error::unknown(at.clone(), "id", id, known))
        };
        for (name, id, at) in self.aliases {
            let found = find(&self.ids, &id, &at)?;
            self.ids.insert(name, found);
        }
        for property in self.document.plugins.iter_mut().flat_map(|plugin| &mut plugin.properties) {
            if let Data::Reference(id) = &property.data {
                property.data = Data::Plugin(find(&self.ids, id, &property.at)?);
            }
        }
        Ok(self.document)
    }
}
