//! Colours that vary over a surface.

mod attribute_texture;
mod attributes;
mod checker;
mod compound;
mod fractal;
mod image_texture;
mod interface;
mod noise;
mod paint;
mod pattern;
mod shifted;

pub use attribute_texture::AttributeTexture;
pub use attributes::{AttributeFinder, AttributeRef};
pub use checker::Checker;
pub use compound::{Grey, Mix, Projected, Projection};
pub use fractal::{Fractal, Grain};
pub use image_texture::{ImageTexture, Lookup, TexelGrid, Wrap};
pub use interface::{Purpose, Space, Texture, TextureRef};
pub use noise::{Noise, perlin};
pub use paint::{Paint, Paint8, Textures};
pub use pattern::{Facing, Figure, Pattern};

pub(crate) use attributes::{Holder, Holders};
