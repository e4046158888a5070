//! Knowing a scene that no file fixes: one that is built in code, or that has outside types.

use super::{Progress, RenderOptions, Renderer};
use crate::diagnostic::Result;
use crate::settings::RenderSettings;

/// About how many pixels are sampled.
const PIXELS: f32 = 2048.0;

impl Renderer<'_> {
    /// A digest of the scene's tables, and of a thumbnail, which shows what the code behind them does.
    pub(crate) fn probe(&self, tables: u128, options: &RenderOptions) -> Result<String> {
        let (mut view, size) = (self.view.clone(), self.view.settings.size.map(|side| side as f32));
        let size = size.map(|side| (side * (PIXELS / (size[0] * size[1])).sqrt()).ceil().min(PIXELS) as u32);
        view.settings = RenderSettings { size, samples: 2, noise_threshold: None, ..view.settings };
        let options = RenderOptions { crop: None, ..options.clone() };
        let mut hasher = twox_hash::XxHash3_128::new();
        hasher.write(&tables.to_le_bytes());
        for channel in Renderer::new(self.scene, &view, options)?.render(&Progress::default()).channels {
            hasher.write(bytemuck::cast_slice(&channel.values));
        }
        Ok(format!("{:032x}", hasher.finish_128()))
    }
}
