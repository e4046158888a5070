//! FBX, as text or binary, through the `ufbx` library.

mod material;
mod mesh;
mod nodes;
mod texture;

use ufbx::{AllocatorOpts, CoordinateAxis, ErrorType, LoadOpts, SceneRoot};

use super::finish::{Up, finish};
use super::hierarchy::MAX_DEPTH;
use crate::diagnostic::{Error, Result, Source};
use crate::files::line_end;
use crate::registry::{Format, Loading, SceneFile};

const BINARY_SIGNATURE: &str = "Kaydara FBX Binary";
/// Reading may take this many bytes of memory, and [`MAX_RATIO`] more for each byte of the file.
const FREE_BYTES: usize = 1 << 28;
const MAX_RATIO: usize = 200;

/// FBX. Each node becomes an entity, with a child for each material of its mesh.
pub(super) struct Fbx;

impl Format for Fbx {
    fn name(&self) -> &'static str {
        "FBX"
    }

    fn extensions(&self) -> &[&str] {
        &["fbx"]
    }

    fn recognizes(&self, head: &str) -> bool {
        head.starts_with(BINARY_SIGNATURE) || head.starts_with("; FBX")
    }

    fn load(&self, file: SceneFile, loading: &mut Loading) -> Result<()> {
        // ufbx keeps no places, so messages quote no text.
        let (scene, source) = (parse(file)?, Source::decode(file.path, &[]));
        for warning in &scene.metadata.warnings {
            loading.warn(&source, Error::new(format!("the file is irregular: {}", warning.description)));
        }
        let metres = Some(scene.settings.unit_meters).filter(|&unit| (unit as f32).is_normal() && !file.is_root);
        nodes::read(&scene, &source, loading)?.spawn(metres.unwrap_or(1.0), loading);
        let up = if scene.settings.axes.up == CoordinateAxis::PositiveZ { Up::Z } else { Up::Y };
        if up == Up::Y && !matches!(scene.settings.axes.up, CoordinateAxis::PositiveY | CoordinateAxis::Unknown) {
            loading.warn(&source, Error::new("the file's up is neither +y nor +z").help("give it with `--up`"));
        }
        finish(file, loading, up)
    }
}

fn parse(file: SceneFile) -> Result<SceneRoot> {
    let memory_limit = FREE_BYTES.saturating_add(file.bytes.len().saturating_mul(MAX_RATIO));
    let allocator = || AllocatorOpts { memory_limit, ..AllocatorOpts::default() };
    let options = LoadOpts {
        temp_allocator: allocator(),
        result_allocator: allocator(),
        file_format: ufbx::FileFormat::Fbx,
        node_depth_limit: MAX_DEPTH,
        ignore_animation: true,
        evaluate_skinning: true,
        use_blender_pbr_material: true,
        // Every node then simply inherits its parent's transform.
        inherit_mode_handling: ufbx::InheritModeHandling::HelperNodes,
        ..LoadOpts::default()
    };
    let is_binary = file.bytes.starts_with(BINARY_SIGNATURE.as_bytes());
    let outcome = ufbx::load_memory(file.bytes, options);
    let message = match outcome.as_ref().map_err(|error| (error.type_, &*error.description)) {
        Err((ErrorType::UnrecognizedFileFormat, _)) => "this is not an FBX file".to_owned(),
        Err((ErrorType::MemoryLimit, _)) => format!("reading it is past the limit of {memory_limit} bytes of memory"),
        Err((ErrorType::NodeDepthLimit, _)) => format!("nodes nest past the limit of {MAX_DEPTH} levels"),
        _ if !is_binary && stops_short(file.bytes) => {
            let (source, message) = (file.source(), "the file is cut off");
            let end = source.text.trim_end().len();
            return Err(source.locate(Error::at(end..end, message)));
        }
        Err((ErrorType::TruncatedFile, _)) => "the file is cut off".to_owned(),
        Err((_, cause)) => format!("the file is damaged or cut off: {cause}"),
        Ok(_) => String::new(),
    };
    outcome.map_err(|_| Error::new(message))
}

/// Whether a text leaves a block open, or ends before the section that joins its objects up. ufbx would show what
/// has been joined so far.
fn stops_short(text: &[u8]) -> bool {
    let (mut depth, mut rest) = (0_i64, text);
    while let Some(at) = rest.iter().position(|byte| b"{}\";".contains(byte)) {
        let (mark, after) = (rest[at], &rest[at + 1..]);
        depth += i64::from(mark == b'{') - i64::from(mark == b'}');
        rest = match mark {
            b'"' => memchr::memchr(b'"', after).map_or(&[], |end| &after[end + 1..]),
            b';' => &after[line_end(after, 0)..],
            _ => after,
        };
    }
    let has = |section: &[u8]| memchr::memmem::rfind(text, section).is_some();
    depth > 0 || !has(b"Connections:") && has(b"Objects:")
}
