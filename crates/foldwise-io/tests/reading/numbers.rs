//! The decimal mark: read from the cells where they show it, and asked for where they do not.

use foldwise_io::read::{Decimal, Form, Options};

use crate::harness::*;

fn values(content: &str, options: &Options) -> String {
    let rows = csv(&attempt(content, options).unwrap());
    rows.lines().skip(1).map(|line| line.split_once(',').unwrap().1).collect::<Vec<_>>().join(" ")
}

#[test]
fn one_telling_cell_settles_the_whole_file() {
    for (content, expected) in [
        ("a;b\n1.234;1,234\n7;2,5\n", "1234,1.234 7,2.5"),
        ("a\tb\n1.234\t1,234\n7\t2.5\n", "1.234,1234 7,2.5"),
        ("a,b\n\"1,234\",1\n\"1,234,567\",2\n", "1234,1 1234567,2"),
        ("a,b\n\"1,234\",1\n950,2\n", "1234,1 950,2"),
        ("a;b\n12,5 %;1 200,50 €\n\u{2212}3 %;(7,00)\n", "0.125,1200.5 -0.03,-7"),
    ] {
        assert_eq!(values(content, &plain()), expected, "{content:?}");
        assert_notes(&attempt(content, &plain()).unwrap(), "(`decimal`)");
    }
}

#[test]
fn commas_that_could_be_either_mark_need_the_option() {
    let marked = |decimal| in_form(Form { decimal: Some(decimal), ..Form::default() });
    for content in ["a;b\n1,234;1\n5,678;2\n", "a,b\n\"1,234\",1\n\"5,678\",2\n"] {
        assert_refused(
            attempt(content, &plain()),
            &["line 2, column `a`", "`1,234` is ambiguous", "`decimal = \"comma\"`"],
        );
        assert_eq!(values(content, &marked(Decimal::Point)), "1234,1 5678,2");
        assert_eq!(values(content, &marked(Decimal::Comma)), "1.234,1 5.678,2");
        assert_eq!(values(content, &Options { drop: vec!["a".to_owned()], ..plain() }), "1 2");
    }
    assert_notes(&attempt("a;b\n1.234;1\n5.678;2\n", &plain()).unwrap(), "1.234 is not 1234 (`decimal`)");
}

#[test]
fn text_has_no_vote() {
    let content = "x\tnote\n1.234\t1,2\n5.678\texon 3\n9.012\texon 3\n";
    assert_eq!(values(content, &plain()), "1.234,\"1,2\" 5.678,exon 3 9.012,exon 3");
}

#[test]
fn a_number_with_the_other_mark_is_never_silent() {
    let slip = format!("a;b\n{}2.5;1\n", "1,5;1\n".repeat(10));
    assert_refused(attempt(slip, &plain()), &["line 12, column `a`", "`2.5`", "`decimal`"]);
    for odd in ["1.5;2.5", "12 kg;15 kg"] {
        let (first, second) = odd.split_once(';').unwrap();
        let content = format!("a;b;c\n1,5;2,5;{first}\n3,5;4,5;{second}\n");
        assert_notes(&attempt(content, &plain()).unwrap(), "read `c` as text");
    }
}

#[test]
fn a_numeric_marker_is_missing_in_any_spelling() {
    let options = Options { na: vec!["-999".to_owned(), "n.d.".to_owned()], ..plain() };
    assert_eq!(values("a,b\n-999.0,n.d.\n1,-999\n2,3\n", &options), ", 1, 2,3");
}
