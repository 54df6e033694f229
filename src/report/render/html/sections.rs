//! The page's sections for statements, rules, the manifest, axioms, the roster and fuzzing.

use maud::{Html, html};

use super::components::{get_agreement_class, render_fields, render_finding, render_table};
use crate::manifest::{Attestation, DeclaredFootprint, Footprint, Manifest, Status};
use crate::report::escape::{escape_line, escape_multiline};
use crate::report::model::{AxiomUse, CampaignSummary, Counts, Permission, Report, Roster};
use crate::report::render::findings::list_file_fields;
use crate::report::render::text::{self, NOT_COMPUTED, format_count};
use crate::report::render::{selection, summary};

const MAX_DEPENDANTS: usize = 200;

pub fn render_statements(report: &Report) -> Option<Html> {
    let blocks = html! { @for statement in &report.statements { pre.block { (escape_multiline(statement, 0)) } } };
    (!report.statements.is_empty()).then_some(blocks)
}

pub fn render_rules(report: &Report) -> Option<Html> {
    selection::iter_tested_rules(report).next()?;
    let rows = html! {
        @for rule in &report.rules {
            @let counts = Counts::from_iter(&rule.certificates);
            @let status = selection::get_rule_status(rule);
            tr {
                th { (rule.id.name()) }
                td { (text::format_layer(rule.layer)) }
                td { (counts.unanimous_accept) }
                td { (counts.unanimous_reject) }
                td class=(get_agreement_class(status)) { (text::format_rule_agreement(rule)) }
            }
        }
    };
    Some(render_table(&["rule", "layer", "accepts", "rejects", "agreement"], rows))
}

fn render_footprint(Footprint { axioms, inaccessibles }: &Footprint) -> Html {
    html! {
        (format_count(*inaccessibles as usize, "inaccessible"))
        br; span.muted { (escape_line(&axioms.join(", "))) }
    }
}

/// Only a theorem's footprint is computed. Any other is copied from the manifest.
fn render_declared_footprint(entry: &Attestation) -> Html {
    if let (Status::Discharged, Some(computed)) = (entry.status, entry.footprint.to_footprint()) {
        return render_footprint(&computed);
    }
    let DeclaredFootprint { axioms, inaccessibles } = &entry.footprint;
    let count = inaccessibles.map(|count| format_count(count as usize, "inaccessible"));
    let declared: Vec<_> = count.iter().chain(axioms.iter().flatten()).cloned().collect();
    html! { span.muted {
        (NOT_COMPUTED)
        @if !declared.is_empty() { br; "stated: " (escape_line(&declared.join(", "))) }
    } }
}

fn render_theorem(name: &str, statement: Option<&str>) -> Html {
    html! { details { summary { code { (escape_line(name)) } } pre { (escape_multiline(statement.unwrap_or_default(), 0)) } } }
}

pub fn render_manifest(manifest: &Manifest) -> Html {
    let render_status = |status| {
        let is_discharged = matches!(status, Status::Discharged | Status::DischargedByFramework);
        html! { td.failure[!is_discharged] { (format!("{status:?}")) } }
    };
    let rows = html! {
        @for entry in &manifest.rules { tr {
            th { (entry.rule.name()) }
            (render_status(entry.status))
            td {
                @if let Some(name) = &entry.theorem { (render_theorem(name, entry.statement.as_deref())) }
                @if let Some(citation) = &entry.citation { (escape_line(citation)) }
            }
            td.nowrap { (render_declared_footprint(entry)) }
        } }
        @for entry in &manifest.theorems { tr {
            th { "whole checker" }
            (render_status(Status::Discharged))
            td { (render_theorem(&entry.theorem, Some(&entry.statement))) }
            td.nowrap { (render_footprint(&entry.footprint)) }
        } }
    };
    html! {
        p.muted { "What the manifest claims for each rule. The roster gate validates it against the Lean proofs." }
        (render_table(&["rule", "status", "theorem or citation", "footprint"], rows))
    }
}

pub fn render_axioms(uses: &[AxiomUse]) -> Html {
    if uses.is_empty() {
        return html! { p { (text::NO_AXIOM) } };
    }
    let rows = html! {
        @for AxiomUse { axiom, permitted_by, dependants } in uses { tr {
            td { code { b { (escape_line(&axiom.name)) } " : " (escape_line(&axiom.statement)) } }
            td.nowrap.failure[*permitted_by == Permission::None].warning[!matches!(permitted_by, Permission::Registry | Permission::None)] {
                (text::format_permission(*permitted_by))
            }
            td {
                @if *permitted_by == Permission::Registry {
                    (escape_line(&axiom.framework)) br; span.muted { (escape_line(&axiom.citation)) }
                } @else {
                    "fingerprint " code { (escape_line(&axiom.fingerprint)) }
                }
            }
            td { details {
                summary.nowrap { (format_count(dependants.len(), "dependant")) }
                @for name in dependants.iter_names().take(MAX_DEPENDANTS) { code { (escape_line(name)) } br; }
                @if let Some(line) = text::describe_truncation(dependants.len(), MAX_DEPENDANTS, "name") { (line) }
            } }
        } }
    };
    render_table(&["axiom", "permission", "framework", "use"], rows)
}

pub fn render_roster(roster: &Roster) -> Html {
    let rows = html! {
        @for entry in &roster.entries { tr {
            th { (escape_line(&entry.id)) }
            td { @if let Some(footprint) = &entry.footprint { (render_footprint(footprint)) } @else { span.muted { (NOT_COMPUTED) } } }
            td.failure[!entry.faults.is_empty()] {
                @if entry.faults.is_empty() { (text::format_passing_entry(roster)) }
                @for message in &entry.faults { pre { (escape_multiline(message, 0)) } }
            }
        } }
    };
    html! {
        p { (text::describe_recheck(roster)) }
        (render_fields(vec![("proof digest", roster.proof_digest.clone())]))
        details open[selection::count_failing_entries(roster) > 0] {
            summary { (summary::format_roster_counts(roster)) }
            (render_table(&["rule or theorem", "footprint", "faults"], rows))
        }
    }
}

pub fn render_campaign(campaign: &CampaignSummary) -> Html {
    let rules = html! { @for rule in &campaign.rules {
        tr { th { (rule.id.name()) } td { (rule.accepted) } td { (rule.rejected) } }
    } };
    let recipes = html! { @for recipe in &campaign.recipes {
        tr { th { (escape_line(&recipe.id)) } td { (recipe.cases) } td { (recipe.accepted) } }
    } };
    html! {
        (render_fields(summary::list_campaign_fields(campaign)))
        details { summary { "By rule" } (render_table(&["rule", "accepted", "rejected"], rules)) }
        details { summary { "By recipe" } (render_table(&["recipe", "cases", "accepted"], recipes)) }
        @for case in &campaign.gave_up {
            @let footer = render_fields(list_file_fields(&case.files));
            (render_finding(&case.row, case.row.status(), None, footer, false))
        }
    }
}
