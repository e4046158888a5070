//! Helpers for driving the binary and for comparing pictures.

use std::path::PathBuf;

use raypack::math::Vec3;

/// A scratch folder to run the binary in.
pub struct Folder(tempfile::TempDir);

/// What a run of the binary left behind.
#[derive(Debug)]
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Folder {
    /// A folder that holds some files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, content)| folder.write(name, content));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap_or_else(|cause| panic!("{name}: {cause}"))
    }

    /// The names in the folder, sorted.
    pub fn names(&self) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().to_string_lossy().into_owned()).collect();
        names.sort();
        names
    }

    /// The binary, to be run here with blank-separated `arguments`.
    pub fn command(&self, arguments: &str) -> std::process::Command {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_raypack"));
        command.args(arguments.split_whitespace()).current_dir(self.0.path());
        command
    }

    pub fn run(&self, arguments: &str) -> Run {
        let output = self.command(arguments).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        // A build for an old CPU says so on every render.
        let stderr = stderr.split_inclusive('\n').filter(|line| !line.starts_with("note: this raypack")).collect();
        Run { status: output.status.code(), stdout, stderr }
    }

    /// Runs a command that must succeed.
    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> Run {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(0), "raypack {arguments}\n{}", run.stderr);
        run
    }

    /// Runs a command that must end with `status` and say each of `phrases`.
    #[track_caller]
    pub fn fail(&self, arguments: &str, status: i32, phrases: &[&str]) {
        let run = self.run(arguments);
        assert_eq!(run.status, Some(status), "raypack {arguments}\n{}", run.stderr);
        phrases.iter().for_each(|phrase| assert!(run.stderr.contains(phrase), "no `{phrase}` in:\n{}", run.stderr));
    }

    /// The pixels of a PNG or PPM file.
    pub fn pixels(&self, name: &str) -> image::RgbImage {
        image::load_from_memory(&self.read(name)).unwrap().into_rgb8()
    }
}

#[track_caller]
pub fn assert_near(got: Vec3, wanted: impl Into<Vec3>, tolerance: f32) {
    let wanted = wanted.into();
    let near = (got - wanted).as_array().iter().all(|error| error.abs() <= tolerance);
    assert!(near, "got {got:?}, wanted {wanted:?} within {tolerance}");
}

/// A small seeded generator (SplitMix64).
pub struct Random(u64);

impl Random {
    pub fn new(seed: u64) -> Self {
        Self(seed)
    }

    /// In `0..1`.
    pub fn unit(&mut self) -> f32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        ((mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb) >> 40) as f32 / 16_777_216.0
    }

    pub fn below(&mut self, count: usize) -> usize {
        (f64::from(self.unit()) * count as f64) as usize
    }

    /// Each component in `-1..1`.
    pub fn vector(&mut self) -> Vec3 {
        Vec3::new(self.unit(), self.unit(), self.unit()) * 2.0 - Vec3::one()
    }
}

/// A copy with a few bytes changed, added or cut off.
pub fn damaged(whole: &[u8], random: &mut Random) -> Vec<u8> {
    const WORDS: [&str; 14] =
        ["-", "0", "9", "/", " ", "\n", "\\\n", "#", "é", "3e38", "4294967295", "nan", "1e-44", "\0"];
    let mut bytes = whole.to_vec();
    for _ in 0..=random.below(3) {
        let at = random.below(bytes.len());
        let end = bytes.len().min(at + random.below(3));
        match random.below(8) {
            0 => bytes.truncate(at),
            1 => bytes[at..end].fill(random.below(256) as u8),
            _ => drop(bytes.splice(at..end, WORDS[random.below(WORDS.len())].bytes())),
        }
    }
    bytes
}
