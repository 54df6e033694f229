import Verum.Sound.Consistency
import Verum.Sound.Replay
import Verum.Sound.Structural

/-!
The theorems about `Verum.Check.certificate`, against the specification `Verum.Spec`.

| Theorem of `Verum.Sound` | Statement |
|---|---|
| `accepted_valid` | An accepted term has its claimed type, which is a type or a bare universe. |
| `K_Var`, `K_Pi_Form`, … | The checker's function for that rule is sound. |
| `level_equality` | The level equality test is sound and complete. |
| `weakening`, `substitution` | Both preserve typing. |
| `more_fuel` | Higher limits never change an acceptance or a rejection. |
| `universes_distinct`, `no_type_in_type` | The universe hierarchy does not collapse. |
| `consistent`, `never_accepts_false` | `Π (A : U l). A` has no derivation and no accepted proof. |
| `K_SMT_Replay` | The inputs of a replay that `Verum.Replay` accepts are unsatisfiable. |

Nothing is proved about the JSON decoder, nor that a rejected certificate has no derivation.
-/
