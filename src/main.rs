//! The `raypack` command.

use std::io::Write;
use std::process::ExitCode;

const TOO_OLD: &str = "error: this raypack was built for CPUs with AVX2, which this one lacks
help: build it again with RUSTFLAGS=\"-C target-cpu=x86-64\"
";

fn main() -> ExitCode {
    if raypack::simd::cpu_is_too_old() {
        _ = std::io::stderr().write_all(TOO_OLD.as_bytes());
        return ExitCode::FAILURE;
    }
    run()
}

/// Out of line, so that none of its vector instructions can come before the check.
#[inline(never)]
fn run() -> ExitCode {
    raypack::cli::main(raypack::Registry::default())
}
