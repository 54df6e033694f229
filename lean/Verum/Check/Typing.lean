import Verum.Check.Conversion

/-!
The judgements of the calculus: one function for each row of its table. In each, `c` is the
checker with one unit less fuel.
-/

namespace Verum.Check

structure Checker where
  whnf : Term → M Term
  isDefEq : Term → Term → M Bool
  inferType : Ctx → Term → M Term
  /-- `t ⇐ T`, as a premise of the given rule, which is reported on a type mismatch. -/
  checkType : Rule → Ctx → Term → Term → M Unit

namespace Checker

/-- `t ⇒↠ T`. -/
def inferWhnf (c : Checker) (Γ : Ctx) (t : Term) : M Term := do
  c.whnf (← c.inferType Γ t)

/-- `A ⇒↠ U l`. -/
def inferSortLevel (c : Checker) (rule : Rule) (Γ : Ctx) (A : Term) : M Level := do
  match ← c.inferWhnf Γ A with
  | .univ l => return l
  | _ => throwReject rule "expected a type"

/-- `s ≡ t`. -/
def expectDefEq (c : Checker) (s t : Term) (rule : Rule) (reason : String) : M Unit := do
  checkPremise (← c.isDefEq s t) rule reason

end Checker

/-- K-Var: from entry `i` of `Γ`, of type `A`, conclude `#i ⇒ A` shifted by `i + 1`. -/
def inferVar (Γ : Ctx) (i : Nat) : M Term :=
  match Γ[i]? with
  | some A => do
    -- Traversing a context entry takes about an eighth of the time of allocating a node.
    consumeBudget (i / 8)
    shift A (i + 1)
  | none => throwReject .var s!"variable {i} is out of scope in a context of length {Γ.length}"

/-- K-Universe: `U l ⇒ U (succ l)`, unless `l` is closed and at least 2³²−1. -/
def inferUniv (l : Level) : M Term := do
  checkPremise (l.hasVar || l.evalAtZero < 2 ^ 32 - 1) .univ
    "UniverseOverflow: this universe has no type"
  return .univ l.succ

/-- K-Pi-Form: from `A ⇒↠ U k` and `Γ, A ⊢ B ⇒↠ U l`, conclude `Π A. B ⇒ U (max k l)`. -/
def inferPi (c : Checker) (Γ : Ctx) (A B : Term) : M Term := do
  let k ← c.inferSortLevel .piForm Γ A
  let l ← c.inferSortLevel .piForm (A :: Γ) B
  return .univ (k.max l)

/-- K-Pi-Intro: from `A ⇒↠ U k` and `Γ, A ⊢ b ⇒ B`, conclude `λ A. b ⇒ Π A. B`. -/
def inferLam (c : Checker) (Γ : Ctx) (A b : Term) : M Term := do
  let _ ← c.inferSortLevel .piIntro Γ A
  return .pi A (← c.inferType (A :: Γ) b)

/-- K-Pi-Intro: from `A ⇒↠ U k`, `A ≡ D` and `Γ, A ⊢ b ⇐ B`, conclude `λ A. b ⇐ Π D. B`. -/
def checkLam (c : Checker) (Γ : Ctx) (A b D B : Term) : M Unit := do
  let _ ← c.inferSortLevel .piIntro Γ A
  c.expectDefEq A D .piIntro "the binder type is not the expected domain"
  c.checkType .piIntro (A :: Γ) b B

/-- K-App: from `f ⇒↠ Π A. B` and `a ⇐ A`, conclude `f a ⇒ B[a]`. -/
def inferApp (c : Checker) (Γ : Ctx) (f a : Term) : M Term := do
  match ← c.inferWhnf Γ f with
  | .pi A B =>
    c.checkType .app Γ a A
    instantiate B a
  | _ => throwReject .app "expected a function"

/-- K-Sigma-Form: from `A ⇒↠ U k` and `Γ, A ⊢ B ⇒↠ U l`, conclude `Σ A. B ⇒ U (max k l)`. -/
def inferSigma (c : Checker) (Γ : Ctx) (A B : Term) : M Term := do
  let k ← c.inferSortLevel .sigmaForm Γ A
  let l ← c.inferSortLevel .sigmaForm (A :: Γ) B
  return .univ (k.max l)

/-- K-Pair: from `a ⇒ A` and `b ⇒ B`, conclude `(a, b) ⇒ Σ A. B`, with `B` shifted by 1. -/
def inferPair (c : Checker) (Γ : Ctx) (a b : Term) : M Term := do
  let A ← c.inferType Γ a
  let B ← c.inferType Γ b
  return .sigma A (← shift B 1)

/-- K-Pair: from `a ⇐ A` and `b ⇐ B[a]`, conclude `(a, b) ⇐ Σ A. B`. -/
def checkPair (c : Checker) (Γ : Ctx) (a b A B : Term) : M Unit := do
  c.checkType .pair Γ a A
  c.checkType .pair Γ b (← instantiate B a)

/-- K-Fst: from `p ⇒↠ Σ A. B`, conclude `fst p ⇒ A`. -/
def inferFst (c : Checker) (Γ : Ctx) (p : Term) : M Term := do
  match ← c.inferWhnf Γ p with
  | .sigma A _ => return A
  | _ => throwReject .fst "expected a pair"

/-- K-Snd: from `p ⇒↠ Σ A. B`, conclude `snd p ⇒ B[fst p]`. -/
def inferSnd (c : Checker) (Γ : Ctx) (p : Term) : M Term := do
  match ← c.inferWhnf Γ p with
  | .sigma _ B => instantiate B (.fst p)
  | _ => throwReject .snd "expected a pair"

/-- K-Path-Form: from `A ⇒↠ U l`, `a ⇐ A` and `b ⇐ A`, conclude `Id A a b ⇒ U l`. -/
def inferId (c : Checker) (Γ : Ctx) (A a b : Term) : M Term := do
  let l ← c.inferSortLevel .pathForm Γ A
  c.checkType .pathForm Γ a A
  c.checkType .pathForm Γ b A
  return .univ l

/-- K-Refl: from `a ⇒ A`, conclude `refl a ⇒ Id A a a`. -/
def inferRefl (c : Checker) (Γ : Ctx) (a : Term) : M Term := do
  return .id (← c.inferType Γ a) a a

/-- K-Refl: from `a ⇐ A`, `a ≡ x` and `a ≡ y`, conclude `refl a ⇐ Id A x y`. -/
def checkRefl (c : Checker) (Γ : Ctx) (a A x y : Term) : M Unit := do
  c.checkType .refl Γ a A
  c.expectDefEq a x .refl "the term is not the left endpoint"
  c.expectDefEq a y .refl "the term is not the right endpoint"

/-- K-J's motive: `m ⇒↠ Π D. C`, `D ≡ A` and `C ↠ U l`. -/
def checkMotive (c : Checker) (Γ : Ctx) (m A : Term) : M Unit := do
  match ← c.inferWhnf Γ m with
  | .pi D C =>
    c.expectDefEq D A .j "the motive's domain is not the carrier"
    match ← c.whnf C with
    | .univ _ => return
    | _ => throwReject .j "the motive's codomain is not a universe"
  | _ => throwReject .j "the motive is not a function"

/-- K-J: from `p ⇒↠ Id A a b`, a motive `m` over `A` and `d ⇐ m a`, conclude `J m d p ⇒ m b`. -/
def inferJ (c : Checker) (Γ : Ctx) (m d p : Term) : M Term := do
  match ← c.inferWhnf Γ p with
  | .id A a b =>
    checkMotive c Γ m A
    c.checkType .j Γ d (.app m a)
    return .app m b
  | _ => throwReject .j "expected a proof of an identity"

/-- K-NormalForm: from `t ⇒ A` and `A ≡ T`, conclude `t ⇐ T`. -/
def checkInferred (c : Checker) (parentRule : Rule) (Γ : Ctx) (t T : Term) : M Unit := do
  c.expectDefEq (← c.inferType Γ t) T parentRule "the term does not have the expected type"

def inferTypeStep (c : Checker) (Γ : Ctx) : Term → M Term
  | .var i => inferVar Γ i
  | .univ l => inferUniv l
  | .pi A B => inferPi c Γ A B
  | .lam A b => inferLam c Γ A b
  | .app f a => inferApp c Γ f a
  | .sigma A B => inferSigma c Γ A B
  | .pair a b => inferPair c Γ a b
  | .fst p => inferFst c Γ p
  | .snd p => inferSnd c Γ p
  | .id A a b => inferId c Γ A a b
  | .refl a => inferRefl c Γ a
  | .j m d p => inferJ c Γ m d p

def checkTypeStep (c : Checker) (parentRule : Rule) (Γ : Ctx) (t T : Term) : M Unit :=
  if t matches .lam .. | .pair .. | .refl _ then do
    let whnfT ← c.whnf T
    match t, whnfT with
    | .lam A b, .pi D B => checkLam c Γ A b D B
    | .pair a b, .sigma A B => checkPair c Γ a b A B
    | .refl a, .id A x y => checkRefl c Γ a A x y
    | _, _ => checkInferred c parentRule Γ t T
  else checkInferred c parentRule Γ t T

/-- K-Claim: from `T` written `U l` or `T ⇒↠ U l`, and `t ⇐ T`, accept `t : T`. -/
def checkClaim (c : Checker) (t T : Term) : M Unit :=
  match T with
  | .univ _ => c.checkType .normalForm [] t T
  | _ => do
    let _ ← c.inferSortLevel .claim [] T
    c.checkType .normalForm [] t T

def mkChecker : (fuel : Nat) → Checker
  | 0 => ⟨whnf 0, isDefEq 0, fun _ _ => throwOutOfFuel, fun _ _ _ _ => throwOutOfFuel⟩
  | fuel + 1 => {
    whnf := whnf (fuel + 1)
    isDefEq := isDefEq (fuel + 1)
    inferType := fun Γ t => inferTypeStep (mkChecker fuel) Γ t
    checkType := fun parentRule Γ t T => checkTypeStep (mkChecker fuel) parentRule Γ t T }

end Verum.Check
