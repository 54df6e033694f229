//! `verum battery add`.

use std::path::PathBuf;

use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser};
use clap::{Args, Subcommand};

use super::options::ReaderOptions;
use super::output::{Error, write_stdout};
use crate::audit::append::{append_to_battery, build_addition};
use crate::format::json::LabelOverrides;
use crate::kernel::Rule;
use crate::report::escape::escape_line;
use crate::report::model::Status;
use crate::report::render::text::format_count;
use crate::runner::Panel;
use crate::runner::input::{InputSource, LoadedInput};

const FULL_LAYER_NOTE: &str = "its plain tree is too large, so its subterms are shared: that makes it a \
                         certificate of the full layer, which core-only columns skip";

#[derive(Subcommand)]
pub enum Command {
    /// Append a certificate to a battery, which is created if it is missing
    Add(Box<Arguments>),
}

#[derive(Args)]
pub struct Arguments {
    /// The battery, in JSON
    battery: PathBuf,
    /// The certificate, in notation or JSON; - is standard input
    file: PathBuf,
    /// Its id in the battery. If FILE has several certificates, this selects one
    #[arg(long, value_parser = NonEmptyStringValueParser::new())]
    id: String,
    /// The verdict that it must get
    #[arg(long, value_name = "VERDICT", value_parser = ["accept", "reject"])]
    expect: Option<String>,
    /// The rule that it tests, such as K-App
    #[arg(long, hide_possible_values = true, value_parser = PossibleValuesParser::new(Rule::ALL.iter().map(|rule| rule.name())))]
    rule: Option<String>,
    /// What it tests, in words
    #[arg(long, value_name = "TEXT")]
    description: Option<String>,
    #[command(flatten)]
    reader: ReaderOptions,
}

pub fn add_certificate(arguments: &Arguments) -> Result<Status, Error> {
    let Arguments { battery, file, id, expect, rule, description, reader } = arguments;
    let panel = Panel { bounds: reader.to_bounds(), ..Panel::default() };
    let loaded = LoadedInput::load_source(InputSource::File(file), &panel, false)?;
    let notes = [("rule", rule), ("description", description)];
    let labels = LabelOverrides {
        id,
        expected: expect.as_ref().map(|verdict| verdict == "accept"),
        notes: notes.into_iter().filter_map(|(key, text)| Some((key, text.as_deref()?))).collect(),
    };
    let addition = build_addition(&loaded, &labels)?;
    let entry_count = append_to_battery(battery, id, &addition.text, panel.bounds)?;
    let total = format_count(entry_count, "certificate");
    let message = format!("{}: added {id}; it now has {total}", battery.display());
    write_stdout(|out| writeln!(out, "{}", escape_line(&message)))?;
    if addition.needs_full_layer {
        write_stdout(|out| writeln!(out, "note: {FULL_LAYER_NOTE}"))?;
    }
    Ok(Status::Passed)
}
