//! Splitting a command into words, without losing the backslashes of a Windows path.

/// What a backslash escapes in a Unix shell. Before anything else it can only be part of a path.
const SPECIAL: &str = " \t\n\\'\"$`;&|<>()*?[]{}#~!";

/// The words of `command`, or `None` if a quote is never closed. On Windows a backslash escapes nothing.
pub(super) fn split(command: &str, is_windows: bool) -> Option<Vec<String>> {
    let mut escaped = String::new();
    let mut open_quote = None;
    let mut rest = command.chars().peekable();
    while let Some(next) = rest.next() {
        escaped.push(next);
        match (next, open_quote) {
            ('\\', None | Some('"')) => {
                let special = rest.next_if(|&after| !is_windows && SPECIAL.contains(after));
                escaped.push(special.unwrap_or('\\'));
            }
            ('\'' | '"', None) => open_quote = Some(next),
            (_, Some(quote)) if next == quote => open_quote = None,
            _ => {}
        }
    }
    shlex::split(&escaped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_windows_path_keeps_its_backslashes() {
        let command = r#"C:\Python\python.exe ..\..\_new\prepare.py "C:\My Files\a.csv" 'D:\b c' out\"#;
        let words =
            [r"C:\Python\python.exe", r"..\..\_new\prepare.py", r"C:\My Files\a.csv", r"D:\b c", r"out\"];
        for is_windows in [false, true] {
            assert_eq!(split(command, is_windows).unwrap(), words);
        }
        let words = [r"\\server\c$\{in}", r"C:\My Files\", r"C:\O'Brien\", "x"];
        assert_eq!(split(r#"\\server\c$\{in} "C:\My Files\" "C:\O'Brien"\ x"#, true).unwrap(), words);
    }

    #[test]
    fn on_unix_a_backslash_still_escapes_what_a_shell_would_take() {
        let words = ["my script.py", "it's", r#"say "$x""#, r"a\b", r"\'"];
        assert_eq!(split(r#"my\ script.py it\'s "say \"\$x\"" a\\b '\'\'"#, false).unwrap(), words);
        assert_eq!(split(r#"python "a\""#, false), None);
    }
}
