//! One value from a whole row: a sum, an inner product, the greatest, or whether any condition holds.

use std::cell::RefCell;

use foldwise::Result;
use foldwise::internal::{Across, Value};

use super::expression::{Writer, nested};
use super::lists::{self, LEAST_ALIKE, Shape};

/// The members of a row, by their positions in it.
#[derive(Default)]
struct Parts {
    /// Those that one loop gives, and its expression of `i`.
    loops: Vec<(Vec<usize>, String)>,
    singles: Vec<usize>,
}

impl Writer<'_> {
    pub fn across(&self, across: Across, row: &[Value]) -> Result<String> {
        let Parts { loops, singles } = self.parts(row)?;
        let each = |positions: &[usize]| -> Result<Vec<String>> {
            positions.iter().map(|&at| self.value(row[at])).collect()
        };
        let (function, outer, separator) = match across {
            Across::Sum => ("list_sum", "", " + "),
            Across::Greatest => ("list_max", self.dialect.greatest(), ", "),
            Across::Any => ("list_bool_or", "", "\n      OR "),
            Across::SumInOrder => {
                // It starts from the sum so far. Unlike `list_sum`, `list_reduce` promises its order.
                return Ok(match (&loops[..], &singles[..]) {
                    ([(alike, body)], [0]) => format!(
                        "list_reduce(list_prepend({}, {}), lambda a, b: a + b)",
                        self.value(row[0])?,
                        lists::each(body, alike.len())
                    ),
                    _ => format!("({})", each(&Vec::from_iter(0..row.len()))?.join(" + ")),
                });
            }
        };
        let mut items = each(&singles)?;
        items.extend(
            loops.iter().map(|(alike, body)| format!("{function}({})", lists::each(body, alike.len()))),
        );
        Ok(nested(items, outer, separator))
    }

    pub fn dot(&self, row: &[Value], weights: &[f64]) -> Result<String> {
        let Parts { loops, singles } = self.parts(row)?;
        let product = |&at: &usize| {
            Ok(format!("{} * {}", self.value(Value::Constant(weights[at]))?, self.value(row[at])?))
        };
        let mut items: Vec<String> =
            singles.iter().filter(|&&at| weights[at] != 0.0).map(product).collect::<Result<_>>()?;
        for (alike, body) in loops {
            // A NULL would stop the query, and a row that has one here is refused.
            let values = lists::each(&format!("COALESCE({body}, CAST('NaN' AS DOUBLE))"), alike.len());
            let weights = lists::constants(alike.iter().map(|&at| weights[at]));
            items.push(format!("list_inner_product({values},\n      {weights})"));
        }
        Ok(nested(items, "", "\n      + "))
    }

    fn parts(&self, row: &[Value]) -> Result<Parts> {
        let Some(lists) = self.lists.filter(|_| row.len() >= LEAST_ALIKE) else {
            return Ok(Parts { loops: Vec::new(), singles: (0..row.len()).collect() });
        };
        let shape = |&member: &Value| self.shape(|writer| writer.value(member));
        let shapes: Vec<Shape> = row.iter().map(shape).collect::<Result<_>>()?;
        let mut parts = Parts::default();
        for alike in lists.alike(&shapes) {
            if alike.len() < LEAST_ALIKE {
                parts.singles.extend(alike);
            } else {
                let body = self.looped(&shapes, &alike, |writer| writer.value(row[alike[0]]))?;
                parts.loops.push((alike, body));
            }
        }
        Ok(parts)
    }

    /// The shape of what `write` writes.
    pub fn shape(&self, write: impl Fn(&Writer<'_>) -> Result<String>) -> Result<Shape> {
        let operands = RefCell::new(Vec::new());
        let take_out = |operand| {
            operands.borrow_mut().push(operand);
            "?".to_owned()
        };
        let text = write(&Writer { stand_in: Some(&take_out), ..*self })?;
        Ok(Shape { text, operands: operands.take() })
    }

    /// One expression of `i` for the shapes at the positions `alike`. `write` writes the first of them.
    pub fn looped(
        &self,
        shapes: &[Shape],
        alike: &[usize],
        write: impl Fn(&Writer<'_>) -> Result<String>,
    ) -> Result<String> {
        // The writer asks for its operands in the same order each time.
        let slots = RefCell::new(0..);
        let put_in = |first| {
            let slot = slots.borrow_mut().next().unwrap_or_default();
            let operands: Vec<Value> = alike.iter().map(|&at| shapes[at].operands[slot]).collect();
            self.lists.and_then(|lists| lists.indexed(&operands)).unwrap_or_else(|| self.operand(first))
        };
        write(&Writer { stand_in: Some(&put_in), ..*self })
    }
}
