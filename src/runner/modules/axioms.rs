//! Applying the policy to the axioms of modules.

use crate::format::InputError;
use crate::format::olean::{Library, Loader, ModuleBinders, SymbolId};
use crate::policy::{Classifier, ForbiddenAxiom};
use crate::report::model::AxiomUse;
use crate::runner::axiom_use::{create_axiom_printer, describe_axiom};
use crate::runner::panel::Panel;

pub struct ClassifiedAxiom {
    pub description: AxiomUse,
    pub error: Option<ForbiddenAxiom>,
}

/// Decodes the statements of `axioms` with the definitions that they use, and classifies each.
pub fn classify_axioms(
    library: &Library,
    panel: &Panel,
    axioms: &[SymbolId],
) -> Result<Vec<ClassifiedAxiom>, InputError> {
    if axioms.is_empty() {
        return Ok(Vec::new());
    }
    let mut loader = Loader::new(library);
    loader.request_symbols(axioms.iter().copied());
    loader.load_requests(|_| false)?;
    let order = loader.sort_closure(axioms);
    let (export, binders) =
        (loader.build_export(&order), ModuleBinders { library, order: order.into() });
    let mut classifier = Classifier::new(&panel.policy, &export.store, &export.environment);
    let mut printer = create_axiom_printer(&export, panel).with_binders(&binders);
    let classify_axiom = |&axiom: &SymbolId| {
        let constant = &loader.get_constants(axiom)[0];
        let error = classifier.check_axiom(constant.name).err();
        let description =
            describe_axiom(&export.store, &mut classifier, constant, Some(&mut printer));
        ClassifiedAxiom { description, error }
    };
    Ok(axioms.iter().map(classify_axiom).collect())
}
