//! Flat JSON schemas: some clients reject `$ref`, unions and nullable types.

use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

use crate::jsonrpc::JsonObject;

/// The keywords that are kept. The others cost a model tokens and tell it nothing.
const KEYWORDS: [&str; 6] = ["type", "description", "properties", "required", "items", "enum"];

pub fn flat<T: JsonSchema>() -> JsonObject {
    let settings = SchemaSettings::default().with(|settings| settings.inline_subschemas = true);
    let generator = settings.with_transform(RecursiveTransform(simplify)).into_generator();
    let mut schema = generator.into_root_schema_for::<T>();
    schema.remove("$schema");
    std::mem::take(schema.ensure_object())
}

fn simplify(schema: &mut Schema) {
    let schema = schema.ensure_object();
    schema.retain(|keyword, _| KEYWORDS.contains(&keyword.as_str()));
    // An option is `[its type, "null"]`, and being left out of `required` says as much.
    if let Some(kind) = schema.get_mut("type")
        && let Some(first) = kind.get(0).cloned()
    {
        *kind = first;
    }
    if let Some(Value::String(description)) = schema.get_mut("description") {
        *description = description.replace('\n', " ");
    }
}
