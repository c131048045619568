//! The column that names the features, and features with one name.

use foldwise::{Code, Field};
use foldwise_io::read::{self, Data, Expected, Form, Options};

use crate::harness::*;

fn named_by(column: &str) -> Options {
    in_form(Form { feature_id: some(column), ..Form::default() })
}

fn names(data: &Data) -> Vec<&str> {
    data.table.fields().map(Field::name).collect()
}

#[test]
fn any_column_about_the_features_can_name_them() {
    let data = attempt("symbol,a,b,probe\nP53,1,2,17\nP53,3,4,18\n", &named_by("probe")).unwrap();
    assert_eq!(csv(&data), "id,17,18\na,1,3\nb,2,4\n");
    let gct = "#1.2\n1\t2\nName\tDescription\ta\tb\nENSG1\tTP53\t1\t2\n";
    assert_eq!(names(&attempt(gct, &named_by("Description")).unwrap()), ["TP53"]);
    assert_refused(attempt(gct, &named_by("b")), &["`b` is a sample", "`Description`"]);
    let portal = "Hugo_Symbol\tEntrez_Gene_Id\ta\nTP53\t7157\t1\nMYC\t\t2\n";
    assert_eq!(names(&attempt(portal, &named_by("Entrez_Gene_Id")).unwrap()), ["7157", "MYC"]);
    let cells = read::read(&fixture("tenx"), &named_by("id"), None).unwrap();
    assert!(names(&cells).iter().all(|name| name.starts_with("ENSG")), "{:?}", names(&cells));
}

#[test]
fn a_later_column_names_them_if_the_first_is_a_sample() {
    let (content, sheet) = ("a,b,gene\n1,2,TP53\n", "id,class\na,y\nb,n\n");
    assert_eq!(names(&attempt_joined(content, sheet, by_class()).unwrap()), ["TP53"]);
    assert_eq!(names(&attempt_joined(content, sheet, as_format_1(by_class())).unwrap()), ["x1"]);
}

#[test]
fn it_is_refused_where_it_cannot_apply() {
    assert_refused(attempt("symbol,a\nP53,1\n", &named_by("symbl")), &["`feature-id`", "`symbol`?"]);
    assert_refused(
        read::read(&fixture("omics/plink.raw"), &named_by("IID"), None),
        &["no column of this table names"],
    );
    assert_refused(read::read(&fixture("f8.npy"), &named_by("x1"), None), &["no column of this table names"]);
    assert_refused(
        read::read(&fixture("current.h5ad.gz"), &named_by("absent"), None),
        &["no column of text `absent`"],
    );
}

#[test]
fn only_a_repeated_name_that_the_model_needs_is_ambiguous() {
    let codes = |names: &[&str]| {
        let fields: Vec<Field> = names.iter().map(|&name| Field::numeric(name)).collect();
        let expected = Expected { fields: &fields, id: None, classes: None, form: None };
        let data = attempt_new("id,a,b,a\nx,1,2,3\n", &plain(), Some(expected)).unwrap();
        data.warnings.iter().map(|warning| warning.code).collect::<Vec<_>>()
    };
    assert_eq!(codes(&["b"]), []);
    assert_eq!(codes(&["a", "b"]), [Code::AmbiguousFeature]);
    assert_eq!(codes(&["a#2"]), [Code::AmbiguousFeature]);
}
