//! Commands that are timed together, and the statistics of their samples.

/// One run, in seconds and megabytes.
#[derive(Clone, Copy)]
pub struct Sample {
    pub wall: f64,
    pub cpu: f64,
    pub peak: f64,
}

#[derive(Clone, Copy, PartialEq)]
pub enum RowKind {
    /// A whole process, which must have the expected exit code.
    Process,
    /// A whole process, whose failure is shown but does not fail the benchmark.
    Peer,
    /// The phases in the `timings` of the JSON report that the command prints.
    InProcess,
    /// Of those, just the phase `read`.
    ReadPhase,
}

pub struct Row {
    pub label: String,
    pub command: Vec<String>,
    pub kind: RowKind,
    pub expected_exit_code: i32,
    /// A row runs in every round until it has enough samples, so equal indices are the same round.
    pub samples: Vec<Sample>,
    /// A row that failed has no samples.
    pub failure: Option<String>,
}

pub type RowId = usize;

#[derive(Default)]
pub struct Table {
    pub rows: Vec<Row>,
}

impl Table {
    pub fn add_row(&mut self, kind: RowKind, label: &str, command: Vec<String>) -> RowId {
        let label = label.to_owned();
        self.rows.push(Row {
            label,
            command,
            kind,
            expected_exit_code: 0,
            samples: Vec::new(),
            failure: None,
        });
        self.rows.len() - 1
    }

    pub fn get_label(&self, row: RowId) -> &str {
        &self.rows[row].label
    }

    pub fn summarize(&self, row: RowId, metric: impl Fn(&Sample) -> f64) -> Option<Summary> {
        Summary::from_values(self.rows[row].samples.iter().map(metric))
    }

    /// The ratio of `metric` for row `a` to that for row `b`, over the rounds that ran both.
    fn compute_ratio(&self, a: RowId, b: RowId, metric: fn(&Sample) -> f64) -> Option<Summary> {
        let rounds = self.rows[a].samples.iter().zip(&self.rows[b].samples);
        Summary::from_values(rounds.map(|(a, b)| metric(a) / metric(b)))
    }

    pub fn print_rows(&self) {
        print_line("", &format!("{:30}{:>5}{:>11}{:>10}", "wall", "runs", "CPU", "peak"));
        for (id, row) in self.rows.iter().enumerate() {
            let text = self.format_metrics(id).or_else(|| row.failure.clone());
            print_line(&row.label, &text.unwrap_or_default());
        }
    }

    fn format_metrics(&self, row: RowId) -> Option<String> {
        let wall = self.summarize(row, |sample| sample.wall)?.format_seconds();
        let time = format!("{wall:30}{:>5}", self.rows[row].samples.len());
        if matches!(self.rows[row].kind, RowKind::InProcess | RowKind::ReadPhase) {
            return Some(time);
        }
        let cpu = Summary::from_values([self.summarize(row, |sample| sample.cpu)?.median])?
            .format_seconds();
        Some(format!(
            "{time}{cpu:>11}{:>7.0} MB",
            self.summarize(row, |sample| sample.peak)?.median
        ))
    }

    /// For each pair, how many times as fast as the first row the second is.
    pub fn print_speed_ups(&self, title: &str, pairs: impl IntoIterator<Item = [RowId; 2]>) {
        println!("  {title}");
        for [slow, fast] in pairs {
            print_line(
                self.get_label(fast),
                &format_ratio(self.compute_ratio(slow, fast, |sample| sample.wall)),
            );
        }
    }

    /// For each pair, how many times the first row's time and memory the second takes.
    pub fn print_growth(&self, pairs: impl IntoIterator<Item = [RowId; 2]>) {
        println!("  {:46}{:30}peak", "growth from a tenth of the size", "time");
        for [small, large] in pairs {
            let time = format_ratio(self.compute_ratio(large, small, |sample| sample.wall));
            let peak = match self.rows[large].kind {
                RowKind::InProcess => String::new(),
                _ => format_ratio(self.compute_ratio(large, small, |sample| sample.peak)),
            };
            print_line(self.get_label(large), &format!("{time:30}{peak}"));
        }
    }
}

pub fn print_line(label: &str, text: &str) {
    println!("    {label:43} {}", text.trim_end());
}

fn format_ratio(ratio: Option<Summary>) -> String {
    ratio.map_or("none: a row failed".to_owned(), |ratio| ratio.format_range(1.0, "×"))
}

pub struct Summary {
    minimum: f64,
    pub median: f64,
    maximum: f64,
}

impl Summary {
    fn from_values(values: impl IntoIterator<Item = f64>) -> Option<Summary> {
        let mut values: Vec<f64> = values.into_iter().collect();
        values.sort_by(f64::total_cmp);
        let (minimum, maximum) = (*values.first()?, *values.last()?);
        let median = values[(values.len() - 1) / 2].midpoint(values[values.len() / 2]);
        Some(Summary { minimum, median, maximum })
    }

    fn format_seconds(&self) -> String {
        if self.median < 1.0 {
            self.format_range(1000.0, " ms")
        } else {
            self.format_range(1.0, " s")
        }
    }

    /// The median, then the minimum and the maximum if they differ.
    pub fn format_range(&self, scale: f64, unit: &str) -> String {
        let [minimum, median, maximum] = [self.minimum, self.median, self.maximum].map(|value| {
            let decimals = [10.0, 100.0].iter().filter(|&&bound| value * scale < bound).count();
            format!("{:.decimals$}", value * scale)
        });
        if minimum == maximum {
            format!("{median}{unit}")
        } else {
            format!("{median}{unit} ({minimum} to {maximum})")
        }
    }
}
