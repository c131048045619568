//! Blocks, the selectors that name them, and a sheet's columns beside a matrix.

use crate::harness::{Desk, assert_close, texts};

fn files() -> Desk {
    let desk = Desk::new();
    desk.write("rna.csv", "id,g1,g2\na,1,3\nb,2,2\nc,3,5\nd,4,4\ne,5,9\nf,7,1\n");
    // Its samples are in columns, in another order, and it has one more.
    desk.write("mir.tsv", "name\tf\te\td\tc\tb\ta\tz\nm1\t6\t5\t4\t3\t2\t1\t0\nm2\t2\t5\t4\t1\t8\t1\t0\n");
    desk.write("sheet.csv", "id,y,rin\na,0,10\nb,1,10\nc,0,7\nd,1,8\ne,0,9\nf,1,6\n");
    desk
}

const BOTH: &str = "rna.csv --samples sheet.csv --block mir=mir.tsv";

#[test]
fn a_row_step_treats_each_block_apart_and_passes_the_sheet_by() {
    let desk = files();
    desk.run(&format!("fit {BOTH} --features '*,rin' --steps cpm --out m.json"));
    let output = desk.run(&format!("transform m.json {BOTH}"));
    assert_eq!(output.stdout.lines().next(), Some("id,g1,g2,mir:m1,mir:m2,rin"));
    assert_close(&output.numbers("g1")[..2], &[250_000.0, 500_000.0]);
    assert_close(&output.numbers("mir:m1")[..2], &[500_000.0, 200_000.0]);
    assert_close(&output.numbers("rin")[..2], &[10.0, 10.0]);
}

#[test]
fn halfmin_and_expressed_pass_the_sheet_by() {
    let desk = files();
    desk.write("sheet.csv", "id,purity\na,\nb,0.3\nc,0.4\nd,0.5\ne,0.6\nf,0.9\n");
    let data = "rna.csv --samples sheet.csv";
    for (steps, first) in [
        ("impute(strategy=halfmin), impute, expressed", 0.5),
        ("impute(strategy=halfmin, on=[purity])", 0.15),
    ] {
        desk.run(&format!("fit {data} --features '*,purity' --steps '{steps}' --out m.json --force"));
        assert_close(&desk.run(&format!("transform m.json {data}")).numbers("purity")[..1], &[first]);
    }
}

#[test]
fn combat_corrects_a_block_as_it_would_alone() {
    let desk = files();
    desk.write("sheet.csv", "id,lab\na,A\nb,A\nc,A\nd,B\ne,B\nf,B\n")
        .write("new.csv", "id,lab\na,C\nb,C\nc,C\nd,C\ne,C\nf,C\n")
        .write("gappy.csv", "id,p,q\na,1,9\nb,,7\nc,4,8\nd,30,1\ne,20,2\nf,50,4\n");
    let [alone, beside] = ["rna.csv", "rna.csv --block p=gappy.csv"].map(|data| {
        desk.run(&format!("fit {data} --samples sheet.csv --steps 'combat(by=lab)' --out m.json --force"));
        desk.run(&format!("adapt m.json {data} --samples new.csv --out adapted.json --force"));
        let corrected =
            |sheet| desk.run(&format!("transform adapted.json {data} --samples {sheet}")).numbers("g1");
        [corrected("sheet.csv"), corrected("new.csv")].concat()
    });
    assert_close(&beside, &alone);
}

#[test]
fn selectors_name_blocks_and_exclude() {
    let desk = files();
    for (on, doubled) in [
        ("[@mir]", "mir:m1,mir:m2"),
        ("[@data, rin]", "g1,g2,rin"),
        ("[!@sheet, !g2]", "g1,mir:m1,mir:m2"),
        ("[@mir, !mir:m2]", "mir:m1"),
    ] {
        desk.run(&format!(
            "fit {BOTH} --features '*,rin' --steps 'weigh(factor=2, on={on})' --out m.json --force"
        ));
        let first = &desk.run(&format!("transform m.json {BOTH}")).rows()[0];
        let before = [("g1", "1"), ("g2", "3"), ("mir:m1", "1"), ("mir:m2", "1"), ("rin", "10")];
        let changed: Vec<&str> =
            before.into_iter().filter(|(name, cell)| first[*name] != *cell).map(|(name, _)| name).collect();
        assert_eq!(changed.join(","), doubled, "{on}");
    }
    desk.refuses(
        &format!("fit {BOTH} --steps 'zscore(on=[@protein])' --out x.json"),
        &["`@protein`", "`@mir`"],
    );
}

#[test]
fn samples_that_a_block_lacks_are_left_out_and_counted() {
    let desk = files();
    desk.write("few.csv", "p,id\n1,a\n4,b\n2,c\n3,d\n");
    let output = desk.run("fit rna.csv --block protein=few.csv --out m.json --json");
    assert!(output.warning("unmatched-rows").contains("2 samples that few.csv lacks (`e`, `f`)"));
    assert_eq!([&output.json()["rows"], &output.json()["left_out"]["not_in_block"]], [4, 2]);
    desk.refuses("transform m.json rna.csv", &["of the block `protein`", "--block 'protein=FILE'"]);
}

#[test]
fn a_faulty_block_is_refused_by_name() {
    let desk = files();
    desk.write("other.csv", "id,p\nx,1\ny,2\n")
        .write("twice.csv", "id,p\na,1\na,2\nb,3\n")
        .write("bare.csv", "u,v\n1,2\n3,4\n");
    for (options, parts) in [
        ("rna.csv --block p=other.csv", ["other.csv", "none of the samples of rna.csv"]),
        ("rna.csv --block p=twice.csv", ["twice.csv", "`a` is repeated"]),
        ("rna.csv --block p=absent.csv", ["absent.csv", "cannot read"]),
        ("rna.csv --block mir.tsv", ["lacks a name", "mirna=mirna.csv"]),
        ("rna.csv --block sheet=mir.tsv", ["@sheet", "has a meaning already"]),
        ("rna.csv --block p=mir.tsv --block p=mir.tsv", ["two blocks", "`p`"]),
        ("bare.csv --block p=mir.tsv", ["has no ids", "--id"]),
        ("rna.csv --block p=mir.tsv --chunk-rows 2", ["--block", "in chunks"]),
        ("rna.csv --features-in other.csv", ["other.csv has none of the features", "`g1`"]),
    ] {
        desk.refuses(&format!("fit {options} --out m.json"), &parts);
    }
}

#[test]
fn a_run_records_its_blocks() {
    let desk = files();
    let study = "--target y --features '*,rin' --steps 'clr, pca(k=1, on=[@mir])' --model knn(k=1) --folds 2";
    desk.run(&format!("cv {BOTH} {study} --out run"));
    desk.run("verify run");
    assert!(texts(&desk.run("params run").rows(), "parameter").contains(&"loading:pc1"));

    // A table that cannot be read again is copied, and its blocks with it.
    let mut piped = desk.command(&format!("cv - --samples sheet.csv --block mir=mir.tsv {study} --out copy"));
    assert!(
        piped.stdin(std::fs::File::open(desk.path("rna.csv")).unwrap()).output().unwrap().status.success()
    );
    desk.write("mir.tsv", desk.read("mir.tsv").replace("\t8", "\t9"));
    desk.run("verify copy");
    assert_eq!(desk.read("copy/predictions.csv"), desk.read("run/predictions.csv"));
    assert_eq!(desk.attempt("verify run --json").json()["findings"][0]["code"], "input-changed");
}

#[test]
fn training_keeps_to_the_features_that_another_file_has() {
    let desk = files();
    desk.write("rows.csv", "id,g2,g9\nx,1,2\n").write("columns.csv", "gene,x,y\ng9,1,2\ng2,3,4\n");
    for other in ["rows.csv", "columns.csv"] {
        desk.run(&format!(
            "fit {BOTH} --features '*,rin' --features-in {other} --steps none --out m.json --force"
        ));
        assert_eq!(
            desk.run(&format!("transform m.json {BOTH}")).stdout.lines().next(),
            Some("id,g2,mir:m1,mir:m2,rin")
        );
    }
}

#[test]
fn prepare_writes_inner_folds_that_keep_groups_whole() {
    let desk = Desk::new();
    desk.run("prepare simulated_cohort.csv --target status --features 'gene00*' --group subject --repeats 1 --out folds");
    let [inner, training] =
        ["inner-folds", "training"].map(|file| desk.rows(&format!("folds/repeat-1/fold-2/{file}.csv")));
    assert_eq!(texts(&inner, "id"), texts(&training, "id"));
    assert!(inner.iter().all(|a| inner.iter().all(|b| a["group"] != b["group"] || a["inner"] == b["inner"])));
    assert!((1..=5).all(|number| texts(&inner, "inner").contains(&&*number.to_string())));
    assert_eq!(desk.rows("folds/groups.csv").len(), 96);
}

#[test]
fn a_block_is_joined_by_the_ids_and_never_by_row_numbers() {
    let desk = Desk::new();
    desk.write("main.csv", "patient,x\n1,5\n2,6\n3,8\n")
        .write("numbered.csv", ",patient,x\n1,1,5\n2,2,6\n3,3,8\n")
        .write("genes.csv", "gene,1,2,3\nx,5,6,8\n")
        .write("sheet.csv", "patient,y\n1,0\n2,1\n3,0\n")
        .write("block.csv", ",patient,s\n1,3,30\n2,1,10\n3,2,20\n")
        .write("last.csv", "s,patient\n30,3\n10,1\n20,2\n")
        .write("renamed.csv", ",subject,s\n1,3,30\n2,1,10\n3,2,20\n");
    for files in [
        "main.csv --id patient --block b=block.csv",
        "main.csv --id patient --block b=last.csv",
        "numbered.csv --id patient --features 'x,b:*' --block b=block.csv",
        "genes.csv --samples sheet.csv --block b=block.csv",
    ] {
        let notes = desk.run(&format!("fit {files} --steps none --out m.json --force")).stderr;
        assert!(notes.contains("by `patient` to the main table's"), "{notes}");
        let files = files.replace("--features 'x,b:*'", "");
        assert_eq!(
            desk.run(&format!("transform m.json {files}")).numbers("b:s"),
            [10.0, 20.0, 30.0],
            "{files}"
        );
    }
    desk.refuses("fit numbered.csv --block b=block.csv --out x.json", &["row numbers", "--id patient"]);
    desk.refuses(
        "fit main.csv --id patient --block b=renamed.csv --out x.json",
        &["row numbers", "`subject`"],
    );
    // Row numbers that agree with the ids do no harm.
    desk.run("fit numbered.csv --block b=numbered.csv --out x.json");
}

#[test]
fn repeated_measures_share_a_row_of_a_block() {
    let desk = Desk::new();
    desk.write("visits.csv", "patient,x\nb,1\na,2\nc,3\nb,4\na,5\n")
        .write("rows.csv", "patient,s,t\na,10,u\nb,20,v\n")
        .write("columns.csv", "name,a,b\ns,10,20\nr,1,2\n");
    for block in ["rows.csv", "columns.csv"] {
        let files = format!("visits.csv --id patient --block b={block}");
        let fitted = desk.run(&format!("fit {files} --steps none --out m.json --force --json")).json();
        assert_eq!(fitted["left_out"]["not_in_block"], 1);
        assert_eq!(desk.run(&format!("transform m.json {files}")).numbers("b:s"), [20.0, 10.0, 20.0, 10.0]);
    }
}

#[test]
fn a_blocks_copy_of_the_outcome_is_a_feature_only_by_name() {
    let desk = files();
    desk.write("labelled.csv", "id,Y,p\na,0,1\nb,1,5\nc,0,2\nd,1,2\ne,0,7\nf,1,3\n");
    let line = "fit rna.csv --samples sheet.csv --block b=labelled.csv --target y --model tree --out m.json --force --json";
    let output = desk.run(line);
    assert!(output.stderr.contains("left out `b:Y`"), "{}", output.stderr);
    assert_eq!(output.json()["features"], 3);
    assert_eq!(desk.run(&format!("{line} --features '*,b:Y'")).json()["features"], 4);
}

#[test]
fn a_block_and_a_sheet_keep_their_decimal_marks() {
    let desk = Desk::new();
    desk.write("t.csv", "id,x\na,1\nb,2\n")
        .write("commas.csv", "id;s;t\na;1.200,5;1\nb;2,5;2\n")
        .write("new.csv", "id,x\na,1\n")
        .write("open.csv", "id;s;t\na;1.538;3\n");
    for (option, column) in [("--block b=", "b:s"), ("--samples ", "s")] {
        desk.run(&format!(
            "fit t.csv {option}commas.csv --features 'x,{column}' --steps none --out m.json --force"
        ));
        assert_eq!(desk.run(&format!("transform m.json new.csv {option}open.csv")).numbers(column), [1538.0]);
    }
}

#[test]
fn messages_about_a_block_name_no_option_of_the_main_table() {
    let desk = files();
    desk.write("semicolons.csv", "id;p\na;1,5\nb;2\nc;3\n")
        .write("ragged.csv", "id,p\na,1\nb,2\nc,3,4\nd,5\n");
    for (block, part) in [("semicolons.csv", "at each semicolon"), ("ragged.csv", "line 4")] {
        let text = desk.attempt(&format!("fit rna.csv --block p={block} --out m.json --force")).stderr;
        assert!(text.contains(part) && text.contains("plain CSV"), "{text}");
        assert!(
            ["--delimiter", "--decimal", "--header-row"].iter().all(|flag| !text.contains(flag)),
            "{text}"
        );
    }
}
