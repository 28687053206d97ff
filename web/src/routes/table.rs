//! Every public route, once: both the router and the OpenAPI document come from here.

use std::sync::Arc;

use axum::Json;
use axum::http::Method;
use axum::routing::post;
use pterm_mcp::{KillArgs, OpenArgs, RunArgs, SendArgs};
use pterm_proto::listing::ListedWorkspace;
use pterm_proto::log::{LoggedCommand, MatchedLine};
use pterm_proto::reply::{Event, Output, Restored, Screen, Session};
use schemars::SchemaGenerator;
use serde_json::{Map, Value};

use super::precondition::{RunQuery, WriteQuery};
use super::{Route, Success, commands, events, inbox, log, mcp, openapi, output, service, sessions};
use crate::app::{AppState, WebApp};
use crate::attach;
use crate::guard::RouteAccess;

type Object = Map<String, Value>;

pub fn routes(app: &WebApp) -> Vec<Route> {
    let describe = async |app: AppState| Json(openapi::document(&routes(&app)));
    let mcp = post(mcp::post).with_state(Arc::new(mcp::McpEndpoint::new(app)));
    vec![
        Route::get("/healthz", service::health)
            .does("health", "Whether this server runs")
            .access(RouteAccess::Anyone)
            .gives::<service::Health>(),
        Route::get("/readyz", service::readiness)
            .does("readiness", "Whether the daemon answers")
            .access(RouteAccess::Anyone)
            .gives::<service::Health>(),
        Route::get("/status", service::status)
            .does("status", "Version, limits and capabilities")
            .gives::<service::ServerStatus>(),
        Route::get("/openapi.json", describe).does("openapi", "This document").gives::<Object>(),
        Route::get("/events", events::events)
            .does("events", "Follow what happens to sessions. A `ready` event comes first, and after any gap")
            .query::<events::EventsQuery>()
            .success(Success::Events(SchemaGenerator::subschema_for::<Event>)),
        Route::post::<RunArgs, _>("/run", commands::run)
            .does("run", "Run a command, and get its output and exit status")
            .gives::<Output>(),
        Route::get("/sessions", sessions::list)
            .does("list", "List the live sessions")
            .query::<sessions::ListQuery>()
            .gives::<Vec<Session>>(),
        Route::post::<OpenArgs, _>("/sessions", commands::create)
            .does("create", "Start a session, and get its first output")
            .success(Success::Json(201, SchemaGenerator::subschema_for::<Output>)),
        Route::get("/sessions/{name}", sessions::info)
            .does("info", "Get a session's details")
            .query::<sessions::InfoQuery>()
            .success(Success::Json(200, openapi::flat_info)),
        Route::new(Method::DELETE, "/sessions/{name}", axum::routing::delete(sessions::remove))
            .does("remove", "Kill a session, and delete it with its history")
            .query::<sessions::RemoveQuery>()
            .success(Success::Bare(204)),
        Route::post::<SendArgs, _>("/sessions/{name}/write", commands::write)
            .does("write", "Send input, and get the output that follows")
            .query::<WriteQuery>()
            .gives::<Output>(),
        Route::post::<commands::WaitArgs, _>("/sessions/{name}/wait", commands::wait)
            .does(
                "wait",
                "Wait for the end, a request for input, a match or quiet, and get the unread output",
            )
            .access(RouteAccess::Look)
            .gives::<Output>(),
        Route::post::<sessions::ResizeArgs, _>("/sessions/{name}/resize", sessions::resize)
            .does("resize", "Change a session's size")
            .gives::<Session>(),
        Route::post::<KillArgs, _>("/sessions/{name}/kill", sessions::kill)
            .does("kill", "End a session's processes, and keep its history")
            .query::<RunQuery>()
            .gives::<Session>(),
        Route::post::<sessions::NoArgs, _>("/sessions/{name}/restart", sessions::restart)
            .does("restart", "Start a session's program again")
            .query::<RunQuery>()
            .gives::<Session>(),
        Route::post::<sessions::RenameArgs, _>("/sessions/{name}/rename", sessions::rename)
            .does("rename", "Give a session another name")
            .gives::<Session>(),
        Route::post::<sessions::NoArgs, _>("/sessions/{name}/clear", sessions::clear)
            .does("clear", "Drop a session's history")
            .gives::<Session>(),
        Route::post::<inbox::SetArgs, _>("/sessions/{name}/set", inbox::set)
            .does("set", "Mute a session, mark it as seen, or set its description or resume command")
            .gives::<Session>(),
        Route::get("/sessions/{name}/read", output::read)
            .does("read", "Read a session's history")
            .query::<output::ReadQuery>()
            .gives::<Output>(),
        Route::get("/sessions/{name}/screen", output::screen)
            .does("screen", "Get the cells on a session's screen")
            .query::<output::ScreenQuery>()
            .gives::<Screen>(),
        Route::get("/sessions/{name}/attach", attach::attach)
            .does("attach", "Open a WebSocket whose binary messages are a terminal's output and input")
            .query::<attach::Parameters>()
            .success(Success::Bare(101)),
        Route::get("/workspaces", sessions::workspaces)
            .does("workspaces", "List the workspaces, with their windows and panes")
            .gives::<Vec<ListedWorkspace>>(),
        Route::get("/inbox", inbox::inbox)
            .does("inbox", "List the sessions that need a person, most urgent first")
            .gives::<Vec<Session>>(),
        Route::post::<inbox::RestoreArgs, _>("/restore", inbox::restore)
            .does("restore", "Bring back the sessions that were lost in a shutdown")
            .gives::<Vec<Restored>>(),
        Route::get("/log", log::log)
            .does("log", "List the commands that ran in shells, oldest first")
            .query::<log::LogQuery>()
            .gives::<Vec<LoggedCommand>>(),
        Route::get("/grep", log::grep)
            .does("grep", "Search what sessions printed. The header `Pterm-Truncated` says that more matched")
            .query::<log::GrepQuery>()
            .gives::<Vec<MatchedLine>>(),
        // A read-only server offers only the tools that read.
        Route::new(Method::POST, "/mcp", mcp)
            .does("mcp", "MCP over streamable HTTP")
            .access(RouteAccess::Look)
            .body::<Object>()
            .gives::<Object>(),
    ]
}
