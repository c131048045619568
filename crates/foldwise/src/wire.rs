//! The form in which work and results pass between processes of one version. It keeps every bit.

use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};

use crate::{Error, ErrorKind, Result, VERSION};

pub(crate) fn encode(value: &impl Serialize) -> Result<Vec<u8>> {
    let mut bytes = format!("{VERSION}\n").into_bytes();
    rmp_serde::encode::write_named(&mut bytes, value).map_err(|error| defect("write", error))?;
    Ok(bytes)
}

pub(crate) fn decode<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let body = bytes.strip_prefix(format!("{VERSION}\n").as_bytes()).ok_or_else(|| {
        Error::new("a worker has another version of foldwise").cure("install the same one everywhere")
    })?;
    rmp_serde::from_slice(body).map_err(|error| defect("read", error))
}

fn defect(verb: &str, error: impl std::fmt::Display) -> Error {
    Error::new(format!("cannot {verb} a message between processes: {error}"))
        .cure("this is a defect in foldwise; please report it")
        .with_kind(ErrorKind::Defect)
}

/// Reads a number from JSON, which writes null for one that is not finite.
pub(crate) fn number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<f64, D::Error> {
    Ok(Option::deserialize(deserializer)?.unwrap_or(f64::NAN))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_another_prefix_is_put_down_to_another_version() {
        assert!(decode::<u8>(b"0.0.0\n\x01").unwrap_err().message().contains("another version"));
        assert_eq!(decode::<u8>(&encode(&"text").unwrap()).unwrap_err().kind(), ErrorKind::Defect);
    }
}
