//! The keys that the format itself defines.

/// The keys at the top of a file.
pub(super) const SECTIONS: [&str; 6] = ["version", "render", "textures", "materials", "meshes", "entity"];

/// The keys of an entity that are not registered types.
pub(super) const OWN_KEYS: [&str; 10] =
    ["name", "parent", "transform", "material", "mesh", "model", "light_scale", "hidden", "dynamic", "keyframes"];
