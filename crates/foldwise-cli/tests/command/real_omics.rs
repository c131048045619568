//! The recipes of docs/how-to/omics.md and batches.md, on public data. Each test skips if that is absent.

use serde_json::Value;

use crate::harness::Desk;
use crate::real_data::folder;

/// Runs a command in which `DATA/` stands for the public data's folder.
fn run(desk: &Desk, line: &str) -> Option<Value> {
    Some(desk.run(&format!("{} --json", line.replace("DATA/", &format!("{}/", folder()?.display())))).json())
}

fn score(summary: &Value, metric: &str) -> f64 {
    summary["scores"][metric]["mean"].as_f64().unwrap()
}

#[test]
fn a_model_from_one_platform_works_on_another_once_adapted() {
    let (desk, Some(data)) = (Desk::new(), folder()) else { return };
    let sheet = std::fs::read_to_string(data.join("two_platforms/nki_sheet.csv")).unwrap();
    let mark = |(row, line): (usize, &str)| {
        format!(
            "{line},{}\n",
            if row == 0 { "use" } else { ["test", "reference"][usize::from(row % 5 == 4)] }
        )
    };
    desk.write("sheet.csv", sheet.lines().enumerate().map(mark).collect::<String>());
    let nki = "DATA/two_platforms/nki_genes.csv.gz";
    let vdx = "DATA/two_platforms/vdx_genes.csv.gz --samples DATA/two_platforms/vdx_sheet.csv --target ER";
    run(
        &desk,
        &format!(
            "fit {vdx} --features-in {nki} --steps 'impute, zscore(by=dataset), select(k=20)' --out vdx.json"
        ),
    );
    run(&desk, &format!("adapt vdx.json {nki} --samples sheet.csv --where use=reference --out nki.json"));
    let [before, after] = ["vdx", "nki"].map(|model| {
        run(&desk, &format!("predict {model}.json {nki} --samples sheet.csv --where use=test --target ER"))
            .unwrap()
    });
    assert_eq!((after["rows"].as_u64(), score(&before, "balanced_accuracy")), (Some(120), 0.5));
    assert!(score(&after, "balanced_accuracy") > 0.85, "{after}");
}

#[test]
fn whole_studies_run_from_their_raw_files() {
    let desk = Desk::new();
    for (study, features, least) in [
        (
            "DATA/tcga_blocks/train_mrna.csv.gz --samples DATA/tcga_blocks/train_sheet.csv --target subtype \
             --block mirna=DATA/tcga_blocks/train_mirna.csv.gz --block protein=DATA/tcga_blocks/train_protein.csv.gz \
             --steps 'zscore, weigh(factor=0.3|1|3, on=[@mirna])' --repeats 1",
            200 + 184 + 142,
            0.95,
        ),
        (
            "DATA/csf_proteomics/Alzheimer.xlsx --target '_primary biochemical AD classification' --drop '_*' \
             --fold-column '_collection site' --steps 'dropmissing(max=0.3), log2, impute(strategy=knn), zscore'",
            1_542,
            0.7,
        ),
        (
            "DATA/zeller/species.tsv.gz --samples DATA/zeller/sheet.csv --target Group --positive CRC --repeats 1 \
             --features '*,Age,BMI,FOBT' --steps 'clr(offset=1e-6), impute, onehot, zscore' --model 'lasso(free=[@sheet])'",
            1_754 + 3,
            0.8,
        ),
    ] {
        let Some(summary) = run(&desk, &format!("cv {study}")) else { return };
        assert_eq!(summary["features"], features);
        assert!(score(&summary, "auc") > least, "{summary}");
    }
}

#[test]
fn a_panel_needs_its_own_genes_and_the_references_where_tmm_needs_all() {
    let desk = Desk::new();
    let tb = "fit DATA/tb_rnaseq/counts.txt.gz --samples DATA/tb_rnaseq/experiment-info.txt --target status --group individual";
    let Some(whole) =
        run(&desk, &format!("{tb} --steps 'tmm, log2(offset=1), zscore, select(k=20)' --out tmm.json"))
    else {
        return;
    };
    assert_eq!([&whole["needs"]["columns"], &whole["needs"]["used"]], [11_336, 20]);

    let references = ["ENSG00000075624", "ENSG00000111640", "ENSG00000166710"];
    let steps = format!(
        "log2(offset=1), refgenes(genes=[{}]), zscore, select(k=10, by=lasso)",
        references.join(", ")
    );
    let panel = run(&desk, &format!("{tb} --steps '{steps}' --out panel.json")).unwrap();
    assert_eq!(panel["needs"]["columns"], 13);
    assert_eq!(panel["needs"]["names"].as_array().unwrap().len(), 13);
    let parameters = desk.run("params panel.json").rows();
    let genes =
        parameters.iter().filter(|row| row["parameter"] == "coefficient").map(|row| row["column"].as_str());
    desk.write(
        "one.csv",
        format!("id,{}\nnew{}\n", genes.chain(references).collect::<Vec<_>>().join(","), ",100".repeat(13)),
    );
    assert_eq!(desk.run("predict panel.json one.csv").rows().len(), 1);
}
