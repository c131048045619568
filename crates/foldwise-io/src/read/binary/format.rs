//! Telling formats apart, and naming those that cannot be read.

use std::io::Cursor;

use foldwise::{Error, Result};
use zip::ZipArchive;

use super::damage::{contained, damaged};
use super::{market, npy};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::read) enum Format {
    Parquet,
    ArrowFile,
    ArrowStream,
    Xlsx,
    Hdf5,
    Npy,
    Market,
}

impl Format {
    pub fn name(self) -> &'static str {
        match self {
            Self::Parquet => "Parquet",
            Self::ArrowFile | Self::ArrowStream => "Arrow IPC",
            Self::Xlsx => "xlsx",
            Self::Hdf5 => "h5ad",
            Self::Npy => "npy",
            Self::Market => "Matrix Market",
        }
    }
}

/// A format that is known but not read, and how to convert it.
struct Foreign {
    signatures: &'static [&'static [u8]],
    what: &'static str,
    cure: &'static str,
}

impl Foreign {
    fn signs(&self, content: &[u8]) -> bool {
        self.signatures.iter().any(|start| content.starts_with(start))
    }

    fn refusal(&self) -> Error {
        Error::new(format!("this is {}, which foldwise does not read", self.what)).cure(self.cure)
    }
}

const VCF: Foreign = Foreign {
    signatures: &[b"##fileformat=VCF"],
    what: "a VCF file",
    cure: "convert it with `plink2 --vcf FILE --export A`, and give the .raw file",
};
const BCF: Foreign = Foreign {
    signatures: &[b"BCF\x02", b"BCF\x04"],
    what: "a BCF (binary VCF) file",
    cure: "convert it with `plink2 --bcf FILE --export A`, and give the .raw file",
};
const BED: Foreign = Foreign {
    signatures: &[b"\x6c\x1b\x01", b"\x6c\x1b\x00"],
    what: "a PLINK .bed file",
    cure: "convert it with `plink2 --bfile PREFIX --export A`, and give the .raw file",
};
const RDS: Foreign = Foreign {
    signatures: &[b"X\n\0\0\0"],
    what: "an R .rds file",
    cure: "convert it in R with `write.csv(readRDS(\"FILE\"), \"table.csv\")`",
};
const RDATA: Foreign = Foreign {
    signatures: &[b"RDX2\nX\n", b"RDX3\nX\n", b"RDA2\nA\n", b"RDA3\nA\n"],
    what: "an R .RData file",
    cure: "convert it in R with `load(\"FILE\")`, then `write.csv(OBJECT, \"table.csv\")`",
};
const OLD_FEATHER: Foreign = Foreign {
    signatures: &[b"FEA1\0"],
    what: "a Feather version 1 file",
    cure: "save it again with pyarrow or R's arrow package, which write version 2",
};
const OLD_OFFICE: Foreign = Foreign {
    signatures: &[b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"],
    what: "an old .xls workbook or one with a password",
    cure: "save it as .xlsx without a password, or as CSV",
};
const SPSS: Foreign = Foreign {
    signatures: &[b"$FL2@(#)", b"$FL3@(#)"],
    what: "an SPSS file",
    cure: "save it as CSV, or convert it with `pandas.read_spss(\"FILE\").to_parquet(\"table.parquet\")`",
};
const STATA: Foreign = Foreign {
    signatures: &[b"<stata_dta>"],
    what: "a Stata file",
    cure: "save it with `export delimited`, or convert it with `pandas.read_stata(\"FILE\").to_parquet(\"table.parquet\")`",
};
const SAS: Foreign = Foreign {
    signatures: &[b"\0\0\0\0\0\0\0\0\0\0\0\0\xc2\xea\x81\x60", b"HEADER RECORD*******LIB"],
    what: "a SAS file",
    cure: "save it as CSV, or convert it with `pandas.read_sas(\"FILE\").to_parquet(\"table.parquet\")`",
};
const JSON: Foreign = Foreign {
    signatures: &[b"{\"", b"[{", b"{\n", b"[\n", b"{\r\n", b"[\r\n"],
    what: "JSON",
    cure: "save the table as CSV or Parquet; a saved model goes before the data, in `predict` or `transform`",
};
const OTHER_COMPRESSION: Foreign = Foreign {
    signatures: &[b"\xfd7zXZ\0", b"BZh91AY&SY", b"7z\xbc\xaf\x27\x1c"],
    what: "an xz, bzip2 or 7z archive",
    cure: "unpack it, or compress it with gzip or zstd",
};
const OTHER_WORKBOOK: Foreign =
    Foreign { signatures: &[], what: "an .ods or .xlsb workbook", cure: "save it as .xlsx or CSV" };
const NPZ: Foreign = Foreign {
    signatures: &[],
    what: "a NumPy .npz archive",
    cure: "save one array with `numpy.save`, or a sparse matrix with `scipy.io.mmwrite`",
};
const TAR: Foreign = Foreign {
    signatures: &[],
    what: "a tar archive",
    cure: "unpack it, and name the table or 10x folder inside",
};
const ZIP: Foreign =
    Foreign { signatures: &[], what: "a zip archive", cure: "unpack it, and name the table inside" };

/// The content's format, or `None` for text.
pub(in crate::read) fn recognise(content: &[u8], name: &str) -> Result<Option<Format>> {
    let foreign = [VCF, BCF, BED, RDS, RDATA, OLD_FEATHER, OLD_OFFICE, SPSS, STATA, SAS, JSON];
    if let Some(format) = foreign.iter().find(|format| format.signs(content)) {
        return Err(format.refusal());
    }
    Ok(Some(match content {
        // PAR1 is also a gene, and may be the first word of a header.
        [b'P', b'A', b'R', b'1', ..] if is_binary(content) => Format::Parquet,
        [b'A', b'R', b'R', b'O', b'W', b'1', 0, ..] => Format::ArrowFile,
        [0x89, b'H', b'D', b'F', ..] => Format::Hdf5,
        [0xff, 0xff, 0xff, 0xff, ..] => Format::ArrowStream,
        [b'P', b'K', 3, 4, ..] => contained(|| recognise_zip(content))?,
        _ if content.starts_with(npy::SIGNATURE) => Format::Npy,
        _ if market::has_banner(content) => Format::Market,
        // HDF5 may also start after a block of the writer's own, as MATLAB's does.
        _ if hdf5_pure::is_hdf5_bytes(content) => Format::Hdf5,
        _ if content.get(257..263).is_some_and(|mark| mark == b"ustar\0" || mark == b"ustar ")
            && is_binary(content) =>
        {
            return Err(TAR.refusal());
        }
        _ => return check_name(content, name).map(|()| None),
    }))
}

fn recognise_zip(content: &[u8]) -> Result<Format> {
    let archive = ZipArchive::new(Cursor::new(content)).map_err(damaged)?;
    let holds = |ending: &str| archive.file_names_raw().any(|name| name.ends_with(ending.as_bytes()));
    if holds("workbook.xml") {
        Ok(Format::Xlsx)
    } else if holds("workbook.bin") || holds("content.xml") {
        Err(OTHER_WORKBOOK.refusal())
    } else if holds(".npy") {
        Err(NPZ.refusal())
    } else {
        Err(ZIP.refusal())
    }
}

/// Content with no signature is text, unless its name explains it better.
fn check_name(content: &[u8], name: &str) -> Result<()> {
    let extension = crate::extension(name.as_ref(), &crate::read::packing::Packing::ENDINGS);
    match extension.as_str() {
        // R also compresses with bzip2 and xz, which hide its signature.
        "rds" => Err(RDS.refusal()),
        "rdata" | "rda" => Err(RDATA.refusal()),
        "vcf" => Err(VCF.refusal()),
        // Before Stata 13 a file had no signature.
        "dta" if is_binary(content) => Err(STATA.refusal()),
        "sav" | "zsav" if is_binary(content) => Err(SPSS.refusal()),
        "por" => Err(SPSS.refusal()),
        "mtx" if content.first().is_none_or(|&byte| byte == b'%' || byte.is_ascii_digit()) => {
            Err(damaged("it lacks the first line of a Matrix Market file"))
        }
        "parquet" | "arrow" | "arrows" | "feather" | "xlsx" | "h5ad" | "npy"
            if is_binary(content) || !content.contains(&b'\n') =>
        {
            Err(damaged(format_args!("it does not start as .{extension} files do")))
        }
        _ if OTHER_COMPRESSION.signs(content) => Err(OTHER_COMPRESSION.refusal()),
        _ => Ok(()),
    }
}

fn is_binary(content: &[u8]) -> bool {
    content.iter().take(1024).any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace())
}
