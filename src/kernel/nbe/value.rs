//! Values: a hash-consed graph of closures and suspended eliminations.
//!
//! A value stands for one term and needs no context, because each variable carries its type.
//! So its type and its reducts are functions of the value, and are kept in its node.

use smallvec::SmallVec;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(pub u32);

impl Value {
    /// An empty slot, and the value of a variable that nothing binds. It has no type.
    pub const NONE: Value = Value(0);
}

pub type Args = SmallVec<Value, 12>;

/// The term constructor of a value or of a piece of code, with the meaning of its two operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Tag {
    Unbound,
    /// Its type, and a number above that of each variable in the type. In code, an index.
    Var,
    /// A local constant, which is never abstracted and so counts as closed: its type and a serial
    /// number.
    Local,
    /// A level, and 1 if it was written with a level of 2³² or more.
    Sort,
    /// A position in the environment, and a list of levels.
    Const,
    /// The low and the high half of a number below 2⁶⁴.
    Nat,
    /// The handle of a larger number.
    BigNat,
    /// The handle of a form that is neither a number nor an atom. Only a worker's checker has one.
    Form,
    /// The code of a string literal.
    Str,
    /// The code of a byte literal.
    Bytes,
    /// Only in code: an index that is too large for the frame's window.
    FarVar,
    /// Only in code: a closed value.
    Embedded,

    // One child, then data.
    Fst,
    Snd,
    Refl,
    /// The handle of a structure and a field.
    Proj,
    /// A tree of the atoms and the proofs, and the handle of the refutation.
    Replay,

    // Two children.
    App,
    Pair,
    /// Groups two children of a larger node.
    Group,
    /// The carrier, and both endpoints.
    Id,
    /// The scrutinee, and both the motive and the base.
    J,
    /// A Π whose codomain does not mention its variable.
    Arrow,
    /// A Σ whose second part does not mention its variable.
    Product,
    /// A value, and the type of the variable that it stands in for.
    Ascribed,

    // Closures: code, and the offset of its captures.
    Pi,
    Lam,
    Sigma,
    Refine,
    /// Its domain is both the type and the value.
    Let,

    /// The Π that is the inferred type of a λ. It has a tag of its own so that it can never be
    /// taken for the closure that evaluates the same code.
    TypeOfLam,
}

impl Tag {
    /// How many of the operands are values.
    #[inline(always)]
    pub fn child_count(self) -> usize {
        use Tag::*;
        match self {
            Fst | Snd | Refl | Proj | Replay | TypeOfLam => 1,
            App | Pair | Group | Id | J | Arrow | Product | Ascribed => 2,
            _ => 0,
        }
    }

    #[inline(always)]
    pub fn is_closure(self) -> bool {
        matches!(self, Tag::Pi | Tag::Lam | Tag::Sigma | Tag::Refine | Tag::Let)
    }

    /// Whether a checking rule may push a type into it.
    #[inline(always)]
    pub fn is_introduction(self) -> bool {
        matches!(self, Tag::Lam | Tag::Pair | Tag::Refl)
    }

    #[inline(always)]
    pub fn is_pi(self) -> bool {
        matches!(self, Tag::Pi | Tag::Arrow | Tag::TypeOfLam)
    }

    #[inline(always)]
    pub fn is_sigma(self) -> bool {
        matches!(self, Tag::Sigma | Tag::Product)
    }
}

/// What the head of a value may do. An application inherits it from its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum HeadKind {
    Rigid,
    Constructor,
    /// A definition, a theorem, or a string or byte literal: it unfolds on demand.
    Defined,
    /// A definition with the name of an arithmetic operation.
    Arithmetic,
    /// Any other definition with the hint `abbrev`.
    Abbreviation,
    /// From here on, a value may reduce without unfolding its head.
    Projection,
    Recursor,
    /// An applied λ, a `let`, an ascription, or an eliminator of the core.
    Redex,
}

/// It does not reduce without unfolding its head. Regression tests:
/// `caches-nbe-stuck-then-reduced`.
pub const NORMAL: u16 = 1;
/// It is normal, and does not unfold either. Regression tests: `caches-nbe-stuck-then-reduced`.
pub const STUCK: u16 = 1 << 1;
/// Its weak head normal form is in the table of those.
pub const WHNF_CACHED: u16 = 1 << 2;
/// It has passed every premise of inference. Unless it is an application, its `ty` slot is filled.
/// Regression tests: `caches-nbe-typed-not-checked`.
pub const CHECKED: u16 = 1 << 3;
/// Whether it is a proof, at its own levels. Regression tests: `caches-nbe-proof-by-level`.
pub const PROOF: u16 = 1 << 4;
pub const NOT_PROOF: u16 = 1 << 5;
/// Whether it is a proposition, at its own levels. Regression tests:
/// `caches-nbe-proposition-by-level`.
pub const PROPOSITION: u16 = 1 << 6;
pub const NOT_PROPOSITION: u16 = 1 << 7;
/// This application is not computed, and so unfolds. Regression tests:
/// `caches-nbe-open-then-computed`.
pub const NOT_NUMERAL: u16 = 1 << 8;
/// Another handle may stand for the same term: it holds a closure, an ascription or a `max`.
/// Where it is missing, conversion only takes the longer way.
pub const NON_CANONICAL: u16 = 1 << 9;
/// Whether it is a unit-like type, once it is in weak head normal form.
pub const UNIT_LIKE: u16 = 1 << 10;
pub const NOT_UNIT_LIKE: u16 = 1 << 11;
/// It is not unit-like under any substitution for its variables.
pub const NEVER_UNIT_LIKE: u16 = 1 << 12;
/// Its `reduct` was found with [`super::machine::Delta::Abbreviations`].
pub const SKIPPED_STEPS: u16 = 1 << 13;
/// A [`super::suspension::Job`] that started at it may have a state.
pub const SUSPENDED: u16 = 1 << 14;

/// The flags of a new node, for each [`HeadKind`].
const INITIAL_FLAGS: [u16; 8] = [NORMAL | STUCK, NORMAL | STUCK, NORMAL, NORMAL, NORMAL, 0, 0, 0];

#[derive(Clone, Copy)]
pub struct Node {
    pub tag: Tag,
    pub head_kind: HeadKind,
    pub flags: u16,
    pub a: u32,
    pub b: u32,
    /// For an application, the head of its spine. For a closure, its domain once evaluated.
    /// For a projection `t.i`, once typed, the constructor applied to `t.j` for each `j < i`.
    /// Regression tests: `caches-nbe-domain`, `caches-nbe-earlier-fields` and
    /// `caches-nbe-earlier-fields-reused`.
    pub aux: Value,
    /// One more than the largest number of a variable in it. That variable is fresh for it.
    /// Regression tests: `eta-variable-in-head` and `caches-nbe-inner-variable-reused`.
    pub depth: u32,
    /// Its inferred type, once known. Regression tests: `caches-nbe-checked-type`.
    pub ty: Value,
    /// Once known: if it is normal, the normal form of its unfolding; else its normal form.
    /// Regression tests: `caches-nbe-long-unfolding`.
    pub reduct: Value,
    /// The first application of which this is the newer child. That one is found here and
    /// not in the index, and most nodes have no other parent.
    /// Regression tests: `caches-nbe-same-argument` and `caches-nbe-same-function`.
    pub parent: Value,
}

impl Node {
    #[inline(always)]
    pub fn new(tag: Tag, head_kind: HeadKind, a: u32, b: u32) -> Node {
        let flags = INITIAL_FLAGS[head_kind as usize];
        let none = Value::NONE;
        Node {
            tag,
            head_kind,
            flags,
            a,
            b,
            aux: none,
            depth: 0,
            ty: none,
            reduct: none,
            parent: none,
        }
    }

    /// The application of `function`, whose node is `f`, to `argument`, whose node is `x`.
    #[inline(always)]
    pub fn new_app((function, f): (Value, &Node), (argument, x): (Value, &Node)) -> Node {
        let head_kind = if f.tag == Tag::Lam { HeadKind::Redex } else { f.head_kind };
        let mut node = Node::new(Tag::App, head_kind, function.0, argument.0);
        node.aux = std::hint::select_unpredictable(f.tag == Tag::App, f.aux, function);
        node.depth = f.depth.max(x.depth);
        node.flags |= (f.flags | x.flags) & NON_CANONICAL;
        node
    }

    #[inline(always)]
    pub fn left(&self) -> Value {
        Value(self.a)
    }

    #[inline(always)]
    pub fn right(&self) -> Value {
        Value(self.b)
    }

    #[inline(always)]
    pub fn has_flag(&self, flags: u16) -> bool {
        self.flags & flags != 0
    }
}
