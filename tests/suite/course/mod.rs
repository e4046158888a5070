//! Tests of the course format, and of the commands for checking another ray tracer against it.

mod cameras;
mod errors;
mod geometry;
mod lights;
mod shading;
mod syntax;
mod textures;
mod tools;

use raypack::Scene;
use raypack::image::Picture;
use raypack::math::Vec3;

use crate::support::assert_near;

/// A camera at (0, 0, 4) whose one pixel looks at the origin, and whose view is filled by [`SQUARE`].
const CAMERA: &str = "<Position>0 0 4</Position><Gaze>0 0 -1</Gaze><Up>0 1 0</Up>\
    <NearPlane>-1 1 -1 1</NearPlane><NearDistance>2</NearDistance><ImageResolution>1 1</ImageResolution>";
/// The corners of [`SQUARE`], then the origin as number 5.
const VERTICES: &str = "-2 -2 0  2 -2 0  2 2 0  -2 2 0  0 0 0";
/// Four units wide, in the plane z = 0, facing the camera.
const SQUARE: &str = r#"<Mesh id="1"><Material>1</Material><Faces>1 2 3  1 3 4</Faces></Mesh>"#;
/// Five units from the origin, which gets an irradiance of 100 at a cosine of 0.8.
const LAMP: &str = r#"<PointLight id="1"><Position>3 0 4</Position><Intensity>2500 2500 2500</Intensity></PointLight>"#;
const AMBIENT: &str = "<AmbientLight>100 100 100</AmbientLight>";
/// Shows the ambient light and nothing else.
const PLAIN: &str = "<AmbientReflectance>1 1 1</AmbientReflectance>";
const MATTE: &str = "<DiffuseReflectance>1 1 1</DiffuseReflectance>";

/// The text of a scene, to be edited by replacing parts of it.
#[derive(Clone)]
struct Sketch(String);

impl Sketch {
    /// One section a line, with `material` as the content of material 1.
    fn new(lights: &str, material: &str, objects: &str) -> Self {
        Self(format!(
            "<Scene>\n<Cameras><Camera id=\"1\">{CAMERA}</Camera></Cameras>\n<Lights>{lights}</Lights>\n\
             <Materials><Material id=\"1\">{material}</Material></Materials>\n<VertexData>{VERTICES}</VertexData>\n\
             <Objects>{objects}</Objects>\n</Scene>\n"
        ))
    }

    /// Replaces the first `old`, which must be there.
    #[track_caller]
    fn with(&self, old: &str, new: &str) -> Self {
        assert!(self.0.contains(old), "no `{old}` in {}", self.0);
        Self(self.0.replacen(old, new, 1))
    }

    /// Appends to the first element with a tag.
    #[track_caller]
    fn add(&self, tag: &str, content: &str) -> Self {
        self.with(&format!("</{tag}>"), &format!("{content}</{tag}>"))
    }

    fn sized(&self, side: u32) -> Self {
        self.with("<ImageResolution>1 1", &format!("<ImageResolution>{side} {side}"))
    }

    fn sampled(&self, samples: u32) -> Self {
        self.add("Camera", &format!("<NumSamples>{samples}</NumSamples>"))
    }

    fn deep(&self, depth: u32) -> Self {
        self.add("Scene", &format!("<MaxRecursionDepth>{depth}</MaxRecursionDepth>"))
    }

    fn load(&self) -> raypack::Result<Scene> {
        Scene::from_bytes("test.xml", &self.0)
    }

    #[track_caller]
    fn render(&self) -> Picture {
        self.load().unwrap().render().unwrap()
    }

    /// Checks the top left pixel.
    #[track_caller]
    fn shows(&self, wanted: impl Into<Vec3>, tolerance: f32) {
        assert_near(self.render().pixel(0, 0), wanted, tolerance);
    }

    /// Four rows of four pixels: `#` where there is any light. On z = 0 their centres are at ±0.5 and ±1.5.
    #[track_caller]
    fn silhouette(&self) -> String {
        let picture = self.sized(4).render();
        let row = |y| (0..4).map(|x| if picture.pixel(x, y) == Vec3::zero() { '.' } else { '#' }).collect::<String>();
        [0, 1, 2, 3].map(row).join(" ")
    }
}

/// A sphere around vertex 5.
fn ball(material: u32, radius: f32, transformations: &str) -> String {
    format!(
        "<Sphere id=\"1\"><Material>{material}</Material><Center>5</Center><Radius>{radius}</Radius>\
         <Transformations>{transformations}</Transformations></Sphere>"
    )
}

/// A `Transformations` section from entries such as `t 1 0 0`. Each one's id is its position.
fn transformations(entries: &[&str]) -> String {
    let element = |(id, entry): (u32, &&str)| {
        let tags = ["Translation", "Scaling", "Rotation", "Composite"];
        let tag = tags["tsrc".find(&entry[..1]).unwrap()];
        format!("<{tag} id=\"{id}\">{}</{tag}>", &entry[2..])
    };
    format!("<Transformations>{}</Transformations>", (1..).zip(entries).map(element).collect::<String>())
}
