//! Races raypack's OBJ reader against tobj: `cargo bench --bench obj_race [-- FILE.obj...]`.
//!
//! With no files it writes a torus of a million triangles, bare and with normals and texture coordinates. Each time
//! runs from the path to triangles in memory, and is the best of several runs taken in turns.

use std::error::Error;
use std::f32::consts::TAU;
use std::fs::File;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};
use std::time::Instant;

use raypack::formats::models::read_mesh;

const ROUNDS: usize = 5;
/// The torus's cells around its axis and around its tube.
const CELLS: [usize; 2] = [1000, 500];

type Outcome<T> = Result<T, Box<dyn Error + Send + Sync>>;

fn write_torus(path: &Path, with_attributes: bool) -> Outcome<()> {
    let (mut file, [around, across]) = (BufWriter::new(File::create(path)?), CELLS);
    let cells = || (0..around).flat_map(|i| (0..across).map(move |j| (i, j)));
    for (i, j) in cells() {
        let (u, v) = (i as f32 / around as f32, j as f32 / across as f32);
        let ((sin, cos), (up, out)) = ((u * TAU).sin_cos(), (v * TAU).sin_cos());
        writeln!(file, "v {:.6} {up:.6} {:.6}", (3.0 + out) * cos, (3.0 + out) * sin)?;
        if with_attributes {
            writeln!(file, "vt {u:.6} {v:.6}\nvn {:.4} {up:.4} {:.4}", out * cos, out * sin)?;
        }
    }
    for (i, j) in cells() {
        let [a, b, c, d] = [(i, j), (i, j + 1), (i + 1, j + 1), (i + 1, j)].map(|(i, j)| {
            let index = i % around * across + j % across + 1;
            if with_attributes { format!("{index}/{index}/{index}") } else { index.to_string() }
        });
        writeln!(file, "f {a} {b} {c}\nf {a} {c} {d}")?;
    }
    Ok(file.flush()?)
}

/// This and the next return the number of triangles.
fn load_ours(path: &Path) -> Outcome<usize> {
    Ok(read_mesh(path, &std::fs::read(path)?)?.triangle_count())
}

fn load_tobj(path: &Path) -> Outcome<usize> {
    let options =
        tobj::LoadOptions { triangulate: true, ignore_points: true, ignore_lines: true, ..Default::default() };
    Ok(tobj::load_obj(path, &options)?.0.iter().map(|model| model.mesh.indices.len() / 3).sum())
}

fn race(path: &Path) -> Outcome<()> {
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let runners: [&dyn Fn() -> Outcome<usize>; 3] =
        [&|| load_tobj(path), &|| one_thread.install(|| load_ours(path)), &|| load_ours(path)];
    let (mut best, mut triangles) = ([f64::MAX; 3], [0; 3]);
    for _ in 0..ROUNDS {
        for (number, runner) in runners.iter().enumerate() {
            let start = Instant::now();
            triangles[number] = runner()?;
            best[number] = best[number].min(start.elapsed().as_secs_f64() * 1e3);
        }
    }
    if triangles != [triangles[0]; 3] {
        return Err(format!("the readers disagree on the triangles of {}: {triangles:?}", path.display()).into());
    }
    let ([tobj, one, all], name) = (best, path.file_name().unwrap_or_default().to_string_lossy());
    println!(
        "{name:<24}{:>10}{tobj:>9.1}{one:>12.1} ({:.1}x){all:>9.1} ({:.1}x)",
        triangles[0],
        tobj / one,
        tobj / all
    );
    Ok(())
}

fn main() -> Outcome<()> {
    let mut paths: Vec<_> =
        std::env::args().skip(1).filter(|word| !word.starts_with("--")).map(PathBuf::from).collect();
    let folder = tempfile::tempdir()?;
    if paths.is_empty() {
        for (name, with_attributes) in [("torus.obj", false), ("torus-attributes.obj", true)] {
            paths.push(folder.path().join(name));
            write_torus(&folder.path().join(name), with_attributes)?;
        }
    }
    let all = format!("{} threads", rayon::current_num_threads());
    println!("{:<24}{:>10}{:>9}{:>19}{all:>16}", "milliseconds", "triangles", "tobj", "raypack, 1 thread");
    paths.iter().try_for_each(|path| race(path))
}
