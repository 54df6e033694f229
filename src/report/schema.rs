//! JSON Schemas of what the tool reads and writes.

use schemars::Schema;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use serde_json::Value;

use crate::format::schema as wire;
use crate::policy::statements::{Config, Lock};
use crate::report::model::Report;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Document {
    Certificate,
    Battery,
    Report,
    /// A lock, as verum lock writes it
    Statements,
    /// The configuration of verum compare
    Challenge,
}

/// The JSON Schema of `document`, as it is stored in `schemas/`.
pub fn generate_schema(document: Document) -> String {
    let settings =
        SchemaSettings::draft2020_12().with_transform(RecursiveTransform(add_integer_range));
    let schema = match document {
        Document::Certificate => {
            settings.into_generator().into_root_schema_for::<wire::Certificate>()
        }
        Document::Battery => settings.into_generator().into_root_schema_for::<wire::Battery>(),
        Document::Statements => settings.into_generator().into_root_schema_for::<Lock>(),
        Document::Challenge => settings.into_generator().into_root_schema_for::<Config>(),
        Document::Report => {
            settings.for_serialize().into_generator().into_root_schema_for::<Report>()
        }
    };
    serde_json::to_string_pretty(&schema).expect("a schema is JSON") + "\n"
}

/// Replaces an integer's `format`, which validators ignore, with its `minimum` and `maximum`.
fn add_integer_range(schema: &mut Schema) {
    let (minimum, maximum): (i64, u64) =
        match schema.remove("format").as_ref().and_then(Value::as_str) {
            Some("int32") => (i32::MIN.into(), i32::MAX.unsigned_abs().into()),
            Some("uint32") => (0, u32::MAX.into()),
            Some("uint64") => (0, u64::MAX),
            _ => return,
        };
    schema.insert("minimum".into(), minimum.into());
    schema.insert("maximum".into(), maximum.into());
}
