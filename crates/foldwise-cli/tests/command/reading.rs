//! Text tables: each way of saving one gives the clean file's result.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::harness::Desk;

const CLEAN: &str = "id,dose,site\n007,1.5,NA\nb,,\"New York, NY\"\nc,-1200,\n";

/// The table as foldwise read it.
fn echo(desk: &Desk, name: &str, content: impl AsRef<[u8]>, options: &str) -> String {
    desk.write(name, content).run(&format!("fit {name} --steps none --out m.json --force {options}"));
    desk.run(&format!("transform m.json {name}")).stdout
}

fn gzip(text: &str) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(text.as_bytes()).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn ordinary_dialects_give_the_clean_table() {
    let desk = Desk::new();
    for (name, content) in [
        ("t.csv", CLEAN.to_owned()),
        ("t.csv", format!("\u{feff}{}\r\n\r\n", CLEAN.replace('\n', "\r\n"))),
        ("t.csv", CLEAN.replace('\n', "\r")),
        ("t.txt", "id\tdose\tsite\n007\t1.5\tNA\nb\tNA\tNew York, NY\nc\t-1.2e3\t".to_owned()),
        (
            "t.csv",
            "\"id\";\"dose\";\"site\"\n007; 1.5 ;NA\n;;\nb;#N/A; \"New York, NY\" \nc;\"-1200\";\n"
                .to_owned(),
        ),
    ] {
        assert_eq!(echo(&desk, name, &content, ""), CLEAN, "{content:?}");
    }
    assert_eq!(echo(&desk, "t.csv", CLEAN.replace("b,,", "b,-999,"), "--na -999"), CLEAN);
}

#[test]
fn gzip_is_read_whole_or_refused() {
    let desk = Desk::new();
    let members = [gzip(&CLEAN[..20]), gzip(&CLEAN[20..])].concat();
    assert_eq!(echo(&desk, "t.csv.gz", &members, ""), CLEAN);
    desk.write("cut.gz", &members[..members.len() - 9])
        .refuses("fit cut.gz --out cut.json", &["cut.gz", "cut short"]);
}

#[test]
fn the_first_column_is_the_id_only_if_it_looks_like_one_and_the_guess_is_printed() {
    let desk = Desk::new();
    assert_eq!(echo(&desk, "t.csv", ",x\n5,1\n6,2\n", ""), "id,x\n5,1\n6,2\n");
    assert_eq!(echo(&desk, "t.csv", "name,x\np,1\nq,2\n", ""), "id,x\np,1\nq,2\n");
    assert_eq!(echo(&desk, "t.csv", "name,x\np,1\np,2\n", ""), "id,name,x\n1,p,1\n2,p,2\n");
    assert_eq!(echo(&desk, "t.csv", "n,x\n5,1\n6,2\n", "--id X"), "id,n\n1,5\n2,6\n");
    let notes = desk.run("cv neighbours.csv --target class --holdout set=test").stderr;
    assert!(
        ["(--id)", "(--task)", "`B` as the positive class (--positive)"]
            .iter()
            .all(|guess| notes.contains(guess))
    );
}

#[test]
fn categorical_keeps_codes_as_text() {
    let desk = Desk::new();
    desk.write("t.csv", "zip\n020\n20\n").run("fit t.csv --categorical zip --steps onehot --out m.json");
    assert_eq!(desk.run("transform m.json t.csv").stdout, "id,zip=020,zip=20\n1,1,0\n2,0,1\n");
}

#[test]
fn genes_in_rows_with_no_sheet_are_pointed_out() {
    let (desk, lines) = (Desk::new(), (1..9).map(|gene| format!("ENSG0000000{gene},{gene},7\n")));
    desk.write("counts.csv", format!("gene,s1,s2\n{}", lines.collect::<String>()));
    assert!(desk.run("inspect counts.csv").stderr.contains("named as genes"));
    assert!(!desk.run("inspect counts.csv --samples-in rows").stderr.contains("named as genes"));
    desk.refuses("cv counts.csv --target status", &["no column `status`", "--samples SHEET"]);
}

#[test]
fn true_and_false_are_numbers_however_they_are_spelled() {
    let desk = Desk::new();
    let clean = "id,smoker\na,1\nb,\nc,0\n";
    for content in ["id,smoker\na,TRUE\nb,NA\nc,FALSE\n", "id,smoker\na,True\nb,\nc, false\n"] {
        assert_eq!(echo(&desk, "t.csv", content, ""), clean);
        assert_eq!(desk.write("new.csv", clean).run("transform m.json new.csv").stdout, clean);
    }
    desk.write("new.csv", "id,smoker\na,true\nb,maybe\n")
        .refuses("transform m.json new.csv", &["line 3", "`maybe` is not a number"]);
    assert_eq!(
        echo(&desk, "t.csv", "id,smoker\na,true\nb,false\nc,0\n", "--na 0"),
        "id,smoker\na,1\nb,\nc,\n"
    );
    let three = "id,smoker\na,true\nb,maybe\nc,false\n";
    assert_eq!(echo(&desk, "t.csv", three, ""), three);
    let two = "id,smoker\na,true\nc,false\n";
    assert_eq!(echo(&desk, "t.csv", two, "--categorical smoker"), two);

    desk.write("t.csv", "x,y\n1,False\n2,False\n8,True\n9,True\n")
        .run("fit t.csv --target y --model centroid --out y.json");
    let scored =
        desk.write("new.csv", "x,y\n0,0\n7,1\n").run("predict y.json new.csv --target y --json").json();
    assert_eq!(scored["scores"]["accuracy"]["mean"], 1.0);
}

#[test]
fn a_marker_blanks_cells_but_no_id() {
    for options in ["--na 99", "--na 99 --chunk-rows 1"] {
        assert_eq!(echo(&Desk::new(), "t.csv", "id,x\n98,99\n99,5\n", options), "id,x\n98,\n99,5\n");
    }
    Desk::new()
        .write("t.csv", "id,x\n98,1\n99,5\n")
        .run("prepare t.csv --id id --group id --na 99 --folds 2 --out folds");
}

#[test]
fn labels_that_are_equal_only_as_numbers_are_merged_aloud_or_kept_apart() {
    let desk = Desk::new();
    desk.write("t.csv", format!("x,code\n{}", "1,250.1\n2,250.10\n3,07\n".repeat(4)));
    let classes = |options: &str| {
        let output = desk.run(&format!("cv t.csv --target code --folds 2 --model centroid --json {options}"));
        let names = output.json()["classes"]
            .as_array()
            .unwrap()
            .iter()
            .map(|class| class["name"].to_string())
            .collect::<String>();
        (names, output.stderr.contains("read `250.10` as `250.1`"))
    };
    assert_eq!(classes("--task classification"), (r#""7""250.1""#.to_owned(), true));
    assert_eq!(classes("--categorical code"), (r#""07""250.1""250.10""#.to_owned(), false));
}

#[test]
fn a_row_of_empty_cells_and_a_group_of_unknowns_are_remarked_on() {
    let desk = Desk::new();
    let notes = |content: &str, options: &str| {
        desk.write("t.csv", content).run(&format!("inspect t.csv {options}")).stderr
    };
    assert!(notes("a,b\n1,2\n,\n3,4\n", "").contains("left out 1 empty row, from line 3 on"));
    assert!(!notes("a,b\n1,2\n\n3,4\n,\n", "").contains("empty row"));
    assert!(notes("a,g\n1,p\n2,NA\n3,NA\n", "--group g").contains("took `NA` as one group"));
}

#[test]
fn a_level_named_total_does_not_end_a_long_file_early() {
    let desk = Desk::new();
    let rows: String = (0..20_000).map(|row| format!("{row},{}\n", ["part", "total"][row % 2])).collect();
    desk.write("t.csv", format!("x,kind\n{rows}")).run("fit t.csv --steps onehot --out m.json");
    assert_eq!(desk.run("transform m.json t.csv --max-memory 600k").rows().len(), 20_000);
}

#[test]
fn a_late_third_word_makes_true_and_false_text_in_chunks_too() {
    let desk = Desk::new();
    desk.write("t.csv", format!("a,b\n{}maybe,true\n", "true,false\nfalse,true\n".repeat(2_000)));
    desk.run("fit t.csv --steps onehot --chunk-rows 500 --max-memory 500k --out m.json");
    assert!(desk.run("transform m.json t.csv").stdout.starts_with("id,a=false,a=maybe,a=true,b\n"));
}
