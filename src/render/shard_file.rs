//! A shard as an EXR file, and joining them. `docs/file-formats.md` describes it, and every release must read version 1.

use std::collections::HashMap;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::aov::is_layer_name;
use super::{Ending, Film, Fingerprint, Finish, Record, Shard};
use crate::diagnostic::{Error, Result, printable};
use crate::image::{Channel, Picture, seal};

const VERSION: &str = "1";
/// The text attributes. The last is the checksum of the others and of the pixels.
const NOTES: [&str; 5] = ["raypack.version", "raypack.shard", "raypack.short_at", "raypack.render", "raypack.checksum"];

/// One shard's pixels, pushed together to the left, with all that joining needs to know.
#[derive(Clone, Debug)]
pub struct ShardFile {
    /// Where it is.
    pub path: PathBuf,
    /// If it was stopped early, the fewest samples that an unfinished pixel has.
    pub short_at: Option<u32>,
    pub ending: Ending,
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

fn damaged(how: &str) -> Error {
    Error::new(format!("the shard is damaged: {how}"))
}

impl ShardFile {
    /// Writes a film that is [`only`](Film::only) one shard's, with a seal to complete.
    pub fn write(file: &File, (film, shard): (&Film, Shard), record: &Record) -> io::Result<()> {
        let (mut picture, mut render) = (film.picture(), record.render.clone());
        picture.size[0] = shard.packed_width(film.crop);
        for channel in &mut picture.channels {
            let mut packed = vec![0.0; picture.size[0] as usize * picture.size[1] as usize];
            shard.runs(film.crop).for_each(|(run, at)| packed[at..][..run.len()].copy_from_slice(&channel.values[run]));
            channel.values = packed;
        }
        render.remove("shard");
        let short_at =
            if record.ending == Ending::Finished { "finished".to_owned() } else { record.reached.to_string() };
        let mut notes = vec![VERSION.to_owned(), shard.to_string(), short_at, render.to_string()];
        notes.push(checksum(&notes, &picture));
        let notes = NOTES.into_iter().zip(notes).chain([(seal::KEY, seal::blank(&record.to_string()))]);
        picture.write_exr(file, &notes.collect::<Vec<_>>())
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
            let (area, _, finish) = render.look()?;
            let fits = packed.size == [shard.packed_width(area), area.height];
            (fits && finish.layers.iter().all(|name| is_layer_name(name) && packed.has_layer(name)))
                .then_some((shard, render))
        };
        let (shard, render) = described().ok_or_else(|| damaged("its notes do not describe its pixels"))?;
        let (short_at, record) =
            (short_at.parse().ok(), found.get(seal::KEY).and_then(|seal| Record::parse(seal::note_in(seal)?)));
        let ending = short_at.map_or(Ending::Finished, |_| record.map_or(Ending::Unfinished, |record| record.ending));
        Ok(Self { path: path.to_owned(), short_at, ending, shard, render, packed })
    }

    /// Joins all the shards of one render, in any order, into the picture that it would have given in one piece.
    ///
    /// # Errors
    /// Names every shard that is missing, repeated or from another render.
    pub fn join(files: &[Self]) -> Result<(Picture, Finish, Record)> {
        let mut votes = HashMap::<_, usize>::new();
        files.iter().for_each(|file| *votes.entry((&file.render, file.shard.count())).or_default() += 1);
        let typical = files.iter().rev().max_by_key(|file| votes[&(&file.render, file.shard.count())]);
        let typical = typical.ok_or_else(|| Error::new("there are no shards to join"))?;
        let faults = typical.faults_among(files);
        if !faults.is_empty() {
            return Err(Error::new(format!("cannot join the shards: {}", faults.join("; "))));
        }
        let (area, display, finish) = typical.render.look().ok_or_else(|| damaged("its notes cannot be read"))?;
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
        let reached = files.iter().filter_map(|file| file.short_at).min().or(typical.render.value("samples"));
        let ending = files.iter().fold(Ending::Finished, |worst, file| worst.min(file.ending));
        let mut record = Record { render: typical.render.clone(), reached: reached.unwrap_or_default(), ending };
        record.render.forget_guides();
        Ok((Picture { size: [area.width, area.height], channels, display }, finish, record))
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
