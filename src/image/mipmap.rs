//! Mipmaps (Williams, "Pyramidal Parametrics", 1983). Smaller levels keep their image's type of texel, so that eight-bit
//! textures stay eight-bit.

use std::sync::LazyLock;

use bytemuck::cast;

use super::texels::{Image, LINEAR, Reductions, Texels, linear_to_srgb, srgb_to_linear};
use crate::simd::{Compare, Vec3x8, f32x8, per_lane, splat, u32x8};

/// One level of an image for each of eight lanes.
pub(crate) struct Levels8<'a> {
    image: &'a Image,
    srgb: bool,
    /// Width and height.
    pub size: [u32x8; 2],
    starts: u32x8,
    /// The lanes that read a smaller level, as bits, and the texels of those.
    reduced: Option<(u8, &'a Texels)>,
}

impl Levels8<'_> {
    /// As [`Image::texels`], within each lane's level.
    #[inline(always)]
    pub fn texels(&self, x: u32x8, y: u32x8) -> (Vec3x8, f32x8) {
        self.image.texels.at((y * self.size[0] + x + self.starts).to_array(), self.reduced, self.srgb)
    }
}

impl Image {
    /// The image itself in every lane.
    #[inline(always)]
    pub(crate) fn finest(&self, srgb: bool) -> Levels8<'_> {
        Levels8 { image: self, srgb, size: self.size.map(u32x8::splat), starts: u32x8::splat(0), reduced: None }
    }

    /// For each lane, the coarsest level with a whole texel to an area of `covered` texels of the image.
    #[inline(always)]
    pub(crate) fn levels(&self, covered: f32x8, srgb: bool) -> Levels8<'_> {
        let is_reduced = covered.ge(4.0);
        if is_reduced.none() {
            return self.finest(srgb);
        }
        let reductions = self.reductions[usize::from(srgb)].get_or_init(|| self.reduce(srgb));
        let exponent = (cast::<_, u32x8>(covered) >> 23_u32) - u32x8::splat(127);
        let levels = is_reduced.keep(exponent >> 1_u32).min(u32x8::splat(reductions.starts.len() as u32 - 1));
        let side = |side: u32| (u32x8::splat(side) >> levels).max(u32x8::splat(1));
        Levels8 {
            image: self,
            srgb,
            size: [side(self.size[0]), side(self.size[1])],
            starts: u32x8::new(per_lane(|lane| reductions.starts[levels.as_array_ref()[lane] as usize])),
            reduced: Some(((!levels.equals(u32x8::splat(0))).bits(), &reductions.texels)),
        }
    }

    /// Colours are averaged as light. This takes one thread, since others of the pool may be waiting for it.
    #[cold]
    fn reduce(&self, srgb: bool) -> Reductions {
        match &self.texels {
            Texels::Bytes(texels) if srgb => {
                let (linear, encoded) = (&*LINEAR, &**ENCODED);
                let weights = linear.map(|value| (value * STEPS as f32).round() as u32);
                let mean = |four: [[u8; 4]; 4]| {
                    let sum = |channel: usize| four.iter().map(|own| weights[usize::from(own[channel])]).sum::<u32>();
                    let [red, green, blue] = [0, 1, 2].map(|channel| encoded[(sum(channel) as usize + 2) / 4]);
                    [red, green, blue, mean_of_bytes(four)[3]]
                };
                halve_repeatedly(texels, self.size, mean, Texels::Bytes)
            }
            Texels::Bytes(texels) => halve_repeatedly(texels, self.size, mean_of_bytes, Texels::Bytes),
            Texels::Floats(texels, levels) => {
                let mean = |four| mean_of_floats(four, srgb && *levels);
                halve_repeatedly(texels, self.size, mean, |texels| Texels::Floats(texels, *levels))
            }
        }
    }
}

/// Linear values from 0 to 1 are rounded to this many steps, which is five to the darkest sRGB level.
const STEPS: usize = 16_383;

/// The nearest sRGB byte to each of those steps.
static ENCODED: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let borders: Vec<_> =
        (0..255).map(|level| srgb_to_linear(splat((level as f32 + 0.5) / 255.0)).to_array()[0]).collect();
    (0..=STEPS).map(|step| borders.partition_point(|&border| border * STEPS as f32 <= step as f32) as u8).collect()
});

#[inline(always)]
fn mean_of_bytes(four: [[u8; 4]; 4]) -> [u8; 4] {
    // Ties go to the even level, so that the image does not brighten from level to level.
    let mean = |sum: u16| ((sum + 1 + (sum >> 2 & 1)) / 4) as u8;
    std::array::from_fn(|channel| mean(four.iter().map(|texel| u16::from(texel[channel])).sum()))
}

fn mean_of_floats(four: [[f32; 4]; 4], srgb: bool) -> [f32; 4] {
    let mean = |values: [f32; 4]| values.iter().sum::<f32>() / 4.0;
    let mut texel = std::array::from_fn(|channel| mean(four.map(|texel| texel[channel])));
    if srgb {
        let linear = cast::<_, [f32x8; 2]>(four).map(srgb_to_linear);
        for (channel, level) in texel.iter_mut().enumerate().take(3) {
            let light = mean(cast::<_, [[f32; 4]; 4]>(linear).map(|texel| texel[channel]));
            *level = linear_to_srgb(light);
        }
    }
    texel
}

fn halve_repeatedly<T: Copy>(
    finest: &[T],
    size: [u32; 2],
    mean: impl Fn([T; 4]) -> T,
    wrap: impl FnOnce(Vec<T>) -> Texels,
) -> Reductions {
    let sizes = std::iter::successors(Some(size.map(|side| side as usize)), |&size| {
        (size != [1, 1]).then(|| size.map(|side| (side / 2).max(1)))
    });
    let count = sizes.clone().skip(1).map(|[width, height]| width * height).sum();
    let (mut texels, mut starts) = (vec![finest[0]; count], vec![0]);
    let (mut source, mut rest) = (finest, &mut texels[..]);
    for (old, new) in sizes.clone().zip(sizes.skip(1)) {
        starts.push((count - rest.len()) as u32);
        let (level, later) = rest.split_at_mut(new[0] * new[1]);
        // An odd side skips a texel in its middle, which keeps the level in line with the image.
        let pair = |axis: usize, at: usize| {
            let first = 2 * at + usize::from(2 * at >= new[axis]) * (old[axis] % 2);
            [first, (first + 1).min(old[axis] - 1)]
        };
        for (y, row) in level.chunks_exact_mut(new[0]).enumerate() {
            let [upper, lower] = pair(1, y).map(|y| &source[y * old[0]..][..old[0]]);
            for (x, texel) in row.iter_mut().enumerate() {
                let [left, right] = pair(0, x);
                *texel = mean([upper[left], upper[right], lower[left], lower[right]]);
            }
        }
        (source, rest) = (level, later);
    }
    Reductions { texels: wrap(texels), starts }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stripes(size: [u32; 2]) -> Image {
        let texel = |at: u32| if (at % size[0]).is_multiple_of(2) { [0; 4] } else { [255; 4] };
        Image::new(size, Texels::Bytes((0..size[0] * size[1]).map(texel).collect()))
    }

    #[test]
    fn stripes_average_to_half_their_light_at_every_level() {
        let (image, zero) = (stripes([64, 16]), u32x8::splat(0));
        for srgb in [false, true] {
            let levels = image.levels(f32x8::new([f32::NAN, 3.9, 4.0, 15.0, 16.0, 1024.0, 1e9, f32::INFINITY]), srgb);
            assert_eq!(levels.size[0].to_array(), [64, 64, 32, 32, 16, 2, 1, 1]);
            assert_eq!(levels.size[1].to_array(), [16, 16, 8, 8, 4, 1, 1, 1]);
            let red = levels.texels(zero, zero).0.x.to_array();
            assert!(red[..2] == [0.0; 2] && red[2..].iter().all(|red| (red - 0.5).abs() < 0.004), "{red:?}");
        }
    }

    #[test]
    fn any_size_reduces_to_one_texel_in_a_third_more_bytes() {
        for size in [[1, 1], [1, 9], [7, 3], [255, 257]] {
            let Reductions { texels: Texels::Bytes(texels), starts } = stripes(size).reduce(true) else { panic!() };
            assert_eq!(starts.len() as u32, size[0].max(size[1]).ilog2() + 1);
            assert!(size[0] == 1 || texels.len() as u32 <= size[0] * size[1] / 3);
        }
    }
}
