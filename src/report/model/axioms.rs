//! The `axioms` section of a report.

use std::ops::Deref;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::policy::RegistryEntry;
use crate::policy::axiom_sets::{InverseIndex, SetId};

#[derive(Clone, Debug, Serialize, Deserialize, schemars::JsonSchema)]
pub struct AxiomUse {
    /// As a registry would list it. Outside the registry, framework and citation are empty.
    #[serde(flatten)]
    pub axiom: RegistryEntry,
    pub permitted_by: Permission,
    /// The declarations or certificates that depend on it, directly or indirectly.
    #[schemars(with = "Vec<String>")]
    pub dependants: Dependants,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Permission {
    Registry,
    Flag,
    /// By `--allow-native-axioms`.
    Native,
    /// It is `sorryAx`, and the baseline excuses each use.
    Baseline,
    None,
}

/// The declarations of one export that depend on any axiom.
#[derive(Debug)]
pub struct ExportDependants {
    pub names: Vec<String>,
    pub index: InverseIndex,
}

#[derive(Clone, Debug)]
pub enum DependantSegment {
    /// The id of a certificate, or any name in a stored report.
    Certificate(String),
    /// The dependants of the axiom that has this singleton.
    Export(Arc<ExportDependants>, SetId),
}

/// A list of names. The lists of all axioms together can be quadratic in the input, so only
/// dereferencing builds one; [`Dependants::len`] and [`Dependants::iter_names`] do not.
#[derive(Clone, Debug, Default)]
pub struct Dependants {
    segments: Vec<DependantSegment>,
    name_count: usize,
    collected: OnceLock<Vec<String>>,
}

impl Dependants {
    pub fn push(&mut self, segment: DependantSegment) {
        self.name_count += match &segment {
            DependantSegment::Certificate(_) => 1,
            DependantSegment::Export(export, singleton) => {
                export.index.count_dependants(*singleton)
            }
        };
        self.segments.push(segment);
        self.collected.take();
    }

    pub fn len(&self) -> usize {
        self.name_count
    }

    pub fn is_empty(&self) -> bool {
        self.name_count == 0
    }

    pub fn iter_names(&self) -> impl Iterator<Item = &String> {
        self.segments.iter().flat_map(|segment| -> Box<dyn Iterator<Item = &String>> {
            match segment {
                DependantSegment::Certificate(id) => Box::new(std::iter::once(id)),
                DependantSegment::Export(export, singleton) => Box::new(
                    export.index.iter_dependants(*singleton).map(|index| &export.names[index]),
                ),
            }
        })
    }
}

impl Deref for Dependants {
    type Target = Vec<String>;

    fn deref(&self) -> &Vec<String> {
        self.collected.get_or_init(|| self.iter_names().cloned().collect())
    }
}

impl<'a> IntoIterator for &'a Dependants {
    type Item = &'a String;
    type IntoIter = std::slice::Iter<'a, String>;

    fn into_iter(self) -> Self::IntoIter {
        self.iter()
    }
}

impl<'de> Deserialize<'de> for Dependants {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Dependants, D::Error> {
        let names = Vec::<String>::deserialize(deserializer)?;
        let segments = Vec::from_iter(names.into_iter().map(DependantSegment::Certificate));
        Ok(Dependants { name_count: segments.len(), segments, collected: OnceLock::new() })
    }
}

impl Serialize for Dependants {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.iter_names())
    }
}
