//! What an image file says of the render that made it.

use std::fmt;
use std::str::FromStr;

use super::{Fingerprint, Rect, Renderer};
use crate::image::{Display, check_size};
use crate::params::Choice;

/// What is to be done with a picture once it is whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finish {
    /// The layers to keep. Others were rendered only to guide the denoiser.
    pub layers: Vec<String>,
    /// Whether to denoise it.
    pub denoise: bool,
}

crate::choice! {
    /// Why sampling ended, from the worst to the best.
    #[derive(PartialOrd, Ord)]
    pub enum Ending {
        /// It was stopped, or is still going on.
        Unfinished = "unfinished",
        /// The time was up.
        TimeLimit = "time_limit",
        /// It has all its samples.
        Finished = "finished",
    }
}

/// What an image was meant to be, and how far it got. It is equal under any split of the work.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// The sums' fingerprint, the number of samples, and all that turns sums into the image.
    pub render: Fingerprint,
    /// The fewest samples of an unfinished pixel, or else the number that was asked for.
    pub reached: u32,
    pub ending: Ending,
}

impl Record {
    /// Reads what [`Display`](fmt::Display) wrote.
    pub fn parse(text: &str) -> Option<Self> {
        let (render, state) = text.rsplit_once("state ")?;
        let (ending, reached) = state.split_once(' ')?;
        Some(Self {
            render: Fingerprint::parse(render)?,
            reached: reached.parse().ok()?,
            ending: Choice::named(ending)?,
        })
    }

    /// A short name for what the image is meant to be.
    pub fn digest(&self) -> String {
        Fingerprint::digest(self.render.to_string().as_bytes())
    }

    pub fn is_shard(&self) -> bool {
        self.render.get("shard").is_some()
    }

    /// Why this image cannot stand for one that is `wanted`, if it cannot.
    pub fn shortfall(&self, wanted: &Self) -> Option<String> {
        match self.ending {
            _ if self.render != wanted.render => Some(self.render.departures(&wanted.render)),
            Ending::Unfinished => Some("it is unfinished".to_owned()),
            Ending::TimeLimit => Some("a time limit cut it short".to_owned()),
            Ending::Finished => None,
        }
    }
}

impl fmt::Display for Record {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.render.fmt(f).and_then(|()| write!(f, "state {} {}", self.ending.name(), self.reached))
    }
}

impl Renderer<'_> {
    /// The record that this render has once it is finished, if its sums have the fingerprint `sums`.
    pub(crate) fn record(&self, sums: &Fingerprint, finish: &Finish) -> Record {
        let (mut render, settings) = (sums.clone(), &self.view.settings);
        if sums.get("shard").is_none() {
            render.forget_guides();
        }
        render.set("samples", settings.samples);
        render.set("area", self.crop);
        render.set_look(settings.display, finish);
        Record { render, reached: settings.samples, ending: Ending::Finished }
    }
}

impl Fingerprint {
    /// Records what turns sums into an image.
    pub(crate) fn set_look(&mut self, display: Display, finish: &Finish) {
        let Display { exposure, white, tonemap, gamma, rounding, key, burn, saturation, backdrop } = display;
        self.set("display.exposure", exposure);
        self.set("display.white", white);
        self.set("display.tonemap", tonemap.name());
        self.set_some("display.gamma", gamma);
        self.set("display.rounding", rounding.name());
        self.set("display.key", key);
        self.set("display.burn", burn);
        self.set("display.saturation", saturation);
        self.set_some("display.backdrop", backdrop.map(|color| Self::list(color.as_slice())));
        self.set("keep", finish.layers.join(","));
        self.set("denoise", finish.denoise);
    }

    /// Leaves it to `keep` and `denoise` to say which layers count, since unused guides do not change an image.
    pub(super) fn forget_guides(&mut self) {
        self.remove("layers");
    }

    pub(super) fn value<T: FromStr>(&self, key: &str) -> Option<T> {
        self.get(key)?.parse().ok()
    }

    fn numbers<T: FromStr, const N: usize>(&self, key: &str) -> Option<[T; N]> {
        self.get(key)?.split(',').map(|number| number.parse().ok()).collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    /// A [`Record`]'s area, and the reverse of [`set_look`](Self::set_look).
    pub(super) fn look(&self) -> Option<(Rect, Display, Finish)> {
        let [x, y, width, height] = self.numbers::<u16, 4>("area")?.map(u32::from);
        check_size([width, height]).ok()?;
        let display = Display {
            exposure: self.value("display.exposure")?,
            white: self.value("display.white")?,
            tonemap: Choice::named(self.get("display.tonemap")?)?,
            gamma: self.value("display.gamma"),
            rounding: Choice::named(self.get("display.rounding")?)?,
            key: self.value("display.key")?,
            burn: self.value("display.burn")?,
            saturation: self.value("display.saturation")?,
            backdrop: self.numbers("display.backdrop").map(<[f32; 3]>::into),
        };
        let layers = self.get("keep")?.split_terminator(',').map(str::to_owned).collect();
        Some((Rect { x, y, width, height }, display, Finish { layers, denoise: self.value("denoise")? }))
    }
}
