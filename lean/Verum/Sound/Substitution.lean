import Verum.Syntax

/-!
Simultaneous substitution, which generalises `shift` and `inst`. Its laws need no index arithmetic.
-/

namespace Verum

def cons (head : α) (tail : Nat → α) : Nat → α
  | 0 => head
  | i + 1 => tail i

@[simp] theorem cons_zero : cons a f 0 = a := rfl
@[simp] theorem cons_succ : cons a f (i + 1) = f i := rfl

theorem cons_ext {f g : Nat → α} (zero : f 0 = g 0) (succ : ∀ i, f (i + 1) = g (i + 1)) : f = g :=
  funext fun | 0 => zero | i + 1 => succ i

namespace Term

/-- Lifts the renaming `r` under one binder. -/
def lift (r : Nat → Nat) : Nat → Nat := cons 0 fun i => r i + 1

def rename (r : Nat → Nat) : Term → Term
  | var i => var (r i)
  | univ l => univ l
  | pi A B => pi (A.rename r) (B.rename (lift r))
  | lam A b => lam (A.rename r) (b.rename (lift r))
  | app f a => app (f.rename r) (a.rename r)
  | sigma A B => sigma (A.rename r) (B.rename (lift r))
  | pair a b => pair (a.rename r) (b.rename r)
  | fst p => fst (p.rename r)
  | snd p => snd (p.rename r)
  | id A a b => id (A.rename r) (a.rename r) (b.rename r)
  | refl a => refl (a.rename r)
  | j m d p => j (m.rename r) (d.rename r) (p.rename r)

/-- Lifts the substitution `σ` under one binder. -/
def up (σ : Nat → Term) : Nat → Term := cons (var 0) fun i => (σ i).rename (· + 1)

def subst (σ : Nat → Term) : Term → Term
  | var i => σ i
  | univ l => univ l
  | pi A B => pi (A.subst σ) (B.subst (up σ))
  | lam A b => lam (A.subst σ) (b.subst (up σ))
  | app f a => app (f.subst σ) (a.subst σ)
  | sigma A B => sigma (A.subst σ) (B.subst (up σ))
  | pair a b => pair (a.subst σ) (b.subst σ)
  | fst p => fst (p.subst σ)
  | snd p => snd (p.subst σ)
  | id A a b => id (A.subst σ) (a.subst σ) (b.subst σ)
  | refl a => refl (a.subst σ)
  | j m d p => j (m.subst σ) (d.subst σ) (p.subst σ)

theorem rename_eq_subst (t : Term) : t.rename r = t.subst fun i => var (r i) := by
  have hup r : up (fun i => var (r i)) = fun i => var (lift r i) := cons_ext rfl fun _ => rfl
  induction t generalizing r <;> simp only [rename, subst, *]

theorem subst_var (t : Term) : t.subst var = t := by
  have hup : up var = var := cons_ext rfl fun _ => rfl
  induction t <;> simp only [subst, *]

theorem subst_rename (t : Term) : (t.rename r).subst σ = t.subst fun i => σ (r i) := by
  have hup σ r : (fun i => up σ (lift r i)) = up fun i => σ (r i) := cons_ext rfl fun _ => rfl
  induction t generalizing r σ <;> simp only [rename, subst, *]

theorem rename_rename (t : Term) : (t.rename r).rename s = t.rename fun i => s (r i) := by
  rw [rename_eq_subst, subst_rename, rename_eq_subst]

theorem rename_subst (t : Term) : (t.subst σ).rename r = t.subst fun i => (σ i).rename r := by
  have hup (σ : Nat → Term) r :
      up (fun i => (σ i).rename r) = fun i => (up σ i).rename (lift r) :=
    cons_ext rfl fun _ => by simp only [up, lift, cons_succ, rename_rename]
  induction t generalizing r σ <;> simp only [rename, subst, *]

theorem subst_subst (t : Term) : (t.subst σ).subst τ = t.subst fun i => (σ i).subst τ := by
  have hup (σ : Nat → Term) τ : up (fun i => (σ i).subst τ) = fun i => (up σ i).subst (up τ) :=
    cons_ext rfl fun _ => by simp only [up, cons_succ, subst_rename, rename_subst]
  induction t generalizing σ τ <;> simp only [subst, *]

theorem mapVars_eq_subst (t : Term) (hup : ∀ d, f (d + 1) = up (f d)) :
    t.mapVars f d = t.subst (f d) := by
  induction t generalizing d <;> simp only [mapVars, subst, *]

theorem shift_eq (t : Term) : t.shift n = t.rename (· + n) := by
  rw [shift, rename_eq_subst]
  split
  next hn => subst hn; exact (subst_var t).symm
  next =>
    refine mapVars_eq_subst t fun d => cons_ext rfl fun i => ?_
    simp only [up, cons_succ, rename, Nat.add_lt_add_iff_right]
    congr 1; split <;> omega

theorem shift_shift (t : Term) : (t.shift m).shift n = t.shift (m + n) := by
  simp only [shift_eq, rename_rename, Nat.add_assoc]

theorem inst_eq (b a : Term) : b.inst a = b.subst (cons a var) := by
  rw [inst, mapVars_eq_subst]
  · congr 1; exact cons_ext rfl fun _ => rfl
  · refine fun d => cons_ext rfl fun i => ?_
    simp only [up, cons_succ, Nat.add_right_cancel_iff, Nat.add_lt_add_iff_right]
    split
    · rw [← shift_eq, shift_shift]
    · simp only [rename]; congr 1; split <;> omega

theorem up_succ : up σ (i + 1) = (σ i).shift 1 := (shift_eq _).symm

theorem subst_shift (t : Term) : (t.shift 1).subst (up σ) = (t.subst σ).shift 1 := by
  simp only [shift_eq, subst_rename, rename_subst, up, cons_succ]

theorem inst_shift (t : Term) : (t.shift 1).inst a = t := by
  rw [shift_eq, inst_eq, subst_rename]; exact subst_var t

theorem subst_inst (b : Term) : (b.inst a).subst σ = (b.subst (up σ)).inst (a.subst σ) := by
  simp only [inst_eq, subst_subst]
  congr 1
  exact cons_ext rfl fun i => by rw [up_succ, ← inst_eq, inst_shift]; rfl

/-- Instantiating the body of a shifted `λ` with variable 0 gives the original body. -/
theorem inst_fresh (b : Term) : (b.rename (lift (· + 1))).inst (var 0) = b := by
  rw [inst_eq, subst_rename]
  refine .trans ?_ (subst_var b)
  congr 1; exact cons_ext rfl fun _ => rfl

end Verum.Term
