//! The four kinds of light line.

use hecs::World;

use super::keyword::LightWord;
use super::rules::Rules;
use super::statement::Statement;
use crate::diagnostic::Result;
use crate::light::{DirectionalLight, PointLight, SpotLight};
use crate::math::Vec3;
use crate::params::rule::{self, not_negative};

pub(super) fn spawn(word: LightWord, statement: &Statement, rules: &Rules, world: &mut World) -> Result<()> {
    let is_spot = matches!(word, LightWord::Spot | LightWord::AttenuatedSpot);
    let attenuated = matches!(word, LightWord::Attenuated | LightWord::AttenuatedSpot);
    // The colour, of one number or three, lies between the geometry and the attenuation.
    let (start, end) = (if is_spot { 7 } else { 4 }, statement.numbers.len() - if attenuated { 3 } else { 0 });
    let color = if end - start == 1 { Vec3::broadcast(statement.numbers[start]) } else { statement.vector(start) };
    let (position, intensity) = (statement.vector(0), color.map(|channel| channel.min(rules.brightest_light)));
    let falloff = || if attenuated { statement.checked_vector(end, rule::falloff) } else { Ok(Vec3::unit_x()) };
    if is_spot {
        let (direction, angle) = (statement.direction(3)?, statement.checked(6, not_negative)?);
        let cone = SpotLight { direction, inner_angle: angle, outer_angle: angle, ..SpotLight::default() };
        world.spawn((SpotLight { position, intensity, falloff: falloff()?, ..cone },));
    } else if statement.numbers[3] == 0.0 {
        world.spawn((DirectionalLight { direction: statement.direction(0)?, irradiance: intensity },));
    } else {
        world.spawn((PointLight { position, intensity, falloff: falloff()? },));
    }
    Ok(())
}
