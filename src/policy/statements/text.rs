//! Declarations as text for people.

use crate::format::Export;
use crate::format::lean_printer::{LeanPrinter, PrintMode};
use crate::syntax::{Constant, Kind};

/// The maximum length of the text of one constant.
const MAX_TEXT_BYTES: usize = 1 << 14;

/// Two texts of one declaration, each with a line for each constant.
#[derive(Clone, Debug, Default)]
pub struct DeclarationText {
    pub text: Vec<String>,
    /// It is empty if it would equal `text`.
    pub explicit: Vec<String>,
}

impl DeclarationText {
    pub fn into_lines(self, mode: PrintMode) -> Vec<String> {
        if mode == PrintMode::Explicit && !self.explicit.is_empty() {
            self.explicit
        } else {
            self.text
        }
    }

    /// The lines in `mode`, then the explicit ones if they differ from those. An untrusted term
    /// needs both, since its hidden arguments can give the readable text any meaning.
    pub fn into_complete_lines(self, mode: PrintMode) -> Vec<String> {
        if mode == PrintMode::Explicit {
            return self.into_lines(mode);
        }
        let explicit = self.explicit.iter().map(|line| format!("explicit: {line}"));
        self.text.into_iter().chain(explicit).collect()
    }
}

pub struct DeclarationPrinter<'a> {
    export: &'a Export,
    /// The readable and the explicit one.
    printers: [LeanPrinter<'a>; 2],
}

impl<'a> DeclarationPrinter<'a> {
    pub fn new(export: &'a Export) -> Self {
        let printers = [PrintMode::Readable, PrintMode::Explicit]
            .map(|mode| LeanPrinter::new(export, mode, MAX_TEXT_BYTES).without_auxiliary_names());
        DeclarationPrinter { export, printers }
    }

    /// The signatures of the constants of `declaration`, other than recursors. If `with_value`, a
    /// definition or an opaque constant has its value.
    pub fn print_declaration(&mut self, declaration: usize, with_value: bool) -> DeclarationText {
        let constants = self.export.environment.declaration(declaration);
        let [text, explicit] = self.printers.each_mut().map(|printer| {
            let print_constant = |constant: &Constant| match constant.kind {
                Kind::Recursor(_) => None,
                Kind::Definition(..) | Kind::Opaque(_) if with_value => {
                    Some(printer.print_declaration(constant).replace("\n  ", " "))
                }
                _ => Some(printer.print_signature(constant)),
            };
            Vec::from_iter(constants.iter().filter_map(print_constant))
        });
        DeclarationText { explicit: if explicit == text { Vec::new() } else { explicit }, text }
    }
}

/// The kind of `constant` with its article, for a message.
pub fn describe_kind(constant: &Constant) -> &'static str {
    match constant.kind {
        Kind::Axiom => "an axiom",
        Kind::Definition(..) => "a definition",
        Kind::Theorem(_) => "a theorem",
        Kind::Opaque(_) => "an opaque constant",
        Kind::Quotient(_) => "a quotient primitive",
        Kind::Inductive(_) => "an inductive type",
        Kind::Constructor(_) => "a constructor",
        Kind::Recursor(_) => "a recursor",
    }
}
