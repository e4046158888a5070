//! An attribute as a colour.

use std::sync::Arc;

use super::{AttributeFinder, AttributeRef, Texture, TextureRef};
use crate::diagnostic::Result;
use crate::math::{Surface8, Vec3, gather3};
use crate::params::rule::require;
use crate::simd::{Mask8, Vec3x8, clamp, splat, to_float, to_index};

crate::element! {
    /// A mesh's or an entity's attribute, as it is or through a ramp of colours.
    pub struct AttributeTexture {
        /// The attribute.
        pub name: AttributeRef = AttributeRef::new("value"),
        /// The values that become 0 and 1.
        pub range: [f32; 2] = [0.0, 1.0] => |&[low, high]: &[f32; 2]| require(low != high, "two different numbers"),
        /// Colours that are spread evenly over the range. With none, the values themselves are the colour.
        pub ramp: Vec<Vec3> = Vec::new(),
    }
}

impl Texture for AttributeTexture {
    fn color(&self, surface: &Surface8, on: Mask8) -> Vec3x8 {
        let [low, high] = self.range;
        let values = (self.name.at(surface, on) - Vec3x8::broadcast(splat(low))) * splat(1.0 / (high - low));
        let Some(last) = self.ramp.len().checked_sub(1) else { return values };
        let place = clamp(values.x, 0.0, 1.0) * last as f32;
        let steps = to_index(place, last as u32);
        let [from, to] =
            [0, 1].map(|next| gather3(|lane| self.ramp[last.min(steps.as_array_ref()[lane] as usize + next)]));
        from + (to - from) * (place - to_float(steps))
    }

    fn linked(&self, finder: &AttributeFinder) -> Result<Option<TextureRef>> {
        Ok(Some(Arc::new(Self { name: self.name.linked(finder)?, ..self.clone() })))
    }
}
