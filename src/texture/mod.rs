//! Colours that vary over a surface.

mod attribute_texture;
mod attributes;
mod checker;
mod image_texture;
mod interface;
mod noise;
mod paint;
mod shifted;

pub use attribute_texture::AttributeTexture;
pub use attributes::{AttributeFinder, AttributeRef};
pub use checker::Checker;
pub use image_texture::{ImageTexture, Lookup, TexelGrid, Wrap};
pub use interface::{Purpose, Space, Texture, TextureRef};
pub use noise::{Noise, perlin};
pub use paint::{Paint, Paint8, Textures};

pub(crate) use attributes::{Holder, Holders};
