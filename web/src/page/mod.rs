//! The page's files, and the routes that only the page uses. These may change in any release.

pub mod board;
pub mod history;
mod styled;

use std::hash::{DefaultHasher, Hash, Hasher};

use axum::http::{HeaderMap, StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};

/// A file's path in a URL, and its content.
type File = (&'static str, &'static [u8]);

macro_rules! embed {
    ($($name:literal)*) => { &[$(($name, include_bytes!(concat!("../../page/", $name)))),*] };
}

const OWN: &[File] = embed! {
    "index.html" "icon.svg" "icon-alert.svg" "theme.css" "layout.css" "cards.css" "session.css"
    "alerts.js" "api.js" "board.js" "cards.js" "dialogs.js" "dom.js" "history.js" "keypad.js" "main.js"
    "plain-screen.js" "search.js" "session.js" "shortcuts.js" "sidebar.js" "status.js" "styled.js"
    "terminal.js" "theme.js" "xterm.js"
};

/// xterm.js, or nothing where the build could not fetch it.
const VENDOR: &[File] = include!(concat!(env!("OUT_DIR"), "/vendor.rs"));

pub fn has_terminal() -> bool {
    !VENDOR.is_empty()
}

/// Each file's route. They hold nothing of the user's, and need no token.
pub fn files<S: Clone + Send + Sync + 'static>() -> impl Iterator<Item = (String, MethodRouter<S>)> {
    OWN.iter().chain(VENDOR).map(|&(name, content)| {
        let path = if name == "index.html" { "/".into() } else { format!("/page/{name}") };
        (path, get(async move |headers: HeaderMap| respond((name, content), &headers)))
    })
}

fn respond((name, content): File, asked: &HeaderMap) -> Response {
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    let tag = format!("\"{:x}\"", hasher.finish());
    let unchanged = asked.get(header::IF_NONE_MATCH).is_some_and(|known| *known == tag);
    let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "no-cache"), (header::ETAG, &tag)];
    if unchanged {
        (StatusCode::NOT_MODIFIED, headers).into_response()
    } else {
        (headers, content).into_response()
    }
}
