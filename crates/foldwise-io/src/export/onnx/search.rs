//! Binary searches, for every cell at once: among a function's cuts, or along the cell's own row.

use foldwise::internal::{Order, Pieces};

use super::graph::Graph;
use super::proto::{Attribute, DOUBLE, INT64};

/// For each of the cells, the number of its list's entries that pass the comparison with it.
/// `lengths` are those of each column's list, or of all, and `entry` looks up a matrix of positions.
fn count(
    graph: &Graph,
    cells: &str,
    comparison: &str,
    lengths: &[usize],
    entry: impl Fn(&str) -> String,
) -> String {
    let ends = graph.counts(lengths);
    let one = graph.counts(&[1]);
    let none = graph.op("Expand", &[&graph.counts(&[0]), &graph.op("Shape", &[cells])]);
    let bits = lengths.iter().fold(1, |most, &length| length.max(most)).ilog2();
    (0..=bits).rev().fold(none, |count, bit| {
        let more = graph.op("Min", &[&graph.op("Add", &[&count, &graph.counts(&[1 << bit])]), &ends]);
        let passes = graph.op(comparison, &[&entry(&graph.op("Sub", &[&more, &one])), cells]);
        graph.op("Where", &[&passes, &more, &count])
    })
}

/// Each column of `of` through its function, in the piece that the same column of `by` falls in.
pub(super) fn pieces(graph: &Graph, functions: &[&Pieces], by: &str, of: &str) -> String {
    let lengths: Vec<usize> = functions.iter().map(|pieces| pieces.cuts.len()).collect();
    let starts: Vec<usize> =
        lengths.iter().scan(0, |start, length| Some(std::mem::replace(start, *start + length + 1))).collect();
    // A last cut for each function lines the cuts up with the lines.
    let cuts: Vec<f64> =
        functions.iter().flat_map(|pieces| pieces.cuts.iter().copied().chain([f64::INFINITY])).collect();
    let starts = graph.counts(&starts);
    let cuts = graph.numbers(&cuts);
    let cut = |positions: &str| graph.op("Gather", &[&cuts, &graph.op("Add", &[positions, &starts])]);
    let piece = graph.op("Add", &[&count(graph, by, "Less", &lengths, cut), &starts]);
    let [level, from, run] = [0, 1, 2].map(|part| {
        let all: Vec<f64> =
            functions.iter().flat_map(|pieces| &pieces.lines).map(|line| line[part]).collect();
        graph.op("Gather", &[&graph.numbers(&all), &piece])
    });
    graph.op("Add", &[&level, &graph.op("Div", &[&graph.op("Sub", &[of, &from]), &run])])
}

/// The answer for each of the `arguments`, about rows of `width` cells.
pub(super) fn order(graph: &Graph, question: Order, rows: &str, width: usize, arguments: &str) -> String {
    let filled = graph.op("Where", &[&graph.op("IsNaN", &[rows]), &graph.numbers(&[f64::INFINITY]), rows]);
    let sorted =
        graph.node("", "TopK", &[&filled, &graph.counts(&[width])], vec![Attribute::int("largest", 0)], 2);
    let pick = |from: &str, positions: &str| graph.op_with("GatherElements", &[from, positions], "axis", 1);
    let ranks = || {
        // The arguments of a refused row can be anything, and a position out of range would stop the batch.
        let [first, last] = [0, width - 1].map(|end| graph.numbers(&[end as f64]));
        let raised = graph.op("Where", &[&graph.op("Less", &[&first, arguments]), arguments, &first]);
        graph.op_with("Cast", &[&graph.op("Min", &[&raised, &last])], "to", INT64)
    };
    let counted = |comparison: &str| {
        let counts = count(graph, arguments, comparison, &[width], |positions| pick(&sorted, positions));
        graph.op_with("Cast", &[&counts], "to", DOUBLE)
    };
    match question {
        Order::AtRank => pick(&sorted, &ranks()),
        Order::SumToRank => pick(&graph.running_sums(&sorted), &ranks()),
        Order::CountBelow => counted("Less"),
        Order::CountAtMost => counted("LessOrEqual"),
    }
}
