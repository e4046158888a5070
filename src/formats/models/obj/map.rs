//! An MTL texture statement: a file's name, with options before or after it.

use std::path::Path;

use crate::diagnostic::{Error, Result, Source};
use crate::formats::models::maps;
use crate::formats::words::Words;
use crate::math::{Vec2, Vec3};
use crate::registry::Loading;
use crate::texture::{ImageTexture, Wrap};

/// The options that have an effect.
const HEEDED: [&str; 6] = ["-o", "-s", "-bm", "-mm", "-clamp", "-imfchan"];
/// Options that have one argument and no effect here.
const IGNORED: [&str; 7] = ["-blendu", "-blendv", "-cc", "-boost", "-texres", "-type", "-colorspace"];

pub(super) struct Map<'a> {
    pub file: &'a str,
    /// All but the image.
    texture: ImageTexture,
    /// `-bm`.
    pub strength: f32,
    /// The first letter after `-imfchan`.
    pub channel: Option<u8>,
}

impl<'a> Map<'a> {
    /// Reads `rest`, a slice of `source`. Some programs write the keyword alone for no texture.
    pub fn read(source: &'a Source, rest: &'a str, warnings: &mut Vec<Error>) -> Result<Option<Self>> {
        if rest.is_empty() {
            return Ok(None);
        }
        let (mut words, end) = (Words::new(source.text.as_bytes(), source.span_of(rest)), source.span_of(rest).end);
        let mut map = Self { file: "", texture: ImageTexture::default(), strength: 1.0, channel: None };
        let mut layout = [Vec2::zero(), Vec2::one()];
        map.read_options(source, &mut words, &mut layout, warnings)?;
        if !words.more() {
            return Err(words.expected("the name of an image file"));
        }
        let name_end = before_options(&source.text[words.position()..end]).map_or(end, |word| source.span_of(word).end);
        map.file = source.text[words.position()..name_end].trim_matches('"');
        let mut trailing = Words::new(source.text.as_bytes(), name_end..end);
        map.read_options(source, &mut trailing, &mut layout, warnings)?;
        super::chunk::finish(&mut trailing)?;
        // The options count v from the image's bottom.
        let [offset, scale] = layout;
        map.texture.mapping = [Vec3::new(scale.x, 0.0, offset.x), Vec3::new(0.0, scale.y, 1.0 - scale.y - offset.y)];
        Ok(Some(map))
    }

    fn read_options(
        &mut self,
        source: &Source,
        words: &mut Words,
        [offset, scale]: &mut [Vec2; 2],
        warnings: &mut Vec<Error>,
    ) -> Result<()> {
        while words.more() && words.rest()[0] == b'-' {
            let mut after = words.clone();
            // A last word is the file's name, whatever it starts with.
            let Some((_, span)) = after.word().filter(|_| after.more() || !self.file.is_empty()) else { break };
            *words = after;
            match &source.text[span.clone()] {
                "-o" => *offset = pair(words, 0.0)?,
                "-s" => *scale = pair(words, 1.0)?,
                "-t" => _ = pair(words, 0.0)?,
                "-bm" => self.strength = words.number()?,
                "-mm" => [self.texture.offset, self.texture.scale] = words.numbers()?.map(Vec3::broadcast),
                "-imfchan" => self.channel = words.word().map(|(word, _)| word[0]),
                "-clamp" => {
                    let is_on = words.word().is_some_and(|(word, _)| word == b"on");
                    self.texture.wrap = [if is_on { Wrap::Clamp } else { Wrap::Repeat }; 2];
                }
                option if IGNORED.contains(&option) => _ = words.word(),
                option => {
                    warnings.push(Error::unknown(span, "option", option, HEEDED).context("an option is skipped"));
                    skip_arguments(words, self.file.is_empty());
                }
            }
        }
        Ok(())
    }

    /// Reads the image, which lies relative to `library`. One that is missing gives a warning.
    pub fn load(&self, library: &Source, loading: &mut Loading, srgb: bool) -> Result<Option<ImageTexture>> {
        let image = maps::load(loading, library, self.file, library.span_of(self.file))?;
        Ok(image.map(|image| ImageTexture { file: Some(image), srgb, ..self.texture.clone() }))
    }
}

/// The last word of a file's name, which may have blanks, if options follow its extension.
fn before_options(text: &str) -> Option<&str> {
    let ends_name = |word: &str| Path::new(word).extension().is_some();
    let is_option = |word: &str| matches!(word.as_bytes(), [b'-', b'a'..=b'z', ..]) && !word.contains('.');
    let words = || text.split_ascii_whitespace();
    words().zip(words().skip(1)).find(|&(word, next)| ends_name(word) && is_option(next)).map(|(word, _)| word)
}

/// Steps over an unknown option's numbers and switches, or over all its words if the file's name is not yet to come.
fn skip_arguments(words: &mut Words, before_name: bool) {
    let is_argument = |after: &mut Words| {
        let is_value = after.number().is_ok() || after.keyword("on") || after.keyword("off");
        if before_name {
            is_value && after.more()
        } else {
            is_value || after.word().is_some_and(|(word, _)| word[0] != b'-')
        }
    };
    let mut after = words.clone();
    while is_argument(&mut after) {
        *words = after.clone();
    }
}

/// The first two of one to three numbers.
fn pair(words: &mut Words, default: f32) -> Result<Vec2> {
    let first = words.number()?;
    let [second, _] = [(); 2].map(|()| words.number().unwrap_or(default));
    Ok(Vec2::new(first, second))
}
