//! The page's files, and the routes that only the page uses. These may change in any release.

pub mod board;
pub mod history;
pub mod panes;
mod styled;
mod updates;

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
    "actions.js" "address.js" "alerts.js" "clipboard.js" "colors.js" "composer.js" "dialog.js" "dom.js"
    "groups.js" "icon-alert.svg" "icon.svg" "index.html" "layout.css" "main.js" "pattern.js" "shortcuts.js"
    "status.js" "styled.js" "theme.css" "theme.js"
    "link/api.js" "link/board.js" "link/channel.js" "link/clock.js" "link/token.js"
    "board/card.js" "board/cards.css" "board/find.css" "board/find.js" "board/inbox.js" "board/overview.js"
    "session/commands.js" "session/gestures.js" "session/history-copy.js" "session/history.css"
    "session/history.js" "session/input-queue.js" "session/keypad.js" "session/panes.js" "session/phone.css"
    "session/plain-screen.js" "session/search.js" "session/selection.js" "session/session.css"
    "session/sidebar.js" "session/stage.js" "session/terminal.js" "session/view.js" "session/xterm.js"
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
