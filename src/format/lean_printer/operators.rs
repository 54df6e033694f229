//! The notations of `Init.Notation` and `Init.Core`, with Lean's precedences.

use rustc_hash::FxHashMap;

use crate::syntax::{NameId, Store};

pub type Precedence = u16;

/// Of a form whose body extends as far as possible.
pub const BINDER: Precedence = 0;
pub const ARROW: Precedence = 25;
pub const APPLICATION: Precedence = 1022;
pub const ATOM: Precedence = 1024;

/// The context of a term, which determines whether it needs parentheses.
#[derive(Clone, Copy)]
pub struct Position {
    pub min_precedence: Precedence,
    /// Whether an operator or an argument follows, which a prefix form could absorb.
    pub is_followed: bool,
}

impl Position {
    pub const DELIMITED: Position = Position { min_precedence: BINDER, is_followed: false };
    pub const ARGUMENT: Position = Position::before_operator(ATOM);

    pub const fn before_operator(min_precedence: Precedence) -> Position {
        Position { min_precedence, is_followed: true }
    }

    /// The position of the last operand of a form at this position.
    pub fn enter_last_operand(self, min_precedence: Precedence) -> Position {
        Position { min_precedence, ..self }
    }
}

#[derive(Clone, Copy)]
pub enum Syntax {
    /// The symbol, and the precedences of the result, the left operand and the right operand.
    Infix(&'static str, [Precedence; 3]),
    /// `a ∈ s`, whose constant takes `s` first.
    Membership,
    /// The symbol, and the precedences of the result and the operand.
    Prefix(&'static str, [Precedence; 2]),
    /// The text around the operands. One at the start or at the end is an atom.
    Atom(&'static [&'static str]),
    Nil,
    Cons,
    Conditional,
    Numeral,
    Exists,
    Subtype,
}

pub struct Operator {
    name: &'static str,
    /// The number of hidden arguments, and of explicit ones.
    pub arity: (usize, usize),
    pub syntax: Syntax,
}

const fn define(name: &'static str, arity: (usize, usize), syntax: Syntax) -> Operator {
    Operator { name, arity, syntax }
}

const fn define_infix(name: &'static str, hidden: usize, symbol: &'static str, p: u16) -> Operator {
    define(name, (hidden, 2), Syntax::Infix(symbol, [p, p + 1, p + 1]))
}

const fn define_infixl(
    name: &'static str,
    hidden: usize,
    symbol: &'static str,
    p: u16,
) -> Operator {
    define(name, (hidden, 2), Syntax::Infix(symbol, [p, p, p + 1]))
}

const fn define_infixr(
    name: &'static str,
    hidden: usize,
    symbol: &'static str,
    p: u16,
) -> Operator {
    define(name, (hidden, 2), Syntax::Infix(symbol, [p, p + 1, p]))
}

static OPERATORS: &[Operator] = &[
    define_infix("Iff", 0, "↔", 20),
    define_infixr("Or", 0, "∨", 30),
    define_infixr("Sum", 0, "⊕", 30),
    define_infixr("PSum", 0, "⊕'", 30),
    define_infixl("Bool.or", 0, "||", 30),
    define_infixl("Bool.xor", 0, "^^", 33),
    define_infixr("And", 0, "∧", 35),
    define_infixr("Prod", 0, "×", 35),
    define_infixr("PProd", 0, "×'", 35),
    define_infixl("Bool.and", 0, "&&", 35),
    define_infix("Eq", 1, "=", 50),
    define_infix("Ne", 1, "≠", 50),
    define_infix("HEq", 2, "≍", 50),
    define_infix("BEq.beq", 2, "==", 50),
    define_infix("bne", 2, "!=", 50),
    define_infix("LE.le", 2, "≤", 50),
    define_infix("LT.lt", 2, "<", 50),
    define_infix("GE.ge", 2, "≥", 50),
    define_infix("GT.gt", 2, ">", 50),
    define_infix("Dvd.dvd", 2, "∣", 50),
    define_infix("HasEquiv.Equiv", 2, "≈", 50),
    define_infix("HasSubset.Subset", 2, "⊆", 50),
    define_infix("HasSSubset.SSubset", 2, "⊂", 50),
    define_infixl("List.IsPrefix", 1, "<+:", 50),
    define_infixl("List.IsSuffix", 1, "<:+", 50),
    define_infixl("List.IsInfix", 1, "<:+:", 50),
    define_infixl("HOr.hOr", 4, "|||", 55),
    define_infixl("Bind.bind", 4, ">>=", 55),
    define_infixl("HXor.hXor", 4, "^^^", 58),
    define_infixl("HAnd.hAnd", 4, "&&&", 60),
    define_infixl("HAdd.hAdd", 4, "+", 65),
    define_infixl("HSub.hSub", 4, "-", 65),
    define_infixl("HAppend.hAppend", 4, "++", 65),
    define_infixl("Union.union", 2, "∪", 65),
    define("List.cons", (1, 2), Syntax::Cons),
    define_infixl("HMul.hMul", 4, "*", 70),
    define_infixl("HDiv.hDiv", 4, "/", 70),
    define_infixl("HMod.hMod", 4, "%", 70),
    define_infixl("Inter.inter", 2, "∩", 70),
    define_infix("SDiff.sdiff", 2, "\\", 70),
    define_infixr("HSMul.hSMul", 4, "•", 73),
    define_infixl("HShiftLeft.hShiftLeft", 4, "<<<", 75),
    define_infixl("HShiftRight.hShiftRight", 4, ">>>", 75),
    define_infixr("HPow.hPow", 4, "^", 80),
    define_infixr("Function.comp", 3, "∘", 90),
    define_infixr("Functor.map", 4, "<$>", 100),
    define("Membership.mem", (3, 2), Syntax::Membership),
    define("Not", (0, 1), Syntax::Prefix("¬", [40, 40])),
    define("Bool.not", (0, 1), Syntax::Prefix("!", [40, 40])),
    // Lean has 75 for both. These keep `(-a) <<< b` apart from `-(a <<< b)`, and `--` out of the text.
    define("Neg.neg", (2, 1), Syntax::Prefix("-", [74, 76])),
    define("Complement.complement", (2, 1), Syntax::Prefix("~~~", [100, 101])),
    define("Inv.inv", (2, 1), Syntax::Atom(&["", "⁻¹"])),
    define("Bool.true", (0, 0), Syntax::Atom(&["true"])),
    define("Bool.false", (0, 0), Syntax::Atom(&["false"])),
    define("List.nil", (1, 0), Syntax::Nil),
    define("EmptyCollection.emptyCollection", (2, 0), Syntax::Atom(&["∅"])),
    define("Prod.mk", (2, 2), Syntax::Atom(&["(", ", ", ")"])),
    define("GetElem.getElem", (5, 3), Syntax::Atom(&["", "[", "]'", ""])),
    define("GetElem?.getElem?", (5, 2), Syntax::Atom(&["", "[", "]?"])),
    define("GetElem?.getElem!", (6, 2), Syntax::Atom(&["", "[", "]!"])),
    define("ite", (2, 3), Syntax::Conditional),
    define("OfNat.ofNat", (2, 1), Syntax::Numeral),
    define("Exists", (1, 1), Syntax::Exists),
    define("Subtype", (1, 1), Syntax::Subtype),
];

/// The operators whose constants `store` has a name for.
pub fn index_operators(store: &Store) -> FxHashMap<NameId, &'static Operator> {
    let find_name = |operator: &'static Operator| Some((store.find_path(operator.name)?, operator));
    OPERATORS.iter().filter_map(find_name).collect()
}
