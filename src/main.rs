//! The `raypack` command.

fn main() -> std::process::ExitCode {
    raypack::cli::main(raypack::Registry::default())
}
