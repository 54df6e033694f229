import Verum.Replay

/-!
Each step of a replay keeps the clauses satisfiable, and the empty clause is not. A RAT step may
change the valuation, by making its pivot true.
-/

namespace Verum.Replay

def AllSatisfied (valuation : Nat → Prop) (database : Database) : Prop :=
  ∀ clause, some clause ∈ database → Satisfied valuation clause

theorem holds_neg (hne : literal ≠ 0) : Holds valuation (-literal) ↔ ¬Holds valuation literal := by
  by_cases h : valuation literal.natAbs <;> simp [Holds, h] <;> omega

theorem Holds.ne_zero (h : Holds valuation literal) : literal ≠ 0 := by
  rcases h with ⟨_, _⟩ | ⟨_, _⟩ <;> omega

theorem AllSatisfied.lookupClause (h : AllSatisfied valuation database) :
    ∀ {n}, lookupClause database n = some clause → Satisfied valuation clause
  | _ + 1, hlookup => h _ (List.mem_of_getElem? (Option.join_eq_some_iff.1 hlookup))

theorem AllSatisfied.deleteClauses (h : AllSatisfied valuation database)
    (hdelete : deleteClauses database clauseIds = some rest) : AllSatisfied valuation rest := by
  fun_induction Replay.deleteClauses database clauseIds
  next => cases hdelete; exact h
  next ih =>
    exact ih (fun c hmem => h c ((List.mem_or_eq_of_mem_set hmem).resolve_right nofun)) hdelete
  next => cases hdelete

theorem AllSatisfied.append (h : AllSatisfied valuation database)
    (hclause : Satisfied valuation clause) : AllSatisfied valuation (database ++ [some clause]) :=
  fun other hmem => (List.mem_append.1 hmem).elim (h other) (by simp_all)

/-- What a propagation says of a valuation that agrees with its initial assignment. -/
def Propagation.Admits (valuation : Nat → Prop) : Propagation → Prop
  | .conflict => False
  | .exhausted falsified => ¬Satisfied valuation falsified
  | .invalid => True

theorem propagateUnits_sound (h : AllSatisfied valuation database)
    (hunsat : ¬Satisfied valuation falsified) :
    (propagateUnits database falsified hints).Admits valuation := by
  induction hints generalizing falsified with
  | nil => exact hunsat
  | cons hint hints ih =>
    unfold propagateUnits
    cases hlookup : lookupClause database hint with
    | none => trivial
    | some clause =>
      have ⟨literal, hmem, hholds⟩ := h.lookupClause hlookup
      have hremaining : literal ∈ clause.filter (· ∉ falsified) :=
        List.mem_filter.2 ⟨hmem, decide_eq_true fun hmem => hunsat ⟨literal, hmem, hholds⟩⟩
      rw [Option.map_some]
      generalize clause.filter (· ∉ falsified) = remaining at hremaining
      match remaining, hremaining with
      | unit :: others, hremaining =>
        dsimp only
        split
        next hunit =>
          simp only [List.all_eq_true, beq_iff_eq] at hunit
          obtain rfl : literal = unit := (List.mem_cons.1 hremaining).elim id (hunit _)
          refine ih fun ⟨other, hmem, hother⟩ => ?_
          rcases List.mem_cons.1 hmem with rfl | hmem
          · exact (holds_neg hholds.ne_zero).1 hother hholds
          · exact hunsat ⟨other, hmem, hother⟩
        next => trivial

theorem refuteClause_sound (h : AllSatisfied valuation database)
    (hunsat : ¬Satisfied valuation clause) :
    (refuteClause database clause hints).Admits valuation := by
  unfold refuteClause
  split
  next htautology =>
    simp only [List.any_eq_true, Bool.and_eq_true, decide_eq_true_eq] at htautology
    have ⟨literal, hmem, hpos, hneg⟩ := htautology
    exact hunsat ⟨_, hneg, (holds_neg (by omega)).2 fun hholds => hunsat ⟨_, hmem, hholds⟩⟩
  next => exact propagateUnits_sound h hunsat

theorem checkRup_sound (h : AllSatisfied valuation database)
    (hrup : checkRup database clause hints = true) : Satisfied valuation clause :=
  Classical.byContradiction fun hunsat => by
    have hadmits := refuteClause_sound (hints := hints) h hunsat
    rwa [of_decide_eq_true hrup] at hadmits

/-- `valuation`, except that `pivot` is true. -/
def assignTrue (valuation : Nat → Prop) (pivot : Int) (atom : Nat) : Prop :=
  if atom = pivot.natAbs then 0 < pivot else valuation atom

theorem holds_assignTrue (hne : pivot ≠ 0) : Holds (assignTrue valuation pivot) pivot := by
  simp only [Holds, assignTrue, if_true]; omega

theorem Holds.assignTrue (h : Holds valuation literal) (hne : literal ≠ -pivot) :
    Holds (assignTrue valuation pivot) literal := by
  by_cases hatom : literal.natAbs = pivot.natAbs
  · obtain rfl : literal = pivot := by omega
    exact holds_assignTrue h.ne_zero
  · simpa only [Holds, Replay.assignTrue, if_neg hatom] using h

theorem exists_mem_findClauseIds (hmem : some clause ∈ database) (hliteral : literal ∈ clause) :
    ∃ id ∈ findClauseIds database literal, lookupClause database id = some clause := by
  have ⟨index, hlt, hget⟩ := List.getElem_of_mem hmem
  have hlookup : lookupClause database (index + 1) = some clause := by
    simp [lookupClause, hlt, hget]
  refine ⟨_, List.mem_filter.2 ⟨List.mem_range'_1.2 (by omega), ?_⟩, hlookup⟩
  simp [hlookup, hliteral]

/-- If `valuation` falsifies a RAT step's clause, it satisfies each clause by a literal other than
the negated pivot. -/
theorem checkRat_sound (h : AllSatisfied valuation database)
    (hunsat : ¬Satisfied valuation (pivot :: rest))
    (hrat : checkRat database (pivot :: rest) hints candidates = true) :
    AllSatisfied (assignTrue valuation pivot) database := by
  intro clause hclause
  by_cases hnegated : -pivot ∈ clause
  case neg =>
    have ⟨literal, hmem, hholds⟩ := h clause hclause
    exact ⟨literal, hmem, hholds.assignTrue fun heq => hnegated (heq ▸ hmem)⟩
  have hadmits := refuteClause_sound (hints := hints) h hunsat
  unfold checkRat at hrat
  generalize refuteClause database (pivot :: rest) hints = result at hadmits hrat
  match result, hadmits, hrat with
  | .exhausted falsified, hadmits, hrat =>
    simp only [Bool.and_eq_true, decide_eq_true_eq, List.all_eq_true] at hrat
    have ⟨id, hid, hlookup⟩ := exists_mem_findClauseIds hclause hnegated
    obtain ⟨candidate, hcandidate, rfl⟩ := List.mem_map.1 (hrat.1 ▸ hid)
    have hrup := hrat.2 candidate hcandidate
    rw [hlookup, Option.any_some] at hrup
    have ⟨literal, hmem, hholds⟩ := checkRup_sound h hrup
    have ⟨hmem, hne⟩ := List.mem_filter.1 <|
      (List.mem_append.1 hmem).resolve_right fun hmem => hadmits ⟨literal, hmem, hholds⟩
    exact ⟨literal, hmem, hholds.assignTrue (of_decide_eq_true hne)⟩

def Satisfiable (database : Database) : Prop := ∃ valuation, AllSatisfied valuation database

theorem Satisfiable.append_rat (h : Satisfiable database)
    (hrange : literalsInRange atomCount clause = true)
    (hrat : checkRat database clause hints candidates = true) :
    Satisfiable (database ++ [some clause]) := by
  have ⟨valuation, h⟩ := h
  by_cases hsat : Satisfied valuation clause
  · exact ⟨_, h.append hsat⟩
  match clause with
  | [] => simp [checkRat] at hrat
  | pivot :: _ =>
    have hne := bne_iff_ne.1 (Bool.and_eq_true_iff.1 (List.all_eq_true.1 hrange _ (.head _))).1
    exact ⟨_, (checkRat_sound h hsat hrat).append ⟨pivot, .head _, holds_assignTrue hne⟩⟩

theorem not_satisfiable (hempty : clause.isEmpty = true) :
    ¬Satisfiable (database ++ [some clause]) := fun ⟨_, h⟩ => by
  have ⟨_, hmem, _⟩ := h clause (by simp)
  rw [List.isEmpty_iff.1 hempty] at hmem
  cases hmem

theorem runSteps_sound (h : Satisfiable database)
    (hok : runSteps atomCount database refuted steps = true) : refuted = true := by
  fun_induction runSteps atomCount database refuted steps
  next => exact hok
  next hdelete ih => exact ih (h.imp fun _ h => h.deleteClauses hdelete) hok
  next => cases hok
  next ih =>
    simp only [Bool.and_eq_true] at hok
    have hsat : Satisfiable _ := h.imp fun _ h => h.append (checkRup_sound h hok.1.2)
    exact absurd hsat (not_satisfiable (ih hsat hok.2))
  next ih =>
    simp only [Bool.and_eq_true] at hok
    have hsat := h.append_rat hok.1.1 hok.1.2
    exact absurd hsat (not_satisfiable (ih hsat hok.2))

example : accepts 2 [[1, 2], [-1, 2], [-2]]
    [.derive [2] [1, 2], .delete [1, 2], .derive [] [4, 3]] := by decide

example : !accepts 2 [[1, 2], [-1, 2], [-2]]
    [.derive [2] [1, 2], .delete [3], .derive [] [4, 3]] := by decide

example : accepts 2 [[1], [-1]]
    [.rat [2] [] [], .rat [-2] [] [(3, [1, 2])], .derive [] [3, 4]] := by decide

example : !accepts 1 [[1]] [.rat [-1] [] [], .derive [] [1, 2]] := by decide

example : !accepts 1 [[1]] [.rat [-1] [] [(1, [1])], .derive [] [1, 2]] := by decide

end Replay

/-- If a replay is accepted, no valuation of the atoms satisfies all its input clauses. -/
theorem Sound.K_SMT_Replay {atomCount : Nat} {inputs : List Replay.Clause}
    {steps : List Replay.Step} (haccepted : Replay.accepts atomCount inputs steps = true)
    (valuation : Nat → Prop) :
    ¬∀ clause ∈ inputs, Replay.Satisfied valuation clause := fun hall =>
  Bool.false_ne_true <| Replay.runSteps_sound
    ⟨valuation, fun clause hmem => hall clause (by simpa using hmem)⟩
    (Bool.and_eq_true_iff.1 haccepted).2

end Verum
