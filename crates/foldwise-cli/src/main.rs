//! The `foldwise` command.

/// It keeps the pages that one fold frees for the next, where the system's would fault them in again.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    foldwise_cli::run(std::env::args_os()).into()
}
