//! How `probe` runs a script, and what it does with one that misbehaves. The example scripts are
//! probed in `tests/peers/test_audits.py`.
#![cfg(unix)]

use std::time::Duration;

use crate::harness::Desk;

const PROBE: &str = "probe breast_cancer.csv --target diagnosis";

fn with_script(body: &str) -> Desk {
    let desk = Desk::new();
    desk.write("script.sh", body);
    desk
}

fn refuses(body: &str, parts: &[&str]) {
    with_script(body).refuses(&format!("{PROBE} --run 'sh script.sh {{in}} {{out}}'"), parts);
}

fn codes(body: &str, options: &str) -> Vec<String> {
    let output =
        with_script(body).attempt(&format!("{PROBE} {options} --run 'sh script.sh {{in}} {{out}}' --json"));
    let findings = output.json()["findings"].as_array().unwrap().clone();
    assert_eq!(output.status, i32::from(!findings.is_empty()));
    findings.iter().map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn the_input_has_ids_a_split_the_target_and_the_features() {
    let desk = with_script("test -e first.csv || cp \"$1\" first.csv; cp \"$1\" \"$2\"");
    desk.run(&format!("{PROBE} --run 'sh script.sh {{in}} {{out}}'"));
    assert!(desk.read("first.csv").starts_with("id,split,diagnosis,mean radius,"));
    let test_rows = desk.rows("first.csv").iter().filter(|row| row["split"] == "test").count();
    assert!((142..=143).contains(&test_rows), "{test_rows} of 569");
}

#[test]
fn each_kind_of_dependence_has_its_code() {
    // Each prints `id` and one column, after a first pass over the input.
    let awk = |first: &str, value: &str| {
        format!(
            "awk -F, 'NR==FNR {{ if (FNR>1) {{ {first} }}; next }} {{ print $1 \",\" (FNR==1 ? \"x\" : {value}) }}' $1 $1 >$2"
        )
    };
    assert_eq!(codes(&awk("if ($2==\"train\") s+=$4", "$4-s"), ""), [""; 0]);
    assert_eq!(codes(&awk("if ($4>m) m=$4", "$4/m"), ""), ["held-out-features", "held-out-batch"]);
    assert_eq!(codes(&awk("if (m==\"\" || $4<m) m=$4", "$4-m"), ""), ["held-out-features", "held-out-batch"]);
    assert_eq!(codes(&awk("s[$2]+=$4", "$4-s[$2]"), ""), ["held-out-batch"]);
    assert_eq!(codes(&awk("s+=($3==\"benign\")", "s"), ""), ["held-out-labels"]);
    assert_eq!(
        codes("echo >>count; awk -F, -v n=$(wc -l <count) '{print $1 \",\" n}' $1 >$2", ""),
        ["not-deterministic"]
    );
}

#[test]
fn a_script_that_crashes_or_writes_nonsense_is_bad_input() {
    refuses("echo 'no module \x1b[31mnumpy' >&2; exit 3", &["failed", "3", "no module  [31mnumpy"]);
    refuses("true", &["output is missing"]);
    refuses(": >$2", &["is empty"]);
    refuses("echo 'hello, world' >$2", &["no column `id`"]);
    refuses("printf 'id,x\\n\\377,1\\n' >$2", &["not a table"]);
    refuses("printf 'id,x\\nnobody,1\\n' >$2", &["`nobody`", "not in its input"]);
    refuses("head -3 $1 >$2", &["lacks", "held-out rows"]);
    refuses("cat $1 >$2; tail -1 $1 >>$2", &["twice"]);
    refuses("cut -d, -f1-3 $1 >$2", &["no values"]);
}

#[test]
fn a_command_that_cannot_work_is_refused() {
    let desk = Desk::new();
    desk.refuses(&format!("{PROBE} --run 'cat {{in}} > {{out}}'"), &["needs a shell"]);
    desk.refuses(&format!("{PROBE} --run 'cat {{in}}'"), &["no {out}"]);
    desk.refuses(&format!("{PROBE} --run './absent {{in}} {{out}}'"), &["cannot start"]);
}

#[test]
fn a_path_in_the_command_keeps_its_backslashes() {
    let desk = with_script(r#"printf %s "$3" >seen; cp "$1" "$2""#);
    desk.run(&format!(r"{PROBE} --run 'sh script.sh {{in}} {{out}} C:\temp\..\new\ data.csv'"));
    assert_eq!(desk.read("seen"), r"C:\temp\..\new data.csv");
}

#[test]
fn a_script_that_hangs_is_stopped_with_all_that_it_started() {
    let desk = with_script("(while :; do echo >>pulse; sleep 0.05; done) & sleep 600");
    desk.refuses(
        &format!("{PROBE} --run 'sh script.sh {{in}} {{out}}' --timeout 1"),
        &["timed out", "--timeout"],
    );
    let beats = desk.read("pulse").len();
    std::thread::sleep(Duration::from_millis(400));
    assert_eq!(desk.read("pulse").len(), beats);
}
