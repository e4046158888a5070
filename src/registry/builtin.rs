//! The types that come with raypack.

use super::Registry;
use crate::{camera, light, material, scene, settings, shape, texture};

impl Registry {
    /// The built-in types, and no formats.
    pub(crate) fn with_builtin_types() -> Self {
        Self {
            types: Vec::new(),
            systems: Vec::new(),
            formats: Vec::new(),
            flatteners: Default::default(),
            built_in: 0,
        }
        .shape::<shape::Sphere>("sphere")
        .shape::<shape::Cylinder>("cylinder")
        .shape::<shape::Plane>("plane")
        .shape::<shape::Disk>("disk")
        .shape::<shape::Tube>("tube")
        .shape::<shape::Dome>("dome")
        // The first material holds the default one.
        .material::<material::Diffuse>("diffuse")
        .material::<material::Metal>("metal")
        .material::<material::FuzzyMetal>("fuzzy_metal")
        .material::<material::Glass>("glass")
        .material_by::<material::Pbr>("pbr", crate::flatten::flatten_pbr)
        .material::<material::Plastic>("plastic")
        .material::<material::CoatedMetal>("coated_metal")
        .material::<material::DiffuseSheet>("diffuse_sheet")
        .material::<material::Principled>("principled")
        .material::<crate::scene::Blend>("blend")
        .material::<material::Unlit>("unlit")
        .material_with::<material::Phong, material::CourseRules>("phong")
        .in_place_of("pbr")
        .material_with::<material::Conductor, material::CourseRules>("conductor")
        .in_place_of("metal")
        .material_with::<material::Dielectric, material::CourseRules>("dielectric")
        .in_place_of("glass")
        .material_with::<material::Translucent, material::CourseRules>("translucent")
        .in_place_of("glass")
        .texture::<texture::ImageTexture>("image")
        .texture::<texture::Checker>("checker")
        .texture::<texture::Noise>("noise")
        .texture::<texture::AttributeTexture>("attribute")
        .texture::<texture::Fractal>("fractal")
        .texture::<texture::Pattern>("pattern")
        .texture::<texture::Facing>("facing")
        .texture::<texture::Mix>("mix")
        .texture::<texture::Grey>("grey")
        .texture::<texture::Projected>("projected")
        .light::<light::PointLight>("point_light")
        .light::<light::SpotLight>("spot_light")
        .light::<light::DirectionalLight>("directional_light")
        .light::<light::PanelLight>("panel_light")
        .environment::<light::Sky>("sky")
        .environment::<light::EnvironmentMap>("environment_map")
        .environment::<light::Studio>("studio")
        .environment::<light::Daylight>("daylight")
        .checked_component::<light::AmbientLight>("ambient_light")
        .checked_component::<light::LightRange>("light_range")
        .checked_component::<light::Emissive>("emissive")
        .camera::<camera::Perspective>("perspective")
        .camera::<camera::Orthographic>("orthographic")
        .camera::<camera::Spherical>("spherical")
        .component::<camera::Lens>("lens")
        .checked_component::<camera::Window>("window")
        .checked_component::<camera::Clipping>("clipping")
        .component::<settings::RenderSettings>("render")
        .checked_component::<material::NormalMap>("normal_map")
        .checked_component::<material::BumpMap>("bump_map")
        .checked_component::<material::Cutout>("cutout")
        .component::<crate::scene::BackFace>("back_face")
        .component::<material::SingleSided>("single_sided")
        .component::<scene::Motion>("motion")
        .component::<scene::Visibility>("visibility")
        .checked_component::<scene::ShadowCatcher>("shadow_catcher")
        .component::<scene::Attributes>("attributes")
    }
}
