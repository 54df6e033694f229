//! Fixed declarations, each added to a case when a template first mentions it.

use super::block::{Block, Derivation, Family};
use super::flags::FlagChoice;
use super::template::Template;
use crate::fuzz::generate::builder::Builder;
use crate::syntax::{Constant, Hint, Kind, QuotientPart, TermId};

/// An inductive type's name and type, and the name and type of each constructor.
pub type InductiveTemplate = (Template, Template, &'static [(Template, Template)]);

/// Each block with its numbers of level parameters and of parameters.
#[rustfmt::skip]
const BLOCKS: &[(usize, usize, &[InductiveTemplate])] = &[
    (0, 0, &[("Nat", "Universe 0", &[("Nat.zero", "Nat"), ("Nat.succ", "Nat → Nat")])]),
    (0, 0, &[("Bool", "Universe 0", &[("Bool.false", "Bool"), ("Bool.true", "Bool")])]),
    (0, 0, &[("Char", "Universe 0", &[("Char.mk", "Nat → Char")])]),
    (0, 0, &[("String", "Universe 0", &[("String.mk", "List.{0} Char → String")])]),
    (0, 0, &[("UInt8", "Universe 0", &[("UInt8.mk", "Nat → UInt8")])]),
    (0, 0, &[("ByteArray", "Universe 0", &[("ByteArray.mk", "Array.{0} UInt8 → ByteArray")])]),
    (0, 0, &[("Unit", "Universe 0", &[("Unit.mk", "Unit")])]),
    (0, 0, &[("Token", "Universe 0", &[("Token.mk", "Token")])]),
    (0, 0, &[("Loop", "Universe 0", &[("Loop.mk", "Loop → Loop")])]),
    (0, 0, &[("Tagged", "Bool → Universe 0", &[("Tagged.mk", "Tagged Bool.true")])]),
    (1, 2, &[("Eq", "Π (α : Sort u), α → α → Prop", &[("Eq.refl", "Π (α : Sort u) (a : α), Eq.{u} α a a")])]),
    (0, 2, &[("Iff", "Prop → Prop → Prop", &[("Iff.intro", "Π (a b : Prop), (a → b) → (b → a) → Iff a b")])]),
    (0, 2, &[("Or", "Prop → Prop → Prop", &[
        ("Or.inl", "Π (a b : Prop), a → Or a b"),
        ("Or.inr", "Π (a b : Prop), b → Or a b")])]),
    (1, 2, &[("Exists", "Π (α : Sort u), (α → Prop) → Prop", &[
        ("Exists.intro", "Π (α : Sort u) (p : α → Prop) (a : α), p a → Exists.{u} α p")])]),
    (1, 1, &[("List", "Universe u → Universe u", &[
        ("List.nil", "Π (α : Universe u), List.{u} α"),
        ("List.cons", "Π (α : Universe u), α → List.{u} α → List.{u} α")])]),
    (1, 1, &[("Array", "Universe u → Universe u", &[("Array.mk", "Π (α : Universe u), List.{u} α → Array.{u} α")])]),
    (0, 2, &[("Subtype", "Π (α : Universe 0), (α → Prop) → Universe 0", &[
        ("Subtype.mk", "Π (α : Universe 0) (p : α → Prop) (a : α), p a → Subtype α p")])]),
    (1, 1, &[("Seq", "Sort u → Sort (max u 1)", &[
        ("Seq.nil", "Π (α : Sort u), Seq.{u} α"),
        ("Seq.cons", "Π (α : Sort u), α → Seq.{u} α → Seq.{u} α")])]),
    (1, 2, &[("Both", "Sort u → Sort u → Sort (max u 1)", &[("Both.mk", "Π (α β : Sort u), α → β → Both.{u} α β")])]),
    (1, 1, &[("Box", "Sort u → Sort (max u 1)", &[("Box.mk", "Π (α : Sort u), α → Box.{u} α")])]),
    (0, 0, &[("True", "Prop", &[("True.intro", "True")])]),
    (0, 2, &[("And", "Prop → Prop → Prop", &[("And.intro", "Π (a b : Prop), a → b → And a b")])]),
    (1, 1, &[("Endo", "Sort u → Sort (max u 1)", &[("Endo.mk", "Π (α : Sort u), (α → α) → Endo.{u} α")])]),
    (1, 1, &[("Vec", "Sort u → Nat → Sort (max u 1)", &[
        ("Vec.nil", "Π (α : Sort u), Vec.{u} α Nat.zero"),
        ("Vec.cons", "Π (α : Sort u) (n : Nat), α → Vec.{u} α n → Vec.{u} α (Nat.succ n)")])]),
    (1, 1, &[
        ("Rose", "Sort u → Sort (max u 1)", &[("Rose.node", "Π (α : Sort u), α → Forest.{u} α → Rose.{u} α")]),
        ("Forest", "Sort u → Sort (max u 1)", &[("Forest.one", "Π (α : Sort u), Rose.{u} α → Forest.{u} α")])]),
    (1, 0, &[("Marker", "Universe 0", &[("Marker.off", "Marker.{u}"), ("Marker.on", "Marker.{u}")])]),
    (2, 2, &[("Sigma'", "Π (α : Sort u), (α → Sort v) → Sort (max 1 (max u v))", &[
        ("Sigma'.mk", "Π (α : Sort u) (β : α → Sort v) (a : α), β a → Sigma'.{u, v} α β")])]),
    (1, 1, &[("Package", "Sort u → Sort (max u 2)", &[
        ("Package.mk", "Π (α : Sort u) (β : Universe 0), β → (β → α) → Package.{u} α")])]),
    (1, 1, &[("Branch", "Sort u → Sort (max u 1)", &[
        ("Branch.tip", "Π (α : Sort u), α → Branch.{u} α"),
        ("Branch.limit", "Π (α : Sort u), (Nat → Branch.{u} α) → Branch.{u} α"),
        ("Branch.fork", "Π (α : Sort u), Branch.{u} α → α → (Bool → Branch.{u} α) → Branch.{u} α")])]),
    (0, 0, &[("Bramble", "Universe 0", &[("Bramble.leaf", "Nat → Bramble"), ("Bramble.node", "List.{0} Bramble → Bramble")])]),
    (0, 0, &[
        ("Zig", "Universe 0", &[("Zig.stop", "Zig"), ("Zig.step", "Nat → Zag → Zig")]),
        ("Zag", "Universe 0", &[("Zag.step", "Zig → Bool → Zag")])]),
];

/// Each definition's name, type and value.
#[rustfmt::skip]
const DEFINITIONS: &[(Template, Template, Template)] = &[
    ("id", "Π (α : Sort u), α → α", "λ (α : Sort u) (a : α), a"),
    ("Char.ofNat", "Nat → Char", "Char.mk"),
    ("String.ofList", "List.{0} Char → String", "String.mk"),
    ("UInt8.ofNat", "Nat → UInt8", "UInt8.mk"),
    ("Nat.pred", "Nat → Nat", "Nat.rec.{1} (λ (_ : Nat), Nat) Nat.zero (λ (n _ : Nat), n)"),
    ("Nat.add", "Nat → Nat → Nat", "λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) a (λ (_ : Nat), Nat.succ)"),
    ("Nat.sub", "Nat → Nat → Nat", "λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) a (λ (_ : Nat), Nat.pred)"),
    ("Nat.mul", "Nat → Nat → Nat",
        "λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) Nat.zero (λ (_ r : Nat), Nat.add r a)"),
    ("Nat.pow", "Nat → Nat → Nat",
        "λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) (Nat.succ Nat.zero) (λ (_ r : Nat), Nat.mul r a)"),
    ("Nat.shiftLeft", "Nat → Nat → Nat",
        "λ (a b : Nat), Nat.rec.{1} (λ (_ : Nat), Nat → Nat) (λ (x : Nat), x) \
            (λ (_ : Nat) (r : Nat → Nat) (x : Nat), r (Nat.mul (Nat.succ (Nat.succ Nat.zero)) x)) b a"),
    ("Nat.shiftRight", "Nat → Nat → Nat",
        "λ (a : Nat), Nat.rec.{1} (λ (_ : Nat), Nat) a (λ (_ r : Nat), Nat.div r 2)"),
    ("Nat.beq", "Nat → Nat → Bool",
        "Nat.rec.{1} (λ (_ : Nat), Nat → Bool) \
            (Nat.rec.{1} (λ (_ : Nat), Bool) Bool.true (λ (_ : Nat) (_ : Bool), Bool.false)) \
            (λ (_ : Nat) (r : Nat → Bool), \
                Nat.rec.{1} (λ (_ : Nat), Bool) Bool.false (λ (m : Nat) (_ : Bool), r m))"),
    ("Nat.ble", "Nat → Nat → Bool",
        "Nat.rec.{1} (λ (_ : Nat), Nat → Bool) (λ (_ : Nat), Bool.true) \
            (λ (_ : Nat) (r : Nat → Bool), \
                Nat.rec.{1} (λ (_ : Nat), Bool) Bool.false (λ (m : Nat) (_ : Bool), r m))"),
];

/// The type of `Quot` before `lean-4.38`, and in it.
pub const QUOTIENT_TYPES: [Template; 2] =
    ["Π (α : Sort u), (α → α → Prop) → Sort u", "Π (α : Sort u), (α → α → Prop) → Sort (max 1 u)"];

/// The quotient package of `lean-4.26`: each constant's name, part, number of level parameters and type.
#[rustfmt::skip]
pub const QUOTIENT: [(Template, QuotientPart, usize, Template); 4] = [
    ("Quot", QuotientPart::Type, 1, QUOTIENT_TYPES[0]),
    ("Quot.mk", QuotientPart::Ctor, 1, "Π (α : Sort u) (r : α → α → Prop), α → Quot.{u} α r"),
    ("Quot.lift", QuotientPart::Lift, 2,
        "Π (α : Sort u) (r : α → α → Prop) (β : Sort v) (f : α → β), \
            (Π (a b : α), r a b → Eq.{v} β (f a) (f b)) → Quot.{u} α r → β"),
    ("Quot.ind", QuotientPart::Ind, 1,
        "Π (α : Sort u) (r : α → α → Prop) (β : Quot.{u} α r → Prop), \
            (Π (a : α), β (Quot.mk.{u} α r a)) → Π (q : Quot.{u} α r), β q"),
];

impl Builder {
    /// Declares constant `name` if it is in the prelude and not in `reserved_names`.
    pub fn declare_from_prelude(&mut self, name: &str) {
        let root = name.split('.').next().unwrap_or(name);
        if self.reserved_names.contains(&name) {
            return;
        }
        if let Some(&(name, ty, value)) = DEFINITIONS.iter().find(|entry| entry.0 == name) {
            self.define_from_templates(name, ty, value);
        } else if root == "Quot" && !self.reserved_names.contains(&root) {
            self.declare_quotient(None);
        } else if !self.declare_standard_operation(name) {
            self.declare_prelude_block(root, FlagChoice::All);
        }
    }

    /// Keeps the prelude's declaration of `name`, if it has one, out of the case.
    pub fn reserve_prelude_name(&mut self, name: &str) {
        let types = BLOCKS.iter().flat_map(|block| block.2).map(|family| family.0);
        let mut names = DEFINITIONS.iter().map(|entry| entry.0).chain(types).chain(["Quot"]);
        self.reserved_names.extend(names.find(|&candidate| candidate == name));
    }

    /// Declares the block of the type `root` if it is in the prelude and not in `reserved_names`.
    pub fn declare_prelude_block(&mut self, root: &str, flags: FlagChoice) {
        let declares_root =
            |block: &&(_, _, &[InductiveTemplate])| block.2.iter().any(|family| family.0 == root);
        if !self.reserved_names.contains(&root)
            && let Some(&(level_count, param_count, families)) = BLOCKS.iter().find(declares_root)
        {
            self.declare_block_from_templates(level_count, param_count, families, flags);
        }
    }

    pub fn define_from_templates(&mut self, name: Template, ty: Template, value: Template) {
        let value = self.build_term(value, &[]);
        self.declare_definition(name, ty, value);
    }

    /// Declares `name : ty := value`, in place of any definition of `name` in the prelude.
    pub fn declare_definition(&mut self, name: Template, ty: Template, value: TermId) {
        self.reserved_names.push(name);
        let ty = self.build_term(ty, &[]);
        let hint = Hint::Regular(self.declarations.len() as u32);
        let level_count = usize::from(self.store.may_have_level_var(ty));
        self.declare_constant(name, level_count, ty, Kind::Definition(value, hint));
    }

    pub fn declare_constant(&mut self, name: &str, level_count: usize, ty: TermId, kind: Kind) {
        let (name, level_params) =
            (self.store.add_path(name), self.level_names[..level_count].into());
        self.declarations.push(vec![Constant { name, level_params, ty, kind }]);
    }

    pub fn declare_block_from_templates(
        &mut self,
        level_count: usize,
        param_count: usize,
        families: &[InductiveTemplate],
        flags: FlagChoice,
    ) {
        self.reserved_names.extend(families.iter().map(|family| family.0));
        let mut build_signature = |name, ty| (self.store.add_path(name), self.build_term(ty, &[]));
        let build_family = |&(name, ty, constructors): &InductiveTemplate| {
            let (name, ty) = build_signature(name, ty);
            let constructors = constructors.iter().map(|&(name, ty)| build_signature(name, ty));
            Family { name, ty, constructors: constructors.collect() }
        };
        let families = families.iter().map(build_family).collect();
        let derivation = Derivation::Standard;
        let block = Block { level_count, param_count, families, flags, derivation };
        self.declare_block(&block);
    }
}
