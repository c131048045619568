//! AnnData's `.h5ad`: a samples-by-features matrix, with a data frame for each axis.

mod frame;
mod matrix;

use bytes::Bytes;
use foldwise::internal::Key;
use foldwise::internal::words::{listed, quoted, suggest};
use foldwise::{Error, Result, message};
use hdf5_pure::Group;

use self::frame::Frame;
use super::damage::damaged;
use super::{FeatureId, Matrix, hdf5};
use crate::read::limits::Budget;
use crate::read::note::{Note, NoteKind};

/// A matrix that `--layer` can name.
struct Layer {
    name: String,
    path: String,
    /// The path of the frame that names its features.
    features: &'static str,
}

pub(super) fn decode(
    content: &Bytes,
    wanted: Option<&str>,
    feature_id: FeatureId<'_>,
    budget: &mut Budget,
    notes: &mut Vec<Note>,
) -> Result<Matrix> {
    let root = hdf5::open(content)?.root();
    let layers = layers(&root)?;
    let layer = choose(&layers, wanted, notes)?;
    let within = |path: &str| {
        let place = quoted(path);
        move |error: Error| error.at(place)
    };
    let mut matrix = matrix::read(&root, &layer.path, budget).map_err(within(&layer.path))?;

    let features = Frame::open(&root, layer.features, matrix.columns, budget);
    let names = features.and_then(|features| match feature_id.given {
        Some(name) => features.texts(name, budget).map_err(|error| error.at(Key::FeatureId)),
        None => match feature_id.usual.and_then(|name| features.texts(name, budget).ok()) {
            Some(names) => Ok(names),
            None => features.index(budget),
        },
    });
    matrix.column_names = Some(names.map_err(within(layer.features))?);

    let samples = Frame::open(&root, "obs", matrix.rows, budget).map_err(within("obs"))?;
    matrix.row_names = Some(samples.index(budget).map_err(within("obs"))?);
    matrix.sheet = samples.columns(budget, notes).map_err(within("obs"))?;
    matrix.sheet_types = samples.orders(budget).map_err(within("obs"))?;
    matrix.is_oriented = true;
    Ok(matrix)
}

fn layers(root: &Group) -> Result<Vec<Layer>> {
    let members = hdf5::members(root)?;
    let has = |name: &str| members.iter().any(|member| member == name);
    if !has("obs") || !has("var") {
        return Err(Error::new("this is an HDF5 file, but not AnnData: it lacks `obs` or `var`").cure(
            "convert it to .h5ad; for Cell Ranger's .h5, use `scanpy.read_10x_h5(path).write_h5ad(new)`",
        ));
    }
    let layer = |name: &str, path: &str, features| Layer { name: name.into(), path: path.into(), features };
    let mut layers = Vec::from_iter(has("X").then(|| layer("X", "X", "var")));
    if has("raw.X") {
        layers.push(layer("raw", "raw.X", "raw.var"));
    } else if root.group("raw").is_ok() {
        layers.push(layer("raw", "raw/X", "raw/var"));
    }
    if has("layers") {
        for name in hdf5::members(&root.group("layers").map_err(damaged)?)? {
            let path = format!("layers/{name}");
            let is_taken = layers.iter().any(|layer| layer.name == name);
            layers.push(layer(if is_taken { &path } else { &name }, &path, "var"));
        }
    }
    Ok(layers)
}

fn choose<'a>(layers: &'a [Layer], wanted: Option<&str>, notes: &mut Vec<Note>) -> Result<&'a Layer> {
    if layers.is_empty() {
        return Err(Error::new("it holds no matrix").cure("write it again with `X` set"));
    }
    let name = wanted.unwrap_or("X");
    let names = layers.iter().map(|layer| layer.name.as_str());
    let Some(layer) = layers.iter().find(|layer| layer.name == name) else {
        let cure = match wanted {
            Some(_) => suggest(name, names).into(),
            None => message!("give {} with one of {}", Key::Layer, listed(names, 12)),
        };
        return Err(Error::new(format!("it has no layer {}", quoted(name))).cure(cure));
    };
    if wanted.is_none() && layers.len() > 1 {
        let guess = format!("read `X`, not {}", listed(names.skip(1), 4));
        notes.push(Note::guess(NoteKind::Layer, guess, Key::Layer));
    }
    Ok(layer)
}
