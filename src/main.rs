//! The `raypack` command.

use std::io::Write;
use std::process::ExitCode;

const TOO_OLD: &str = "error: this raypack was built for CPUs with AVX2, which this one lacks
help: build it again with RUSTFLAGS=\"-C target-cpu=x86-64\"
";

extern "C" fn refuse_old_cpu() {
    if raypack::simd::cpu_is_too_old() {
        _ = std::io::stderr().write_all(TOO_OLD.as_bytes());
        std::process::exit(1);
    }
}

// With `panic = "abort"`, Rust's start-up code is inlined and vectorised, so the check must come before `main`.
// SAFETY: the loader calls each entry of this section once as a C function, and this one needs nothing set up.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "it keeps the message for old CPUs in a build that is 5% faster on small scenes")]
#[unsafe(link_section = ".init_array")]
#[used]
static BEFORE_MAIN: extern "C" fn() = refuse_old_cpu;

fn main() -> ExitCode {
    if cfg!(not(target_os = "linux")) {
        refuse_old_cpu();
    }
    run()
}

/// Out of line, so that none of its vector instructions can come before the check.
#[inline(never)]
fn run() -> ExitCode {
    raypack::cli::main(raypack::Registry::default())
}
