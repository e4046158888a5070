//! Components that change from frame to frame.

use std::ops::RangeInclusive;
use std::sync::Arc;

use hecs::{Component, Entity, World};

use super::label;
use crate::diagnostic::{Error, Result};
use crate::math::{Vec2, Vec3};

/// The moment that systems run for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Time {
    /// The frame's number. Frames may come in any order, so a system should set values, not step them.
    pub frame: f32,
}

/// A value that can be blended between keyframes.
pub trait Tween: Clone + Send + Sync + 'static {
    /// The value `share` of the way from `self` to `next`.
    fn tween(&self, next: &Self, share: f32) -> Self;
}

macro_rules! tween_linearly {
    ($($type:ty),*) => {$(
        impl Tween for $type {
            fn tween(&self, next: &Self, share: f32) -> Self {
                *self + (*next - *self) * share
            }
        }
    )*};
}

tween_linearly!(f32, Vec2, Vec3);

crate::choice! {
    /// How a value gets from one keyframe to the next.
    pub enum Ease {
        /// At an even pace.
        Linear = "linear",
        /// Starting and ending at rest.
        Smooth = "smooth",
        /// All at once, on reaching the next.
        Step = "step",
    }
}

/// Values at certain frames. Before the first and after the last, the value stays as it is there.
#[derive(Clone, Debug)]
pub struct Keyframes<T> {
    keys: Vec<(f32, T, Ease)>,
}

impl<T: Tween> Keyframes<T> {
    /// Starts with one value at one frame.
    pub fn new(frame: f32, value: T) -> Self {
        Self { keys: vec![(frame, value, Ease::Linear)] }
    }

    /// Adds a value at a frame, and how it is reached from the one before.
    pub fn key(mut self, frame: f32, value: T, ease: Ease) -> Self {
        self.keys.insert(self.keys.partition_point(|key| key.0 <= frame), (frame, value, ease));
        self
    }

    /// The value at a frame.
    pub fn at(&self, frame: f32) -> T {
        let passed = self.keys.partition_point(|key| key.0 <= frame);
        let (start, from, _) = &self.keys[passed.saturating_sub(1)];
        let Some((end, to, ease)) = self.keys.get(passed).filter(|_| passed > 0) else { return from.clone() };
        let share = (frame - start) / (end - start);
        match ease {
            Ease::Linear => from.tween(to, share),
            Ease::Smooth => from.tween(to, share * share * (3.0 - 2.0 * share)),
            Ease::Step => from.clone(),
        }
    }
}

type Edit = Arc<dyn Fn(&mut World, Entity, Time) -> Result<()> + Send + Sync>;
type Track = Arc<dyn Fn(&World, Entity, Time) -> Result<()> + Send + Sync>;

/// Changes its entity's other components at each frame.
///
/// ```
/// use raypack::light::PointLight;
/// use raypack::scene::{Animation, Ease, Keyframes, Time, World, animate};
///
/// let height = Keyframes::new(0.0, 1.0).key(10.0, 3.0, Ease::Linear);
/// let rise = Animation::default().track(height, |light: &mut PointLight, y| light.position.y = y);
/// let mut world = World::new();
/// let lamp = world.spawn((PointLight::default(), rise));
/// animate(&mut world, Time { frame: 5.0 })?;
/// assert_eq!(world.get::<&PointLight>(lamp).unwrap().position.y, 2.0);
/// # Ok::<(), raypack::Error>(())
/// ```
#[derive(Clone, Default)]
pub struct Animation {
    tracks: Vec<Track>,
    edits: Vec<Edit>,
    /// The first and the last frame with a key, if a scene file has told.
    keyed: Option<[f32; 2]>,
}

impl Animation {
    /// Adds keyframes, and what to do to a component with their value.
    pub fn track<C: Component, T: Tween>(
        self,
        keys: Keyframes<T>,
        apply: impl Fn(&mut C, T) + Send + Sync + 'static,
    ) -> Self {
        self.custom(move |world, entity, time| {
            let missing = |_| Error::new(format!("it has no {} to animate", std::any::type_name::<C>()));
            world.get::<&mut C>(entity).map(|mut component| apply(&mut component, keys.at(time.frame))).map_err(missing)
        })
    }

    pub(crate) fn keyed_at(self, frame: f32) -> Self {
        let [first, last] = self.keyed.unwrap_or([frame; 2]);
        Self { keyed: Some([first.min(frame), last.max(frame)]), ..self }
    }

    fn run(&self, world: &World, entity: Entity, time: Time) -> Result<()> {
        let outcome = self.tracks.iter().try_for_each(|track| track(world, entity, time));
        outcome.map_err(|error| error.context(format!("{} at frame {}", label(world, entity), time.frame)))
    }

    /// Adds any change that depends on the time.
    pub fn custom(mut self, track: impl Fn(&World, Entity, Time) -> Result<()> + Send + Sync + 'static) -> Self {
        self.tracks.push(Arc::new(track));
        self
    }

    /// Adds a change that may add and remove components. Those come before all tracks.
    pub(crate) fn edit(
        mut self,
        edit: impl Fn(&mut World, Entity, Time) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        self.edits.push(Arc::new(edit));
        self
    }
}

/// The system that runs every [`Animation`].
///
/// # Errors
/// If a track's component is missing, or a track fails.
pub fn animate(world: &mut World, time: Time) -> Result<()> {
    let animations = world.query_mut::<(Entity, &Animation)>().into_iter();
    let edits: Vec<_> =
        animations.flat_map(|(entity, own)| own.edits.iter().map(move |edit| (entity, edit.clone()))).collect();
    for (entity, edit) in edits {
        edit(world, entity, time)
            .map_err(|error| error.context(format!("{} at frame {}", label(world, entity), time.frame)))?;
    }
    world.query::<(Entity, &Animation)>().iter().try_for_each(|(entity, animation)| animation.run(world, entity, time))
}

/// As [`animate`], for one entity.
pub(crate) fn animate_one(world: &World, entity: Entity, time: Time) -> Result<()> {
    world.get::<&Animation>(entity).map_or(Ok(()), |animation| animation.run(world, entity, time))
}

/// Runs every animation for those of `frames` that lie between its keys, since values that are right at two keys may
/// blend into one that is not, as opposite directions do.
pub(crate) fn check_frames(world: &World, frames: &RangeInclusive<u32>) -> Result<()> {
    for (entity, animation) in world.query::<(Entity, &Animation)>().iter() {
        let Some([first, last]) = animation.keyed else { continue };
        let mut own = (first.ceil() as u32).max(*frames.start())..=(last as u32).min(*frames.end());
        own.try_for_each(|frame| animation.run(world, entity, Time { frame: frame as f32 }))?;
    }
    Ok(())
}
