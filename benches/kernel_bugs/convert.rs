//! Shifting, substitution, reduction and conversion in the naive kernel.

use crate::bugs::Bug::{self, *};
use crate::bugs::TraversalBug;
use crate::term::Tag::{self, *};
use crate::term::Term::{self, Node, Universe, Var};
use crate::typing::NaiveKernel;

fn get_similar_tag(tag: Tag) -> Tag {
    match tag {
        Pi => Sigma,
        Fst => Snd,
        Snd => Fst,
        _ => Pi,
    }
}

impl NaiveKernel {
    /// Maps the children of a node. `visit` gets the child's index, the child and its binder count.
    fn map_children(
        &self,
        tag: Tag,
        children: &[Term],
        make_bug: fn(Tag, usize, TraversalBug) -> Bug,
        visit: impl Fn(usize, &Term, usize) -> Term,
    ) -> std::rc::Rc<[Term]> {
        let map_child = |index: usize| {
            let has_bug = |kind| self.has_bug(make_bug(tag, index, kind));
            match has_bug(TraversalBug::Skipped) || self.consume_fuel() {
                true => children[index].clone(),
                false => {
                    let binders =
                        usize::from(tag.is_under_binder(index) != has_bug(TraversalBug::Cutoff));
                    visit(
                        index,
                        &children[index - usize::from(has_bug(TraversalBug::Sibling))],
                        binders,
                    )
                }
            }
        };
        (0..children.len()).map(map_child).collect()
    }

    pub fn shift_term(&self, term: &Term, amount: usize, cutoff: usize) -> Term {
        match term {
            Var(index) if *index == cutoff && cutoff > 0 && self.has_bug(ShiftMissesCutoff) => {
                Var(*index)
            }
            Var(index) if *index >= cutoff && self.has_bug(ShiftByOne) => {
                Var(index + amount.min(1))
            }
            Var(index) if *index >= cutoff => Var(index + amount),
            Var(index) if index + 1 == cutoff && self.has_bug(ShiftMovesBound) => {
                Var(index + amount)
            }
            Var(_) | Universe(_) => term.clone(),
            Node(tag, children) => Node(
                if self.has_bug(ShiftSwapsTag(*tag)) { get_similar_tag(*tag) } else { *tag },
                self.map_children(*tag, children, Shift, |index, child, n| {
                    let reset = self.has_bug(Shift(*tag, index, TraversalBug::Reset));
                    self.shift_term(child, amount, n + if reset { 0 } else { cutoff })
                }),
            ),
        }
    }

    pub fn substitute_body(&self, body: &Term, value: &Term) -> Term {
        self.substitute_at_depth(body, value, 0, 0)
    }

    /// Replaces variable `depth` by `value`, shifted by `lift`.
    fn substitute_at_depth(&self, term: &Term, value: &Term, depth: usize, lift: usize) -> Term {
        match term {
            Var(index) if *index == depth => match self.bug {
                _ if lift == 0 => value.clone(),
                Some(SubstValueUnshifted) => value.clone(),
                Some(SubstValueShiftedOnce) => self.shift_term(value, 1, 0),
                Some(SubstValueCutoff) => self.shift_term(value, lift, lift),
                _ => self.shift_term(value, lift, 0),
            },
            Var(index) if *index > depth && self.has_bug(SubstHitsOuter) => {
                self.shift_term(value, lift, 0)
            }
            Var(index) if *index > depth && !self.has_bug(SubstKeepsIndices) => Var(index - 1),
            Var(index @ 1..) if self.has_bug(SubstLowersBound) => Var(index - 1),
            Var(_) | Universe(_) => term.clone(),
            Node(tag, children) => Node(
                if self.has_bug(SubstSwapsTag(*tag)) { get_similar_tag(*tag) } else { *tag },
                self.map_children(*tag, children, Subst, |index, child, n| {
                    let captured = self.has_bug(Subst(*tag, index, TraversalBug::Captured));
                    let reset = self.has_bug(Subst(*tag, index, TraversalBug::Reset));
                    let (depth, lift) = if reset { (0, 0) } else { (depth, lift) };
                    self.substitute_at_depth(
                        child,
                        value,
                        depth + n,
                        lift + if captured { 0 } else { n },
                    )
                }),
            ),
        }
    }

    pub fn whnf_unless(&self, bug: Bug, term: &Term) -> Term {
        if self.has_bug(bug) { term.clone() } else { self.whnf(term) }
    }

    pub fn whnf(&self, term: &Term) -> Term {
        let Node(tag @ (App | Fst | Snd | J), children) = term else { return term.clone() };
        if self.consume_fuel() || self.has_bug(NeverReduces(*tag)) {
            return term.clone();
        }
        let index = if *tag == J { 2 } else { 0 };
        let head = self.whnf_unless(HeadUnreduced(*tag), &children[index]);
        let reduct = match (tag, &head) {
            (App, Node(Lam, operands)) if self.has_bug(BetaKeepsBody) => operands[1].clone(),
            (App, Node(Lam, operands)) => self.substitute_body(&operands[1], &children[1]),
            (Fst, Node(Pair, operands)) => {
                operands[usize::from(self.has_bug(FstTakesSecond))].clone()
            }
            (Snd, Node(Pair, operands)) => {
                operands[usize::from(!self.has_bug(SndTakesFirst))].clone()
            }
            (J, Node(Refl, operands)) if self.has_bug(JGivesPoint) => operands[0].clone(),
            (J, Node(Refl, _)) => children[usize::from(!self.has_bug(JGivesMotive))].clone(),
            (J, _) if self.has_bug(JAlwaysReduces) => children[1].clone(),
            (_, Node(stuck, _)) if self.has_bug(DroppedOver(*tag, *stuck)) => return head,
            _ if self.has_bug(StuckGivesHead(*tag)) => return head,
            _ => {
                let mut children = children.to_vec();
                children[index] = head;
                return Node(*tag, children.into());
            }
        };
        self.whnf_unless(ReductUnreduced(*tag), &reduct)
    }

    pub fn is_def_eq_unless(&self, syntactic_bug: Bug, a: &Term, b: &Term) -> bool {
        if self.has_bug(syntactic_bug) { a == b } else { self.is_def_eq(a, b) }
    }

    pub fn is_def_eq(&self, a: &Term, b: &Term) -> bool {
        // The syntactic shortcut hides a bug from every case whose two sides are identical.
        if self.consume_fuel() || a == b {
            return true;
        }
        let (a, b) = (self.whnf_unless(LeftUnreduced, a), self.whnf_unless(RightUnreduced, b));
        match (&a, &b) {
            _ if a == b => true,
            (Var(i), Var(j)) => {
                self.has_bug(VariablesAllEqual)
                    || self.has_bug(if i < j { VariablesAtMost } else { VariablesAtLeast })
            }
            (Universe(k), Universe(l)) => self.is_level_equal(k, l),
            (Node(f, xs), Node(g, ys)) => match (f, g) {
                _ if f == g => self.is_congruent(*f, xs, ys),
                (Pi, Sigma) if self.has_bug(PiEqualsSigma) => self.is_congruent(*f, xs, ys),
                (Fst, Snd) if self.has_bug(FstEqualsSnd) => self.is_congruent(*f, xs, ys),
                _ => self.is_eta_expansion(&a, &b, 0) || self.is_eta_expansion(&b, &a, 1),
            },
            _ => self.is_eta_expansion(&a, &b, 0) || self.is_eta_expansion(&b, &a, 1),
        }
    }

    fn is_congruent(&self, tag: Tag, xs: &[Term], ys: &[Term]) -> bool {
        let is_child_equal = |index: usize| {
            self.has_bug(Ignored(tag, index))
                || self.is_def_eq_unless(ComparedSyntactically(tag, index), &xs[index], &ys[index])
        };
        let last = xs.len() - 1;
        match self.bug {
            Some(NeverEqual(buggy_tag)) if buggy_tag == tag => false,
            Some(EitherChild(buggy_tag)) if buggy_tag == tag => {
                (0..last - 1).all(is_child_equal)
                    && (is_child_equal(last - 1) || is_child_equal(last))
            }
            Some(PathsSymmetric) if tag == Id && xs[1] == ys[2] && xs[2] == ys[1] => {
                is_child_equal(0)
            }
            _ => (0..=last).all(is_child_equal),
        }
    }

    /// Whether `introduction`, which is on `side` (0 for the left), is the η-expansion of `other`.
    fn is_eta_expansion(&self, introduction: &Term, other: &Term, side: usize) -> bool {
        let has_bug = |bugs: [Bug; 2]| self.has_bug(bugs[side]);
        let is_def_eq = |a: &Term, b: &Term| {
            if side == 0 { self.is_def_eq(a, b) } else { self.is_def_eq(b, a) }
        };
        let is_compound = !matches!(other, Var(_));
        match introduction {
            Node(tag, _) if self.has_bug(EqualsAnything(*tag, side)) => true,
            Node(tag, _) if matches!(other, Node(head, _) if self.has_bug(NoEtaOver(*tag, *head))) => {
                false
            }
            Node(Lam, _) if self.has_bug(EtaAlways) => true,
            Node(Lam, _) if is_compound && self.has_bug(EtaOnlyVariables) => false,
            Node(Lam, children) if !has_bug([EtaNotLeft, EtaNotRight]) => {
                let amount = usize::from(!has_bug([EtaLeftUnshifted, EtaRightUnshifted]));
                let variable = Var(self.has_bug(EtaWrongVariable).into());
                is_def_eq(
                    &children[1],
                    &App.make_node([&self.shift_term(other, amount, 0), &variable]),
                )
            }
            Node(Pair, _) if is_compound && self.has_bug(PairEtaOnlyVariables) => false,
            Node(Pair, children) if !has_bug([PairEtaNotLeft, PairEtaNotRight]) => {
                let (first, second) =
                    if self.has_bug(PairEtaSwapped) { (Snd, Fst) } else { (Fst, Snd) };
                (has_bug([PairEtaLeftSecondOnly, PairEtaRightSecondOnly])
                    || is_def_eq(&children[0], &first.make_node([other])))
                    && (has_bug([PairEtaLeftFirstOnly, PairEtaRightFirstOnly])
                        || is_def_eq(&children[1], &second.make_node([other])))
            }
            _ => false,
        }
    }
}
