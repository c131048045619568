//! The pipeline grammar.
//!
//! ```text
//! slots    = slot ("," slot)*
//! slot     = call ("|" call)*
//! call     = word ["(" [argument ("," argument)*] ")"]
//! argument = word "=" value ("|" value)*
//! value    = atom | "[" [atom ("," atom)*] "]"
//! atom     = word | ["!"] a string in single or double quotes, with \ before a quote or a \
//! ```

use std::fmt;
use std::ops::Range;

use crate::table::Selector;
use crate::words::quoted;
use crate::{Error, Result};

const PUNCTUATION: [char; 9] = ['(', ')', '[', ']', ',', '=', '|', '"', '\''];

/// A step or model as it was written.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Call {
    pub name: String,
    pub span: Range<usize>,
    pub arguments: Vec<Argument>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Argument {
    pub name: String,
    pub name_span: Range<usize>,
    /// The alternatives; never none.
    pub values: Vec<Written>,
}

/// A value as it was written.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Written {
    /// Only a list of columns reads their signs.
    pub atoms: Vec<Selector>,
    pub is_list: bool,
    pub span: Range<usize>,
}

/// Calls with `|` between them; never none.
pub(crate) type Alternatives = Vec<Call>;

impl Call {
    /// The number of ways to pick one value for each argument.
    pub fn combinations(&self) -> usize {
        self.arguments.iter().map(|argument| argument.values.len()).fold(1, usize::saturating_mul)
    }

    /// A call for each of those ways. The last argument changes fastest.
    pub fn expand(&self) -> impl Iterator<Item = Self> {
        (0..self.combinations()).map(|mut number| {
            let pick = |Argument { name, name_span, values }: &Argument| {
                let value = values[number % values.len()].clone();
                number /= values.len();
                Argument { name: name.clone(), name_span: name_span.clone(), values: vec![value] }
            };
            let mut arguments: Vec<_> = self.arguments.iter().rev().map(pick).collect();
            arguments.reverse();
            Self { name: self.name.clone(), span: self.span.clone(), arguments }
        })
    }
}

impl fmt::Display for Call {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = |Written { atoms, is_list, .. }: &Written| {
            let atoms = atoms.iter().map(atom).collect::<Vec<_>>().join(", ");
            if *is_list { format!("[{atoms}]") } else { atoms }
        };
        let argument = |argument: &Argument| {
            format!("{}={}", argument.name, argument.values.iter().map(value).collect::<Vec<_>>().join("|"))
        };
        match self.arguments.iter().map(argument).collect::<Vec<_>>().join(", ").as_str() {
            "" => f.write_str(&self.name),
            arguments => write!(f, "{}({arguments})", self.name),
        }
    }
}

/// Parses a comma-separated list of alternatives.
pub(crate) fn parse(text: &str) -> Result<Vec<Alternatives>> {
    let mut parser = Parser { text, at: 0 };
    let mut calls = vec![parser.alternatives(Parser::call)?];
    while parser.eat(',') && parser.peek().is_some() {
        calls.push(parser.alternatives(Parser::call)?);
    }
    match parser.peek() {
        None => Ok(calls),
        Some(_) => Err(parser.unexpected("a comma", "separate steps by commas, as in `impute, zscore`")),
    }
}

/// Writes an atom so that [`parse`] reads it back.
pub(crate) fn atom(atom: &Selector) -> String {
    let bare = atom.literal();
    if !bare.is_empty() && !bare.contains(ends_word) && Selector::bare(&bare) == *atom {
        return bare;
    }
    format!("{}\"{}\"", atom.signs(), atom.name.replace('\\', "\\\\").replace('"', "\\\""))
}

fn ends_word(next: char) -> bool {
    next.is_whitespace() || PUNCTUATION.contains(&next)
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
}

impl Parser<'_> {
    fn call(&mut self) -> Result<Call> {
        let (name, mut span) = self.word("a name", "write a name, as in `zscore`, or `none` for nothing")?;
        let mut arguments = Vec::new();
        if self.eat('(') {
            arguments = self.until(')', Self::argument)?;
            span.end = self.at;
        }
        Ok(Call { name, span, arguments })
    }

    fn argument(&mut self) -> Result<Argument> {
        const CURE: &str = "write each setting as name=value, as in `knn(k=5)`";
        let (name, name_span) = self.word("a setting", CURE)?;
        if !self.eat('=') {
            let error = Error::new(format!("{} is not of the form name=value", quoted(&name)));
            return Err(error.cure(CURE).underline(self.text, name_span));
        }
        Ok(Argument { name, name_span, values: self.alternatives(Self::value)? })
    }

    fn value(&mut self) -> Result<Written> {
        self.peek();
        let start = self.at;
        let is_list = self.eat('[');
        let atoms = if is_list { self.until(']', Self::atom)? } else { vec![self.atom()?] };
        Ok(Written { atoms, is_list, span: start..self.at })
    }

    fn alternatives<T>(&mut self, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.eat('|') {
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Comma-separated items, and the bracket that closes them.
    fn until<T>(&mut self, close: char, item: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close) {
            items.push(item(self)?);
            if !self.eat(',') && self.peek() != Some(close) {
                let cure = "close each bracket, and put a name that holds spaces or punctuation in quotes";
                return Err(self.unexpected(&format!("a comma or `{close}`"), cure));
            }
        }
        Ok(items)
    }

    fn atom(&mut self) -> Result<Selector> {
        let excludes = self.peek() == Some('!') && self.text[self.at + 1..].starts_with(['"', '\'']);
        self.at += usize::from(excludes);
        let Some(quote @ ('"' | '\'')) = self.peek() else {
            return Ok(Selector::bare(&self.word("a value", "write a number, a word or a [list]")?.0));
        };
        let (start, mut value) = (self.at, String::new());
        let mut rest = self.text[start..].char_indices().skip(1).peekable();
        while let Some((offset, next)) = rest.next() {
            if next == quote {
                self.at = start + offset + 1;
                return Ok(Selector { excludes, ..Selector::quoted(value) });
            }
            let escaped = rest.next_if(|&(_, after)| next == '\\' && (after == quote || after == '\\'));
            value.push(escaped.map_or(next, |(_, after)| after));
        }
        let error = Error::new("this quote is never closed").cure(format!("end the name with {quote}"));
        Err(error.underline(self.text, start..self.text.len()))
    }

    fn word(&mut self, expected: &str, cure: &str) -> Result<(String, Range<usize>)> {
        self.peek();
        let span = self.at..self.at + self.word_length();
        if span.is_empty() {
            return Err(self.unexpected(expected, cure));
        }
        self.at = span.end;
        Ok((self.text[span.clone()].to_owned(), span))
    }

    fn word_length(&self) -> usize {
        self.text[self.at..].find(ends_word).unwrap_or(self.text.len() - self.at)
    }

    /// Skips spaces, and shows what comes next.
    fn peek(&mut self) -> Option<char> {
        let rest = self.text[self.at..].trim_start();
        self.at = self.text.len() - rest.len();
        rest.chars().next()
    }

    fn eat(&mut self, wanted: char) -> bool {
        let found = self.peek() == Some(wanted);
        self.at += usize::from(found);
        found
    }

    fn unexpected(&mut self, expected: &str, cure: &str) -> Error {
        let next = self.peek();
        let span = self.at..self.at + self.word_length().max(next.map_or(0, char::len_utf8));
        let error = match next {
            None => Error::new(format!("expected {expected}, but the text ends")).cure(cure),
            Some(_) => {
                Error::new(format!("expected {expected}, but found {}", quoted(&self.text[span.clone()])))
                    .cure(cure)
            }
        };
        error.underline(self.text, span)
    }
}
