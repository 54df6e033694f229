//! A fuzz campaign for a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::table::{TableRow, write_table};
use crate::report::escape::escape_line;
use crate::report::model::CampaignSummary;
use crate::report::render::details::format_finding;
use crate::report::render::findings::{list_file_fields, list_finding_fields};
use crate::report::render::summary::{self, format_campaign_parameters};

/// The brief form has no tables, and has the statistics only if the campaign failed.
pub fn write_campaign(
    campaign: &CampaignSummary,
    is_brief: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    if !is_brief {
        let rules = campaign.rules.iter();
        let rules = rules.map(|rule| build_row(rule.id.name(), rule.accepted, rule.rejected));
        write_table(&["rule", "accepted", "rejected"], rules, out)?;
        let recipes = campaign.recipes.iter();
        let recipes = recipes.map(|recipe| build_row(&recipe.id, recipe.cases, recipe.accepted));
        write_table(&["recipe", "cases", "accepted"], recipes, out)?;
    } else if !has_failures(campaign) {
        return Ok(());
    }
    for finding in &campaign.findings {
        writeln!(out, "{}", format_finding(&finding.row))?;
        write_fields(&list_finding_fields(finding), 11, out)?;
    }
    for case in campaign.gave_up.iter().take(2) {
        writeln!(out, "{}", format_finding(&case.row))?;
        write_fields(&list_file_fields(&case.files), 11, out)?;
    }
    writeln!(out, "fuzz: {}", format_campaign_parameters(campaign))?;
    write_fields(&summary::list_campaign_fields(campaign)[1..], 8, out)
}

pub fn summarize_campaign(campaign: &CampaignSummary) -> String {
    let counts = summary::format_counts("case", campaign.outcome);
    format!("fuzz: {}, on {counts}", format_campaign_parameters(campaign))
}

fn has_failures(campaign: &CampaignSummary) -> bool {
    !campaign.findings.is_empty()
        || !campaign.gave_up.is_empty()
        || campaign.independence.failed > 0
        || campaign.liveness.list_counts().iter().any(|(_, counts)| counts.mismatched > 0)
}

fn build_row(name: &str, first_count: usize, second_count: usize) -> TableRow {
    (vec![name.to_owned(), first_count.to_string(), second_count.to_string()], Style::new())
}

fn write_fields(fields: &[(&str, String)], width: usize, out: &mut dyn Write) -> io::Result<()> {
    for (label, value) in fields {
        writeln!(out, "  {label:width$}  {}", escape_line(value))?;
    }
    writeln!(out)
}
