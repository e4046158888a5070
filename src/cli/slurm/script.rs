//! Writing shell scripts in which every name stays text.

use std::ffi::OsStr;

/// A POSIX shell script that stops at its first failure.
pub(super) struct Script(Vec<u8>);

impl Script {
    pub fn new() -> Self {
        // sbatch reads directives up to the first command, so nothing after `set` can be taken for one.
        Self(b"#!/bin/sh\nset -eu".into())
    }

    /// One command, as it could be typed.
    pub fn command(program: &'static str, words: &[impl AsRef<OsStr>]) -> String {
        String::from_utf8_lossy(&Self(program.into()).words(words).0).into_owned()
    }

    /// Starts a line with shell code.
    pub fn line(&mut self, code: &'static str) -> &mut Self {
        self.0.push(b'\n');
        self.code(code)
    }

    /// Adds shell code, with no blank before it. Being `'static`, it cannot come from a user or a file.
    pub fn code(&mut self, code: &'static str) -> &mut Self {
        self.0.extend(code.as_bytes());
        self
    }

    /// Adds a blank and one word, whatever bytes it has.
    pub fn word(&mut self, word: impl AsRef<OsStr>) -> &mut Self {
        self.code(" ").glued(word)
    }

    /// Adds text to the word before it.
    pub fn glued(&mut self, word: impl AsRef<OsStr>) -> &mut Self {
        self.code("'");
        for &byte in word.as_ref().as_encoded_bytes() {
            match byte {
                b'\'' => self.0.extend(br"'\''"),
                // sbatch refuses a script with a carriage return before a line feed.
                b'\r' => self.0.extend(b"\r''"),
                _ => self.0.push(byte),
            }
        }
        self.code("'")
    }

    pub fn words(&mut self, words: impl IntoIterator<Item = impl AsRef<OsStr>>) -> &mut Self {
        words.into_iter().fold(self, Self::word)
    }

    pub fn bytes(&self) -> Vec<u8> {
        [&self.0[..], b"\n"].concat()
    }
}
