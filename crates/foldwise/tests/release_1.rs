//! A program written against the first release. It must compile and pass, unchanged, against every later one.
//!
//! Results are bound to their types, so that a changed signature fails to compile.

mod release_1 {
    mod fitted;
    mod inputs;
    mod runs;
    mod traits;

    use foldwise::{Column, Outcome, Spec, Study, Table};

    /// One column, named `x`.
    fn column(values: &[f64]) -> Table {
        Table::from_columns([("x", Column::Numbers(values.to_vec()))]).unwrap()
    }

    fn texts(items: &[&str]) -> Vec<String> {
        items.iter().map(|&item| item.to_owned()).collect()
    }

    /// Forty rows: `x` from 0 to 19 is `no`, and from 40 to 59 is `yes`.
    fn separable(steps: &str, model: &str) -> Study {
        let x: Vec<f64> = (0..20).chain(40..60).map(f64::from).collect();
        let labels: Vec<&str> = x.iter().map(|&x| if x < 20.0 { "no" } else { "yes" }).collect();
        Study::new(column(&x), Spec::parse(steps, model).unwrap())
            .outcome(Outcome::from_labels(&labels).unwrap())
    }

    /// The target is 2x + 1.
    fn line(x: &[f64], spec: Spec) -> Study {
        let outcome = Outcome::from_numbers(x.iter().map(|x| 2.0 * x + 1.0).collect()).unwrap();
        Study::new(column(x), spec).outcome(outcome)
    }

    #[track_caller]
    fn assert_near(found: f64, expected: f64) {
        assert!((found - expected).abs() < 1e-9, "{found} is not {expected}");
    }
}
