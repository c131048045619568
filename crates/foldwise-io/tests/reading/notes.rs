//! Notes as values: their kinds, and the options that they name.

use foldwise::ErrorKind;
use foldwise_io::read::{self, Note, NoteKind, Options};

use crate::harness::*;

fn doubtful(content: &str) -> Vec<NoteKind> {
    let notes = attempt(content, &plain()).unwrap().notes;
    notes.into_iter().filter(Note::is_doubtful).map(|note| note.kind).collect()
}

#[test]
fn only_a_guess_that_changes_a_feature_or_a_label_is_doubtful() {
    assert_eq!(doubtful("ID;a\nx;1\ny;2\n"), []);
    assert_eq!(doubtful("town,a\nx,1\ny,2\n"), [NoteKind::UnlikelyId]);
    assert_eq!(doubtful("id;a\nx;1,5\ny;2\n"), [NoteKind::DecimalMark]);
}

#[test]
fn a_note_serializes_as_its_text() {
    assert_eq!(serde_json::to_string(&Note::new(NoteKind::Remark, "a b")).unwrap(), r#""a b""#);
}

#[test]
fn a_users_text_is_never_taken_for_an_option() {
    let content = "id,a\nx,1\ny,2\n";
    let options = Options { target: some("y"), ..plain() };
    assert_refused(attempt_joined(content, "id,y\nx,1,2\ny,2\nz,3\n", options), &["`samples-delimiter`"]);
    let sheet = "--sheet,y\nx,1\ny,2\n";
    assert_notes(&attempt_joined(content, sheet, plain()).unwrap(), "column `--sheet`");
}

#[test]
fn a_file_that_cannot_be_opened_is_an_io_error() {
    assert_eq!(read::read(&fixture("absent.csv"), &plain(), None).unwrap_err().kind(), ErrorKind::Io);
}
