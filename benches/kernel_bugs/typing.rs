//! A naive core kernel with at most one bug. `None` is a rejection.

use std::cell::Cell;
use std::rc::Rc;

use crate::bugs::Bug::{self, *};
use crate::bugs::TraversalBug;
use crate::term::Level;
use crate::term::Tag::{self, *};
use crate::term::Term::{self, Node, Universe, Var};

/// The number of steps after which the kernel gives up.
const FUEL: u32 = 20_000;

pub struct NaiveKernel {
    pub bug: Option<Bug>,
    steps: Cell<u32>,
}

/// The verdict, or `None` if the fuel ran out, and the number of steps.
pub fn run_kernel(bug: Option<Bug>, term: &Term, claim: &Term) -> (Option<bool>, u32) {
    let kernel = NaiveKernel { bug, steps: Cell::new(0) };
    let is_accepted = kernel.check_certificate(term, claim).is_some();
    ((!kernel.consume_fuel()).then_some(is_accepted), kernel.steps.get())
}

fn require_true(condition: bool) -> Option<()> {
    condition.then_some(())
}

fn make_succ(level: Level) -> Level {
    Level::Succ(level.into())
}

impl NaiveKernel {
    pub fn has_bug(&self, bug: Bug) -> bool {
        match (self.bug, bug) {
            // A sound kernel may ignore annotations, and then only a motive's body exposes the bug.
            (Some(ShiftMotiveBody), Shift(J, 0, TraversalBug::Cutoff) | Ignored(Lam, 0))
            | (Some(SubstMotiveBody), Subst(J, 0, TraversalBug::Cutoff) | Ignored(Lam, 0)) => true,
            _ => self.bug == Some(bug),
        }
    }

    /// Counts one step, and returns whether the fuel is exhausted.
    pub fn consume_fuel(&self) -> bool {
        self.steps.replace(self.steps.get() + 1) >= FUEL
    }

    fn check_certificate(&self, term: &Term, claim: &Term) -> Option<()> {
        let reduce_if =
            |bug, term: &Term| if self.has_bug(bug) { self.whnf(term) } else { term.clone() };
        let (term, claim) =
            (&reduce_if(TermReducedFirst, term), &reduce_if(ClaimReducedFirst, claim));
        let is_bare_claim = matches!(claim, Universe(_)) && !self.has_bug(ClaimUniverseTyped);
        if !is_bare_claim && !self.has_bug(ClaimUnchecked) {
            let sort = self.whnf_unless(ClaimTypeUnreduced, &self.infer_type(&[], claim)?);
            require_true(matches!(sort, Universe(_)))?;
        }
        self.check_premise(&[], term, claim, [CheckUncompared, TermInferred])
    }

    /// `term ⇐ ty`. `bugs[0]` skips the check, and `bugs[1]` replaces it by inference.
    fn check_premise(
        &self,
        context: &[Term],
        term: &Term,
        ty: &Term,
        bugs: [Bug; 2],
    ) -> Option<()> {
        match self.bug {
            Some(bug) if bug == bugs[0] => Some(()),
            Some(bug) if bug == bugs[1] => {
                require_true(self.is_def_eq(&self.infer_type(context, term)?, ty))
            }
            _ => self.check_type(context, term, ty),
        }
    }

    fn check_child(
        &self,
        context: &[Term],
        position: (Tag, usize),
        children: &[Term],
        ty: &Term,
    ) -> Option<()> {
        let (tag, index) = position;
        self.check_premise(
            context,
            &children[index],
            ty,
            [Unchecked(tag, index), Inferred(tag, index)],
        )
    }

    /// The reduced type of a child.
    fn infer_child_type(
        &self,
        context: &[Term],
        tag: Tag,
        children: &[Term],
        index: usize,
    ) -> Option<Term> {
        Some(
            self.whnf_unless(
                TypeUnreduced(tag, index),
                &self.infer_type(context, &children[index])?,
            ),
        )
    }

    fn infer_child_level(
        &self,
        context: &[Term],
        tag: Tag,
        children: &[Term],
        index: usize,
    ) -> Option<Level> {
        match self.infer_child_type(context, tag, children, index)? {
            Universe(level) => Some(level),
            _ => self.has_bug(NeedNotBeType(tag, index)).then_some(Level::Numeral(0)),
        }
    }

    fn extend_context(&self, context: &[Term], tag: Tag, domain: &Term) -> Vec<Term> {
        let entry = (!self.has_bug(ContextNotExtended(tag))).then_some(domain);
        context.iter().chain(entry).cloned().collect()
    }

    fn infer_variable(&self, context: &[Term], index: usize) -> Option<Term> {
        let last = context.len().checked_sub(1)?;
        let index = match self.bug {
            Some(VarClamped) => index.min(last),
            Some(VarLow8Bits) => index % (1 << 8),
            Some(VarLow16Bits) => index % (1 << 16),
            Some(VarWraps) => index % context.len(),
            _ => index,
        };
        let position = last.checked_sub(index)?;
        let amount = match self.bug {
            Some(VarUnshifted) => 0,
            Some(VarShiftOffByOne) => index,
            Some(VarShiftedOnce) => 1,
            _ => index + 1,
        };
        Some(self.shift_term(
            &context[if self.has_bug(VarReadAsLevel) { index } else { position }],
            amount,
            0,
        ))
    }

    fn infer_type(&self, context: &[Term], term: &Term) -> Option<Term> {
        let (tag, children) = match term {
            Var(index) => return self.infer_variable(context, *index),
            Universe(level) if self.is_overflow(level) => return None,
            Universe(_) if self.has_bug(TypeInType) => return Some(term.clone()),
            Universe(level) if self.has_bug(UniverseSkips) => {
                return Some(Universe(make_succ(make_succ(level.clone()))));
            }
            Universe(level) => return Some(Universe(make_succ(level.clone()))),
            Node(tag, children) => (*tag, &children[..]),
        };
        Some(match tag {
            Pi | Sigma => Universe(self.infer_binder_level(context, tag, children)?),
            Lam => {
                if !self.has_bug(Unchecked(Lam, 0)) {
                    self.infer_child_level(context, Lam, children, 0)?;
                }
                Pi.make_node([
                    &children[0],
                    &self.infer_type(
                        &self.extend_context(context, Lam, &children[0]),
                        &children[1],
                    )?,
                ])
            }
            App => {
                let function = self.expect_binder(
                    self.infer_child_type(context, App, children, 0)?,
                    Pi,
                    AppTakesSigma,
                )?;
                self.check_child(context, (App, 1), children, &function[0])?;
                match self.bug {
                    Some(AppUnsubstituted) => function[1].clone(),
                    Some(AppLowersOnly) => self.substitute_body(&function[1], &Var(0)),
                    _ => self.substitute_body(
                        &function[1],
                        &children[usize::from(!self.has_bug(AppSubstitutesFunction))],
                    ),
                }
            }
            Pair => {
                let (a, b) = (
                    self.infer_type(context, &children[0])?,
                    self.infer_type(context, &children[1])?,
                );
                let (a, b) = if self.has_bug(PairTypeSwapped) { (b, a) } else { (a, b) };
                Sigma.make_node([
                    &a,
                    &self.shift_term(&b, usize::from(!self.has_bug(PairTypeUnshifted)), 0),
                ])
            }
            Fst | Snd => self.infer_projection(context, tag, children)?,
            Id => {
                let level = self.infer_child_level(context, Id, children, 0)?;
                self.check_child(context, (Id, 1), children, &children[0])?;
                match self.has_bug(PathRightAgainstOwnType) {
                    true => drop(self.infer_type(context, &children[2])?),
                    false => self.check_child(context, (Id, 2), children, &children[0])?,
                }
                Universe(match self.bug {
                    Some(PathInUniverseZero) => Level::Numeral(0),
                    Some(PathLevelPlusOne) => make_succ(level),
                    _ => level,
                })
            }
            Refl => {
                Id.make_node([&self.infer_type(context, &children[0])?, &children[0], &children[0]])
            }
            J => self.infer_j(context, children)?,
        })
    }

    /// The children of `ty` if its tag is `expected`. With `bug`, Π and Σ are interchangeable.
    fn expect_binder(&self, ty: Term, expected: Tag, bug: Bug) -> Option<Rc<[Term]>> {
        ty.get_children(expected)
            .or(ty.get_children(Pi).or(ty.get_children(Sigma)).filter(|_| self.has_bug(bug)))
    }

    fn infer_binder_level(&self, context: &[Term], tag: Tag, children: &[Term]) -> Option<Level> {
        let a = self.infer_child_level(context, tag, children, 0)?;
        let b = self.infer_child_level(
            &self.extend_context(context, tag, &children[0]),
            tag,
            children,
            1,
        )?;
        let is_body_level_zero = || self.is_level_equal(&b, &Level::Numeral(0));
        Some(match self.bug {
            Some(LevelOfChild(buggy_tag, index)) if buggy_tag == tag => [a, b][index].clone(),
            Some(LevelPlusOne(buggy_tag)) if buggy_tag == tag => {
                make_succ(Level::Max(a.into(), b.into()))
            }
            Some(BinderLevelByConstant) => {
                std::cmp::max_by_key(a, b, |level| self.compute_minimum(level))
            }
            Some(PiImpredicative) if tag == Pi && is_body_level_zero() => b,
            _ => Level::Max(a.into(), b.into()),
        })
    }

    fn infer_projection(&self, context: &[Term], tag: Tag, children: &[Term]) -> Option<Term> {
        let bug = if tag == Fst { FstTakesPi } else { SndTakesPi };
        let pair =
            self.expect_binder(self.infer_child_type(context, tag, children, 0)?, Sigma, bug)?;
        Some(match (tag, self.bug) {
            (Snd, Some(SndSubstitutesPair)) => self.substitute_body(&pair[1], &children[0]),
            (Snd, Some(SndSubstitutesSecond)) => {
                self.substitute_body(&pair[1], &Snd.make_node([&children[0]]))
            }
            (Snd, Some(SndUnsubstituted)) => pair[1].clone(),
            (Snd, Some(SndGivesFirst)) => pair[0].clone(),
            (Snd, _) | (_, Some(FstGivesSecond)) => {
                self.substitute_body(&pair[1], &Fst.make_node([&children[0]]))
            }
            _ => pair[0].clone(),
        })
    }

    fn infer_j(&self, context: &[Term], children: &[Term]) -> Option<Term> {
        let scrutinee = self.infer_child_type(context, J, children, 2)?;
        let make_loop = || [scrutinee.clone(), children[2].clone(), children[2].clone()].into();
        let path = scrutinee
            .get_children(Id)
            .or_else(|| self.has_bug(JTakesAnyScrutinee).then(make_loop))?;
        let family = self.infer_child_type(context, J, children, 0)?.get_children(Pi)?;
        require_true(self.has_bug(JDomainUnchecked) || self.is_def_eq(&family[0], &path[0]))?;
        let sort = self.whnf_unless(JCodomainUnreduced, &family[1]);
        require_true(self.has_bug(JCodomainUnchecked) || matches!(sort, Universe(_)))?;
        let apply_motive =
            |is_right: bool| App.make_node([&children[0], &path[1 + usize::from(is_right)]]);
        self.check_child(context, (J, 1), children, &apply_motive(self.has_bug(JBaseAtRight)))?;
        Some(apply_motive(!self.has_bug(JEndsAtLeft)))
    }

    fn check_type(&self, context: &[Term], term: &Term, ty: &Term) -> Option<()> {
        if let Node(tag @ (Lam | Pair | Refl), children) = term {
            let ty = self.whnf_unless(ExpectedUnreduced(*tag), ty);
            let expected = match tag {
                Lam => self
                    .expect_binder(ty, Pi, LamAgainstSigma)
                    .filter(|_| !self.has_bug(LamNeverChecked)),
                Pair => self
                    .expect_binder(ty, Sigma, PairAgainstPi)
                    .filter(|_| !self.has_bug(PairNeverChecked)),
                _ => ty.get_children(Id).filter(|_| !self.has_bug(ReflNeverChecked)),
            };
            match (tag, expected) {
                (_, None) => {}
                (Lam, Some(ty)) => return self.check_lambda(context, children, &ty),
                (Pair, Some(ty)) => return self.check_pair(context, children, &ty),
                (_, Some(ty)) => return self.check_refl(context, &children[0], &ty),
            }
        }
        require_true(self.is_def_eq_unless(CheckSyntactic, &self.infer_type(context, term)?, ty))
    }

    fn check_lambda(&self, context: &[Term], children: &[Term], ty: &[Term]) -> Option<()> {
        match self.bug {
            Some(LamAnnotationUntyped) => {}
            Some(LamAnnotationShallow) => {
                drop(self.infer_child_level(context, Lam, &[self.whnf(&children[0])], 0)?)
            }
            _ => drop(self.infer_child_level(context, Lam, children, 0)?),
        }
        require_true(
            self.has_bug(LamAnnotationUncompared)
                || self.is_def_eq_unless(LamAnnotationSyntactic, &children[0], &ty[0]),
        )?;
        let inner = self.extend_context(context, Lam, &children[0]);
        self.check_premise(&inner, &children[1], &ty[1], [LamBodyUnchecked, LamBodyInferred])
    }

    fn check_pair(&self, context: &[Term], children: &[Term], ty: &[Term]) -> Option<()> {
        self.check_premise(context, &children[0], &ty[0], [PairFirstUnchecked, PairFirstInferred])?;
        let second = match self.has_bug(PairSecondUnsubstituted) {
            true => ty[1].clone(),
            false => self.substitute_body(
                &ty[1],
                &children[usize::from(self.has_bug(PairSubstitutesSecond))],
            ),
        };
        self.check_premise(
            context,
            &children[1],
            &second,
            [PairSecondUnchecked, PairSecondInferred],
        )
    }

    fn check_refl(&self, context: &[Term], point: &Term, ty: &[Term]) -> Option<()> {
        self.check_premise(context, point, &ty[0], [ReflPointUnchecked, ReflPointInferred])?;
        let left = self.has_bug(ReflLeftUncompared)
            || self.is_def_eq_unless(ReflLeftSyntactic, point, &ty[1]);
        let right = self.has_bug(ReflRightUncompared)
            || self.is_def_eq_unless(ReflRightSyntactic, point, &ty[2]);
        require_true(match self.bug {
            Some(ReflEitherEnd) => left || right,
            Some(ReflEndsOnly) => self.is_def_eq(&ty[1], &ty[2]),
            _ => left && right,
        })
    }
}
