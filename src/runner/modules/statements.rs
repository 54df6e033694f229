//! Printing the declarations of modules for a report.

use crate::format::lean_printer::LeanPrinter;
use crate::format::olean::{Library, Loader, ModuleBinders, SymbolId};
use crate::format::{Export, InputError};
use crate::runner::panel::Panel;
use crate::runner::rows::{MAX_STATEMENT_BYTES, print_excerpt};

/// An export that a loader of `library` built from the declarations `order`.
#[derive(Clone, Copy)]
pub struct DecodedDeclarations<'a> {
    pub library: &'a Library,
    pub export: &'a Export,
    pub order: &'a [SymbolId],
}

impl<'a> DecodedDeclarations<'a> {
    pub fn get_binders(self) -> ModuleBinders<'a, &'a Library> {
        ModuleBinders { library: self.library, order: self.order.into() }
    }

    /// The statement of each of `symbols` that `loader` has decoded.
    pub fn print_statements(
        self,
        panel: &Panel,
        loader: &Loader,
        symbols: &[SymbolId],
    ) -> Result<Vec<String>, InputError> {
        let (binders, mut statements) = (self.get_binders(), Vec::new());
        let mut printer = LeanPrinter::new(self.export, panel.print_mode, MAX_STATEMENT_BYTES)
            .with_binders(&binders);
        for &symbol in symbols {
            let constant = loader.find_constant(symbol)?;
            statements.extend(constant.map(|constant| printer.print_signature(constant)));
        }
        Ok(statements)
    }

    /// The start of the declaration at `index`, with its value.
    pub fn print_excerpt(self, index: usize) -> String {
        print_excerpt(self.export, &self.get_binders(), index)
    }
}
