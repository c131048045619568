//! From bytes to text.

use bytes::{Buf, Bytes};
use bytestring::ByteString;
use chardetng::{EncodingDetector, Iso2022JpDetection, Utf8Detection};
use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use foldwise::internal::Key;
use foldwise::internal::words::quoted;
use foldwise::{Error, Result, message};

use crate::read::file::File;
use crate::read::note::{Note, NoteKind};

/// The guess looks at this many bytes.
const SAMPLE: usize = 1 << 16;

pub(in crate::read) fn decode(mut content: Bytes, file: &mut File<'_>) -> Result<ByteString> {
    let given = file.given.encoding.as_deref().map(named).transpose()?;
    let marked = Encoding::for_bom(&content).map(|(encoding, length)| {
        content.advance(length);
        encoding
    });
    let stated = marked.or(given);
    let wide = stated.is_none().then(|| unmarked_utf16(&content)).flatten();
    let (encoding, text) = match stated.or(wide).unwrap_or(UTF_8) {
        encoding if encoding != UTF_8 => (encoding, convert(&content, encoding, file)?),
        _ => match ByteString::try_from(content.clone()) {
            Ok(text) => (UTF_8, text),
            Err(error) => {
                let usual = file.usual.encoding.as_deref().and_then(|name| named(name).ok());
                let usual = usual.filter(|&usual| usual != UTF_8 && usual.is_ascii_compatible());
                let unusual = &content[error.valid_up_to()..];
                let encoding = stated.or(usual).unwrap_or_else(|| legacy(unusual));
                (encoding, convert(&content, encoding, file)?)
            }
        },
    };
    if let Some(at) = memchr::memchr(0, text.as_bytes()) {
        let problem =
            format!("line {}: there is a zero byte, which text does not hold", super::line_at(&text, at));
        return Err(
            Error::new(problem).cure(message!("save the table as CSV or TSV, or give its {}", Key::Encoding))
        );
    }
    if stated.is_none() && encoding != UTF_8 {
        let guess = match first_foreign_word(&text).filter(|_| encoding.is_ascii_compatible()) {
            Some(word) => format!("read {} and the rest of the text as {}", quoted(word), encoding.name()),
            None => format!("read the text as {}", encoding.name()),
        };
        file.notes.push(Note::guess(NoteKind::Encoding, guess, Key::Encoding));
    }
    file.found.encoding = Some(encoding.name().to_owned());
    Ok(text)
}

/// The first word that is not ASCII, from which a reader can see whether the encoding was guessed right.
fn first_foreign_word(text: &str) -> Option<&str> {
    text.split(|letter: char| letter.is_ascii() && !letter.is_ascii_alphanumeric())
        .find(|word| !word.is_ascii())
}

fn named(name: &str) -> Result<&'static Encoding> {
    // Python's spellings, such as latin-1 and utf_16_le, differ from the web's in their dashes.
    let dashed = name.to_lowercase().replace('_', "-").replace("-sig", "").replace("16-", "16");
    let spellings = [name, &dashed, &dashed.replace('-', "")];
    let found = spellings.iter().find_map(|label| Encoding::for_label_no_replacement(label.as_bytes()));
    found.ok_or_else(|| {
        Error::new(format!("there is no encoding {}", quoted(name)))
            .cure("give one such as utf-8, utf-16le, windows-1252 or shift_jis")
            .at(Key::Encoding)
    })
}

/// A table is mostly ASCII, so in UTF-16 most of every other byte is zero.
fn unmarked_utf16(content: &[u8]) -> Option<&'static Encoding> {
    let pairs = content[..content.len().min(SAMPLE)].as_chunks::<2>().0;
    let is_blank = |side: usize| 2 * pairs.iter().filter(|pair| pair[side] == 0).count() > pairs.len();
    [(1, UTF_16LE), (0, UTF_16BE)].into_iter().find(|&(side, _)| is_blank(side)).map(|(_, encoding)| encoding)
}

/// The encoding of text that is not Unicode. A few accents among plain letters are too little for
/// the detector to go on, and are nearly always Western. Other scripts come in runs.
fn legacy(content: &[u8]) -> &'static Encoding {
    let sample = &content[..content.len().min(SAMPLE)];
    let runs = sample.split(u8::is_ascii).filter(|run| !run.is_empty());
    let (long, short): (Vec<_>, Vec<_>) = runs.partition(|run| run.len() > 2);
    if long.concat().len() <= short.len() {
        return WINDOWS_1252;
    }
    let mut detector = EncodingDetector::new(Iso2022JpDetection::Deny);
    detector.feed(sample, sample.len() == content.len());
    detector.guess(None, Utf8Detection::Deny)
}

fn convert(content: &[u8], encoding: &'static Encoding, file: &File<'_>) -> Result<ByteString> {
    // A byte can become three, and the decoder sets that much aside.
    file.budget.allow(4.0 * content.len() as f64, || format!("its {} text", encoding.name()))?;
    let (text, is_faulty) = encoding.decode_without_bom_handling(content);
    if let Some(at) = text.find(char::REPLACEMENT_CHARACTER).filter(|_| is_faulty) {
        let problem = format!("line {}: this is not {} text", super::line_at(&text, at), encoding.name());
        return Err(Error::new(problem)
            .cure(message!("check that the file is whole, and give its {}", Key::Encoding)));
    }
    Ok(text.into_owned().into())
}
