/-!
A domain `D` that is isomorphic both to its own continuous functions and to `D × D`.

Untyped βη with η for pairs is not confluent, so normal forms cannot show that two terms are *not*
convertible. A model can. This one is an information system: an element is a set of tokens that is
closed under entailment.
-/

namespace Verum.Model

/-- A finite observation. `f` contains `arrow a t` if `f x` contains `t` for every `x` that contains
all of `a`. `f` contains `base n` exactly if all its applications do. -/
inductive Token where
  | base (n : Nat)
  | arrow (input : List Token) (output : Token)

namespace Token

def input : Token → List Token
  | base _ => []
  | arrow a _ => a

def output : Token → Token
  | base n => base n
  | arrow _ t => t

def index : Token → Nat
  | base n => n
  | arrow _ t => t.index

def withIndex (n : Nat) : Token → Token
  | base _ => base n
  | arrow a t => arrow a (t.withIndex n)

@[simp] theorem index_withIndex : ∀ t : Token, (t.withIndex n).index = n
  | base _ => rfl
  | arrow _ t => index_withIndex t

@[simp] theorem withIndex_withIndex : ∀ t : Token, (t.withIndex m).withIndex n = t.withIndex n
  | base _ => rfl
  | arrow a t => congrArg (arrow a) (withIndex_withIndex t)

@[simp] theorem withIndex_index : ∀ t : Token, t.withIndex t.index = t
  | base _ => rfl
  | arrow a t => congrArg (arrow a) (withIndex_index t)

end Token

/-- `Entails s t`: every element that contains `s` contains `t`. -/
inductive Entails : Token → Token → Prop
  | refl : Entails t t
  | trans : Entails r s → Entails s t → Entails r t
  | expand : Entails (.base n) (.arrow [] (.base n))
  | contract : Entails (.arrow [] (.base n)) (.base n)
  | arrow {a b : List Token} (witness : Token → Token) : (∀ x ∈ a, witness x ∈ b) →
      (∀ x ∈ a, Entails (witness x) x) → Entails s t → Entails (.arrow a s) (.arrow b t)

theorem Entails.index (h : Entails s t) : s.index = t.index := by
  induction h with
  | trans _ _ g h => exact g.trans h
  | arrow _ _ _ _ _ h => exact h
  | _ => rfl

theorem Entails.withIndex (h : Entails s t) (n) : Entails (s.withIndex n) (t.withIndex n) := by
  induction h with
  | refl => exact .refl
  | trans _ _ g h => exact g.trans h
  | expand => exact .expand
  | contract => exact .contract
  | arrow witness hmem hinputs _ _ h => exact .arrow witness hmem hinputs h

structure D where
  contains : Token → Prop
  closed : Entails s t → contains s → contains t

namespace D

theorem ext {x y : D} (h : ∀ t, x.contains t ↔ y.contains t) : x = y := by
  cases x; cases y; congr; exact funext fun t => propext (h t)

def ContainsAll (x : D) (a : List Token) : Prop := ∀ t ∈ a, x.contains t

/-- The least element that contains all of `a`. -/
def closure (a : List Token) : D :=
  ⟨fun t => ∃ s ∈ a, Entails s t, fun h ⟨s, hmem, g⟩ => ⟨s, hmem, g.trans h⟩⟩

theorem closure_containsAll (a : List Token) : (closure a).ContainsAll a :=
  fun t hmem => ⟨t, hmem, .refl⟩

theorem ContainsAll.closure {x : D} (h : x.ContainsAll a) : (closure a).contains t → x.contains t :=
  fun ⟨s, hmem, g⟩ => x.closed g (h s hmem)

theorem entails_input_output (h : Entails s t) :
    Entails s.output t.output ∧ ∀ x : D, x.ContainsAll t.input → x.ContainsAll s.input := by
  induction h with
  | trans _ _ g h => exact ⟨g.1.trans h.1, fun x hall => g.2 x (h.2 x hall)⟩
  | arrow _ hmem hinputs houtput =>
    exact ⟨houtput, fun x hall r hr => x.closed (hinputs r hr) (hall _ (hmem r hr))⟩
  | _ => exact ⟨.refl, fun _ hall => hall⟩

theorem contains_arrow (x : D) : ∀ t : Token, x.contains (.arrow t.input t.output) ↔ x.contains t
  | .base _ => ⟨x.closed .contract, x.closed .expand⟩
  | .arrow .. => .rfl

def app (f x : D) : D where
  contains t := ∃ a, x.ContainsAll a ∧ f.contains (.arrow a t)
  closed := fun h ⟨a, hall, g⟩ =>
    ⟨a, hall, f.closed (.arrow id (fun _ m => m) (fun _ _ => .refl) h) g⟩

def lam (F : D → D) : D where
  contains t := ∀ x : D, x.ContainsAll t.input → (F x).contains t.output
  closed h g x hall :=
    (F x).closed (entails_input_output h).1 (g x ((entails_input_output h).2 x hall))

theorem lam_app (f : D) : lam (app f) = f := by
  refine ext fun t => ⟨fun h => ?_, fun h x hall => ⟨t.input, hall, (f.contains_arrow t).2 h⟩⟩
  have ⟨a, hall, g⟩ := h _ (closure_containsAll t.input)
  have hexists x : ∃ s, x ∈ a → s ∈ t.input ∧ Entails s x :=
    (Classical.em (x ∈ a)).elim (fun hmem => (hall x hmem).imp fun _ h _ => h)
      fun hnot => ⟨x, hnot.elim⟩
  have ⟨witness, hwitness⟩ := Classical.axiomOfChoice hexists
  exact (f.contains_arrow t).1 <|
    f.closed (.arrow witness (fun x m => (hwitness x m).1) (fun x m => (hwitness x m).2) .refl) g

/-- The element that has a token at index `n` if `x` has it at index `g n`. -/
def reindex (g : Nat → Nat) (x : D) : D where
  contains t := x.contains (t.withIndex (g t.index))
  closed h := h.index ▸ x.closed (h.withIndex _)

def fst : D → D := reindex (2 * ·)

def snd : D → D := reindex (2 * · + 1)

/-- Interleaves the components: `x` has the even indices, and `y` the odd ones. -/
def pair (x y : D) : D where
  contains t := (reindex (· / 2) (if t.index % 2 = 0 then x else y)).contains t
  closed h := h.index ▸ (reindex _ _).closed h

@[simp] theorem fst_pair : fst (pair x y) = x := ext fun t => by simp [fst, pair, reindex]

@[simp] theorem snd_pair : snd (pair x y) = y := ext fun t => by
  simp [snd, pair, reindex, show (2 * t.index + 1) / 2 = t.index by omega]

theorem pair_eta (p : D) : pair (fst p) (snd p) = p := ext fun t => by
  by_cases heven : t.index % 2 = 0
  · simp [fst, pair, reindex, heven, show 2 * (t.index / 2) = t.index by omega]
  · simp [snd, pair, reindex, heven, show 2 * (t.index / 2) + 1 = t.index by omega]

@[simp] theorem pair_inj : pair x y = pair x' y' ↔ x = x' ∧ y = y' :=
  ⟨fun h => ⟨by simpa using congrArg fst h, by simpa using congrArg snd h⟩,
    fun ⟨g, h⟩ => g ▸ h ▸ rfl⟩

def numeral (n : Nat) : D := ⟨(·.index = n), fun h g => h.index ▸ g⟩

@[simp] theorem numeral_inj : numeral m = numeral n ↔ m = n :=
  ⟨fun h => (h ▸ rfl : (numeral n).contains (.base m)), congrArg _⟩

end Verum.Model.D
