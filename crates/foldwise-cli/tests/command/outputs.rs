//! The screen, the run folder, `--config`, and keeping earlier results safe.

use std::fs;
use std::process::Stdio;

use crate::harness::Desk;

const CANCER: &str = "cv breast_cancer.csv --target diagnosis --repeats 1";

#[test]
fn the_run_folder_holds_what_json_prints_and_its_study_repeats_it_from_anywhere() {
    let desk = Desk::new();
    let printed = desk.run(&format!("{CANCER} --seed 3 --drop '*error' --json --out runs/first")).stdout;
    assert_eq!(desk.read("runs/first/summary.json"), printed);
    for (file, header) in [
        ("predictions.csv", "repeat,fold,id,truth,prediction,p_benign,p_malignant\n"),
        ("folds.csv", "repeat,fold,id\n"),
        ("inner-folds.csv", "repeat,fold,inner,id\n"),
    ] {
        assert!(desk.read(&format!("runs/first/{file}")).starts_with(header));
    }
    assert!(
        desk.run("params runs/first")
            .stdout
            .starts_with("repeat,fold,step,column,parameter,value\n1,1,impute,")
    );
    assert_eq!(desk.run("params runs/first --fold 2 --step zscore --column 'worst *'").rows().len(), 20);
    desk.refuses("params runs/first --step zscor", &["`zscore`"]);

    let (elsewhere, config) =
        (Desk::new(), format!("--config '{}'", desk.path("runs/first/study.toml").display()));
    assert_eq!(elsewhere.run(&format!("cv {config} --json")).stdout, printed);
    assert_eq!(elsewhere.run(&format!("cv {config} --json --folds 3")).json()["design"]["folds"], 3);
    assert_eq!(elsewhere.run(&format!("fit {config} --out m.json --json")).json()["features"], 20);
}

#[test]
fn a_config_file_is_checked_and_its_paths_are_relative_to_it() {
    let desk = Desk::new();
    fs::create_dir(desk.path("plans")).unwrap();
    let study = "data = '../simulated_cohort.csv'\ntarget = 'status'\nfold-column = 'batch'\ndrop = ['subject']\njson = true\n";
    assert_eq!(
        desk.write("plans/s.toml", study).run("cv --config plans/s.toml").json()["design"]["folds"],
        4
    );
    let replaced = desk.run("cv --config plans/s.toml --folds 3 --repeats 1").json();
    assert_eq!([&replaced["design"]["folds"], &replaced["features"]], [3, 300]);
    desk.write("s.toml", "taget = 'y'").refuses("cv --config s.toml", &["s.toml", "`taget`", "`target`"]);
    desk.write("s.toml", "seed = 'x'").refuses("cv --config s.toml", &["s.toml", "`seed`"]);
    desk.write("s.toml", "\ntarget = y").refuses("cv --config s.toml", &["s.toml", "line 2"]);
}

#[test]
fn nothing_is_replaced_without_force_or_by_a_run_that_fails() {
    let desk = Desk::new();
    desk.run(&format!("{CANCER} --out run"));
    desk.run("fit spend.csv --out m.json");
    let saved = || [desk.read("run/summary.json"), desk.read("m.json"), desk.read("spend.csv")];
    let before = saved();
    desk.refuses(&format!("{CANCER} --seed 1 --out run"), &["run", "--force"]);
    desk.refuses("fit spend.csv --steps log --out m.json", &["m.json", "--force"]);
    desk.refuses(&format!("{CANCER} --steps log --out run --force"), &["step log"]);
    desk.refuses("fit breast_cancer.csv --steps log --out m.json --force", &["step log"]);
    desk.refuses("transform m.json spend.csv --out spend.csv --force", &["input"]);
    assert_eq!(saved(), before);
}

/// Each command with an output, up to that output's path. Their inputs are not there, so a command that got
/// as far as reading would say that instead.
const WRITERS: [&str; 9] = [
    "cv absent.csv --target y --out",
    "prepare absent.csv --out",
    "fit absent.csv --out",
    "leaks absent.csv --target y --out",
    "inspect absent.csv --out",
    "predict absent.json absent.csv --out",
    "transform absent.json absent.csv --out",
    "predict absent.json absent.csv --shift",
    "export absent.json --to sql --out",
];

#[cfg(unix)]
#[test]
fn an_output_that_cannot_be_written_is_refused_before_anything_is_read() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let desk = Desk::new();
    symlink("nowhere", desk.path("broken")).unwrap();
    fs::create_dir(desk.path("locked")).unwrap();
    fs::set_permissions(desk.path("locked"), fs::Permissions::from_mode(0o555)).unwrap();
    let long = format!("new/{}", "n".repeat(300));
    let mut paths = vec!["spend.csv/result", "spend.csv/deeper/result", "broken/result", &long];
    // Permissions do not stop the superuser.
    if fs::create_dir(desk.path("locked/trial")).is_err() {
        paths.extend(["locked/result", "locked/deeper/result"]);
    }
    if cfg!(target_os = "linux") {
        paths.push("/proc/result");
    }
    for writer in WRITERS {
        for path in &paths {
            desk.refuses(&format!("{writer} {path} --force"), &["cannot write"]);
        }
        desk.refuses(&format!("{writer} new/deeper/result"), &["absent.", "cannot read"]);
    }
    desk.refuses("fit absent.csv --out new/", &["the name of a file"]);
    desk.refuses("fit absent.csv --out broken", &["already exists"]);
    desk.refuses("cv absent.csv --target y --out broken", &["not a run folder"]);
    assert!(!desk.path("new").exists());
    assert!(desk.run("fit spend.csv --out /dev/stdout").stdout.starts_with('{'));
}

#[cfg(unix)]
#[test]
fn a_file_that_appears_during_the_work_is_kept() {
    use std::io::Write;
    let desk = Desk::new();
    let mut command = desk.command("inspect - --quiet --out page.html");
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    // This is more than a pipe holds, so the command has checked its path and begun to read.
    let mut input = child.stdin.take().unwrap();
    input.write_all(desk.read("breast_cancer.csv").as_bytes()).unwrap();
    desk.write("page.html", "the winner's");
    drop(input);
    let message = String::from_utf8(child.wait_with_output().unwrap().stderr).unwrap();
    assert!(message.contains("it already exists") && message.contains("--force"), "{message}");
    assert_eq!(desk.read("page.html"), "the winner's");
}

#[test]
fn force_replaces_only_what_foldwise_wrote() {
    let desk = Desk::new();
    desk.run(&format!("{CANCER} --out run"));
    fs::create_dir(desk.path("run/plots")).unwrap();
    desk.write("run/notes.txt", "mine").write("run/plots/roc.svg", "also mine");
    desk.run(&format!("{CANCER} --model knn --out run --force"));
    assert_eq!([desk.read("run/notes.txt"), desk.read("run/plots/roc.svg")], ["mine", "also mine"]);
    assert!(desk.read("run/summary.json").contains("knn") && !desk.path("run/inner-folds.csv").exists());
    desk.refuses(&format!("{CANCER} --out run/plots --force"), &["not a run folder"]);
    assert!(
        fs::read_dir(desk.path("")).unwrap().all(|entry| !entry
            .unwrap()
            .file_name()
            .to_string_lossy()
            .starts_with('.'))
    );
}

#[test]
fn a_crowded_screen_fits_and_carries_no_control_codes() {
    let desk = Desk::new();
    let long = format!("\u{1b}[31m{}", "long name ".repeat(12));
    let row = |row: usize| {
        let class = if row == 0 {
            ""
        } else if row < 4 {
            "rare\u{7}"
        } else {
            "common"
        };
        format!(
            "r{row},{},1,{},l{},{class}\n",
            if row == 9 { 1_000_000 } else { row },
            u8::from(row % 9 == 1) as usize * row,
            row / 2 * (row % 2)
        )
    };
    desk.write(
        "t.csv",
        format!("id,{long}a,{long}b,{long}c,{long}d,y\n{}", (0..30).map(row).collect::<String>()),
    );
    let output = desk.run("cv t.csv --target y --steps 'onehot, robust'");
    let screen = format!("{}{}", output.stdout, output.stderr);
    assert!(screen.matches("warning[").count() >= 7 && screen.lines().count() <= 25, "{screen}");
    assert!(screen.contains("… (see --json)\n"), "{screen}");
    assert!(
        screen.lines().all(|line| line.chars().count() <= 100 && !line.contains(char::is_control)),
        "{screen}"
    );
    assert_eq!(desk.run("cv t.csv --target y --quiet").stderr, "");
}

#[test]
fn text_that_looks_like_a_formula_is_guarded_and_reads_back() {
    let desk = Desk::new();
    desk.write("t.csv", "id,=cmd,c\n@a,1,+x\n-2,3,-\n").run("fit t.csv --steps none --out m.json");
    let written = "id,'=cmd,c\n'@a,1,'+x\n-2,3,-\n";
    assert_eq!(desk.run("transform m.json t.csv").stdout, written);
    assert_eq!(desk.write("again.csv", written).run("transform m.json again.csv").stdout, written);
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let desk = Desk::new();
    desk.run("fit simulated_cohort.csv --out m.json");
    let mut command = desk.command("transform m.json simulated_cohort.csv");
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn explain_lists_every_topic_and_each_fits_the_screen() {
    let desk = Desk::new();
    let list = desk.run("explain").stdout;
    for topic in foldwise::internal::Topic::all() {
        let page = desk.run(&format!("explain {}", topic.name)).stdout;
        assert!(list.contains(topic.name) && page.starts_with(topic.name));
        assert!(page.lines().chain(list.lines()).all(|line| line.chars().count() <= 100));
    }
}

#[test]
fn a_run_fills_an_empty_working_directory_and_never_swaps_it_away() {
    let desk = Desk::new();
    fs::create_dir(desk.path("run")).unwrap();
    // A shell holds its directory open, and would not see one that took its name.
    let held = fs::File::open(desk.path("run")).unwrap();
    let inside = || {
        let mut command = desk.command(
            "cv ../breast_cancer.csv --target diagnosis --repeats 1 --model centroid --out . --force",
        );
        command.current_dir(desk.path("run")).output().unwrap()
    };
    assert!(inside().status.success());
    assert_eq!(
        held.metadata().unwrap().modified().unwrap(),
        desk.path("run").metadata().unwrap().modified().unwrap()
    );
    assert!(String::from_utf8(inside().stderr).unwrap().contains("the working directory"));
    desk.run("verify run");
}

#[test]
fn a_run_from_standard_input_keeps_its_markers_and_its_copy() {
    let desk = Desk::new();
    let rows: String =
        (1..=12).map(|row| format!("{},{}\n", if row == 3 { 9 } else { 20 + row }, 2 * row)).collect();
    desk.write("t.csv", format!("x,y\n{rows}")).write("new.csv", "x\n9\nNA\n");
    let piped = || {
        let mut command = desk.command("cv - --target y --na 9 --folds 2 --model linear --out run --force");
        assert!(
            command.stdin(fs::File::open(desk.path("t.csv")).unwrap()).output().unwrap().status.success()
        );
    };
    piped();
    desk.run("verify run");
    desk.run("fit --config run/study.toml --out m.json");
    let [marked, missing] = desk.run("predict m.json new.csv").numbers("prediction")[..] else { panic!() };
    assert_eq!(marked, missing);
    desk.run("cv --config run/study.toml --out run --force");
    piped();
}

#[cfg(unix)]
#[test]
fn a_file_that_is_replaced_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let desk = Desk::new();
    fs::set_permissions(desk.write("m.json", "").path("m.json"), fs::Permissions::from_mode(0o600)).unwrap();
    desk.run("fit spend.csv --out m.json --force");
    assert_eq!(desk.path("m.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

#[test]
fn the_methods_paragraph_says_how_the_interval_was_made() {
    let desk = Desk::new();
    for (metric, method) in
        [("f1", "corrected t, widened to contain Wilson's interval)"), ("brier", "corrected t)")]
    {
        desk.run(&format!("{CANCER} --model ridge(penalty=1) --metric {metric} --out run --force"));
        assert!(desk.read("run/report.html").contains(method), "{metric}");
    }
}
