//! The `foldwise` command.

#[global_allocator]
static ALLOCATOR: foldwise_cli::Allocator = foldwise_cli::Allocator;

fn main() -> std::process::ExitCode {
    foldwise_cli::run(std::env::args_os()).into()
}
