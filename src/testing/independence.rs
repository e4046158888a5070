//! No lane's result may depend on the other lanes of its packet, or pictures would change with the split of the work.

use super::verdict::{in_every_field, require, vector};
use crate::diagnostic::Result;
use crate::simd::{Compare, Lanes, Mask8, Vec2x8, Vec3x8, f32x8, splat};

/// How many packets a check should try.
pub(super) const PACKETS: u32 = 32;

/// What a type answers for a packet, by name. Whatever the renderer ignores must have been cleared.
pub(super) type Answers = Vec<(&'static str, Vec3x8)>;

/// Answers each lane of `input` in a packet of its own copies, and then in other company. `types` holds the type
/// under test, then others for the remaining lanes; `answer` also gets the live lanes. Those that are dead keep
/// their `random` numbers, since a sampler's are in range whatever its lane holds.
pub(super) fn check_lanes<W: Lanes, I: Lanes>(
    types: &[W],
    (input, random): (I, Vec2x8),
    answer: impl Fn(&W, I, Vec2x8, Mask8) -> Answers,
    describe: impl Fn(usize) -> String,
) -> Result<()> {
    // This NaN is a valid mask too.
    let (own, garbage) = (&types[0], input.map_fields(|_| splat(f32::from_bits(u32::MAX))));
    let is_nan = |value: f32x8| !value.equals(value);
    for lane in 0..8 {
        let only = Mask8::from_bits(1 << lane);
        let alone = answer(own, input.broadcast(lane), Lanes::broadcast(&random, lane), Mask8::ALL);
        let compare = |company: &str, answers: Answers| {
            alone.iter().zip(answers).try_for_each(|(&(name, alone), (_, found))| {
                require(!only | in_every_field(alone, found, |a, b| a.equals(b) | is_nan(a) & is_nan(b)), |_| {
                    let (input, alone, found) = (describe(lane), vector(alone, lane), vector(found, lane));
                    format!("{name} depends on other lanes: {input} it is {alone} alone, but {found} beside {company}")
                })
            })
        };
        compare("other inputs", answer(own, input, random, Mask8::ALL))?;
        compare("dead lanes that hold NaN", answer(own, only.select(input, garbage), random, only))?;
        for other in &types[1..] {
            compare("other parameters", answer(&only.select(*own, *other), input, random, Mask8::ALL))?;
        }
    }
    Ok(())
}
