//! The `foldwise` command.

fn main() -> std::process::ExitCode {
    foldwise_cli::run(std::env::args_os()).into()
}
