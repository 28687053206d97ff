//! The OpenAPI document, made from the table of routes and the types that they take and give.

use axum::http::Method;
use pterm_proto::reply::{Info, Session};
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::{Value, json};

use super::{Route, Success};
use crate::error::HttpError;
use crate::guard::{KEY_HEADER, RouteAccess};

pub type Describe = fn(&mut SchemaGenerator) -> Schema;

/// The MCP tools describe these with limits that do not hold here.
const HTTP_DESCRIPTIONS: [(&str, &str); 2] = [
    ("timeout", "Seconds to wait, 30 by default. 0 returns at once. It never kills"),
    ("max_tokens", "Cut the output to about this many tokens of 4 bytes"),
];

pub fn document(routes: &[Route]) -> Value {
    let settings =
        SchemaSettings::draft2020_12().with(|it| it.definitions_path = "/components/schemas".into());
    let mut replies = settings.clone().for_serialize().into_generator();
    let mut requests = settings.with(|it| it.inline_subschemas = true).into_generator();
    let mut paths = json!({});
    for route in routes {
        let method = route.method.as_str().to_lowercase();
        paths[route.path][method] = operation(route, &mut requests, &mut replies);
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "pterm", "version": env!("CARGO_PKG_VERSION") },
        "security": [{ "bearer": [] }, { "apiKey": [] }],
        "paths": paths,
        "components": {
            "securitySchemes": {
                "bearer": { "type": "http", "scheme": "bearer" },
                "apiKey": { "type": "apiKey", "in": "header", "name": "X-API-Key" },
            },
            "schemas": replies.take_definitions(true),
        },
    })
}

fn operation(route: &Route, requests: &mut SchemaGenerator, replies: &mut SchemaGenerator) -> Value {
    let content = |kind: &str, schema: Value| json!({ kind: { "schema": schema } });
    let (status, body) = match route.success {
        Success::Json(status, describe) => {
            (status, Some(content("application/json", describe(replies).into())))
        }
        Success::Events(describe) => (200, Some(content("text/event-stream", describe(replies).into()))),
        Success::Bare(status) => (status, None),
    };
    let mut success = json!({ "description": "Success" });
    if let Some(body) = body {
        success["content"] = body;
    }
    let refusal = content("application/json", replies.subschema_for::<HttpError>().into());
    let mut operation = json!({
        "operationId": route.id,
        "summary": route.summary,
        "parameters": parameters(route, requests),
        "responses": { status.to_string(): success, "default": { "description": "Failure", "content": refusal } },
    });
    if let Some(describe) = route.body {
        let schema = body_schema(route, describe(requests));
        let required = schema.get("required").is_some_and(|names| *names != json!([]));
        operation["requestBody"] =
            json!({ "required": required, "content": content("application/json", schema) });
    }
    if route.access == RouteAccess::Anyone {
        operation["security"] = json!([]);
    }
    operation
}

fn parameters(route: &Route, requests: &mut SchemaGenerator) -> Vec<Value> {
    let name = route.names_session().then(|| {
        json!({
            "name": "name", "in": "path", "required": true,
            "description": "A session's name, or its id as `@12`.", "schema": { "type": "string" },
        })
    });
    let query = route.query.map_or(Value::Null, |describe| describe(requests).into());
    let required = query["required"].as_array().cloned().unwrap_or_default();
    let query = query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
        let required = required.contains(&json!(name));
        json!({ "name": name, "in": "query", "required": required, "description": schema["description"], "schema": schema })
    });
    let key = (route.method != Method::GET).then(|| {
        json!({
            "name": KEY_HEADER, "in": "header", "schema": { "type": "string", "maxLength": 255 },
            "description": "Sent again with the same key, the request acts once and gives the first answer.",
        })
    });
    name.into_iter().chain(query).chain(key).collect()
}

fn body_schema(route: &Route, mut schema: Schema) -> Value {
    // The MCP description is written for a model, and names other tools.
    schema.remove("description");
    if route.names_session() {
        drop_field(&mut schema, "session");
    }
    for (field, words) in HTTP_DESCRIPTIONS {
        if let Some(property) = schema.pointer_mut(&format!("/properties/{field}")) {
            property["description"] = words.into();
        }
    }
    schema.into()
}

/// The shape of [`Info::flat`].
pub fn flat_info(generator: &mut SchemaGenerator) -> Schema {
    let mut details = Info::json_schema(generator);
    details.remove("description");
    drop_field(&mut details, "session");
    schemars::json_schema!({ "allOf": [generator.subschema_for::<Session>(), details] })
}

fn drop_field(schema: &mut Schema, field: &str) {
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.shift_remove(field);
    }
    if let Some(Value::Array(required)) = schema.get_mut("required") {
        required.retain(|name| name != field);
    }
}
