//! Comparing the statements of a solution with those of the challenge.

use super::challenge::{Challenge, is_definition, is_theorem};
use super::conflicts::NameConflicts;
use crate::audit::statement_input::StatementInput;
use crate::format::lean_printer::PrintMode;
use crate::policy::statements::{
    Comparator, DeclarationPrinter, Meanings, Mismatch, add_negated_statement, describe_kind,
    format_disproof_name,
};
use crate::report::model::{StatementOutcome, StatementVerdict};
use crate::syntax::Constant;

/// The most declarations that are shown after the value of a hole.
const MAX_AUXILIARY_DECLARATIONS: usize = 50;

/// A theorem or a hole of the challenge, in one solution.
pub struct Target {
    /// The final verdict, unless a kernel or the policy objects to `declarations`.
    pub verdict: StatementVerdict,
    /// The indices of the solution's declarations of that name. It is empty after a mismatch.
    pub declarations: Vec<usize>,
}

/// The constants of a solution that answer to one name of the challenge.
struct Candidates {
    /// Their name, which is that of the disproof if there is one.
    name: String,
    outcome: StatementOutcome,
    /// The positions of the constants that must have the challenge's statement.
    statements: Result<Vec<usize>, Mismatch>,
}

/// A target for each hole and each theorem of `challenge`, in the order of the configuration.
pub fn match_targets(
    challenge: &Challenge,
    input_name: &str,
    input: &StatementInput,
    mode: PrintMode,
) -> Vec<Target> {
    let (config, lock) = (&challenge.config, &challenge.lock);
    let mut meanings = Meanings::new(&input.export, config.definition_names());
    let all_candidates: Vec<_> =
        config.iter_targets().map(|name| find_candidates(challenge, &mut meanings, name)).collect();
    let mut comparator = Comparator::new(lock, &meanings);
    let mut printer = DeclarationPrinter::new(&input.export);
    let conflicts = NameConflicts::new(&meanings);
    let match_target = |(name, candidates): (&String, Candidates)| {
        let mut verdict = StatementVerdict::new(input_name, name, candidates.outcome);
        let statement = lock.get_statement(name).expect("the challenge locks each target");
        let positions = meanings.find_positions(&candidates.name).iter();
        let declarations = Vec::from_iter(positions.map(|&i| meanings.environment.owner(i)));
        if let Err(mut mismatch) = (candidates.statements)
            .and_then(|positions| comparator.compare_constants(statement, &positions))
            .and_then(|()| conflicts.check_closure(&declarations))
        {
            if let Mismatch::Missing { name, similar_names } = &mut mismatch {
                *similar_names = input.list_similar_names(name);
            }
            verdict.set_mismatch(mismatch);
            return Target { verdict, declarations: Vec::new() };
        }
        verdict.text = match candidates.outcome {
            StatementOutcome::Defined => {
                let auxiliary = list_auxiliary(challenge, input, &meanings, declarations[0]);
                format_hole(&mut printer, declarations[0], &auxiliary, mode)
            }
            _ => printer.print_declaration(declarations[0], true).into_lines(mode),
        };
        Target { verdict, declarations }
    };
    config.iter_targets().zip(all_candidates).map(match_target).collect()
}

/// The text of the declaration `hole`, and then that of the first few of `auxiliary`.
fn format_hole(
    printer: &mut DeclarationPrinter,
    hole: usize,
    auxiliary: &[usize],
    mode: PrintMode,
) -> Vec<String> {
    let mut lines = Vec::new();
    for &index in [&hole].into_iter().chain(auxiliary.iter().take(MAX_AUXILIARY_DECLARATIONS)) {
        lines.extend(printer.print_declaration(index, true).into_complete_lines(mode));
    }
    if let count @ 1.. = auxiliary.len().saturating_sub(MAX_AUXILIARY_DECLARATIONS) {
        lines.push(format!("… and {count} more"));
    }
    lines
}

fn find_candidates(challenge: &Challenge, meanings: &mut Meanings, name: &String) -> Candidates {
    let (config, disproof) = (&challenge.config, format_disproof_name(name));
    if config.definition_names().contains(name) {
        let statements = match meanings.find_positions(name).len() {
            count @ 2.. => Err(Mismatch::Repeated { name: name.clone(), count }),
            _ => find_of_kind(meanings, name, ("a definition", is_definition)),
        };
        return Candidates { name: name.clone(), outcome: StatementOutcome::Defined, statements };
    }
    if meanings.find_positions(&disproof).is_empty() || !config.disprovable_names().contains(name) {
        let statements = find_of_kind(meanings, name, ("a theorem", is_theorem));
        return Candidates { name: name.clone(), outcome: StatementOutcome::Proved, statements };
    }
    let statements = find_of_kind(meanings, &disproof, ("a theorem", is_theorem)).and_then(|all| {
        let negated = all.into_iter().map(|position| add_negated_statement(meanings, position));
        negated.collect::<Option<_>>().ok_or(Mismatch::NotNegation { name: disproof.clone() })
    });
    Candidates { name: disproof, outcome: StatementOutcome::Disproved, statements }
}

/// The positions of the constants called `name`, if each is of the `expected` kind.
fn find_of_kind(
    meanings: &Meanings,
    name: &str,
    (expected, is_expected): (&'static str, fn(&Constant) -> bool),
) -> Result<Vec<usize>, Mismatch> {
    match meanings.iter_constants(name).find(|constant| !is_expected(constant)) {
        Some(other) => {
            Err(Mismatch::Kind { name: name.into(), expected, found: describe_kind(other) })
        }
        None => Ok(meanings.find_positions(name).into()),
    }
}

/// The declarations that the value of the hole `declaration` depends on, nearest first,
/// other than theorems and those of the challenge and its imports.
fn list_auxiliary(
    challenge: &Challenge,
    input: &StatementInput,
    meanings: &Meanings,
    declaration: usize,
) -> Vec<usize> {
    let environment = &input.export.environment;
    let is_imported = |index: usize| {
        let identity = input.origins.get(index).map(|from| &input.module_identities[from.module]);
        identity.is_some_and(|identity| challenge.module_identities.contains(identity))
    };
    let references = meanings.list_references(environment.declaration(declaration)[0].terms());
    let mut auxiliary = meanings.list_closure(references);
    let get_head = |index: usize| &environment.declaration(index)[0];
    auxiliary.retain(|&index| !is_theorem(get_head(index)) && !is_imported(index));
    let names = Vec::from_iter(auxiliary.iter().map(|&i| meanings.format_name(get_head(i).name)));
    let (shared, mut fingerprinter) =
        (challenge.collect_fingerprints(&names), meanings.create_fingerprinter());
    auxiliary.retain(|&index| {
        let fingerprint = fingerprinter.get_fingerprint(get_head(index).name);
        !fingerprint.is_some_and(|fingerprint| shared.contains(&fingerprint))
    });
    auxiliary
}
