//! Which of a folder's files import which, read from the source text.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// For each module of a folder, those that it imports. The folder's own `mod.rs` is `mod`.
pub type Imports = BTreeMap<String, BTreeSet<String>>;

pub fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// A file without its comments and its tests.
pub fn code_of(file: &Path) -> String {
    let text = std::fs::read_to_string(file).unwrap();
    let code = text.split("#[cfg(test)]").next().unwrap().lines();
    code.map(|line| line.split("//").next().unwrap()).collect::<Vec<_>>().join("\n")
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Reads one path, whose braces may hold more, from the start of `text`.
fn read_tree(text: &mut &str, mut path: Vec<String>, found: &mut Vec<Vec<String>>) {
    *text = text.trim_start();
    if text.starts_with('{') {
        while text.starts_with(['{', ',']) {
            *text = &text[1..];
            read_tree(text, path.clone(), found);
            *text = &text[text.find([',', '}']).unwrap()..];
        }
        *text = &text[1..];
        return;
    }
    let (word, rest) = text.split_at(text.find(|next| !is_in_word(next)).unwrap_or(text.len()));
    path.push(word.to_owned());
    *text = rest.strip_prefix("::").unwrap_or(rest);
    if rest.starts_with("::") { read_tree(text, path, found) } else { found.push(path) }
}

/// Every path of two or more names in `code`.
pub fn paths_in(mut code: &str) -> Vec<Vec<String>> {
    let mut found = Vec::new();
    while let Some(colons) = code.find("::") {
        code = &code[code[..colons].trim_end_matches(is_in_word).len()..];
        read_tree(&mut code, Vec::new(), &mut found);
    }
    found
}

fn module_path(file: &Path, source: &Path) -> Vec<String> {
    let path = file.strip_prefix(source).unwrap().with_extension("");
    path.iter().map(|part| part.to_string_lossy().into_owned()).filter(|part| part != "mod").collect()
}

/// `path` from the crate's root, as it is meant in `module`.
fn absolute(module: &[String], path: &[String]) -> Vec<String> {
    match path[0].as_str() {
        "crate" => path[1..].to_vec(),
        "self" => absolute(module, &path[1..]),
        "super" if path.len() > 1 => absolute(&module[..module.len() - 1], &path[1..]),
        _ => [module, path].concat(),
    }
}

/// A name that `mod.rs` only passes on counts as an import of the file that it comes from.
pub fn imports_within(folder: &Path, source: &Path) -> Imports {
    let own = module_path(folder, source);
    let member = |path: &[String]| path.strip_prefix(&own[..])?.first().cloned();
    let files: Vec<_> = files_under(folder).into_iter().map(|file| (module_path(&file, source), file)).collect();
    let members: BTreeSet<_> = files.iter().filter_map(|(module, _)| member(module)).collect();

    let (mut passed_on, mut body) = (BTreeMap::new(), String::new());
    for statement in code_of(&folder.join("mod.rs")).split_inclusive(';') {
        let is_use = statement.split_whitespace().any(|word| word == "use");
        let paths = paths_in(statement).into_iter().map(|path| absolute(&own, &path));
        let origins = paths.filter_map(|path| Some((path.last()?.clone(), member(&path)?)));
        passed_on.extend(origins.filter(|(_, origin)| is_use && members.contains(origin)));
        body.push_str(if is_use { "" } else { statement });
    }
    let defined: BTreeSet<_> = body.split(|next| !is_in_word(next)).collect();
    let used_by_root = passed_on.iter().filter(|(name, _)| defined.contains(name.as_str()) && !members.contains(*name));
    let mut imports = Imports::from([("mod".to_owned(), used_by_root.map(|(_, origin)| origin.clone()).collect())]);

    for (module, file) in &files {
        let importer = member(module).unwrap_or("mod".to_owned());
        let code = if *module == own { body.clone() } else { code_of(file) };
        for name in paths_in(&code).iter().filter_map(|path| member(&absolute(module, path))) {
            let origin = members.get(&name).or(passed_on.get(&name)).cloned();
            let origin = origin.or_else(|| defined.contains(name.as_str()).then(|| "mod".to_owned()));
            imports.entry(importer.clone()).or_default().extend(origin.filter(|origin| *origin != importer));
        }
    }
    imports
}

/// The modules that lie on a circle of imports, or between two.
pub fn circular(mut imports: Imports) -> Imports {
    loop {
        let before = imports.clone();
        let imported: BTreeSet<_> = before.values().flatten().collect();
        imports.values_mut().for_each(|used| used.retain(|used| before.contains_key(used)));
        imports.retain(|module, used| !used.is_empty() && imported.contains(module));
        if imports == before {
            return imports;
        }
    }
}
