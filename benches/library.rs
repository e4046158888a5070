//! The library's side of `features.py`: `library SCENE OUTPUT` does what `raypack render` does, and prints its seconds.

use std::time::Instant;

use raypack::{Result, Scene};

fn main() -> Result<()> {
    let paths: Vec<_> = std::env::args().skip(1).filter(|word| word != "--bench").collect();
    let [scene, output] = &paths[..] else {
        eprintln!("skipped: this is run by benches/features.py");
        return Ok(());
    };
    let start = Instant::now();
    let mut scene = Scene::load(scene)?;
    scene.render()?.save(output)?;
    println!("{}", start.elapsed().as_secs_f64());
    Ok(())
}
