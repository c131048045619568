//! Public data sets. They are not part of the project, so each test skips if its file is absent.

use std::io::Write;
use std::path::PathBuf;

use serde_json::Value;

use crate::harness::{Desk, root};

/// The folder of public data sets, unless it is absent.
pub fn folder() -> Option<PathBuf> {
    let folder =
        std::env::var_os("FOLDWISE_DATA").map_or_else(|| root().join("../shared/data"), PathBuf::from);
    if !folder.is_dir() {
        // Written directly, because the test runner hides what `eprintln!` prints.
        _ = writeln!(std::io::stderr(), "skipped: there is no public data at {}", folder.display());
    }
    folder.is_dir().then_some(folder)
}

fn score(summary: &Value, metric: &str) -> f64 {
    summary["scores"][metric]["mean"].as_f64().unwrap()
}

#[test]
fn golub_with_every_default() {
    let Some(data) = folder() else { return };
    let summary =
        Desk::new().run(&format!("cv '{}/golub/golub.csv.gz' --target class --json", data.display())).json();
    assert_eq!([&summary["rows"], &summary["features"]], [72, 7_129]);
    assert!(score(&summary, "auc") > 0.95 && score(&summary, "balanced_accuracy") > 0.9, "{summary}");
}

#[test]
fn other_tables_read_to_their_shapes_and_beat_their_baselines() {
    let Some(data) = folder() else { return };
    for (file, options, shape) in [
        ("alon/alon.csv.gz", "--target class", [62, 2_000]),
        ("khan/khan.csv.gz", "--target class", [63, 2_308]),
        ("wine/wine.csv", "--target class", [178, 13]),
        ("breast_cancer/breast_cancer.csv", "--target class", [569, 30]),
        ("parkinsons_voice/parkinsons.data", r"--target status --group-pattern (S\d+)_", [195, 22]),
        ("ames/AmesHousing.tsv", "--target SalePrice --drop Order,PID --metric r2", [2_931, 79]),
    ] {
        let summary =
            Desk::new().run(&format!("cv '{}/{file}' {options} --repeats 1 --json", data.display())).json();
        assert_eq!([&summary["rows"], &summary["features"]], shape, "{file}");
        let metric = summary["metric"].as_str().unwrap();
        assert!(
            score(&summary, metric) > summary["scores"][metric]["baseline"].as_f64().unwrap() + 0.2,
            "{file}"
        );
    }
}
