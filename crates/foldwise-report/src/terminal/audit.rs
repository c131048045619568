//! The screens of `verify` and `probe`.

use anstyle::AnsiColor;
use foldwise::internal::audit::{Audit, Check};
use foldwise::internal::words::counted;
use foldwise::internal::{Key, Spelling};

use super::screen::{Input, all_data};
use crate::text::{BOLD, line, option, wrapped};

/// One cause often fails every fold in the same way.
const MOST_OF_A_KIND: usize = 2;

/// Each test of the run in `folder`, with what it found.
pub fn verified(audit: &Audit, folder: &str, spelling: Spelling) -> String {
    let is_complete = Check::OF_VERIFY.iter().all(|check| audit.tested.contains(check));
    let verdict = match audit.passed {
        true if !is_complete => "Verified in part: every test that could be run has passed.",
        true => "Verified: the run follows from its input, and no fold learned from its held-out rows.",
        false => "Not verified. `foldwise explain CODE` says what each finding means.",
    };
    line("Run", folder) + &tests(audit, &Check::OF_VERIFY, verdict, spelling)
}

/// Each test of a script, with what it found.
pub fn probed(audit: &Audit, input: Input<'_>, command: &str) -> String {
    let verdict = match audit.tested[..] {
        _ if audit.passed => "No leak was found. That is evidence, not proof.",
        [Check::NotDeterministic] => "The script cannot be tested until it repeats itself.",
        _ => "The script leaks.",
    };
    all_data(input) + &line("Script", command) + &tests(audit, &Check::OF_PROBE, verdict, input.spelling)
}

fn tests(audit: &Audit, checks: &[Check], verdict: &str, spelling: Spelling) -> String {
    let mut screen = "\n".to_owned();
    for &check in checks {
        let failures: Vec<_> = audit.findings.iter().filter(|failure| failure.code == check).collect();
        let (mark, style) = match (audit.tested.contains(&check), failures.is_empty()) {
            (false, _) => ("not run", AnsiColor::BrightBlack.on_default()),
            (_, true) => ("passed", AnsiColor::Green.on_default()),
            (_, false) => ("FAILED", AnsiColor::BrightRed.on_default().bold()),
        };
        screen += &format!("{style}{mark:10}{style:#}{}\n", check.claim());
        let lead = format!("{:10}{BOLD}{}{BOLD:#}: ", "", check.name());
        screen
            .extend(failures.iter().take(MOST_OF_A_KIND).map(|failure| wrapped(&lead, &failure.message, 12)));
        if failures.len() > MOST_OF_A_KIND {
            screen += &format!(
                "{:10}and {}, in {}\n",
                "",
                counted(failures.len() - MOST_OF_A_KIND, "more finding"),
                option(Key::Json, spelling)
            );
        }
    }
    screen += &format!("\n{BOLD}{verdict}{BOLD:#}\n");
    screen.extend(audit.notes.iter().map(|note| wrapped("", note, 0)));
    screen
}
