//! `prepare`: each fold's tables, for a model elsewhere.

use std::time::Duration;

use crate::harness::{Desk, assert_close, numbers, texts};

#[test]
fn held_out_rows_are_transformed_by_the_training_rows_parameters() {
    let desk = Desk::new();
    desk.write("t.csv", "id,x,site,y\na,3,../n,u\nb,5,../n,v\nc,7,../n,u\nd,9,s,v\ne,13,s,u\n");
    desk.run("prepare t.csv --target y --fold-column site --steps zscore --out folds");
    assert_eq!(desk.read("folds/repeat-1/fold-s/training.csv"), "id,y,x\na,u,-1\nb,v,0\nc,u,1\n");
    assert_eq!(desk.read("folds/repeat-1/fold-s/held-out.csv"), "id,y,x\nd,v,2\ne,u,4\n");
    assert_eq!(
        desk.read("folds/repeat-1/fold-s/parameters.csv"),
        "step,column,parameter,value\nzscore,x,mean,5\nzscore,x,sd,2\n"
    );
    assert_eq!(texts(&desk.rows("folds/repeat-1/fold-..%2Fn/held-out.csv"), "id"), ["a", "b", "c"]);
    assert_close(&[desk.parameter("folds --fold ../n", "mean")], &[11.0]);
}

#[test]
fn it_makes_the_folds_and_the_choices_of_cv() {
    let desk = Desk::new();
    desk.run("cv breast_cancer.csv --target diagnosis --steps 'zscore|quantile, select(k=2|9)' --model knn --folds 3 --repeats 2 --out run");
    desk.run("prepare --config run/study.toml --out folds");
    assert_eq!(desk.read("folds/folds.csv"), desk.read("run/folds.csv"));
    assert_eq!(desk.run("params folds --step select").stdout, desk.run("params run --step select").stdout);
    let [training, held_out] =
        ["training", "held-out"].map(|side| desk.rows(&format!("folds/repeat-2/fold-3/{side}.csv")));
    assert!(training.len() + held_out.len() == 569 && training[0].keys().eq(held_out[0].keys()));
}

#[test]
fn it_needs_no_target_and_force_spares_the_users_own_files() {
    let desk = Desk::new();
    desk.run("prepare spend.csv --steps minmax --folds 3 --repeats 1 --out folds");
    let x = numbers(&desk.rows("folds/repeat-1/fold-3/training.csv"), "spend");
    assert_eq!([x[0], x[x.len() - 1]], [0.0, 1.0]);
    desk.write("folds/repeat-1/fold-3/model.rds", "mine")
        .refuses("prepare spend.csv --out folds", &["--force"]);
    desk.run("prepare spend.csv --folds 2 --repeats 1 --out folds --force");
    assert_eq!(desk.read("folds/repeat-1/fold-3/model.rds"), "mine");
    assert!(!desk.path("folds/repeat-1/fold-3/training.csv").exists());
}

#[cfg(unix)]
#[test]
fn an_interruption_while_writing_leaves_nothing_behind() {
    use std::os::unix::process::ExitStatusExt;
    let desk = Desk::new();
    std::fs::create_dir(desk.path("out")).unwrap();
    let entries = || std::fs::read_dir(desk.path("out")).unwrap().count();
    let mut child = desk
        .command("prepare breast_cancer.csv --target diagnosis --folds loo -q --out out/folds")
        .spawn()
        .unwrap();
    while entries() == 0 && child.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(1));
    }
    std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap();
    assert_eq!((child.wait().unwrap().signal(), entries()), (Some(2), 0));
}
