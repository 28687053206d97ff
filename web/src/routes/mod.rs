//! The routes: what one is, and the router that puts each behind its guard.

mod commands;
mod events;
mod inbox;
mod log;
mod mcp;
mod openapi;
mod output;
mod precondition;
mod service;
mod sessions;
mod table;

use std::sync::Arc;

use axum::Router;
use axum::handler::Handler;
use axum::http::{Method, StatusCode};
use axum::middleware::from_fn_with_state;
use axum::routing::{MethodRouter, get, post};
use openapi::Describe;
use pterm_proto::ErrorCode;
use schemars::{JsonSchema, SchemaGenerator};

use crate::app::WebApp;
use crate::error::HttpError;
use crate::guard::{self, Guard, RouteAccess};
use crate::page;

pub fn router(app: Arc<WebApp>, guard: Arc<Guard>) -> Router {
    let public = table::routes(&app).into_iter().map(|route| (route.path, route.access, route.handler));
    let private = [
        ("/page/access", post(async || StatusCode::NO_CONTENT)),
        ("/page/board", get(page::board::board)),
        ("/page/sessions/{name}/lines", get(page::history::lines)),
        ("/page/sessions/{name}/find", get(page::history::find)),
    ];
    let private = private.map(|(path, handler)| (path, RouteAccess::Look, handler));
    let arrange = ("/page/sessions/{name}/arrange", RouteAccess::Change, post(page::panes::arrange));
    let mut router = Router::new();
    for (path, access, handler) in public.chain(private).chain([arrange]) {
        let authorize = from_fn_with_state((guard.clone(), access), guard::authorize);
        router = router.route(path, handler.route_layer(authorize));
    }
    for (path, handler) in page::files() {
        router = router.route(&path, handler);
    }
    router
        .method_not_allowed_fallback(async |method: Method| {
            let message = format!("this route does not take {method}: see the Allow header");
            HttpError::new(StatusCode::METHOD_NOT_ALLOWED, ErrorCode::Invalid, message)
        })
        .fallback(async || HttpError::from(ErrorCode::NotFound.because("no such route: see /openapi.json")))
        .layer(from_fn_with_state(guard, guard::check_site))
        .with_state(app)
}

struct Route {
    method: Method,
    path: &'static str,
    handler: MethodRouter<Arc<WebApp>>,
    access: RouteAccess,
    id: &'static str,
    summary: &'static str,
    query: Option<Describe>,
    body: Option<Describe>,
    success: Success,
}

/// A route's response when all goes well, with its status code.
#[derive(Clone, Copy)]
enum Success {
    Json(u16, Describe),
    Events(Describe),
    Bare(u16),
}

impl Route {
    /// Unless told otherwise, a route needs the token, and all but `GET` count as changes.
    fn new(method: Method, path: &'static str, handler: MethodRouter<Arc<WebApp>>) -> Self {
        let access = if method == Method::GET { RouteAccess::Look } else { RouteAccess::Change };
        let success = Success::Bare(200);
        Self { method, path, handler, access, id: "", summary: "", query: None, body: None, success }
    }

    fn get<T: 'static>(path: &'static str, handler: impl Handler<T, Arc<WebApp>>) -> Self {
        Self::new(Method::GET, path, get(handler))
    }

    fn post<Body: JsonSchema, T: 'static>(path: &'static str, handler: impl Handler<T, Arc<WebApp>>) -> Self {
        Self::new(Method::POST, path, post(handler)).body::<Body>()
    }

    fn does(self, id: &'static str, summary: &'static str) -> Self {
        Self { id, summary, ..self }
    }

    fn access(self, access: RouteAccess) -> Self {
        Self { access, ..self }
    }

    fn query<T: JsonSchema>(self) -> Self {
        Self { query: Some(T::json_schema), ..self }
    }

    fn body<T: JsonSchema>(self) -> Self {
        Self { body: Some(T::json_schema), ..self }
    }

    fn success(self, success: Success) -> Self {
        Self { success, ..self }
    }

    fn gives<T: JsonSchema>(self) -> Self {
        self.success(Success::Json(200, SchemaGenerator::subschema_for::<T>))
    }

    fn names_session(&self) -> bool {
        self.path.contains("{name}")
    }
}
