//! An external kernel for Π types over numbered universes. It gives up on anything else.
//!
//! It prints a line for each certificate, so that if it dies or hangs on one, it is
//! started again on the next.

use std::error::Error;
use std::io::{self, Write};

use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;
use serde_json::{Value, json};

#[derive(Deserialize)]
struct Battery {
    certificates: Vec<Box<RawValue>>,
}

#[derive(Deserialize)]
struct CertificateId {
    id: String,
}

#[derive(Deserialize)]
struct Certificate {
    term: Term,
    claimed_type: Term,
    #[serde(default)]
    declarations: Vec<Box<RawValue>>,
}

#[derive(Clone, PartialEq, Deserialize)]
enum Term {
    Var(usize),
    Universe(#[serde(deserialize_with = "deserialize_numeral")] u64),
    Pi(Box<Term>, Box<Term>),
    Lam(Box<Term>, Box<Term>),
    App(Box<Term>, Box<Term>),
}

/// A level that is written `0` or `{"Concrete": 0}`.
fn deserialize_numeral<'de, D: Deserializer<'de>>(input: D) -> Result<u64, D::Error> {
    let level = Value::deserialize(input)?;
    let parse_tagged =
        || level.as_object().filter(|keys| keys.len() == 1)?.get("Concrete")?.as_u64();
    let make_error = || serde::de::Error::custom(format!("level {level} is not a numeral"));
    level.as_u64().or_else(parse_tagged).ok_or_else(make_error)
}

use Term::{App, Lam, Pi, Universe, Var};

/// The rule whose premise fails, and an error message.
type Rejection = (&'static str, &'static str);

/// The first universe that has no type.
const MAX_LEVEL: u64 = u32::MAX as u64;

impl Term {
    /// Replaces each variable that is free under `depth` binders. `replace` gets its index outside
    /// those binders, and their number.
    fn map_free_variables(&self, depth: usize, replace: &impl Fn(usize, usize) -> Term) -> Term {
        let map_child =
            |term: &Term, binders| Box::new(term.map_free_variables(depth + binders, replace));
        match self {
            Var(index) if *index >= depth => replace(index - depth, depth),
            Var(_) | Universe(_) => self.clone(),
            Pi(domain, body) => Pi(map_child(domain, 0), map_child(body, 1)),
            Lam(domain, body) => Lam(map_child(domain, 0), map_child(body, 1)),
            App(function, argument) => App(map_child(function, 0), map_child(argument, 0)),
        }
    }

    fn shift_indices(&self, amount: usize) -> Term {
        self.map_free_variables(0, &|index, depth| Var(index + depth + amount))
    }

    fn instantiate_body(&self, argument: &Term) -> Term {
        self.map_free_variables(0, &|index, depth| match index {
            0 => argument.shift_indices(depth),
            _ => Var(index - 1 + depth),
        })
    }

    /// The βη-normal form of a term that has been checked.
    fn normalize(&self) -> Term {
        match self {
            Var(_) | Universe(_) => self.clone(),
            Pi(domain, body) => Pi(domain.normalize().into(), body.normalize().into()),
            Lam(domain, body) => {
                let body = body.normalize();
                if let App(function, argument) = &body {
                    let lowered = function.instantiate_body(&Universe(0));
                    if **argument == Var(0) && lowered.shift_indices(1) == **function {
                        return lowered;
                    }
                }
                Lam(domain.normalize().into(), body.into())
            }
            App(function, argument) => match function.normalize() {
                Lam(_, body) => body.instantiate_body(argument).normalize(),
                stuck => App(stuck.into(), argument.normalize().into()),
            },
        }
    }
}

/// The type of `term`, in normal form. `context` has the variables' types, the innermost first.
fn infer_type(context: &[Term], term: &Term) -> Result<Term, Rejection> {
    let extend_context = |domain: &Term| [&[domain.normalize()], context].concat();
    Ok(match term {
        Var(index) => {
            let ty = context.get(*index).ok_or(("K-Var", "the index is not in scope"))?;
            ty.shift_indices(index + 1)
        }
        Universe(MAX_LEVEL..) => {
            return Err(("K-Universe", "the level is too large"));
        }
        Universe(level) => Universe(level + 1),
        Pi(domain, body) => {
            let domain_level = infer_level(context, domain, "K-Pi-Form")?;
            Universe(domain_level.max(infer_level(&extend_context(domain), body, "K-Pi-Form")?))
        }
        Lam(domain, body) => {
            infer_level(context, domain, "K-Pi-Intro")?;
            Pi(domain.normalize().into(), infer_type(&extend_context(domain), body)?.into())
        }
        App(function, argument) => match infer_type(context, function)? {
            Pi(domain, body) if infer_type(context, argument)? == *domain => {
                body.instantiate_body(argument).normalize()
            }
            _ => return Err(("K-App", "the head is not a function from the argument's type")),
        },
    })
}

fn infer_level(context: &[Term], ty: &Term, rule: &'static str) -> Result<u64, Rejection> {
    match infer_type(context, ty)? {
        Universe(level) => Ok(level),
        _ => Err((rule, "expected a type")),
    }
}

fn check_certificate(
    Certificate { term, claimed_type, .. }: &Certificate,
) -> Result<(), Rejection> {
    if !matches!(claimed_type, Universe(_)) {
        infer_level(&[], claimed_type, "K-Claim")?;
    }
    let is_equal = infer_type(&[], term)? == claimed_type.normalize();
    is_equal.then_some(()).ok_or(("K-NormalForm", "the inferred type is not the claimed type"))
}

fn main() -> Result<(), Box<dyn Error>> {
    let path = std::env::args_os().nth(1).ok_or("usage: external_kernel BATTERY")?;
    let Battery { certificates } = serde_json::from_slice(&std::fs::read(path)?)?;
    // Standard output is flushed at the end of each line.
    let mut out = io::stdout().lock();
    writeln!(out, r#"{{"schema_version": 1, "verdicts": ["#)?;
    for (index, text) in certificates.iter().enumerate() {
        let CertificateId { id } = serde_json::from_str(text.get())?;
        let certificate = serde_json::from_str::<Certificate>(text.get()).ok();
        let supported = certificate.filter(|parsed| parsed.declarations.is_empty());
        let verdict = match supported.as_ref().map(check_certificate) {
            Some(Ok(())) => json!({"id": id, "ok": true}),
            Some(Err((rule, message))) => {
                json!({"id": id, "ok": false, "rule": rule, "error": message})
            }
            None => {
                json!({"id": id, "ok": null, "error": "outside this kernel's fragment"})
            }
        };
        writeln!(out, "{verdict}{}", if index + 1 < certificates.len() { "," } else { "" })?;
    }
    Ok(writeln!(out, "]}}")?)
}
