//! Runs a table's commands in interleaved rounds, so that drift in the machine's speed affects all
//! rows equally.

use std::fs::File;
use std::io::{self, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus};
use std::time::Instant;

use clap::Args;
use serde::Deserialize;
use wait4::Wait4;

use super::BenchResult;
use super::table::{Row, RowId, RowKind, Sample, Table};

const SETUP_OUTPUT_FILE: &str = "prepare.out";

/// A fast command is repeated until its samples total this many seconds, or for `MAX_ROUNDS`.
const MIN_TOTAL_SECONDS: f64 = 1.0;
const MAX_ROUNDS: usize = 100;

#[derive(Args, Clone, Copy)]
pub struct Schedule {
    /// Run each row this often; one that takes milliseconds runs up to 100 times
    #[arg(long, value_name = "N", default_value_t = 3)]
    rounds: usize,
    /// Run a row only once if it takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 30.0)]
    once_over: f64,
}

impl Schedule {
    fn needs_sample(self, row: &Row) -> bool {
        let Some(first) = row.samples.first() else { return row.failure.is_none() };
        let run_count = row.samples.len();
        let total_seconds: f64 = row.samples.iter().map(|sample| sample.wall).sum();
        first.wall <= self.once_over
            && (run_count < self.rounds
                || run_count < MAX_ROUNDS && total_seconds < MIN_TOTAL_SECONDS)
    }
}

pub struct Benchmark<'a> {
    /// The working directory of the commands.
    pub directory: &'a Path,
    schedule: Schedule,
    failure_count: usize,
}

impl<'a> Benchmark<'a> {
    pub fn new(directory: &'a Path, schedule: Schedule) -> Self {
        println!("Each value is a median (minimum to maximum). Ratios are taken within rounds.");
        Benchmark { directory, schedule, failure_count: 0 }
    }

    pub fn write_file(&self, name: &str, text: &str) -> io::Result<PathBuf> {
        let path = self.directory.join(name);
        std::fs::write(&path, text).map(|()| path)
    }

    /// Runs `command` for its output files. A failure status is not an error.
    pub fn run_setup(&self, command: &[String]) -> io::Result<ExitStatus> {
        self.run_command(command, &self.directory.join(SETUP_OUTPUT_FILE)).map(|(status, _)| status)
    }

    /// The file with the standard output of a row's last run.
    pub fn get_output_path(&self, row: RowId) -> PathBuf {
        self.directory.join(format!("row-{row}.out"))
    }

    /// Runs the rows in turn, round after round, and prints them.
    pub fn measure_table(&mut self, title: &str, table: &mut Table) -> BenchResult {
        println!("\n{title}");
        let schedule = self.schedule;
        while table.rows.iter().any(|row| schedule.needs_sample(row)) {
            for (id, row) in table.rows.iter_mut().enumerate() {
                if schedule.needs_sample(row) {
                    self.take_sample(row, &self.get_output_path(id))?;
                }
            }
        }
        table.print_rows();
        Ok(())
    }

    fn take_sample(&mut self, row: &mut Row, output: &Path) -> BenchResult {
        let (status, mut sample) = self.run_command(&row.command, output)?;
        if status.code() != Some(row.expected_exit_code) {
            row.failure = Some(format!("FAILED after {:.1} s: {status}", sample.wall));
            row.samples.clear();
            self.failure_count += usize::from(row.kind != RowKind::Peer);
            return Ok(());
        }
        sample.wall = match row.kind {
            RowKind::InProcess => read_reported_seconds(output, |phase| phase != "declaration")?,
            RowKind::ReadPhase => read_reported_seconds(output, |phase| phase == "read")?,
            RowKind::Process | RowKind::Peer => sample.wall,
        };
        row.samples.push(sample);
        Ok(())
    }

    fn run_command(&self, command: &[String], output: &Path) -> io::Result<(ExitStatus, Sample)> {
        let (program, arguments) = command.split_first().ok_or(io::ErrorKind::InvalidInput)?;
        let mut process = Command::new(program);
        process.args(arguments).current_dir(self.directory).stdout(File::create(output)?);
        // With `posix_spawn`, a child's peak RSS starts at its parent's. Setting the gid forces a
        // `fork`.
        std::os::unix::process::CommandExt::gid(&mut process, rustix::process::getgid().as_raw());
        let start = Instant::now();
        let exit = process.spawn()?.wait4()?;
        let wall = start.elapsed().as_secs_f64();
        let cpu = (exit.rusage.utime + exit.rusage.stime).as_secs_f64();
        Ok((exit.status, Sample { wall, cpu, peak: exit.rusage.maxrss as f64 / 1e6 }))
    }

    pub fn check_failures(self) -> BenchResult {
        if self.failure_count == 0 {
            Ok(())
        } else {
            Err(format!("{} commands failed", self.failure_count).into())
        }
    }
}

fn read_reported_seconds(report: &Path, is_counted: fn(&str) -> bool) -> BenchResult<f64> {
    #[derive(Deserialize)]
    struct Report {
        timings: Vec<Phase>,
    }
    #[derive(Deserialize)]
    struct Phase {
        phase: String,
        ms: f64,
    }
    let report: Report = serde_json::from_reader(BufReader::new(File::open(report)?))?;
    let timings = report.timings.iter().filter(|timing| is_counted(&timing.phase));
    Ok(timings.map(|timing| timing.ms / 1000.0).sum())
}
