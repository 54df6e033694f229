//! The one-line bugs that can be injected into the naive kernel.

use crate::term::Tag::{self, *};

/// A bug in the traversal of one child, during shifting or substitution.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TraversalBug {
    Skipped,
    /// The child is treated as under a binder if it is not, and vice versa.
    Cutoff,
    /// The binder depth is reset to 0.
    Reset,
    /// It is replaced by its left sibling.
    Sibling,
    /// The substituted value is not shifted under the binder.
    Captured,
}

macro_rules! bugs {
    ($($unit:ident)*; $($family:ident $fields:tt)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Bug { $($unit,)* $($family $fields,)* }
        const UNIT_BUGS: &[Bug] = &[$(Bug::$unit),*];
    };
}

bugs! {
    ShiftMissesCutoff ShiftMovesBound ShiftByOne
    SubstKeepsIndices SubstLowersBound SubstValueUnshifted SubstValueShiftedOnce SubstValueCutoff
    SubstHitsOuter
    VarUnshifted VarShiftOffByOne VarShiftedOnce VarReadAsLevel VarClamped VarWraps
    VarLow8Bits VarLow16Bits ShiftMotiveBody SubstMotiveBody
    TypeInType UniverseSkips OverflowUnchecked OverflowLate OverflowEarly OverflowOnlyAtMax
    OverflowOnlyNumerals LevelWraps LevelSaturates
    SuccSkipsConstant SuccSkipsVariables SuccIgnored MaxLeft MaxRight MaxLesserConstant
    MaxAddsConstants MaxFirstOffset MaxLastOffset MaxLesserOffset MaxDropsLeftVariables
    MaxDropsRightVariables VariablesConflated VariableIsZero
    LevelsSyntactic LevelsIgnoreConstant LevelsIgnoreVariables LevelsIgnoreOffsets
    LevelsIgnoreNames LevelsLeftSubset LevelsRightSubset LevelsFirstVariable LevelsKeepLowConstant
    LevelsDropConstantWhenOpen LevelsDropConstantOffByOne LevelsSampledSmall LevelsSampledTogether
    LevelsCumulative LevelsCumulativeDown LevelsAllEqual
    LevelsFirstTwoVariables NamesByInitial NamesIgnoreCase
    PiImpredicative BinderLevelByConstant PathInUniverseZero PathLevelPlusOne PathRightAgainstOwnType
    AppUnsubstituted AppLowersOnly AppSubstitutesFunction AppTakesSigma
    PairTypeUnshifted PairTypeSwapped FstTakesPi SndTakesPi FstGivesSecond SndGivesFirst
    SndSubstitutesPair SndSubstitutesSecond SndUnsubstituted
    JEndsAtLeft JBaseAtRight JDomainUnchecked JCodomainUnchecked JCodomainUnreduced JTakesAnyScrutinee
    LamAnnotationUncompared LamAnnotationSyntactic LamAnnotationUntyped LamAnnotationShallow
    LamBodyUnchecked LamBodyInferred LamAgainstSigma LamNeverChecked
    PairFirstUnchecked PairSecondUnchecked PairFirstInferred PairSecondInferred PairAgainstPi
    PairSecondUnsubstituted PairSubstitutesSecond PairNeverChecked
    ReflPointUnchecked ReflPointInferred ReflLeftUncompared ReflRightUncompared ReflEitherEnd
    ReflEndsOnly ReflLeftSyntactic ReflRightSyntactic ReflNeverChecked
    CheckSyntactic CheckUncompared
    ClaimUnchecked ClaimUniverseTyped ClaimReducedFirst ClaimTypeUnreduced
    TermInferred TermReducedFirst
    BetaKeepsBody FstTakesSecond SndTakesFirst JGivesPoint JGivesMotive JAlwaysReduces
    LeftUnreduced RightUnreduced VariablesAllEqual VariablesAtMost VariablesAtLeast
    PiEqualsSigma FstEqualsSnd PathsSymmetric
    EtaNotLeft EtaNotRight EtaLeftUnshifted EtaRightUnshifted EtaWrongVariable EtaAlways
    EtaOnlyVariables PairEtaNotLeft PairEtaNotRight PairEtaSwapped PairEtaOnlyVariables
    PairEtaLeftFirstOnly PairEtaLeftSecondOnly PairEtaRightFirstOnly PairEtaRightSecondOnly;

    Shift(Tag, usize, TraversalBug)
    Subst(Tag, usize, TraversalBug)
    // The node is rebuilt with a similar tag.
    ShiftSwapsTag(Tag)
    SubstSwapsTag(Tag)
    // Typing: the child is not checked, need not be a type, is inferred instead of checked, or has
    // a type that is not reduced.
    Unchecked(Tag, usize)
    NeedNotBeType(Tag, usize)
    Inferred(Tag, usize)
    TypeUnreduced(Tag, usize)
    ExpectedUnreduced(Tag)
    ContextNotExtended(Tag)
    LevelOfChild(Tag, usize)
    LevelPlusOne(Tag)
    // Reduction.
    NeverReduces(Tag)
    HeadUnreduced(Tag)
    ReductUnreduced(Tag)
    StuckGivesHead(Tag)
    // The first eliminator is dropped over a head that is stuck on the second.
    DroppedOver(Tag, Tag)
    // Conversion. A node on one side, 0 for the left, equals any term with another tag.
    EqualsAnything(Tag, usize)
    // The first constructor has no η against a term that is stuck on the second.
    NoEtaOver(Tag, Tag)
    NeverEqual(Tag)
    EitherChild(Tag)
    Ignored(Tag, usize)
    ComparedSyntactically(Tag, usize)
}

pub fn list_bugs() -> Vec<Bug> {
    use Bug::*;
    let mut bugs = UNIT_BUGS.to_vec();
    for tag in [Pi, Lam, App, Sigma, Pair, Fst, Snd, Id, Refl, J] {
        for child in 0..tag.arity() {
            let mut kinds = vec![TraversalBug::Skipped, TraversalBug::Cutoff, TraversalBug::Reset];
            kinds.extend((child > 0).then_some(TraversalBug::Sibling));
            bugs.extend(
                kinds
                    .into_iter()
                    .flat_map(|kind| [Shift(tag, child, kind), Subst(tag, child, kind)]),
            );
            bugs.extend(tag.is_under_binder(child).then_some(Subst(
                tag,
                child,
                TraversalBug::Captured,
            )));
            bugs.push(ComparedSyntactically(tag, child));
            // Typing has made these equal already, so ignoring them is not a bug.
            let is_redundant = matches!((tag, child), (Lam | Refl, 0));
            bugs.extend((!is_redundant).then_some(Ignored(tag, child)));
        }
        bugs.push(NeverEqual(tag));
    }
    bugs.extend(
        [Pi, Sigma, Lam, Fst, Snd].iter().flat_map(|&tag| [ShiftSwapsTag(tag), SubstSwapsTag(tag)]),
    );
    bugs.extend([Pi, App, Sigma, Pair, Id, J].map(EitherChild));
    let types = [(Pi, 0), (Pi, 1), (Sigma, 0), (Sigma, 1), (Lam, 0), (Id, 0)];
    for (tag, child) in types {
        bugs.push(TypeUnreduced(tag, child));
        // Endpoints cannot be checked against a carrier that is not a type.
        bugs.extend((tag != Id).then_some(NeedNotBeType(tag, child)));
    }
    bugs.extend(
        [(App, 0), (Fst, 0), (Snd, 0), (J, 0), (J, 2)]
            .map(|(tag, child)| TypeUnreduced(tag, child)),
    );
    let checked = [(App, 1), (Id, 1), (Id, 2), (J, 1)];
    bugs.extend(
        checked.iter().flat_map(|&(tag, child)| [Unchecked(tag, child), Inferred(tag, child)]),
    );
    bugs.push(Unchecked(Lam, 0));
    bugs.extend([Lam, Pair, Refl].map(ExpectedUnreduced));
    bugs.extend([Pi, Sigma, Lam].map(ContextNotExtended));
    bugs.extend(
        [Pi, Sigma]
            .iter()
            .flat_map(|&tag| [LevelOfChild(tag, 0), LevelOfChild(tag, 1), LevelPlusOne(tag)]),
    );
    for tag in [App, Fst, Snd, J] {
        bugs.extend(
            [NeverReduces, HeadUnreduced, ReductUnreduced, StuckGivesHead].map(|bug| bug(tag)),
        );
        bugs.extend([Lam, Pair].map(|introduction| NoEtaOver(introduction, tag)));
        bugs.extend([App, Fst, Snd, J].map(|head| DroppedOver(tag, head)));
    }
    for tag in [Pi, Lam, App, Sigma, Pair, Fst, Snd, Id, Refl, J] {
        bugs.extend([0, 1].map(|side| EqualsAnything(tag, side)));
    }
    bugs
}
