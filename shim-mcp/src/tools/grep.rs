//! The `read` tool's search of several sessions.

use pterm_proto::log::{Grep, MatchedLine};
use pterm_proto::text::TOKEN_BYTES;
use pterm_proto::{Client, Result};

use super::ReadArgs;
use crate::arguments::DEFAULT_MAX_TOKENS;

/// The matches in several sessions. Where they are over budget, each session keeps its last ones.
pub async fn grep_all(client: &Client, given: ReadArgs) -> Result<String> {
    let budget = given.max_tokens.unwrap_or(DEFAULT_MAX_TOKENS).saturating_mul(TOKEN_BYTES);
    let grep = Grep::default().sessions(given.sessions()).pattern(given.grep.unwrap_or_default());
    let context = u32::try_from(given.context.unwrap_or(0)).unwrap_or(u32::MAX);
    // No line is shorter than a token, so no more than this many could be shown.
    let found =
        client.ask(grep.context(context).tail(given.tail.unwrap_or(budget / TOKEN_BYTES + 1))).await?;
    let sessions: Vec<_> = found.lines.chunk_by(|one, next| one.id == next.id).collect();
    let mut lines = vec![match sessions.len() {
        0 => "[no match]".to_owned(),
        1 => "[matches in 1 session]".into(),
        count => format!("[matches in {count} sessions]"),
    }];
    let cut = found.truncated.then(|| "later sessions were not searched: narrow the pattern".to_owned());
    lines.extend(found.notes.iter().chain(&cut).map(|note| format!("[note: {note}]")));
    let mut left = budget as usize;
    for (index, matches) in sessions.iter().enumerate() {
        let (share, mut used) = (left / (sessions.len() - index), 0);
        let fitting = matches.iter().rev().map(labelled).take_while(|line| {
            used += line.len() + 1;
            used <= share
        });
        let kept: Vec<_> = fitting.collect();
        left -= kept.iter().map(|line| line.len() + 1).sum::<usize>();
        if kept.len() < matches.len() {
            lines.push(format!(
                "… earlier matches omitted: read(session={}) with the same grep …",
                matches[0].session
            ));
        }
        lines.extend(kept.into_iter().rev());
    }
    Ok(lines.join("\n"))
}

fn labelled(line: &MatchedLine) -> String {
    const MAX_TEXT_BYTES: usize = 400;
    let (sign, kept) =
        (if line.context { '-' } else { ':' }, &line.text[..line.text.floor_char_boundary(MAX_TEXT_BYTES)]);
    let number = line.line.map_or("screen".into(), |number| number.to_string());
    format!(
        "{}{sign}{number}{sign}{kept}{}",
        line.session,
        if kept.len() < line.text.len() { "…" } else { "" }
    )
}
