//! Weak head normal forms of translated types.
//!
//! A rule asks for one only if its premise needs a sort, a Π or an inductive type. So a step whose
//! side condition is a conversion is taken without that test: if the test fails, so does the premise.

use super::Result;
use super::elaborate::Elaborator;
use crate::syntax::{Kind, LevelsId, NameId, QuotientPart, Recursor, Term, TermId};

/// A head and its arguments.
type Spine = (TermId, Vec<TermId>);

/// A reduct, and the number of arguments that it replaces together with the head.
type Reduct = Option<(TermId, usize)>;

impl Elaborator<'_> {
    pub fn get_kind(&self, term: TermId) -> Option<&Kind> {
        let Term::Const(name, _) = self.store.term(term) else { return None };
        self.constants.get(&name).map(|constant| &constant.kind)
    }

    fn split_spine(&mut self, mut head: TermId) -> Result<Spine> {
        let mut arguments = Vec::new();
        while let Term::App(function, argument) = self.store.term(head) {
            head = self.run_step(|_| Ok(function))?;
            arguments.push(argument);
        }
        arguments.reverse();
        Ok((head, arguments))
    }

    pub fn reduce_to_spine(&mut self, term: TermId) -> Result<Spine> {
        let normal_form = self.whnf(term)?;
        self.split_spine(normal_form)
    }

    pub fn whnf(&mut self, term: TermId) -> Result<TermId> {
        let mut current = term;
        while !self.normal_forms.contains_key(&current) {
            let (head, arguments) = self.split_spine(current)?;
            match self.run_step(|this| this.reduce_head(head, &arguments))? {
                Some((reduct, count)) => {
                    current = self.apply_arguments(reduct, &arguments[count..])
                }
                None => drop(self.normal_forms.insert(current, current)),
            }
        }
        let normal_form = self.normal_forms[&current];
        self.normal_forms.insert(term, normal_form);
        Ok(normal_form)
    }

    fn reduce_head(&mut self, head: TermId, arguments: &[TermId]) -> Result<Reduct> {
        let reduct = match (self.store.term(head), self.get_kind(head)) {
            (Term::Lam(_, body), _) if let Some(&argument) = arguments.first() => {
                return Ok(Some((self.instantiate(body, argument)?, 1)));
            }
            (Term::Let { value, body, .. }, _) => Some(self.instantiate(body, value)?),
            (Term::Local(index), _) => self.locals[index as usize].value,
            (Term::Proj { field, value, .. }, _) => {
                let fields = self.match_constructor(value)?.map(|(_, fields)| fields);
                fields.and_then(|fields| fields.get(field as usize).copied())
            }
            (Term::Const(name, levels), Some(Kind::Definition(..) | Kind::Theorem(_))) => {
                self.instantiate_constant((name, levels), |constant| constant.value())?
            }
            (Term::Const(name, levels), Some(Kind::Recursor(info))) => {
                return self.reduce_recursor((name, levels), &info.clone(), arguments);
            }
            (_, Some(Kind::Quotient(QuotientPart::Lift))) => {
                return self.reduce_quotient(arguments, 5);
            }
            (_, Some(Kind::Quotient(QuotientPart::Ind))) => {
                return self.reduce_quotient(arguments, 4);
            }
            _ => None,
        };
        Ok(reduct.map(|reduct| (reduct, 0)))
    }

    /// The constructor that `term` reduces to, and its fields.
    fn match_constructor(&mut self, term: TermId) -> Result<Option<(NameId, Vec<TermId>)>> {
        let (head, arguments) = self.reduce_to_spine(term)?;
        Ok(match (self.store.term(head), self.get_kind(head)) {
            (Term::Const(name, _), Some(Kind::Constructor(info))) => {
                arguments.get(info.params as usize..).map(|fields| (name, fields.to_vec()))
            }
            (Term::Nat(number), _) if self.store.nat(number).is_zero() => {
                Some((self.store.add_path("Nat.zero"), Vec::new()))
            }
            (Term::Nat(number), _) => {
                let predecessor = self.store.add_nat(&(self.store.nat(number) - 1u8));
                Some((
                    self.store.add_path("Nat.succ"),
                    vec![self.store.add(Term::Nat(predecessor))],
                ))
            }
            _ => None,
        })
    }

    /// K-Iota. By K-Axiom-K or K-Struct-Eta, any major premise counts as the only constructor.
    fn reduce_recursor(
        &mut self,
        recursor: (NameId, LevelsId),
        info: &Recursor,
        arguments: &[TermId],
    ) -> Result<Reduct> {
        let prefix_length: usize =
            [info.params, info.motives, info.minors].iter().map(|&n| n as usize).sum();
        let major_index = prefix_length + info.indices as usize;
        let Some(&major) = arguments.get(major_index) else { return Ok(None) };
        let constructor = if info.k { None } else { self.match_constructor(major)? };
        let (rule, fields) = match (constructor, &info.rules[..], &info.all[..]) {
            (Some((name, fields)), rules, _) => {
                (rules.iter().find(|rule| rule.constructor == name), fields)
            }
            (None, [rule], &[structure]) if info.k || info.indices == 0 => {
                let project = |field| {
                    self.run_step(|this| {
                        Ok(this.store.add(Term::Proj { structure, field, value: major }))
                    })
                };
                (Some(rule), (0..rule.fields).map(project).collect::<Result<_>>()?)
            }
            _ => return Ok(None),
        };
        let rhs = self.instantiate_constant(recursor, |_| rule.map(|rule| rule.rhs))?;
        let arguments = [&arguments[..prefix_length], &fields].concat();
        Ok(rhs.map(|rhs| (self.apply_arguments(rhs, &arguments), major_index + 1)))
    }

    /// `Quot.lift f h (Quot.mk r a) ≡ f a` and `Quot.ind h (Quot.mk r a) ≡ h a`
    fn reduce_quotient(&mut self, arguments: &[TermId], major_index: usize) -> Result<Reduct> {
        let Some(&major) = arguments.get(major_index) else { return Ok(None) };
        let (head, major_arguments) = self.reduce_to_spine(major)?;
        Ok(match (self.get_kind(head), &major_arguments[..]) {
            (Some(Kind::Quotient(QuotientPart::Ctor)), &[_, _, value]) => {
                Some((self.store.add(Term::App(arguments[3], value)), major_index + 1))
            }
            _ => None,
        })
    }
}
