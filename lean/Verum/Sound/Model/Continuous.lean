import Verum.Sound.Model.Domain

/-!
β holds for continuous functions, and every operation of the domain preserves continuity.
-/

namespace Verum.Model

open D

/-- `P` holds in a Scott neighbourhood of `x`: finitely many tokens of `x` imply it. -/
def Eventually (x : D) (P : D → Prop) : Prop :=
  ∃ a, x.ContainsAll a ∧ ∀ y : D, y.ContainsAll a → P y

theorem Eventually.of_forall {P : D → Prop} (h : ∀ y, P y) : Eventually x P :=
  ⟨[], nofun, fun y _ => h y⟩

theorem Eventually.imp {P Q : D → Prop} : Eventually x P → (∀ y, P y → Q y) → Eventually x Q
  | ⟨a, hall, h⟩, f => ⟨a, hall, fun y hy => f y (h y hy)⟩

theorem Eventually.and : Eventually x P → Eventually x Q → Eventually x fun y => P y ∧ Q y
  | ⟨a, ha, p⟩, ⟨b, hb, q⟩ => ⟨a ++ b, List.forall_mem_append.2 ⟨ha, hb⟩, fun y hall =>
    (List.forall_mem_append.1 hall).imp (p y) (q y)⟩

/-- Scott continuity: each token of `F x` depends on finitely many tokens of `x`. -/
structure Continuous (F : D → D) : Prop where
  eventually : ∀ {x t}, (F x).contains t → Eventually x fun y => (F y).contains t

namespace Continuous

theorem app_lam (h : Continuous F) (x : D) : app (lam F) x = F x :=
  ext fun _ => ⟨fun ⟨_, hall, g⟩ => g x hall, h.eventually⟩

theorem eventually_containsAll (h : Continuous F) :
    ∀ {a}, (F x).ContainsAll a → Eventually x fun y => (F y).ContainsAll a
  | [], _ => .of_forall fun _ => nofun
  | _ :: _, hall =>
    have ⟨hhead, htail⟩ := List.forall_mem_cons.1 hall
    ((h.eventually hhead).and (h.eventually_containsAll htail)).imp fun _ => List.forall_mem_cons.2

theorem const : Continuous fun _ => c := ⟨fun h => .of_forall fun _ => h⟩

theorem id : Continuous fun x => x :=
  ⟨fun {_ t} h => ⟨[t], List.forall_mem_singleton.2 h, fun _ hall => hall t (.head _)⟩⟩

theorem app (f : Continuous F) (g : Continuous G) : Continuous fun x => app (F x) (G x) :=
  ⟨fun ⟨a, hall, h⟩ => ((g.eventually_containsAll hall).and (f.eventually h)).imp fun _ hand =>
    ⟨a, hand⟩⟩

theorem lam {F : D → D → D} (houter : ∀ z, Continuous (F · z)) (hinner : ∀ x, Continuous (F x)) :
    Continuous fun x => lam (F x) := by
  refine ⟨fun {x t} h =>
    ((houter _).eventually (h _ (closure_containsAll t.input))).imp fun y hleast z hall => ?_⟩
  have ⟨_, hclosure, himp⟩ := (hinner y).eventually hleast
  exact himp z fun s hmem => hall.closure (hclosure s hmem)

theorem reindex (f : Continuous F) : Continuous fun x => reindex g (F x) :=
  ⟨fun h => f.eventually h⟩

theorem pair (f : Continuous F) (g : Continuous G) : Continuous fun x => pair (F x) (G x) := by
  refine ⟨fun {x t} => ?_⟩
  by_cases heven : t.index % 2 = 0 <;> simp only [D.pair, heven, if_true, if_false]
  · exact f.reindex.eventually
  · exact g.reindex.eventually

end Verum.Model.Continuous
