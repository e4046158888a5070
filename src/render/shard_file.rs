//! A shard as an EXR file, and joining them. `docs/file-formats.md` describes it, and every release must read version 1.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use rayon::prelude::*;

use super::aov::is_layer_name;
use super::{Film, Fingerprint, Rect, Shard};
use crate::diagnostic::{Error, Result, printable};
use crate::files::write_atomically;
use crate::image::{Channel, Display, Picture, check_size};
use crate::params::Choice;

const VERSION: &str = "1";
/// The text attributes. The last is the checksum of the others and of the pixels.
const NOTES: [&str; 5] = ["raypack.version", "raypack.shard", "raypack.short_at", "raypack.render", "raypack.checksum"];

/// What is to be done with a picture once it is whole.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Finish {
    /// The layers to keep. Others were rendered only to guide the denoiser.
    pub layers: Vec<String>,
    /// Whether to denoise it.
    pub denoise: bool,
}

/// One shard's pixels, pushed together to the left, with all that joining needs to know.
#[derive(Clone, Debug)]
pub struct ShardFile {
    /// Where it is.
    pub path: PathBuf,
    /// If it was stopped early, the fewest samples that an unfinished pixel has.
    pub short_at: Option<u32>,
    shard: Shard,
    /// What all shards of the render have in common.
    render: Fingerprint,
    packed: Picture,
}

fn checksum(notes: &[String], picture: &Picture) -> String {
    let mut channels: Vec<_> = picture.channels.iter().collect();
    channels.sort_by_key(|channel| &channel.name);
    let digests = channels.into_iter().map(|channel| {
        let bytes: Vec<_> = channel.values.iter().map(|value| value.to_le_bytes()).collect();
        format!("{} {}", channel.name, Fingerprint::digest(bytes.as_flattened()))
    });
    Fingerprint::digest(notes.iter().cloned().chain(digests).collect::<Vec<_>>().join("\n").as_bytes())
}

fn record(render: &mut Fingerprint, area: Rect, display: Display, finish: &Finish) {
    let Display { exposure, white, tonemap, gamma, rounding, key, burn, saturation } = display;
    render.set("area", area);
    render.set("display.exposure", exposure);
    render.set("display.white", white);
    render.set("display.tonemap", tonemap.name());
    render.set_some("display.gamma", gamma);
    render.set("display.rounding", rounding.name());
    render.set("display.key", key);
    render.set("display.burn", burn);
    render.set("display.saturation", saturation);
    render.set("keep", finish.layers.join(","));
    render.set("denoise", finish.denoise);
}

/// The reverse of [`record`].
fn recall(render: &Fingerprint) -> Option<(Rect, Display, Finish)> {
    fn value<T: FromStr>(render: &Fingerprint, key: &str) -> Option<T> {
        render.get(key)?.parse().ok()
    }
    let sides: Option<Vec<u16>> = render.get("area")?.split(',').map(|number| number.parse().ok()).collect();
    let [x, y, width, height] = <[u16; 4]>::try_from(sides?).ok()?.map(u32::from);
    check_size([width, height]).ok()?;
    let display = Display {
        exposure: value(render, "display.exposure")?,
        white: value(render, "display.white")?,
        tonemap: Choice::named(render.get("display.tonemap")?)?,
        gamma: value(render, "display.gamma"),
        rounding: Choice::named(render.get("display.rounding")?)?,
        key: value(render, "display.key")?,
        burn: value(render, "display.burn")?,
        saturation: value(render, "display.saturation")?,
    };
    let layers = render.get("keep")?.split_terminator(',').map(str::to_owned).collect();
    Some((Rect { x, y, width, height }, display, Finish { layers, denoise: value(render, "denoise")? }))
}

fn damaged(how: &str) -> Error {
    Error::new(format!("the shard is damaged: {how}"))
}

impl ShardFile {
    /// Writes a film that is [`only`](Film::only) one shard's, and is meant to reach `samples`. `fingerprint` must be
    /// the same for all the shards.
    pub fn save(
        path: &Path,
        (film, shard): (&Film, Shard),
        samples: u32,
        fingerprint: &Fingerprint,
        finish: &Finish,
    ) -> Result<()> {
        let (mut picture, mut render) = (film.picture(), fingerprint.clone());
        picture.size[0] = shard.packed_width(film.crop);
        for channel in &mut picture.channels {
            let mut packed = vec![0.0; picture.size[0] as usize * picture.size[1] as usize];
            shard.runs(film.crop).for_each(|(run, at)| packed[at..][..run.len()].copy_from_slice(&channel.values[run]));
            channel.values = packed;
        }
        render.set("samples", samples);
        record(&mut render, film.crop, film.display, finish);
        let short_at = film.short_of(samples).map_or("finished".to_owned(), |fewest| fewest.to_string());
        let mut notes = vec![VERSION.to_owned(), shard.to_string(), short_at, render.to_string()];
        notes.push(checksum(&notes, &picture));
        write_atomically(path, true, |file| picture.write_exr(file, &NOTES.into_iter().zip(notes).collect::<Vec<_>>()))
    }

    /// Reads the content of the file at `path`.
    ///
    /// # Errors
    /// If it is not a shard, is of a later version, or is damaged.
    pub fn decode(path: &Path, bytes: &[u8]) -> Result<Self> {
        Self::decode_unnamed(path, bytes).map_err(|error| error.in_file(path))
    }

    fn decode_unnamed(path: &Path, bytes: &[u8]) -> Result<Self> {
        let no_shard =
            || Error::new("this is not a shard").help("shards are the EXR files that `render --shard` writes");
        if !bytes.starts_with(&exr::meta::magic_number::BYTES) {
            return Err(no_shard());
        }
        let (packed, found) = Picture::read_exr(bytes)?;
        let mut found: HashMap<_, _> = found.into_iter().collect();
        let notes = NOTES.map(|name| found.remove(name).unwrap_or_default());
        let [version, shard, short_at, render, sum] = &notes;
        if version.is_empty() {
            return Err(no_shard());
        } else if version != VERSION {
            let found = printable(version);
            return Err(Error::new(format!("this raypack reads shards of version {VERSION}, not version {found}")));
        } else if *sum != checksum(&notes[..4], &packed) {
            return Err(damaged("its checksum is wrong"));
        }
        let described = || {
            let (shard, render): (Shard, _) = (shard.parse().ok()?, Fingerprint::parse(render)?);
            let (area, _, finish) = recall(&render)?;
            let fits = packed.size == [shard.packed_width(area), area.height];
            (fits && finish.layers.iter().all(|name| is_layer_name(name) && packed.has_layer(name)))
                .then_some((shard, render))
        };
        let (shard, render) = described().ok_or_else(|| damaged("its notes do not describe its pixels"))?;
        Ok(Self { path: path.to_owned(), short_at: short_at.parse().ok(), shard, render, packed })
    }

    /// Joins all the shards of one render, in any order, into the picture that it would have given in one piece.
    ///
    /// # Errors
    /// Names every shard that is missing, repeated or from another render.
    pub fn join(files: &[Self]) -> Result<(Picture, Finish)> {
        let mut votes = HashMap::<_, usize>::new();
        files.iter().for_each(|file| *votes.entry((&file.render, file.shard.count())).or_default() += 1);
        let typical = files.iter().rev().max_by_key(|file| votes[&(&file.render, file.shard.count())]);
        let typical = typical.ok_or_else(|| Error::new("there are no shards to join"))?;
        let faults = typical.faults_among(files);
        if !faults.is_empty() {
            return Err(Error::new(format!("cannot join the shards: {}", faults.join(";\n"))));
        }
        let (area, display, finish) = recall(&typical.render).ok_or_else(|| damaged("its notes cannot be read"))?;
        let whole = |(index, channel): (usize, &Channel)| {
            let mut values = vec![0.0; area.width as usize * area.height as usize];
            for file in files {
                let packed = &file.packed.channels[index].values;
                file.shard
                    .runs(area)
                    .for_each(|(run, at)| values[run.clone()].copy_from_slice(&packed[at..][..run.len()]));
            }
            Channel { name: channel.name.clone(), values }
        };
        let channels = typical.packed.channels.par_iter().enumerate().map(whole).collect();
        Ok((Picture { size: [area.width, area.height], channels, display }, finish))
    }

    /// What keeps `files` from being exactly the shards of this one's render.
    fn faults_among(&self, files: &[Self]) -> Vec<String> {
        let name = |file: &Self| printable(&file.path.to_string_lossy());
        let channels = |file: &Self| file.packed.channels.iter().map(|own| own.name.clone()).collect::<Vec<_>>();
        let (count, mut faults) = (self.shard.count(), Vec::new());
        let mut seen = vec![None; count as usize];
        for file in files {
            let stray = |why: String| format!("`{}` is from another render than `{}`: {why}", name(file), name(self));
            if file.render != self.render {
                faults.push(stray(file.render.departures(&self.render)));
            } else if file.shard.count() != count {
                faults.push(stray(format!("it is one of {} shards, not of {count}", file.shard.count())));
            } else if channels(file) != channels(self) {
                faults.push(stray("its channels differ".to_owned()));
            } else if let Some(earlier) = seen[file.shard.number() as usize - 1].replace(file) {
                faults.push(format!("shard {} is repeated, in `{}` and `{}`", file.shard, name(earlier), name(file)));
            }
        }
        let missing: Vec<_> = (1..=count).filter(|&at| seen[at as usize - 1].is_none()).collect();
        faults.extend(missing.chunk_by(|before, after| before + 1 == *after).map(|run| match run {
            [first, .., last] => format!("shards {first}/{count} to {last}/{count} are missing"),
            _ => format!("shard {}/{count} is missing", run[0]),
        }));
        faults
    }
}
