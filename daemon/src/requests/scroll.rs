//! What scroll mode needs: styled lines, searches, and the last copy.

use pterm_proto::reply::Reply;
use pterm_proto::view::{Clipboard, Find, LONGEST_COPY, Lines, Page};
use pterm_proto::{ErrorCode, Result};

use crate::server::ServerCall;
use crate::store::history;

/// The most stored text in a page. Styles can take more room in a frame than on the disk.
const PAGE_BYTES: usize = 512 << 10;
const PAGE_LINES: u32 = 10_000;

pub async fn lines(call: &ServerCall, request: Lines) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    let mut session = handle.get();
    let top = session.screen_mut().top();
    let (snapshot, count) = (session.transcript_mut().snapshot(), request.count.min(PAGE_LINES));
    let mut from = request.from.unwrap_or(snapshot.next() - u64::from(count));
    let lines = loop {
        let lines;
        (from, lines) = snapshot.lines(from, count as usize, PAGE_BYTES);
        let left = snapshot.next() - (from + lines.len() as u64);
        if request.from.is_some() || left == 0 || lines.is_empty() {
            break lines;
        }
        from = from + left.min(lines.len() as u64);
    };
    let rows: Vec<_> =
        lines.iter().map(|line| pterm_screen::parse_line(line.strip_suffix(b"\n").unwrap_or(line))).collect();
    let page = Page::default().from(from).lines(rows).first(snapshot.first()).next(snapshot.next());
    Ok(Reply::Page(page.top(top).folded(snapshot.folded())))
}

pub async fn find(call: &ServerCall, request: Find) -> Result<Reply> {
    let handle = call.session(&request.session).await?;
    let Find { pattern, from, backward, .. } = request;
    let Some(pattern) = pattern else {
        let session = handle.get();
        let mut prompts = session
            .commands()
            .prompt_lines
            .iter()
            .copied()
            .filter(|line| *line >= session.transcript().history().first());
        return Ok(Reply::Found(if backward {
            prompts.rfind(|line| *line <= from)
        } else {
            prompts.find(|line| *line >= from)
        }));
    };
    let snapshot = handle.get().transcript_mut().snapshot();
    crate::offload::compute(move || {
        Ok(Reply::Found(snapshot.find(&history::pattern(&pattern)?, from, backward)))
    })
    .await
}

pub fn clipboard(call: &ServerCall, request: Clipboard) -> Result<Reply> {
    let identity = &call.peer.identity;
    let mut clipboard = call.server.clipboard.borrow_mut();
    match request.copy {
        Some(copy) if copy.len() > LONGEST_COPY => {
            Err(ErrorCode::Limit.because(format!("a copy may have {} MiB: select less", LONGEST_COPY >> 20)))
        }
        // What a person copied anywhere is not for a client that may see only some sessions, or only watch.
        copy if identity.read_only || identity.scope.is_some() => Ok(Reply::Text(copy.unwrap_or_default())),
        copy => {
            copy.into_iter().for_each(|copy| *clipboard = copy);
            Ok(Reply::Text(clipboard.clone()))
        }
    }
}
