//! A frame with two axes, in which things are drawn at their values.

use super::{Anchor, Axis, Canvas, FAINT, GREY, INK, PALE, Pen, Point, cut_to, width_of};

const WIDTH: f64 = 420.0;
const HEIGHT: f64 = 230.0;
/// The height of each name on an axis of names.
const BAND: f64 = 20.0;
const STACKED_BAND: f64 = 32.0;
const LINE: f64 = 18.0;

pub struct Plot {
    canvas: Canvas,
    x: Axis,
    y: Axis,
    /// The frame's top left corner and its bottom right one.
    frame: [Point; 2],
    /// Where the next entry of the key goes.
    key: Point,
}

impl Plot {
    pub fn new(x: Axis, y: Axis) -> Self {
        let band = if y.is_stacked { STACKED_BAND } else { BAND };
        let height = if y.is_named { band * y.marks.len() as f64 } else { HEIGHT };
        Self::of_height(x, y, height)
    }

    pub fn of_height(mut x: Axis, y: Axis, height: f64) -> Self {
        let widest = |axis: &Axis| axis.marks.iter().map(|(_, label)| width_of(label)).fold(0.0, f64::max);
        let beside = if y.is_stacked { 0.0 } else { widest(&y) };
        let left = (beside + 8.0 + if y.title.is_empty() { 0.0 } else { LINE + 2.0 }).max(widest(&x) / 2.0);
        let frame = [[left, 8.0], [WIDTH - (widest(&x) / 2.0).clamp(10.0, 40.0), 8.0 + height]];
        // Labels that would touch are thinned out.
        let crowding = (widest(&x) + 6.0) * x.marks.len() as f64 / (frame[1][0] - left);
        x.marks = x.marks.iter().step_by((crowding.ceil() as usize).max(1)).cloned().collect();
        let bottom = frame[1][1] + if x.marks.is_empty() { 8.0 } else { LINE + 6.0 } + LINE;
        let mut plot =
            Self { canvas: Canvas::new([WIDTH, bottom]), x, y, frame, key: [WIDTH, bottom - LINE / 2.0] };
        plot.draw_axes();
        plot
    }

    fn draw_axes(&mut self) {
        let ([[left, top], [right, bottom]], grid) = (self.frame, Pen::solid(FAINT, 1.0));
        for (value, label) in &self.x.marks.clone() {
            let [x, _] = self.at([*value, 0.0]);
            if !self.x.is_named {
                self.canvas.line([[x, top], [x, bottom]], grid);
            }
            self.canvas.text([x, bottom + 12.0], Anchor::Middle, GREY, label);
        }
        for (value, label) in &self.y.marks.clone() {
            let [_, y] = self.at([0.0, *value]);
            self.canvas.line([[left, y], [right, y]], grid);
            match self.y.is_stacked {
                true => self.canvas.text([left.min(16.0), y - 14.0], Anchor::Start, INK, label),
                false => self.canvas.text(
                    [left - 6.0, y],
                    Anchor::End,
                    if self.y.is_named { INK } else { GREY },
                    label,
                ),
            }
        }
        self.canvas.line([[left, bottom], [right, bottom]], Pen::solid(PALE, 1.0));
        let title = cut_to(&self.x.title, WIDTH - 20.0);
        let middle = f64::min((left + right) / 2.0, WIDTH - width_of(&title) / 2.0);
        self.canvas.text([middle, self.canvas.size[1] - 10.0], Anchor::Middle, INK, &title);
        let mut side = Canvas::new([0.0; 2]);
        side.text([0.0; 2], Anchor::Middle, INK, &cut_to(&self.y.title, bottom - top + 16.0));
        self.canvas.place([8.0, (top + bottom) / 2.0], 90.0, &side);
    }

    /// Names run down from the top, and numbers up from the bottom.
    fn at(&self, [x, y]: Point) -> Point {
        let [[left, top], [right, bottom]] = self.frame;
        let down = if self.y.is_named { self.y.share(y) } else { 1.0 - self.y.share(y) };
        [left + self.x.share(x) * (right - left), top + down * (bottom - top)]
    }

    fn placed(&self, points: impl IntoIterator<Item = Point>) -> Vec<Point> {
        points.into_iter().map(|point| self.at(point)).collect()
    }

    pub fn line(&mut self, points: impl IntoIterator<Item = Point>, pen: Pen) -> &mut Self {
        self.canvas.line(self.placed(points), pen);
        self
    }

    pub fn vertical(&mut self, x: f64, pen: Pen) -> &mut Self {
        self.line(self.y.ends().map(|y| [x, y]), pen)
    }

    pub fn horizontal(&mut self, y: f64, pen: Pen) -> &mut Self {
        self.line(self.x.ends().map(|x| [x, y]), pen)
    }

    /// The line on which x and y are equal, for two axes over the same values.
    pub fn diagonal(&mut self) -> &mut Self {
        self.line(self.x.ends().map(|x| [x, x]), Pen::CHANCE)
    }

    pub fn dots(&mut self, points: impl IntoIterator<Item = Point>, radius: f64, colour: &str) -> &mut Self {
        self.canvas.dots(self.placed(points), radius, colour);
        self
    }

    pub fn boxes(&mut self, corners: impl IntoIterator<Item = [Point; 2]>, colour: &str) -> &mut Self {
        let corners: Vec<_> = corners.into_iter().map(|pair| pair.map(|corner| self.at(corner))).collect();
        self.canvas.boxes(corners, colour);
        self
    }

    /// A bar from 0 to each value, on an axis of names.
    pub fn bars(&mut self, values: impl IntoIterator<Item = f64>, colour: &str) -> &mut Self {
        let half = if self.y.is_stacked { 0.17 } else { 0.35 };
        self.boxes(
            values.into_iter().zip((0..).map(f64::from)).map(|(x, y)| [[0.0, y - half], [x, y + half]]),
            colour,
        )
    }

    /// A dot on a line for each `[low, value, high]`, on an axis of names. An end that is NaN is left out.
    pub fn intervals(
        &mut self,
        intervals: impl IntoIterator<Item = [f64; 3]>,
        colour: &'static str,
    ) -> &mut Self {
        for ([low, value, high], y) in intervals.into_iter().zip((0..).map(f64::from)) {
            let placed = |x: f64| x.is_finite().then_some([x, y]);
            self.line([low, high].into_iter().filter_map(placed), Pen::solid(colour, 1.5)).dots(
                placed(value),
                3.5,
                colour,
            );
        }
        self
    }

    pub fn text(&mut self, point: Point, colour: &str, text: &str) -> &mut Self {
        self.canvas.text(self.at(point), Anchor::Middle, colour, text);
        self
    }

    /// Adds a line under the plot with a `cell` at each mark of the x axis, after a sample of its pen.
    pub fn row_below(&mut self, pen: Option<Pen>, cell: impl Fn(f64) -> String) -> &mut Self {
        let y = self.key[1] + LINE;
        self.key = [WIDTH, y];
        self.canvas.size[1] += LINE;
        if let Some(pen) = pen {
            self.canvas.line([[2.0, y], [22.0, y]], pen);
        }
        for (value, _) in &self.x.marks.clone() {
            let [x, _] = self.at([*value, 0.0]);
            self.canvas.text([x, y], Anchor::Middle, INK, &cell(*value));
        }
        self
    }

    /// Adds a line of text under the plot.
    pub fn title_below(&mut self, title: &str) -> &mut Self {
        self.row_below(None, |_| String::new());
        self.canvas.text([2.0, self.key[1]], Anchor::Start, GREY, title);
        self
    }

    /// Adds an entry to the key under the plot. A wide pen stands for a filled area.
    pub fn key(&mut self, label: &str, pen: Pen) -> &mut Self {
        let label = cut_to(label, 200.0);
        let width = 38.0 + width_of(&label);
        if self.key[0] + width > WIDTH {
            self.key = [8.0, self.key[1] + LINE];
            self.canvas.size[1] += LINE;
        }
        let [x, y] = self.key;
        self.canvas.line([[x, y], [x + 20.0, y]], pen);
        self.canvas.text([x + 25.0, y], Anchor::Start, GREY, &label);
        self.key[0] += width;
        self
    }

    pub fn finish(&self) -> Canvas {
        self.canvas.clone()
    }
}
