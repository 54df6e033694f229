//! Parsing on one thread and interning on another.

use std::sync::mpsc::{self, SyncSender};

use super::line::Line;
use super::parse::LineSink;
use super::scan::ScannedLine;
use crate::format::ParseError;

/// The most batches that wait for the consumer.
const QUEUE_CAPACITY: usize = 8;

enum Segment {
    /// This many of the batch's `scanned_lines`.
    Scanned(usize),
    Parsed(Line),
}

/// The lines of one chunk of text.
#[derive(Default)]
struct Batch {
    scanned_lines: Vec<ScannedLine>,
    /// Each with the number of its first line.
    segments: Vec<(usize, Segment)>,
}

impl Batch {
    fn write_lines(self, sink: &mut impl LineSink) -> Result<(), ParseError> {
        let mut remaining = &self.scanned_lines[..];
        self.segments.into_iter().try_for_each(|(line_number, segment)| match segment {
            Segment::Scanned(line_count) => {
                let lines;
                (lines, remaining) = remaining.split_at(line_count);
                sink.add_scanned_lines(line_number, lines.iter().copied()).map(drop)
            }
            Segment::Parsed(line) => sink.add_parsed_line(line_number, line),
        })
    }
}

pub struct BatchSender {
    batch: Batch,
    sender: SyncSender<Batch>,
}

impl LineSink for BatchSender {
    #[inline(always)]
    fn add_scanned_lines(
        &mut self,
        first_line_number: usize,
        lines: impl Iterator<Item = ScannedLine>,
    ) -> Result<usize, ParseError> {
        let Batch { scanned_lines, segments } = &mut self.batch;
        let start = scanned_lines.len();
        for line in lines {
            scanned_lines.push(line);
        }
        let line_count = scanned_lines.len() - start;
        segments.push((first_line_number, Segment::Scanned(line_count)));
        Ok(line_count)
    }

    fn add_parsed_line(&mut self, line_number: usize, line: Line) -> Result<(), ParseError> {
        self.batch.segments.push((line_number, Segment::Parsed(line)));
        Ok(())
    }

    fn flush_lines(&mut self) -> Result<(), ParseError> {
        let next_batch = Batch {
            scanned_lines: Vec::with_capacity(2 * self.batch.scanned_lines.len()),
            segments: Vec::with_capacity(2 * self.batch.segments.len()),
        };
        let batch = std::mem::replace(&mut self.batch, next_batch);
        self.sender.send(batch).map_err(|error| ParseError::new(error.to_string()))
    }
}

/// Runs `produce` on this thread, and passes its lines to `sink` on a new one.
pub fn run_pipeline<T>(
    sink: &mut (impl LineSink + Send),
    produce: impl FnOnce(&mut BatchSender) -> Result<T, ParseError>,
) -> Result<T, ParseError> {
    std::thread::scope(|scope| {
        let (sender, receiver) = mpsc::sync_channel(QUEUE_CAPACITY);
        let consume = || receiver.into_iter().try_for_each(|batch: Batch| batch.write_lines(sink));
        let consumer = std::thread::Builder::new().spawn_scoped(scope, consume)?;
        // Sending fails once the consumer has failed, and the consumer's error takes precedence.
        let result = produce(&mut BatchSender { batch: Batch::default(), sender });
        consumer.join().unwrap_or_else(|payload| std::panic::resume_unwind(payload)).and(result)
    })
}
