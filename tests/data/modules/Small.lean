prelude
set_option genCtorIdx false
set_option genSizeOf false
unsafe axiom lcErased : Type
unsafe axiom lcAny : Type
unsafe axiom lcVoid : Type

inductive Eq {α : Sort u} (a : α) : α → Prop | refl : Eq a a
inductive Exists {α : Type} (p : α → Prop) : Prop | intro (a : α) (h : p a)
inductive Nat | zero | succ (n : Nat)
inductive List (α : Type u) | nil | cons (head : α) (tail : List α)
inductive Array (α : Type u) | mk (elements : List α)
inductive UInt8 | mk (value : Nat)
inductive ByteArray | mk (data : Array UInt8)
inductive Stream | next (rest : Nat → Stream)
class OfNat (α : Type u) (_ : Nat) where ofNat : α
noncomputable instance (n : Nat) : OfNat Nat n := ⟨n⟩

noncomputable def UInt8.ofNat (value : Nat) : UInt8 := .mk value
noncomputable def sampleBytes : ByteArray :=
  .mk (.mk (.cons (.ofNat 0) (.cons (.ofNat 255) .nil)))

theorem bytes_eq :
  Eq sampleBytes (ByteArray.mk (.mk (.cons (.mk 0) (.cons (.mk 255) .nil)))) := .refl
theorem scalar_succ : Eq (Nat.succ 0x7fffffffffffffff) 0x8000000000000000 := .refl
theorem digit_succ : Eq (Nat.succ 0xffffffffffffffff) 0x10000000000000000 := .refl
