import Verum.Check.Level

/-!
Soundness and completeness of `Level.equiv`.
-/

namespace Verum.Level

theorem eval_max : (max k l).eval ρ = Max.max (k.eval ρ) (l.eval ρ) := rfl

theorem offsetBound_max : (max k l).offsetBound u = Max.max (k.offsetBound u) (l.offsetBound u) :=
  rfl

theorem le_eval (l : Level) (ρ) :
    l.evalAtZero ≤ l.eval ρ ∧ ∀ u, l.offsetBound u = 0 ∨ ρ u + l.offsetBound u ≤ l.eval ρ + 1 := by
  unfold evalAtZero
  induction l with
  | const m => simp [eval, offsetBound]
  | var v => exact ⟨Nat.zero_le _, fun u => by by_cases h : v = u <;> simp [eval, offsetBound, h]⟩
  | succ l ih =>
    refine ⟨Nat.succ_le_succ ih.1, fun u => ?_⟩
    have := ih.2 u
    simp only [eval, offsetBound]; split <;> omega
  | max k l ihk ihl =>
    simp only [eval_max, offsetBound_max]
    exact ⟨by omega, fun u => by have := ihk.2 u; have := ihl.2 u; omega⟩

/-- One of the lower bounds in `le_eval` is attained. -/
theorem eval_le (l : Level) (ρ) :
    l.eval ρ ≤ l.evalAtZero ∨ ∃ u, l.offsetBound u ≠ 0 ∧ l.eval ρ + 1 ≤ ρ u + l.offsetBound u := by
  unfold evalAtZero
  induction l with
  | const m => exact .inl (Nat.le_refl _)
  | var v => exact .inr ⟨v, by simp [eval, offsetBound]⟩
  | succ l ih =>
    refine ih.imp Nat.succ_le_succ fun ⟨u, h⟩ => ⟨u, ?_⟩
    simp only [eval, offsetBound]; split <;> omega
  | max k l ihk ihl =>
    simp only [eval_max, offsetBound_max]
    rcases Nat.le_total (k.eval ρ) (l.eval ρ) with h | h
    · exact ihl.imp (by omega) fun ⟨u, _⟩ => ⟨u, by omega⟩
    · exact ihk.imp (by omega) fun ⟨u, _⟩ => ⟨u, by omega⟩

theorem eval_le_eval {k l : Level} (hzero : k.evalAtZero = l.evalAtZero)
    (hoffset : ∀ u, k.offsetBound u = l.offsetBound u) (ρ) : k.eval ρ ≤ l.eval ρ := by
  have ⟨_, hle⟩ := l.le_eval ρ
  rcases k.eval_le ρ with _ | ⟨u, _⟩
  · omega
  · have := hle u; have := hoffset u; omega

/-- If `ρ u` is large and `ρ` is zero elsewhere, the offset of `u` determines the value. -/
theorem offsetBound_le_offsetBound {k l : Level} (heq : ∀ ρ, k.eval ρ = l.eval ρ) (u) :
    k.offsetBound u ≤ l.offsetBound u := by
  let ρ v := if v = u then l.evalAtZero + 1 else 0
  have hρu : ρ u = l.evalAtZero + 1 := if_pos rfl
  have hle := (k.le_eval ρ).2 u
  rw [heq] at hle
  rcases l.eval_le ρ with _ | ⟨v, _, hattained⟩
  · omega
  · by_cases hvu : v = u
    · subst hvu; omega
    · have : ρ v = 0 := if_neg hvu
      have : l.offsetBound v = 0 ∨ 0 + l.offsetBound v ≤ l.evalAtZero + 1 :=
        (l.le_eval fun _ => 0).2 v
      omega

theorem mem_collectVars (l : Level) : u ∈ l.collectVars acc ↔ l.offsetBound u ≠ 0 ∨ u ∈ acc := by
  induction l generalizing acc with
  | const m => simp [collectVars, offsetBound]
  | var v => simp [collectVars, offsetBound, eq_comm (a := u)]
  | succ l ih => simp [collectVars, offsetBound, ih]
  | max k l ihk ihl =>
    simp only [collectVars, offsetBound_max, ihk, ihl, ← or_assoc]
    exact or_congr_left (by omega)

theorem mem_distinctVars {l : Level} (hoccurs : l.offsetBound u ≠ 0) : u ∈ l.distinctVars := by
  have hsorted : u ∈ (l.collectVars []).mergeSort :=
    List.mem_mergeSort.2 (l.mem_collectVars.2 (.inl hoccurs))
  unfold distinctVars
  generalize (l.collectVars []).mergeSort = names at hsorted
  induction names with
  | nil => exact hsorted
  | cons v names ih =>
    rw [List.foldr_cons]
    rcases List.mem_cons.1 hsorted with rfl | htail <;> split
    next hhead => exact List.mem_of_head? hhead
    next => exact .head _
    next => exact ih htail
    next => exact .tail _ (ih htail)

end Level

theorem Sound.level_equality (k l : Level) : k.equiv l = true ↔ ∀ ρ, k.eval ρ = l.eval ρ := by
  simp only [Level.equiv, Bool.and_eq_true, beq_iff_eq, List.all_eq_true]
  constructor
  · intro ⟨hzero, hvars⟩ ρ
    have hoffset u : k.offsetBound u = l.offsetBound u := by
      by_cases habsent : (k.max l).offsetBound u = 0
      · rw [Level.offsetBound_max] at habsent; omega
      · exact hvars u (Level.mem_distinctVars habsent)
    exact Nat.le_antisymm (Level.eval_le_eval hzero hoffset ρ)
      (Level.eval_le_eval hzero.symm (fun u => (hoffset u).symm) ρ)
  · exact fun heq => ⟨heq _, fun u _ => Nat.le_antisymm (Level.offsetBound_le_offsetBound heq u)
      (Level.offsetBound_le_offsetBound (fun ρ => (heq ρ).symm) u)⟩

end Verum
