//! Merged cells, and headers of two rows.

use foldwise_io::read::Form;

use crate::harness::*;
use crate::writers::{cells, xlsx};

#[test]
fn a_header_of_two_rows_is_read_however_it_was_saved() {
    let body = "a,1,2,3,4,9\nb,5,6,7,8,9\n";
    let expected = format!("id,pre_il6,pre_crp,post_il6,post_crp,age\n{body}");
    for header in [
        // pandas, with a named index and with named levels.
        ",pre,pre,post,post,age\n,il6,crp,il6,crp,\nsample,,,,,\n",
        "visit,pre,pre,post,post,age\nassay,il6,crp,il6,crp,\nsample,,,,,\n",
        // A spreadsheet, with the single names above and below.
        "id,pre,,post,,age\n,il6,crp,il6,crp,\n",
        ",pre,,post,,\nid,il6,crp,il6,crp,age\n",
        "Trial 7,,,,,\n\n,pre,,post,,\nid,il6,crp,il6,crp,age\n",
    ] {
        let data = attempt(format!("{header}{body}"), &plain()).unwrap();
        assert_eq!(csv(&data), expected, "{header}");
        assert_notes(&data, "together as the header");
    }
    let rows = cells(&format!("Trial 7\nid,pre,,post,,age\n,il6,crp,il6,crp,\n{body}"));
    let book = xlsx(&rows, &["A1:F1", "A2:A3", "B2:C2", "D2:E2", "F2:F3"]);
    assert_eq!(csv(&attempt(book, &plain()).unwrap()), expected);
}

#[test]
fn a_row_of_units_is_no_sample() {
    let content = "id,dose,age\n,mg,years\na,1,30\nb,2,40\n";
    assert_eq!(csv(&attempt(content, &plain()).unwrap()), "id,dose,age\na,1,30\nb,2,40\n");
    assert_eq!(attempt(content, &as_format_1(plain())).unwrap().table.rows(), 3);
}

#[test]
fn a_table_may_start_beside_empty_columns() {
    let content = ",,pre,,post,\n,,x,y,x,y\n,sample,,,,\n,a,1,2,3,4\n";
    assert_eq!(csv(&attempt(content, &plain()).unwrap()), "id,pre_x,pre_y,post_x,post_y\na,1,2,3,4\n");
}

#[test]
fn a_header_of_one_row_is_left_alone() {
    for content in ["id,q,q\na,yes,no\nb,no,no\n", "id,x,x\na,NA,NA\nb,1,2\n", "id,x,x\na,<1,<5\nb,1,2\n"] {
        assert_eq!(ids(&attempt(content, &plain()).unwrap()), ["a", "b"], "{content}");
    }
    let content = ",pre,,post,\nid,x,y,x,y\na,1,2,3,4\n";
    for options in [in_form(Form { header_row: Some(2), ..Form::default() }), as_format_1(plain())] {
        assert_eq!(csv(&attempt(content, &options).unwrap()), "id,x,y,x#2,y#2\na,1,2,3,4\n");
    }
}

#[test]
fn merged_cells_share_their_value() {
    let book = xlsx(&cells("id,site,x,y\na,north,1,\nb,,2,3\nc,,4,5\n"), &["B2:B3", "C2:D2"]);
    assert_eq!(csv(&attempt(&book, &plain()).unwrap()), "id,site,x,y\na,north,1,1\nb,north,2,3\nc,,4,5\n");
    assert_eq!(
        csv(&attempt(&book, &as_format_1(plain())).unwrap()),
        "id,site,x,y\na,north,1,\nb,,2,3\nc,,4,5\n"
    );
}
