//! The one function that the first release of this crate offered. This file must pass unchanged.

use std::ffi::OsString;

#[test]
fn the_command_can_be_called_as_a_function() {
    let status: u8 = foldwise_cli::run(["foldwise", "--version"]);
    assert_eq!(status, 0);
    assert_eq!(foldwise_cli::run(vec![OsString::from("foldwise"), "nonsense".into()]), 2);
}
