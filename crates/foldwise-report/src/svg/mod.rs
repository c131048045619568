//! Small SVG figures. Each carries its own styles, so that it looks the same when it is saved.

mod axis;
mod plot;

use std::fmt::Write;

use maud::html;

pub use self::axis::Axis;
pub use self::plot::Plot;
use crate::text::{clipped, harmless};

/// Okabe and Ito's colours, which stay apart for colour-blind readers.
pub const COLOURS: [&str; 8] = [BLUE, ORANGE, "#009e73", "#cc79a7", "#56b4e9", "#e69f00", "#8c7a00", INK];
pub const BLUE: &str = "#0072b2";
pub const ORANGE: &str = "#d55e00";
pub const INK: &str = "#1f2933";
pub const GREY: &str = "#66727f";
pub const PALE: &str = "#d9dfe5";
pub const FAINT: &str = "#eef1f4";

/// A generous guess at the width of some text, whichever font is used. DejaVu Sans is the widest likely.
pub fn width_of(text: &str) -> f64 {
    let letter = |c: char| match c {
        ' ' | ',' | '.' | ':' | 'i' | 'l' | 'j' | 'f' | 't' | 'r' | '(' | ')' | '-' => 4.7,
        'a'..='z' | '0'..='9' | '_' if c != 'm' && c != 'w' => 7.7,
        'A'..='Z' if c != 'M' && c != 'W' => 9.5,
        _ => 12.0,
    };
    text.chars().map(letter).sum()
}

/// The text, cut if need be to fit this width.
pub fn cut_to(text: &str, width: f64) -> String {
    let lengths = (2..=(width / 4.0) as usize).rev();
    lengths.map(|length| clipped(text, length)).find(|text| width_of(text) <= width).unwrap_or_default()
}

/// The text, with its middle left out if need be. Long names more often differ at their ends than at their starts.
pub fn abridged(text: &str, width: f64) -> String {
    let text = harmless(text);
    if width_of(&text) <= width {
        return text;
    }
    let start = cut_to(&text, width / 4.0);
    let mut room = width - width_of(&start);
    let fits = |&(_, c): &(usize, char)| {
        room -= width_of(c.encode_utf8(&mut [0; 4]));
        room >= 0.0
    };
    let end = text.char_indices().rev().take_while(fits).last().map_or(text.len(), |(at, _)| at);
    start + &text[end..]
}

pub type Point = [f64; 2];

/// How a line is drawn.
#[derive(Debug, Clone, Copy)]
pub struct Pen {
    pub colour: &'static str,
    pub width: f64,
    /// An SVG dash pattern, so that colour is never the only difference.
    pub dashes: &'static str,
}

impl Pen {
    /// For what chance or a baseline would give.
    pub const CHANCE: Self = Self { colour: GREY, width: 1.2, dashes: "4 3" };

    pub const fn solid(colour: &'static str, width: f64) -> Self {
        Self { colour, width, dashes: "" }
    }

    /// A different one for each of eight series.
    pub fn series(number: usize) -> Self {
        Self { colour: COLOURS[number % 8], width: 1.8, dashes: ["", "7 3", "2 2", "9 3 2 3"][number % 4] }
    }
}

/// Where a text's position lies along it.
#[derive(Debug, Clone, Copy)]
pub enum Anchor {
    Start,
    Middle,
    End,
}

#[derive(Debug, Clone)]
pub struct Canvas {
    pub size: Point,
    body: String,
}

impl Canvas {
    pub fn new(size: Point) -> Self {
        Self { size, body: String::new() }
    }

    fn add(&mut self, element: std::fmt::Arguments<'_>) {
        // Writing to a string cannot fail.
        _ = self.body.write_fmt(element);
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, Pen { colour, width, dashes }: Pen) {
        let points: Vec<String> = points.into_iter().map(|[x, y]| format!("{x:.1},{y:.1}")).collect();
        let dashes =
            if dashes.is_empty() { String::new() } else { format!(r#" stroke-dasharray="{dashes}""#) };
        self.add(format_args!(
            r#"<polyline points="{}" fill="none" stroke="{colour}" stroke-width="{width}"{dashes}/>"#,
            points.join(" ")
        ));
    }

    /// Dots that show through one another, the more so the more there are.
    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, radius: f64, colour: &str) {
        let dots: Vec<String> = points
            .into_iter()
            .map(|[x, y]| format!(r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius}"/>"#))
            .collect();
        let opacity = match dots.len() {
            ..2 => 1.0,
            2..300 => 0.65,
            _ => 0.3,
        };
        self.add(format_args!(r#"<g fill="{colour}" fill-opacity="{opacity}">{}</g>"#, dots.concat()));
    }

    /// Rectangles, each between two opposite corners.
    pub fn boxes(&mut self, corners: impl IntoIterator<Item = [Point; 2]>, colour: &str) {
        let outline =
            |[[x, y], [to_x, to_y]]: [Point; 2]| format!("M{x:.1} {y:.1}H{to_x:.1}V{to_y:.1}H{x:.1}z");
        self.add(format_args!(
            r#"<path d="{}" fill="{colour}"/>"#,
            corners.into_iter().map(outline).collect::<String>()
        ));
    }

    /// One line of text, centred on `y`.
    pub fn text(&mut self, [x, y]: Point, anchor: Anchor, colour: &str, text: &str) {
        let (anchor, text) = (["start", "middle", "end"][anchor as usize], html! { (harmless(text)) }.0);
        self.add(format_args!(
            r#"<text x="{x:.1}" y="{:.1}" text-anchor="{anchor}" fill="{colour}">{text}</text>"#,
            y + 4.0
        ));
    }

    /// Draws another canvas with its corner at a point, turned anticlockwise about it by `degrees`.
    pub fn place(&mut self, [x, y]: Point, degrees: f64, other: &Self) {
        self.add(format_args!(
            r#"<g transform="translate({x:.1} {y:.1}) rotate({})">{}</g>"#,
            0.0 - degrees,
            other.body
        ));
    }

    /// The element, for a page. `label` says what it shows to a reader who cannot see it.
    pub fn inline(&self, label: &str) -> String {
        self.element(&format!(r#"role="img" aria-label="{}""#, html! { (harmless(label)) }.0), "")
    }

    /// A file of its own.
    pub fn file(&self) -> String {
        let [width, height] = self.size;
        let attributes = format!(r#"xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}""#);
        self.element(&attributes, r##"<rect width="100%" height="100%" fill="#fff"/>"##)
    }

    fn element(&self, attributes: &str, background: &str) -> String {
        let ([width, height], font) =
            (self.size, r#"font-family="Helvetica,Arial,sans-serif" font-size="12""#);
        format!(r#"<svg {attributes} viewBox="0 0 {width} {height}" {font}>{background}{}</svg>"#, self.body)
    }
}
