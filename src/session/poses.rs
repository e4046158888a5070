//! The `transforms.json` file that NeRF and splatting tools read.

use std::io::{BufWriter, Write};
use std::path::{Component, Path, PathBuf};

use serde_json::{Value, json};

use super::pinhole::Pinhole;
use super::plan::Plan;
use crate::Scene;
use crate::diagnostic::Result;
use crate::files::{Links, identity, write_atomically};
use crate::flat::View;

/// Each image's file, its lens, and its camera's matrix.
#[derive(Default)]
pub(super) struct Poses(Vec<(PathBuf, Value, Value)>);

impl Poses {
    /// Adds the cameras of one frame.
    pub fn add(&mut self, plan: &Plan, scene: &Scene, views: &[View], frame: u32) -> Result<()> {
        for (view, target) in views.iter().zip(plan.targets(scene, views, frame)?) {
            let Pinhole { pose, focal_lengths, center } = Pinhole::of(view)?;
            let crop = plan.request.options.crop;
            let ([left, top], [width, height]) =
                crop.map_or(([0; 2], view.settings.size), |own| ([own.x, own.y], [own.width, own.height]));
            let angle = |side: u32, focal_length: f32| 2.0 * (f64::from(side) / f64::from(2.0 * focal_length)).atan();
            let lens = json!({
                "camera_angle_x": angle(width, focal_lengths.x), "camera_angle_y": angle(height, focal_lengths.y),
                "fl_x": focal_lengths.x, "fl_y": focal_lengths.y, "cx": center.x - left as f32, "cy": center.y - top as f32,
                "w": width, "h": height,
            });
            let ([x, y, z], eye) = (pose.linear.cols, scene.loaded.to_file(pose.translation));
            let [first, second, third] = [0, 1, 2].map(|row| [x[row].into(), y[row].into(), z[row].into(), eye[row]]);
            self.0.push((identity(&target.files[0]), lens, json!([first, second, third, [0.0, 0.0, 0.0, 1.0]])));
        }
        Ok(())
    }

    /// The first lens stands at the top, and a frame repeats it only if the lenses differ.
    pub fn write(self, path: &Path) -> Result<()> {
        let (own, mut all) = (identity(path), self.0.first().map_or(json!({}), |first| first.1.clone()));
        let is_shared = self.0.iter().all(|frame| is_like(&frame.1, &all));
        let frame = |(image, lens, matrix): (PathBuf, Value, Value)| {
            let mut frame = if is_shared { json!({}) } else { lens };
            frame["file_path"] = relative(&image, own.parent().unwrap_or(&own)).into();
            frame["transform_matrix"] = matrix;
            frame
        };
        all["frames"] = self.0.into_iter().map(frame).collect();
        write_atomically((path, Links::Follow), false, |file| {
            let mut writer = BufWriter::new(file);
            serde_json::to_writer_pretty(&mut writer, &all)?;
            writeln!(writer).and_then(|()| writer.flush())
        })
    }
}

/// Whether two lenses differ by no more than rounding.
fn is_like(one: &Value, other: &Value) -> bool {
    let close = |(key, own): (&String, &Value)| {
        own.as_f64().zip(other[key].as_f64()).is_some_and(|(a, b)| (a - b).abs() <= 1e-4 * a.abs().max(1.0))
    };
    one.as_object().is_some_and(|members| members.iter().all(close))
}

/// The way from `folder` to `file`, with forward slashes. Both are absolute.
fn relative(file: &Path, folder: &Path) -> String {
    let shared = file.components().zip(folder.components()).take_while(|(one, other)| one == other).count();
    let way = folder.components().skip(shared).map(|_| Component::ParentDir).chain(file.components().skip(shared));
    way.map(|part| part.as_os_str().to_string_lossy()).collect::<Vec<_>>().join("/")
}
