//! The ways in which a row can fail, and what separates the bugs behind them.

use super::generate::{Oracle, Recipe};
use super::message::{find_source_location, summarize_message};
use crate::kernel::{Form, Outcome, Rule, Verdict};

/// How a row fails. The numbers are column indices.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Failure {
    Disagreement {
        accepting: Vec<usize>,
        rejecting: Vec<usize>,
    },
    Crashed(Vec<usize>),
    /// The columns unanimously contradict this oracle.
    OracleMismatch(Oracle),
    GaveUp(Vec<usize>),
}

impl Failure {
    /// Whether `column` could have `outcome` in a row with this failure.
    pub fn is_consistent_with(&self, (column, outcome): (usize, Outcome)) -> bool {
        let is_expected =
            |columns: &[usize], expected| !columns.contains(&column) || outcome == expected;
        match self {
            Failure::Disagreement { accepting, rejecting } => {
                is_expected(accepting, Outcome::Accept) && is_expected(rejecting, Outcome::Reject)
            }
            Failure::Crashed(columns) => is_expected(columns, Outcome::Crashed),
            Failure::GaveUp(columns) => is_expected(columns, Outcome::GaveUp),
            Failure::OracleMismatch(_) => true,
        }
    }
}

/// What the columns say about a failure. It separates bugs that have the same [`Failure`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cause {
    /// The first rule that a rejection names.
    pub rule: Option<Rule>,
    /// The first line of a kernel's source that a message names.
    pub source_location: Option<String>,
    /// In the Lean fragment, the summary of the message that comes with `rule`, which identifies
    /// the premise. Without a rule or a source location, that of the first rejection.
    pub summary: Option<String>,
}

impl Cause {
    /// The cause of `failure` in a row of `recipe` with `verdicts`. `is_name` recognises the names
    /// that the case declares.
    pub fn from_verdicts<'a>(
        mut verdicts: impl Iterator<Item = &'a Verdict> + Clone,
        (failure, recipe): (&Failure, Recipe),
        is_name: impl Fn(&str) -> bool,
    ) -> Cause {
        let source_location = verdicts.clone().find_map(find_source_location).map(str::to_owned);
        let verdict = match failure {
            Failure::Crashed(_) => None,
            Failure::GaveUp(_) => verdicts.find(|verdict| verdict.outcome() == Outcome::GaveUp),
            _ => verdicts.clone().find(|verdict| verdict.rule().is_some()).or_else(|| {
                verdicts.find(|verdict| {
                    verdict.outcome() == Outcome::Reject && source_location.is_none()
                })
            }),
        };
        let summary = verdict
            .filter(|_| matches!(recipe, Recipe::Lean(_)))
            .map(|verdict| summarize_message(verdict, is_name));
        Cause { rule: verdict.and_then(Verdict::rule), source_location, summary }
    }

    /// The cause by which a case of `recipe` is grouped. A case of the Lean fragment tests one rule,
    /// which separates the rejections of valid cases. A near miss of an equation is grouped by that
    /// equation, since the rejecting judgement is only the context in which it was written.
    pub fn to_group_cause(&self, recipe: Recipe) -> Cause {
        let Recipe::Lean(case) = recipe else { return self.clone() };
        let rule = Some(case.get_rule());
        match (self.rule, case.get_rule().form()) {
            (None, _) => Cause { rule, ..self.clone() },
            (Some(_), Form::Equation) => Cause { rule, summary: None, ..self.clone() },
            (Some(_), _) => self.clone(),
        }
    }

    /// Whether a reduction of a case with this cause may adopt one with the cause `candidate`.
    pub fn is_preserved_by(&self, candidate: &Cause) -> bool {
        (self.rule.is_none() || self.rule == candidate.rule)
            && self.source_location == candidate.source_location
            && self.summary == candidate.summary
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fuzz::generate::{Generator, Plan};
    use crate::syntax::{Fragment, Store};

    fn find_lean_recipe(rule: Rule) -> Recipe {
        let (plan, mut generator) = (Plan::new(1, Fragment::Lean, None), Generator::default());
        let generate =
            |number| generator.generate_case(&plan, number, &mut Store::default()).recipe;
        (0..5000).map(generate).find(|recipe| recipe.get_target_rule() == Some(rule)).unwrap()
    }

    fn get_group(recipe: Recipe, rule: Option<Rule>, message: &'static str) -> Cause {
        let failure = Failure::Disagreement { accepting: vec![0], rejecting: vec![1] };
        let verdicts = [Verdict::Accept, Verdict::reject(rule, message)];
        Cause::from_verdicts(verdicts.iter(), (&failure, recipe), |_| false).to_group_cause(recipe)
    }

    #[test]
    fn lean_cases_are_grouped_by_premise_or_by_equation() {
        let [block, iota] = [Rule::Inductive, Rule::Iota].map(find_lean_recipe);
        let reject_block = |recipe, message| get_group(recipe, Some(Rule::Inductive), message);
        let (count, flag) = ("T declares numFields = 2", "T declares isRec = true");
        assert_eq!(reject_block(block, count), reject_block(block, "S.mk declares numFields = 0"));
        assert_ne!(reject_block(block, count), reject_block(block, "T declares numParams = 2"));
        let other = Recipe::NearMiss(Rule::Inductive);
        assert_eq!(reject_block(other, count), reject_block(other, flag));
        assert_eq!(
            get_group(iota, Some(Rule::App), "one"),
            get_group(iota, Some(Rule::Let), "two")
        );
        assert_ne!(get_group(iota, None, "at a.rs:1"), get_group(block, None, "at a.rs:1"));
        assert_ne!(get_group(iota, None, "bad level"), get_group(iota, None, "bad field"));
    }
}
