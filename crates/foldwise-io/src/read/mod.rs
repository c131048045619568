//! Reading a table, and giving its columns their roles.
//!
//! A file is opened as a grid of cells (`open`, with `text`, `omics` and `binary`), turned so that
//! each sample has a row (`layout`), and joined to its sample sheet and its `blocks` (`join`). Its columns then get
//! their `roles`, and are parsed as `features`, a `target`, `labels` or `times`. `whole`
//! runs those stages on a file, `parts` on one batch of rows at a time, and `memory` on a table in memory.

mod annotations;
mod binary;
mod blocks;
mod cell;
mod copy;
mod covariates;
mod data;
mod date_order;
mod dates;
mod features;
mod file;
mod filter;
mod first_column;
mod grid;
mod groups;
mod join;
mod labels;
mod layout;
mod limits;
mod memory;
mod names;
mod note;
mod omics;
mod open;
mod options;
mod ordered;
mod packing;
mod pages;
mod parts;
mod pattern;
mod people;
mod roles;
mod samples;
mod shared;
mod sheet;
mod source;
mod survival;
mod survival_pair;
mod target;
mod text;
mod times;
mod truths;
mod turn;
mod whole;

pub use self::blocks::named_file;
pub use self::cell::level::name as level_name;
pub(crate) use self::cell::{MISSING_NUMBERS, level, marked_numbers};
pub use self::copy::TableCopy;
pub use self::data::{Data, Parsed};
pub use self::dates::DateOrders;
pub(crate) use self::dates::{NO_DATE, marked_dates};
pub use self::grid::Lent;
pub use self::memory::Memory;
pub use self::note::{Note, NoteKind};
pub use self::options::{Axis, DateOrder, Decimal, Delimiter, Expected, Form, JoinedForms, Options, Trained};
pub use self::parts::{Parts, Spool, memory_needed, read_tall};
pub(crate) use self::source::load;
pub use self::source::{Source, shown};
pub use self::survival::{Event, check_horizons};
pub use self::whole::read;
