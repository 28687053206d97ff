//! The parts of a request, with JSON errors that name what is wrong.

use axum::body::Bytes;
use axum::extract::{FromRequest, FromRequestParts, Path, Request};
use axum::http::request::Parts;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::error::{HttpError, HttpResult};

/// The session in the path.
pub struct SessionName(pub String);

impl<S: Send + Sync> FromRequestParts<S> for SessionName {
    type Rejection = HttpError;

    async fn from_request_parts(head: &mut Parts, state: &S) -> HttpResult<Self> {
        let path = Path::from_request_parts(head, state).await;
        path.map(|Path(name)| Self(name)).map_err(|cause| HttpError::invalid(cause.body_text()))
    }
}

pub struct Query<T>(pub T);

impl<S: Sync, T: DeserializeOwned> FromRequestParts<S> for Query<T> {
    type Rejection = HttpError;

    async fn from_request_parts(head: &mut Parts, _: &S) -> HttpResult<Self> {
        axum::extract::Query::try_from_uri(&head.uri).map(|query| Self(query.0)).map_err(|rejection| {
            let text = rejection.body_text();
            HttpError::invalid(format!(
                "bad query: {}",
                text.split_once(": ").map_or(&*text, |(_, cause)| cause)
            ))
        })
    }
}

/// A JSON body, read as the MCP tools read their arguments: an empty text counts as left out.
pub struct Arguments<T>(pub T);

impl<S: Send + Sync, T: DeserializeOwned + JsonSchema> FromRequest<S> for Arguments<T> {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &S) -> HttpResult<Self> {
        Ok(Self(pterm_mcp::parse(JsonBody::from_request(request, state).await?.0)?))
    }
}

/// The body's JSON object, with `session` from the path if that has one.
///
/// The content type is not checked, so that `curl -d` works. No form on another site can send the token.
pub struct JsonBody(pub Map<String, Value>);

impl<S: Send + Sync> FromRequest<S> for JsonBody {
    type Rejection = HttpError;

    async fn from_request(request: Request, state: &S) -> HttpResult<Self> {
        let (mut head, body) = request.into_parts();
        let name = Option::<Path<String>>::from_request_parts(&mut head, state).await;
        let name = name.map_err(|cause| HttpError::invalid(cause.body_text()))?;
        let body = Bytes::from_request(Request::from_parts(head, body), state).await;
        let mut given: Map<String, Value> = match body
            .map_err(|cause| HttpError::invalid(cause.body_text()))?
        {
            body if body.trim_ascii().is_empty() => Map::new(),
            body => serde_json::from_slice(&body)
                .map_err(|error| HttpError::invalid(format!("the body must be a JSON object: {error}")))?,
        };
        if let Some(Path(name)) = name
            && given.insert("session".into(), name.as_str().into()).is_some_and(|other| other != name)
        {
            return Err(HttpError::invalid("the path names the session: leave it out of the body"));
        }
        Ok(Self(given))
    }
}
