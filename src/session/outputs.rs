//! Naming the files that a render writes, and making sure beforehand that it may and can write them.

use std::collections::HashSet;
use std::io::IsTerminal;
use std::path::{Path, PathBuf};

use super::store::{Store, format_of, is_piped};
use crate::diagnostic::{Error, Result, shown};
use crate::files::{identity, tagged, with_suffix};
use crate::flat::View;
use crate::image::FileFormat;
use crate::registry::Loaded;

/// Where the user wants the images.
#[derive(Clone, Debug)]
pub(super) enum Destination {
    /// Wherever the scene's format puts them.
    Default,
    File(PathBuf),
    /// A name that was made from a model's, in which `#` is only a letter.
    Exactly(PathBuf),
    Folder(PathBuf),
}

/// Puts the frame's number in place of the last run of `#` in the file name. Without one, only sequences get a number.
pub(super) fn numbered(path: PathBuf, frame: u32, sequence: bool) -> PathBuf {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    match name.rfind('#').filter(|&last| sequence || name[..last].ends_with('#')) {
        Some(last) => {
            let before = name[..last].trim_end_matches('#');
            path.with_file_name(format!(
                "{before}{frame:0digits$}{}",
                &name[last + 1..],
                digits = last + 1 - before.len()
            ))
        }
        None if sequence => tagged(&path, &format!("{frame:04}")),
        None => path,
    }
}

/// The last part of a path that a scene file gives, in either platform's spelling.
pub(super) fn last_part(name: &str) -> &str {
    name.trim().rsplit(['/', '\\', ':']).next().unwrap_or_default()
}

/// A name from a scene file, made fit to be part of a file's name.
pub(super) fn harmless(name: &str) -> String {
    name.chars()
        .take(100)
        .map(|character| if character.is_control() || r#"/\:*?"<>|"#.contains(character) { '_' } else { character })
        .collect()
}

impl Destination {
    pub fn new(output: Option<&Path>, loaded: &Loaded) -> Result<Self> {
        let Some(path) = output else { return Ok(Self::Default) };
        let own_extension = loaded.default_output.as_deref().and_then(Path::extension);
        Ok(if is_piped(path) {
            Self::File(path.to_owned())
        } else if path.is_dir() && FileFormat::of(path).is_none()
            || path.to_string_lossy().ends_with(std::path::is_separator)
        {
            Self::Folder(path.to_owned())
        } else if FileFormat::of(path).is_some() {
            Self::File(path.to_owned())
        } else if let Some(extension) = own_extension {
            Self::File(with_suffix(path, &format!(".{}", extension.to_string_lossy())))
        } else if path.extension().is_none() {
            Self::Folder(path.to_owned())
        } else {
            return Err(Error::usage(format!(
                "the output `{}` must be a folder, or end in {}",
                shown(path),
                FileFormat::EXTENSIONS
            )));
        })
    }

    /// The files for one camera at one frame: one, or two where the scene asks for an EXR, which comes with a PNG.
    /// `several` is whether the scene has other cameras, and `sequence` whether there are other frames.
    pub fn files(
        &self,
        (scene, loaded): (&Path, &Loaded),
        (view, several): (&View, bool),
        (frame, sequence): (u32, bool),
    ) -> Vec<PathBuf> {
        let own = view
            .settings
            .output
            .as_deref()
            .map(|name| harmless(last_part(name)))
            .filter(|name| !name.trim_matches('.').is_empty());
        let named = own
            .map(PathBuf::from)
            .map(|name| if FileFormat::of(&name).is_some() { name } else { with_suffix(&name, ".png") });
        let beside = loaded.default_output.clone().filter(|_| named.is_none());
        let unnamed = || {
            let plain =
                beside.clone().unwrap_or_else(|| with_suffix(Path::new(scene.file_stem().unwrap_or_default()), ".png"));
            if several { tagged(&plain, &harmless(&view.name)) } else { plain }
        };
        let path = match (self, named.unwrap_or_else(unnamed)) {
            (Self::Exactly(path), _) => return vec![path.clone()],
            (Self::File(path), _) => return vec![numbered(path.clone(), frame, sequence)],
            (Self::Folder(folder), path) => folder.join(path.file_name().unwrap_or_default()),
            (Self::Default, path) => path,
        };
        let path = numbered(path, frame, sequence);
        // A model whose own texture is missing still gets its picture, but not in the place of that texture.
        let name = path.file_name().unwrap_or_default();
        let has_name = |input: &Path| input.file_name().is_some_and(|own| own.eq_ignore_ascii_case(name));
        let is_reserved = loaded.inputs.iter().any(|input| has_name(input) && !input.exists());
        let path = if is_reserved { tagged(&path, "render") } else { path };
        let preview = (FileFormat::of(&path) == Some(FileFormat::Exr)).then(|| path.with_extension("png"));
        std::iter::once(path).chain(preview).collect()
    }

    /// The folder to create, if it is one or is to hold a `sequence` of frames.
    pub fn folder(&self, sequence: bool) -> Option<&Path> {
        match self {
            Self::Folder(folder) => Some(folder),
            Self::File(file) if sequence => file.parent(),
            _ => None,
        }
    }
}

pub(crate) fn create_folder(folder: &Path) -> Result<()> {
    std::fs::create_dir_all(folder)
        .map_err(|cause| Error::new(format!("cannot create the folder: {cause}")).in_file(folder))
}

/// Refuses outputs that would replace an input or each other.
pub(crate) fn check_names<'a>(outputs: impl IntoIterator<Item = &'a PathBuf>, loaded: &Loaded) -> Result<()> {
    let inputs: HashSet<_> = loaded.inputs.iter().chain(&loaded.named).map(|input| identity(input)).collect();
    let mut seen = HashSet::new();
    for output in outputs {
        let file = identity(output);
        if inputs.contains(&file) {
            let error = Error::new("the output would replace this file, which belongs to the scene");
            return Err(error.help("name another output with -o").in_file(output));
        }
        if !seen.insert(file) {
            let error = Error::new("two outputs have this same name");
            return Err(error
                .help("give each image and checkpoint its own name; --camera and -o render one camera at a time")
                .in_file(output));
        }
    }
    Ok(())
}

/// Finds out whether an output could be begun, and changes nothing.
pub(super) fn check_writable(output: &Path, store: &Store) -> Result<()> {
    if is_piped(output) && std::io::stdout().is_terminal() {
        return Err(Error::usage("-o - writes a PNG to standard output, which must be a pipe or a file"));
    }
    store.begin(output).map(drop)
}

/// Refuses transparency, or changes to the display, if none of these files can show them.
pub(crate) fn check_formats(files: &[PathBuf], transparent: bool, changes_display: bool) -> Result<()> {
    let none = |test: fn(FileFormat) -> bool| !files.iter().filter_map(|file| format_of(file).ok()).any(test);
    if transparent && none(FileFormat::has_alpha) {
        return Err(Error::usage("--transparent needs PNG, WebP, GIF or EXR output"));
    }
    if changes_display && none(|format| !format.is_linear()) {
        return Err(Error::usage(
            "EXR and PFM files hold linear radiance, so --exposure and --tonemap need 8-bit output",
        ));
    }
    Ok(())
}

/// Refuses a picture that is too large for one of these files.
pub(super) fn check_size(files: &[PathBuf], [width, height]: [u32; 2]) -> Result<()> {
    let mut limits = files.iter().filter_map(|file| Some((file, format_of(file).ok()?.longest_side())));
    limits.find(|limit| width.max(height) > limit.1).map_or(Ok(()), |(file, most)| {
        Err(Error::usage(format!("this format has a limit of {most} pixels a side")).in_file(file))
    })
}
