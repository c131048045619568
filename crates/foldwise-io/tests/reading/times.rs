//! The time column. Expected days come from Python's `datetime`.

use foldwise::Result;
use foldwise_io::read::{Data, DateOrder, Options};

use crate::harness::*;

fn attempt_times(cells: &[&str], date_order: Option<DateOrder>) -> Result<Data> {
    let rows: String = cells.iter().map(|cell| format!("1\t{cell}\n")).collect();
    attempt(format!("x\twhen\n{rows}"), &Options { time: some("when"), date_order, ..plain() })
}

fn times(cells: &[&str], order: Option<DateOrder>) -> Vec<f64> {
    attempt_times(cells, order).unwrap().times.unwrap()
}

#[test]
fn usual_spellings_give_the_same_days() {
    for cells in [
        ["2020-03-04", "1999-12-31"],
        ["2020/3/4", "1999/12/31"],
        ["04/03/2020", "31/12/1999"],
        ["3/4/20", "12/31/99"],
        ["04.03.2020", "31.12.1999"],
        ["4 Mar 2020", "31-DEC-99"],
        ["March 4th, 2020", "Fri, Dec 31 1999"],
        ["2020-03-04T00:00:00Z", "12/31/1999 12:00 AM"],
    ] {
        assert_eq!(times(&cells, None), [18_325.0, 10_956.0], "{cells:?}");
    }
    assert_eq!(times(&["2020-03", "Dec 1999"], None), [18_322.0, 10_926.0]);
    assert_eq!(times(&["2020-03-04 18:00", "2020-03-04T08:00:00.0+02:00"], None), [18_325.75, 18_325.25]);
    assert_eq!(times(&["43894", "-1.5"], None), [43_894.0, -1.5]);
}

#[test]
fn the_order_is_noted_or_asked_for() {
    let data = attempt_times(&["04/03/2020", "31/12/1999"], None).unwrap();
    assert_notes(&data, "day first (`date-order`)");
    assert_eq!(csv(&data), "id,x\n1,1\n2,1\n");
    let open = ["01/01/2020", "03/04/2020"];
    assert_refused(
        attempt_times(&open, None),
        &["line 3", "`03/04/2020` is ambiguous", "`date-order = \"dmy\"`"],
    );
    assert_eq!(times(&open, Some(DateOrder::Mdy)), [18_262.0, 18_325.0]);
    assert_eq!(times(&open, Some(DateOrder::Dmy)), [18_262.0, 18_355.0]);
    assert_eq!(times(&["20/03/04"], Some(DateOrder::Ymd)), [18_325.0]);
}

#[test]
fn a_cell_that_is_no_date_is_named() {
    assert_refused(attempt_times(&["2020-03-04", "2021-02-29"], None), &["line 3", "`2021-02-29`"]);
    assert_refused(attempt_times(&["31/12/2020", "12/31/2020"], None), &["line 3", "`12/31/2020`"]);
    assert_refused(attempt_times(&["2020-03-04", ""], None), &["line 3", "no time"]);
}

#[test]
fn a_short_year_may_come_first() {
    assert_eq!(times(&["22-Apr-25"], Some(DateOrder::Ymd)), [19_107.0]);
    assert_eq!(times(&["22-Apr-25", "22APR2025"], None), [20_200.0, 20_200.0]);
    let open = ["22-04-22", "22-04-25"];
    assert_refused(attempt_times(&open, None), &["line 3", "`22-04-25` is ambiguous"]);
    assert_eq!(times(&open, Some(DateOrder::Ymd)), [19_104.0, 19_107.0]);
    assert_eq!(times(&["22/04/25"], None), [20_200.0]);
}

#[test]
fn a_century_is_noted_and_refused_if_it_splits_the_column() {
    assert_notes(&attempt_times(&["07-Dec-64", "07-Dec-41"], None).unwrap(), "the year 64 in `when` as 2064");
    assert_refused(
        attempt_times(&["07-Dec-71", "07-Dec-64"], None),
        &["line 3", "2064", "1971", "four digits"],
    );
    assert_eq!(times(&["01-Jan-70", "04-Mar-20"], None), [0.0, 18_325.0]);
}

#[test]
fn a_run_of_format_1_keeps_its_dates() {
    for (cells, date_order, days) in [
        ("22-Apr-25", Some(DateOrder::Ymd), &[20_200.0][..]),
        ("22-04-25", None, &[20_200.0]),
        ("01-Jan-70\n1,01-Jan-68", None, &[0.0, 35_794.0]),
    ] {
        let options = as_format_1(Options { time: some("when"), date_order, ..plain() });
        assert_eq!(
            attempt(format!("x,when\n1,{cells}\n"), &options).unwrap().times.unwrap(),
            days,
            "{cells}"
        );
    }
}
