//! What was checked, when, and by which programs, for the HTML and Markdown formats.

use indexmap::IndexSet;

use super::summary::Fields;
use super::text::{format_count, format_duration, format_layer};
use crate::format::Bounds;
use crate::format::module::ModuleSummary;
use crate::kernel::Limits;
use crate::report::model::{ColumnOrigin, Invocation, Report, Role, RunLimits, Selection};

pub const MODULE_HEADER: [&str; 4] = ["module", "Lean", "SHA-256", "path"];

/// The cells under [`MODULE_HEADER`]. They are not escaped.
pub fn list_module_cells(module: &ModuleSummary) -> [&str; 4] {
    [&module.name, &module.lean_version, module.sha256.as_deref().unwrap_or("-"), &module.path]
}

/// The names of the run's inputs, on one line that is not escaped.
pub fn describe_input(report: &Report) -> Option<String> {
    let inputs = report.inputs.iter().filter(|input| input.role == Role::Proofs);
    let mut names: IndexSet<_> = match &report.selection {
        Some(selection) => list_selected_names(report, selection),
        None => inputs
            .map(|input| if input.builtin { "the built-in battery" } else { &input.name }.into())
            .collect(),
    };
    names.extend(report.fuzz.as_ref().map(|campaign| format!("fuzz seed {}", campaign.seed)));
    names.extend(report.roster.as_ref().map(|_| "the rule manifest".to_owned()));
    let text = Vec::from_iter(names).join(", ");
    match report.selection.as_ref().filter(|selection| !selection.only.is_empty()) {
        Some(selection) => Some(format!("{} in {text}", selection.only.join(", "))),
        None => (!text.is_empty()).then_some(text),
    }
}

/// A project's directory is often `.`, so a single one is named by its root package too.
fn list_selected_names(report: &Report, selection: &Selection) -> IndexSet<String> {
    let Selection { files, projects, lean_path, modules, .. } = selection;
    let root_packages = report.packages.iter().filter(|package| package.is_root);
    let root_name = root_packages.filter_map(|package| package.name.as_ref()).next();
    let projects = match (&projects[..], root_name) {
        ([directory], Some(name)) => vec![format!("package {name} ({directory})")],
        _ => projects.clone(),
    };
    let modules = if modules.is_empty() { lean_path } else { modules };
    files.iter().chain(&projects).chain(modules).cloned().collect()
}

/// The date, command, versions, columns, inputs and limits of the run.
pub fn list_provenance_fields(report: &Report) -> Fields {
    let mut fields = report.find_invocation().map_or_default(list_invocation_fields);
    fields.push(("tool", format!("verum {}", report.version)));
    fields.extend(report.build_id.clone().map(|build_id| ("build", build_id)));
    fields.extend(report.lean_version.map(|version| ("Lean", version.to_owned())));
    fields.extend(report.columns.iter().flat_map(list_column_fields));
    fields.extend(
        report.selection.as_ref().map(|selection| ("selection", format_selection(selection))),
    );
    for input in &report.inputs {
        let label = match input.role {
            Role::Proofs => "input",
            Role::Manifest => "manifest",
            Role::Probes => "probes",
            Role::Registry => "axiom registry",
            Role::Baseline => "sorry baseline",
            Role::Statements => "statements",
        };
        let suffix = if input.builtin { " (built in)" } else { "" };
        fields.push((label, format!("sha256:{} {}{suffix}", input.sha256, input.name)));
    }
    if !report.modules.is_empty() {
        fields.push(("modules", describe_modules(&report.modules)));
    }
    fields.extend(report.fuzz.as_ref().map(|campaign| ("seed", campaign.seed.to_string())));
    let flags = &report.axiom_flags;
    let allowed = flags.allow_axiom.iter().flat_map(|name| ["--allow-axiom", name]);
    let allowed = allowed.chain(flags.allow_native_axioms.then_some("--allow-native-axioms"));
    let flags =
        shell_words::join(allowed.chain(flags.allow_all_axioms.then_some("--allow-all-axioms")));
    fields.push(("axiom flags", if flags.is_empty() { "none".to_owned() } else { flags }));
    fields.push(("limits", format_limit_options(report.limits)));
    fields.push(("duration", format_duration(report.duration_ms)));
    fields
}

fn format_limit_options(RunLimits { kernel, reader, timeout_seconds }: RunLimits) -> String {
    let (Limits { fuel, depth, memory, literal_bits }, Bounds { nesting, bytes, digits }) =
        (kernel, reader);
    let (memory, input) = (memory >> 20, bytes >> 20);
    let timeout =
        timeout_seconds.map(|seconds| format!(" --timeout {seconds}")).unwrap_or_default();
    format!(
        "--fuel {fuel} --max-depth {depth} --max-memory {memory} --max-literal-bits {literal_bits} \
         --max-nesting {nesting} --max-input {input} --max-digits {digits}{timeout}"
    )
}

fn list_invocation_fields(
    Invocation { date, command_line, working_directory }: &Invocation,
) -> Fields {
    let mut fields = vec![("date", date.clone())];
    fields.extend(command_line.as_ref().map(|words| ("command", shell_words::join(words))));
    fields.extend(working_directory.clone().map(|path| ("directory", path)));
    fields
}

fn format_selection(Selection { files, projects, lean_path, modules, only }: &Selection) -> String {
    let options = [("--lean-path", lean_path), ("--lean-module", modules), ("--only", only)];
    let options = options
        .into_iter()
        .flat_map(|(option, values)| values.iter().flat_map(move |value| [option, value.as_str()]));
    shell_words::join(files.iter().chain(projects).map(String::as_str).chain(options))
}

fn list_column_fields(
    ColumnOrigin { name, layer, version, command, files }: &ColumnOrigin,
) -> Fields {
    let origin = command.as_ref().map(shell_words::join).or(version.clone());
    let origin = origin.unwrap_or_else(|| "added in process".to_owned());
    let mut fields = vec![("kernel", format!("{name} ({} layer): {origin}", format_layer(*layer)))];
    for file in files {
        let digest = file.sha256.as_deref().unwrap_or("(unreadable)");
        fields.push(("kernel file", format!("sha256:{digest} {}", file.path)));
    }
    fields
}

fn describe_modules(modules: &[ModuleSummary]) -> String {
    let versions: IndexSet<_> = modules.iter().map(|module| &*module.lean_version).collect();
    let (count, versions) = (format_count(modules.len(), "module"), Vec::from_iter(versions));
    format!("{count}, compiled by Lean {}", versions.join(", "))
}
