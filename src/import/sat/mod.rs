//! DIMACS problems with LRAT proofs.

mod assignment;
mod checker;
mod clause_database;
mod dimacs;
mod lrat;
mod rat;
mod tokenizer;

pub use self::dimacs::{Clause, parse_clauses};
pub use self::lrat::is_binary;
use super::builder::{Builder, Claim, ImportedProof, compute_factor_depths};
use super::error::Result;
use super::prelude;
use super::text::check_line_endings;
use crate::syntax::{Replay, Term, TermId};

pub fn import_proof(
    mut builder: Builder,
    clauses: &[Clause],
    proof: &[u8],
    is_binary: bool,
) -> Result<ImportedProof> {
    let claim = encode_claim(&mut builder, clauses);
    if !is_binary {
        check_line_endings(proof, 0..proof.len())?;
    }
    let (variables, refutation) = checker::check_proof(clauses, proof)?;
    let atoms = variables.iter().map(|&variable| encode_atom(&mut builder, variable, 1)).collect();
    let assertions = builder.add(Term::Var(0));
    let proofs = builder.project_components(assertions, clauses.len()).into();
    Ok(builder.prove_claim(claim, &Replay { atoms, proofs, refutation: refutation.into() }))
}

/// `x variable`, where `x` has the index `depth`.
fn encode_atom(builder: &mut Builder, variable: u32, depth: u32) -> TermId {
    let (assignment, number) = (builder.add(Term::Var(depth)), builder.add_nat(variable as usize));
    builder.apply(assignment, &[number])
}

/// `Π (x : Nat → Prop). clause × … × clause → False`, where a clause says that its literals are
/// not all false.
pub fn encode_claim(builder: &mut Builder, clauses: &[Clause]) -> Claim {
    builder.add_declarations(prelude::BASE);
    let false_type = builder.add_constant("False");
    let mut factors = Vec::new();
    for (clause, depth) in clauses.iter().zip(compute_factor_depths(clauses.len())) {
        factors.push(clause.iter().enumerate().rfold(false_type, |rest, (index, &literal)| {
            let atom = encode_atom(builder, literal.unsigned_abs(), depth + index as u32);
            let negation = if literal > 0 { builder.add(Term::Pi(atom, false_type)) } else { atom };
            builder.add(Term::Pi(negation, rest))
        }));
    }
    let model_type = Term::Pi(builder.add_constant("Nat"), builder.add_sort(0));
    let mut lines = vec!["for all propositions x1, x2, …, these are contradictory:".to_owned()];
    lines.extend(clauses.iter().map(|clause| format!("  {}", format_clause(clause))));
    Claim {
        model_name: "x",
        model_type: builder.add(model_type),
        assertions: builder.build_product(&factors),
        lines,
        constant_count: builder.environment.constants().len(),
    }
}

fn format_clause(clause: &[i32]) -> String {
    let format_literal = |&literal: &i32| {
        format!("{}x{}", if literal < 0 { "¬" } else { "" }, literal.unsigned_abs())
    };
    let literals: Vec<_> = clause.iter().map(format_literal).collect();
    if clause.is_empty() { "false".to_owned() } else { literals.join(" ∨ ") }
}
