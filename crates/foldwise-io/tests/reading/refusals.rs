//! A refusal, or a doubtful guess, names its cause.

use crate::harness::*;

#[test]
fn the_files_of_statistics_packages_are_named() {
    let sas = [&[0; 12][..], b"\xc2\xea\x81\x60\xb3\x14\x11\xcf"].concat();
    for (content, name) in [
        (&b"$FL2@(#) IBM SPSS STATISTICS\0"[..], "SPSS"),
        (b"<stata_dta><header><release>118\0", "Stata"),
        (&sas, "SAS"),
        (b"HEADER RECORD*******LIBRARY HEADER RECORD!!!!!!!", "SAS"),
        (b"% Iris\n\n@RELATION iris\n@ATTRIBUTE a REAL\n@DATA\n1\n", "ARFF"),
    ] {
        assert_refused(attempt(content, &plain()), &[name, "does not read", "convert it"]);
    }
}

#[test]
fn a_target_that_lost_its_classes_says_how() {
    assert_refused(attempt("x,class\n1,B\n2,b\n", &by_class()), &["`B`, `b` were merged", "categorical"]);
    assert_refused(
        attempt("x,class\n1,EU\n2,NA\n", &by_class()),
        &["`NA` was read as missing", "categorical"],
    );
    assert_refused(attempt("x,class\n1,b\n2,b\n", &by_class()), &["a single class, `b`"]);
}

#[test]
fn a_guessed_encoding_shows_the_first_word_that_it_changed() {
    // This is `Łódź` in Windows-1250, so the guess is wrong, and the note shows it.
    let data = attempt(b"id,town\na,Bonn\nb,\xa3\xf3d\x9f\nc,K\xf6ln\n", &plain()).unwrap();
    assert_notes(&data, "read `£ódŸ` and the rest of the text as windows-1252");
}
