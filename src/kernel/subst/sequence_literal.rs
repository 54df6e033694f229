//! K-String-Literal and K-Byte-Literal: literals that denote a list of numbered elements.

use super::Result;
use super::checker::Checker;
use super::error::{Subject, TypeError, check_premise};
use super::infer::InferMode;
use crate::kernel::{Dependant, Rule, Stop};
use crate::syntax::{Level, LevelId, Term, TermId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum SequenceKind {
    #[error("string literal")]
    String,
    #[error("byte literal")]
    Bytes,
}

impl SequenceKind {
    pub fn get_rule(self) -> Rule {
        match self {
            SequenceKind::String => Rule::StringLiteral,
            SequenceKind::Bytes => Rule::ByteLiteral,
        }
    }
}

/// The terms that a literal expands to.
#[derive(Clone, Copy)]
pub struct SequenceConstants {
    /// `String` or `ByteArray`
    pub ty: TermId,
    /// `String.ofList` or `ByteArray.mk`
    pub head: TermId,
    /// `Array.mk UInt8`, for bytes.
    array_mk: Option<TermId>,
    /// `Char` or `UInt8`
    pub element: TermId,
    pub of_nat: TermId,
    pub list: TermId,
    pub nil: TermId,
    pub cons: TermId,
}

impl Checker<'_> {
    /// `"text" ≡ String.ofList [Char.ofNat n, …]` over its code points, and
    /// `#"00ff" ≡ ByteArray.mk (Array.mk [UInt8.ofNat n, …])` over its bytes. Any other term is
    /// unchanged.
    pub fn expand_sequence_literal(&mut self, literal: TermId) -> Result<TermId> {
        let store = self.problem.store;
        match self.get_term(literal) {
            Term::Str(text) => self.build_sequence(SequenceKind::String, store.text(text).chars()),
            Term::Bytes(bytes) => {
                self.build_sequence(SequenceKind::Bytes, store.bytes(bytes).iter().copied())
            }
            _ => Ok(literal),
        }
    }

    fn build_sequence(
        &mut self,
        kind: SequenceKind,
        codes: impl DoubleEndedIterator<Item: Into<u32>>,
    ) -> Result<TermId> {
        let constants = self.expect_sequence_constants(kind)?;
        let mut list = constants.nil;
        for code in codes.rev() {
            self.spend_step()?;
            let code = self.mk_nat_literal(&code.into().into());
            let element = self.add_term(Term::App(constants.of_nat, code));
            list = self.mk_app(constants.cons, &[element, list]);
        }
        Ok(self.wrap_list(constants, list))
    }

    /// `String.ofList list`, or `ByteArray.mk (Array.mk list)`.
    pub fn wrap_list(&mut self, constants: SequenceConstants, list: TermId) -> TermId {
        let contents = constants.array_mk.map_or(list, |mk| self.add_term(Term::App(mk, list)));
        self.add_term(Term::App(constants.head, contents))
    }

    /// The premises of K-String-Literal or K-Byte-Literal.
    pub fn expect_sequence_constants(&mut self, kind: SequenceKind) -> Result<SequenceConstants> {
        if let Some(cached) = self.cache.sequence_constants[kind as usize] {
            return Ok(cached);
        }
        let is_in_edition = kind == SequenceKind::String || self.is_lean_438();
        check_premise(is_in_edition, || TypeError::ByteLiteralInOlderEdition)?;
        let nat = self.find_nat_constants()?.ok_or(TypeError::InvalidLiteralConstants(kind))?.nat;
        let constants = self.resolve_sequence_constants(kind)?;
        for (term, ty) in self.list_sequence_typings(kind, constants, nat)? {
            let subject = Subject::LiteralConstant(kind);
            let result = self
                .infer_sort_level(ty, InferMode::Check, subject)
                .and_then(|_| self.check_term(term, ty, subject));
            match result {
                Err(Stop::Reject(_)) => return Err(TypeError::InvalidLiteralConstants(kind).into()),
                result => result?,
            }
        }
        self.cache.sequence_constants[kind as usize] = Some(constants);
        Ok(constants)
    }

    /// Each constant, with the type that the expansion needs it to have.
    fn list_sequence_typings(
        &mut self,
        kind: SequenceKind,
        constants: SequenceConstants,
        nat: TermId,
    ) -> Result<Vec<(TermId, TermId)>> {
        let SequenceConstants { ty, head, array_mk, element, of_nat, list, nil, cons } = constants;
        let type_sort = self.mk_sort(Level::Concrete(1));
        let mut typings = vec![(ty, type_sort), (element, type_sort)];
        let mut contents = list;
        if let Some(array_mk) = array_mk {
            contents = self.apply_to_element(kind, "Array", element)?;
            typings.extend([(contents, type_sort), (array_mk, self.mk_arrows(&[list], contents))]);
        }
        typings.extend([
            (of_nat, self.mk_arrows(&[nat], element)),
            (head, self.mk_arrows(&[contents], ty)),
            (nil, list),
            (cons, self.mk_arrows(&[element, list], list)),
        ]);
        Ok(typings)
    }

    fn resolve_sequence_constants(&mut self, kind: SequenceKind) -> Result<SequenceConstants> {
        let paths = match kind {
            SequenceKind::String => ["String", "Char", "String.ofList", "Char.ofNat"],
            SequenceKind::Bytes => ["ByteArray", "UInt8", "ByteArray.mk", "UInt8.ofNat"],
        };
        let [ty, element, head, of_nat] =
            paths.map(|path| self.resolve_literal_constant(kind, path, &[]));
        let (ty, element) = (ty?, element?);
        let mut apply = |path| self.apply_to_element(kind, path, element);
        Ok(SequenceConstants {
            ty,
            element,
            head: head?,
            of_nat: of_nat?,
            list: apply("List")?,
            nil: apply("List.nil")?,
            cons: apply("List.cons")?,
            array_mk: (kind == SequenceKind::Bytes).then(|| apply("Array.mk")).transpose()?,
        })
    }

    /// `path.{0} element`
    fn apply_to_element(
        &mut self,
        kind: SequenceKind,
        path: &'static str,
        element: TermId,
    ) -> Result<TermId> {
        let zero = self.add_level(Level::Concrete(0));
        let function = self.resolve_literal_constant(kind, path, &[zero])?;
        Ok(self.add_term(Term::App(function, element)))
    }

    fn resolve_literal_constant(
        &mut self,
        kind: SequenceKind,
        path: &'static str,
        levels: &[LevelId],
    ) -> Result<TermId> {
        let dependant = match kind {
            SequenceKind::String => Dependant::StringLiteral,
            SequenceKind::Bytes => Dependant::ByteLiteral,
        };
        match self.find_dependency(dependant, path) {
            Some(constant) => Ok(self.mk_const(constant.name, levels)),
            None => Err(TypeError::MissingLiteralConstant { kind, name: path }.into()),
        }
    }

    /// Expands `literal` during its comparison with `other`, unless `other` can unfold first: it
    /// may unfold to a literal.
    pub fn expand_unless_deferred(
        &mut self,
        kind: SequenceKind,
        literal: TermId,
        other: TermId,
    ) -> Result<(Rule, Option<TermId>)> {
        let other_head = self.get_app_head(other);
        let is_deferred = other_head != self.expect_sequence_constants(kind)?.head
            && (self.get_hint(other_head).is_some()
                || self.try_unfold_proj_app(other, other_head)?.is_some());
        let next = if is_deferred { None } else { Some(self.expand_sequence_literal(literal)?) };
        Ok((kind.get_rule(), next))
    }
}
