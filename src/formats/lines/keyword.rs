//! The keywords, and the arguments that each takes.

use crate::diagnostic::near_miss;

/// What a statement does. Some have several spellings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Keyword {
    Position,
    Normal,
    Uv,
    Face,
    Shape(ShapeWord),
    Look(LookWord),
    Light(LightWord),
    View(ViewWord),
    /// Shows every material's colour with no lighting.
    Unlit,
    Environment,
    Obj,
    Gltf,
    /// Known, and with no effect on the picture.
    Ignored,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ShapeWord {
    Sphere,
    Ellipsoid,
    Cylinder,
    /// A cylinder along the axis with this number.
    AxisCylinder(u8),
}

/// The state that later shapes take their material from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LookWord {
    Material,
    Texture,
    TextureOff,
    Bump,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum LightWord {
    Plain,
    Attenuated,
    Spot,
    AttenuatedSpot,
}

/// The camera and its settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum ViewWord {
    Eye,
    Forward,
    Up,
    Vfov,
    Fovv,
    HorizontalFov,
    Size,
    Background,
    DepthCue,
    Parallel,
    Projection,
    Focus,
    Bounces,
    Samples,
    ShadowSamples,
    SoftShadow,
    Gamma,
    Ior,
}

/// One spelling of a keyword, with its arguments.
#[derive(Debug)]
pub(super) struct Syntax {
    pub name: &'static str,
    pub keyword: Keyword,
    /// How many numbers may follow, in rising order. Empty if what follows is not numbers.
    pub counts: &'static [usize],
    /// The arguments, for messages.
    pub usage: &'static str,
}

const fn takes(name: &'static str, keyword: Keyword, counts: &'static [usize], usage: &'static str) -> Syntax {
    Syntax { name, keyword, counts, usage }
}

const fn words(name: &'static str, keyword: Keyword) -> Syntax {
    takes(name, keyword, &[], "")
}

static UNKNOWN: Syntax = words("", Keyword::Unknown);

/// Searched in order, so those that large files are made of come first.
static KNOWN: &[Syntax] = {
    use Keyword::*;
    const MATERIAL: &str = "r g b [specular-r g b ka kd ks n [opacity index]]";
    &[
        takes("v", Position, &[3], "x y z"),
        words("f", Face),
        takes("vn", Normal, &[3], "x y z"),
        takes("vt", Uv, &[2, 3], "u v"),
        takes("sphere", Shape(ShapeWord::Sphere), &[4], "x y z radius"),
        takes("mtlcolor", Look(LookWord::Material), &[3, 10, 12, 13, 14], MATERIAL),
        takes("ellipsoid", Shape(ShapeWord::Ellipsoid), &[6], "x y z radius-x radius-y radius-z"),
        takes("ellipse", Shape(ShapeWord::Ellipsoid), &[6], "x y z radius-x radius-y radius-z"),
        takes("cylinder", Shape(ShapeWord::Cylinder), &[8], "x y z axis-x y z radius length"),
        takes("cylx", Shape(ShapeWord::AxisCylinder(0)), &[3, 5], "y z radius [min-x max-x]"),
        takes("cyly", Shape(ShapeWord::AxisCylinder(1)), &[3, 5], "x z radius [min-y max-y]"),
        takes("cylz", Shape(ShapeWord::AxisCylinder(2)), &[3, 5], "x y radius [min-z max-z]"),
        words("texture", Look(LookWord::Texture)),
        takes("textureoff", Look(LookWord::TextureOff), &[0], ""),
        words("bump", Look(LookWord::Bump)),
        takes("light", Light(LightWord::Plain), &[5, 7], "x y z w r [g b]"),
        takes("attlight", Light(LightWord::Attenuated), &[8, 10], "x y z w r [g b] c1 c2 c3"),
        takes("spotlight", Light(LightWord::Spot), &[10], "x y z direction-x y z angle r g b"),
        takes("attspotlight", Light(LightWord::AttenuatedSpot), &[13], "x y z direction-x y z angle r g b c1 c2 c3"),
        takes("eye", View(ViewWord::Eye), &[3], "x y z"),
        takes("viewdir", View(ViewWord::Forward), &[3], "x y z"),
        takes("updir", View(ViewWord::Up), &[3], "x y z"),
        takes("vfov", View(ViewWord::Vfov), &[1], "degrees"),
        takes("fovv", View(ViewWord::Fovv), &[1], "degrees"),
        takes("hfov", View(ViewWord::HorizontalFov), &[1], "degrees"),
        takes("fovh", View(ViewWord::HorizontalFov), &[1], "degrees"),
        takes("imsize", View(ViewWord::Size), &[2], "width height"),
        takes("bkgcolor", View(ViewWord::Background), &[3, 4], "r g b [index]"),
        takes("bgcolor", View(ViewWord::Background), &[3, 4], "r g b [index]"),
        takes("depthcueing", View(ViewWord::DepthCue), &[7], "r g b a-max a-min distance-max distance-min"),
        takes("parallel", View(ViewWord::Parallel), &[0, 1], "[width]"),
        words("projection", View(ViewWord::Projection)),
        takes("viewdist", View(ViewWord::Focus), &[1], "distance"),
        takes("bounces", View(ViewWord::Bounces), &[1], "count"),
        takes("samples", View(ViewWord::Samples), &[1], "count"),
        takes("shadowSamples", View(ViewWord::ShadowSamples), &[1], "count"),
        takes("softshadow", View(ViewWord::SoftShadow), &[0], ""),
        takes("gamma", View(ViewWord::Gamma), &[1], "gamma"),
        takes("ior", View(ViewWord::Ior), &[1], "index"),
        takes("unlit", Unlit, &[0], ""),
        words("hdri", Environment),
        words("obj", Obj),
        words("gltf", Gltf),
        // Hints to other programs.
        words("threads", Ignored),
        words("threadcount", Ignored),
        words("bvh", Ignored),
        words("bvhsphere", Ignored),
        words("mesh", Ignored),
        // What comes along with geometry pasted from an OBJ file.
        words("o", Ignored),
        words("g", Ignored),
        words("s", Ignored),
        words("l", Ignored),
        words("vp", Ignored),
        words("usemtl", Ignored),
        words("mtllib", Ignored),
    ]
};

impl Syntax {
    /// The syntax of a line's first word, in any letter case.
    #[inline]
    pub fn of(word: &[u8]) -> &'static Self {
        KNOWN.iter().find(|syntax| syntax.name.as_bytes().eq_ignore_ascii_case(word)).unwrap_or(&UNKNOWN)
    }
}

/// The names of the keywords that change the picture.
fn essential_names() -> impl Iterator<Item = &'static str> {
    KNOWN.iter().filter(|syntax| syntax.keyword != Keyword::Ignored).map(|syntax| syntax.name)
}

/// The keyword that an unknown word is a slip for: a misspelling, or the keyword run together with what follows it.
pub(super) fn meant_by(word: &str) -> Option<&'static str> {
    let letters = word.split(|letter: char| !letter.is_ascii_alphabetic()).find(|run| !run.is_empty())?;
    essential_names().find(|name| name.eq_ignore_ascii_case(letters)).or_else(|| near_miss(word, essential_names()))
}

/// Whether `word` is the start of a keyword.
pub(super) fn begins_keyword(word: &[u8]) -> bool {
    essential_names().any(|name| name.as_bytes().get(..word.len()).is_some_and(|own| own.eq_ignore_ascii_case(word)))
}
