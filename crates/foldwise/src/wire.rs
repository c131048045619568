//! The form in which work and results pass between processes of one version. It keeps every bit.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Error, Result, VERSION};

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = format!("{VERSION}\n").into_bytes();
    rmp_serde::encode::write_named(&mut bytes, value).map_err(|error| Error::new(error.to_string()))?;
    Ok(bytes)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let body = bytes.strip_prefix(format!("{VERSION}\n").as_bytes());
    body.and_then(|body| rmp_serde::from_slice(body).ok()).ok_or_else(|| {
        Error::new("a worker has another version of foldwise").cure("install the same one everywhere")
    })
}

/// Reads a number from JSON, which writes null for one that is not finite.
pub(crate) fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}
