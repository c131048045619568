//! People as PLINK knows them: by family and individual together, since `IID` may repeat across families.

use super::grid::Grid;

/// The positions of `FID` and `IID`, if there are both. PLINK 2 starts its header with `#`.
pub(super) fn columns(names: &[String]) -> Option<[usize; 2]> {
    let position = |wanted: &str| {
        names.iter().position(|name| name.trim_start_matches('#').eq_ignore_ascii_case(wanted))
    };
    Some([position("FID")?, position("IID")?])
}

/// Each person's id, joined by `_` as PLINK joins them in a VCF file.
pub(super) fn ids(grid: &dyn Grid, [family, individual]: [usize; 2]) -> Vec<String> {
    let pairs = grid.ids(family).into_iter().zip(grid.ids(individual));
    pairs.map(|(family, individual)| format!("{family}_{individual}")).collect()
}
