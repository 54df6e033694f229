//! Describing an axiom for a report.

use super::panel::Panel;
use super::rows::MAX_CERTIFICATE_BYTES;
use crate::format::Export;
use crate::format::lean_printer::{LeanPrinter, PrintMode};
use crate::format::notation::Printer;
use crate::policy::{AxiomClass, Classifier, RegistryEntry};
use crate::report::model::{AxiomUse, Permission};
use crate::syntax::{Constant, Store};

pub fn create_axiom_printer<'a>(export: &'a Export, panel: &Panel) -> LeanPrinter<'a> {
    LeanPrinter::new(export, panel.print_mode, MAX_CERTIFICATE_BYTES)
}

/// It has no dependants yet. Without a `printer`, as for a certificate, the statement is in notation.
pub fn describe_axiom(
    store: &Store,
    classifier: &mut Classifier,
    constant: &Constant,
    printer: Option<&mut LeanPrinter>,
) -> AxiomUse {
    let (mut axiom, permitted_by) = match classifier.classify_axiom(constant.name) {
        AxiomClass::Registered(entry) => (entry.clone(), Permission::Registry),
        class => {
            let name = store.path(constant.name);
            let fingerprint = classifier.get_fingerprint(constant.name).unwrap_or_default();
            let permission = match class {
                AxiomClass::Allowed => Permission::Flag,
                AxiomClass::Native => Permission::Native,
                _ => Permission::None,
            };
            let entry = RegistryEntry { name, fingerprint, ..RegistryEntry::default() };
            (entry, permission)
        }
    };
    let is_explicit = printer.as_ref().is_some_and(|printer| printer.mode() == PrintMode::Explicit);
    if axiom.statement.is_empty() || is_explicit {
        axiom.statement = match printer {
            Some(printer) => printer.print_type(constant),
            None => Printer::new(store, MAX_CERTIFICATE_BYTES).print_term(constant.ty),
        };
    }
    AxiomUse { axiom, permitted_by, dependants: Default::default() }
}
