import Verum.Check.StructuralEq
import Verum.Sound.Ensures

/-!
`isStructurallyEqual` returns `true` only for equal terms.
-/

namespace Verum.Sound

open Check

theorem matchLevels_sound (h : 0 < matchLevels k l remaining) : k = l ∧ 0 < remaining := by
  fun_induction matchLevels k l remaining <;> first
    | (exfalso; omega)
    | exact ⟨rfl, Int.not_le.1 ‹_›⟩
    | (rename_i a b; refine ⟨?_, Int.not_le.1 ‹_›⟩; rw [(b h).1, (a (b h).2).1]; done)
    | (rename_i a; refine ⟨?_, Int.not_le.1 ‹_›⟩; rw [(a h).1]; done)

theorem matchTerms_sound (h : 0 < matchTerms s t remaining) : s = t ∧ 0 < remaining := by
  fun_induction matchTerms s t remaining <;> first
    | (exfalso; omega)
    | exact ⟨rfl, Int.not_le.1 ‹_›⟩
    | exact (matchLevels_sound h).imp_left (congrArg _)
    | (rename_i a b c
       refine ⟨?_, Int.not_le.1 ‹_›⟩; rw [(c h).1, (b (c h).2).1, (a (b (c h).2).2).1]; done)
    | (rename_i a b; refine ⟨?_, Int.not_le.1 ‹_›⟩; rw [(b h).1, (a (b h).2).1]; done)
    | (rename_i a; refine ⟨?_, Int.not_le.1 ‹_›⟩; rw [(a h).1]; done)

theorem isStructurallyEqual_sound :
    Ensures (isStructurallyEqual nodeLimit s t) fun result => result = true → s = t :=
  .bind_right fun _ => .pure fun hr => (matchTerms_sound (of_decide_eq_true hr)).1

end Verum.Sound
