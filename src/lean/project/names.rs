//! Validating module names, and formatting them as Lake's target specifiers.

use crate::format::module::ModuleName;
use crate::lean::error::ModuleError;

/// Rejects a name that could leave its directory, or that Lake would parse as another name.
pub(super) fn validate_name(name: &ModuleName) -> Result<(), ModuleError> {
    let is_invalid = |component: &&str| {
        matches!(*component, "" | "." | "..") || component.contains(['/', '\0', '»'])
    };
    let mut components = name.0.iter().map(String::as_str).chain(name.0.is_empty().then_some(""));
    components.find(is_invalid).map_or(Ok(()), |component| {
        Err(ModuleError::InvalidName { name: name.clone(), component: component.to_owned() })
    })
}

/// A name in Lake's syntax. A component that is not an ASCII identifier is escaped.
pub(super) fn format_name(name: &ModuleName) -> String {
    let escape = |component: &String| {
        let is_identifier = component.starts_with(|first: char| first.is_ascii_alphabetic())
            && component.chars().all(|character| character.is_ascii_alphanumeric());
        if is_identifier { component.clone() } else { format!("«{component}»") }
    };
    Vec::from_iter(name.0.iter().map(escape)).join(".")
}

/// The target specifier of a module.
pub(super) fn format_spec(name: &ModuleName) -> String {
    format!("+{}", format_name(name))
}

pub(super) fn format_specs(name: &ModuleName, facets: &[&str]) -> Vec<String> {
    facets.iter().map(|facet| format!("{}:{facet}", format_spec(name))).collect()
}

/// The shell command that builds `names`, which need not be default targets.
pub(super) fn format_build_command(names: &[ModuleName]) -> String {
    format!("lake build {}", shell_words::join(names.iter().map(format_spec)))
}
