//! A render in the background.

use std::process::{Child, Command, Stdio};

use super::wait_until;
use crate::support::Folder;

/// A render that is killed if its test fails.
pub struct Running(Child);

impl Drop for Running {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

impl Running {
    pub fn start(folder: &Folder, arguments: &str) -> Self {
        Self::of(folder.command(arguments).args(["--threads", "1"]))
    }

    pub fn of(command: &mut Command) -> Self {
        Self(command.stderr(Stdio::null()).spawn().unwrap())
    }

    /// Sends signals in quick succession.
    pub fn signal(&self, names: &[&str]) {
        let script: String = names.iter().map(|name| format!("kill -s {name} {};", self.0.id())).collect();
        Command::new("sh").args(["-c", &script]).status().unwrap();
    }

    pub fn status(mut self) -> Option<i32> {
        wait_until(|| self.0.try_wait().unwrap().is_some());
        self.0.wait().unwrap().code()
    }
}
