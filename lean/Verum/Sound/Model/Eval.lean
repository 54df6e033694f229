import Verum.Sound.Model.Continuous
import Verum.Sound.Substitution
import Verum.Spec

/-!
The denotation of a term in the domain. Convertible terms have the same denotation.
-/

namespace Verum.Model

/-! A type is encoded as a tagged tuple, so type constructors are injective and distinct. A type
family is encoded as a function. -/

@[simp] def univCode (n : Nat) : D := .pair (.numeral 0) (.numeral n)
@[simp] def piCode (A B : D) : D := .pair (.numeral 1) (.pair A B)
@[simp] def sigmaCode (A B : D) : D := .pair (.numeral 2) (.pair A B)
@[simp] def idCode (A a b : D) : D := .pair (.numeral 3) (.pair A (.pair a b))
/-- An empty type, which no term denotes. -/
@[simp] def emptyCode : D := .pair (.numeral 4) (.numeral 0)

/-- Binder types and identity proofs are erased, and transport is the identity function. -/
def eval (ρ : String → Nat) (env : Nat → D) : Term → D
  | .var i => env i
  | .univ l => univCode (l.eval ρ)
  | .pi A B => piCode (eval ρ env A) (.lam fun x => eval ρ (cons x env) B)
  | .lam _ b => .lam fun x => eval ρ (cons x env) b
  | .app f a => .app (eval ρ env f) (eval ρ env a)
  | .sigma A B => sigmaCode (eval ρ env A) (.lam fun x => eval ρ (cons x env) B)
  | .pair a b => .pair (eval ρ env a) (eval ρ env b)
  | .fst p => .fst (eval ρ env p)
  | .snd p => .snd (eval ρ env p)
  | .id A a b => idCode (eval ρ env A) (eval ρ env a) (eval ρ env b)
  | .refl _ => .numeral 0
  | .j _ d _ => eval ρ env d

def ContinuousIn (ρ : String → Nat) (t : Term) : Prop :=
  ∀ env : D → Nat → D, (∀ i, Continuous (env · i)) → Continuous fun x => eval ρ (env x) t

theorem ContinuousIn.body (h : ContinuousIn ρ b) (env) :
    Continuous fun x => eval ρ (cons x env) b :=
  h _ fun | 0 => .id | _ + 1 => .const

theorem ContinuousIn.lam (h : ContinuousIn ρ b) {env : D → Nat → D}
    (henv : ∀ i, Continuous (env · i)) :
    Continuous fun x => .lam fun z => eval ρ (cons z (env x)) b :=
  Continuous.lam (fun _ => h _ fun | 0 => .const | i + 1 => henv i) fun _ => h.body _

theorem eval_continuous (t : Term) : ContinuousIn ρ t := by
  induction t <;> intro env henv
  case var i => exact henv i
  case univ | refl => simp only [eval]; exact .const
  case pi A B | sigma A B => exact .pair .const (.pair (A env henv) (B.lam henv))
  case lam b => exact b.lam henv
  case app f a => exact .app (f env henv) (a env henv)
  case pair a b => exact .pair (a env henv) (b env henv)
  case fst p => exact .reindex (p env henv)
  case snd p => exact .reindex (g := (2 * · + 1)) (p env henv)
  case id A a b => exact .pair .const (.pair (A env henv) (.pair (a env henv) (b env henv)))
  case j d _ => exact d env henv

theorem app_lam_eval : D.app (.lam fun x => eval ρ (cons x env) b) x = eval ρ (cons x env) b :=
  ((eval_continuous b).body env).app_lam x

theorem eval_rename (t : Term) : eval ρ env (t.rename r) = eval ρ (fun i => env (r i)) t := by
  have hup (x : D) env r : (fun i => cons x env (Term.lift r i)) = cons x fun i => env (r i) :=
    cons_ext rfl fun _ => rfl
  induction t generalizing env r <;> simp only [Term.rename, eval, *]

theorem eval_subst (t : Term) : eval ρ env (t.subst σ) = eval ρ (fun i => eval ρ env (σ i)) t := by
  have hup x env σ :
      (fun i => eval ρ (cons x env) (Term.up σ i)) = cons x fun i => eval ρ env (σ i) :=
    cons_ext rfl fun _ => eval_rename _
  induction t generalizing env σ <;> simp only [Term.subst, eval, *]

theorem eval_shift (t : Term) : eval ρ (cons x env) (t.shift 1) = eval ρ env t := by
  rw [Term.shift_eq, eval_rename]; rfl

theorem eval_inst (b : Term) : eval ρ env (b.inst a) = eval ρ (cons (eval ρ env a) env) b := by
  rw [Term.inst_eq, eval_subst]
  congr 1; exact cons_ext rfl fun _ => rfl

theorem eval_conv (h : Conv s t) : eval ρ env s = eval ρ env t := by
  induction h generalizing env with
  | level h => exact congrArg univCode (h ρ)
  | beta => rw [eval_inst]; exact app_lam_eval
  | fstBeta => exact D.fst_pair
  | sndBeta => exact D.snd_pair
  | eta => simp only [eval, eval_shift]; exact (D.lam_app _).symm
  | pairEta => exact (D.pair_eta _).symm
  | symm _ h => exact h.symm
  | trans _ _ g h => exact g.trans h
  | _ => simp only [eval, *]

end Verum.Model
