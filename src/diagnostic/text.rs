//! Quoting what a file says, and guessing what it meant.

/// The one of `known` that `name` is probably a slip for.
pub fn near_miss<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let name = shortened(name).to_lowercase();
    let distances = known.into_iter().map(|known| (strsim::osa_distance(&name, &known.to_lowercase()), known));
    distances
        .filter(|(distance, known)| *distance <= (name.len().min(known.len()) / 4).min(2))
        .min()
        .map(|(_, known)| known)
}

/// The one of `known` that other renderers call `name`.
pub(crate) fn synonym<'a>(name: &str, known: &[&'a str]) -> Option<&'a str> {
    const OURS: [(&str, &[&str]); 13] = [
        ("emissive", &["area_light", "area", "emitter", "emission"]),
        ("directional_light", &["sun", "sun_light", "distant", "directional"]),
        ("environment_map", &["envmap", "hdri", "environment"]),
        ("point_light", &["point"]),
        ("spot_light", &["spot"]),
        ("pbr", &["principled_bsdf"]),
        ("plastic", &["roughplastic", "coateddiffuse"]),
        ("metal", &["roughconductor", "mirror"]),
        ("glass", &["roughdielectric", "thindielectric"]),
        ("diffuse", &["lambert", "lambertian", "matte"]),
        ("color", &["base_color", "albedo", "reflectance"]),
        ("ior", &["eta", "int_ior"]),
        ("samples", &["spp", "sample_count"]),
    ];
    let (ours, _) = OURS.iter().find(|(_, theirs)| theirs.contains(&name))?;
    known.iter().copied().find(|known| known == ours)
}

/// Control characters, and those that reorder the text around them.
pub(super) fn is_harmful(character: char) -> bool {
    character.is_control() || matches!(character, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `text` with control characters spelt out, so that a name from a file cannot drive the terminal.
pub fn printable(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for character in text.chars() {
        if is_harmful(character) {
            result.extend(character.escape_default());
        } else {
            result.push(character);
        }
    }
    result
}

/// The start of a word that may be too long to quote.
pub fn shortened(word: &str) -> &str {
    word.char_indices().nth(60).map_or(word, |(end, _)| &word[..end])
}

/// A path as messages show it.
pub(crate) fn shown(path: &std::path::Path) -> String {
    printable(&path.to_string_lossy())
}
