//! Rendering one camera at one frame to its files.

use std::path::PathBuf;

use super::render::RenderArgs;
use super::stats::Stats;
use super::{Failure, Outcome, layers, meter};
use crate::flat::{FlatScene, View};
use crate::image::{FileFormat, RowWriter, write_atomically};
use crate::render::{Progress, RenderOptions, Renderer};

pub(super) struct Job<'a> {
    renderer: Renderer<'a>,
    view: &'a View,
    options: &'a RenderOptions,
    files: Vec<PathBuf>,
    args: &'a RenderArgs,
}

impl<'a> Job<'a> {
    pub fn new(
        scene: &'a FlatScene,
        view: &'a View,
        options: &'a RenderOptions,
        files: Vec<PathBuf>,
        args: &'a RenderArgs,
    ) -> Outcome<Self> {
        args.check_formats(&files)?;
        let blame = |error: crate::Error| match Renderer::new(scene, view, RenderOptions::default()) {
            Ok(_) => Failure::Usage(error),
            Err(_) => Failure::Input(error.in_file(&args.scene.scene)),
        };
        Ok(Self { renderer: Renderer::new(scene, view, options.clone()).map_err(blame)?, view, options, files, args })
    }

    pub fn run(&self, stats: &mut Stats) -> Outcome {
        let (progress, file) = (Progress::default(), &self.files[0]);
        let direct = FileFormat::of(file).filter(|format| !format.is_linear() && self.files.len() == 1);
        meter::showing(&progress, file, self.args.quiet, || -> Outcome {
            if let Some(format) = direct.filter(|_| self.renderer.can_stream() && self.view.settings.samples == 1) {
                write_atomically(file, false, |file| {
                    let mut writer = RowWriter::new(file, format, self.renderer.size(), false)?;
                    self.renderer.stream(&progress, |rows| writer.write(rows))?;
                    stats.lap("render");
                    writer.finish()
                })?;
            } else {
                let picture = self.renderer.render(&progress);
                stats.lap("render");
                self.files.iter().try_for_each(|file| layers::save(&picture, file, &self.options.aovs))?;
            }
            Ok(())
        })?;
        stats.lap("write");
        stats.add_image(&self.files, progress.rays());
        Ok(())
    }
}
