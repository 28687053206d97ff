//! Starting a set, which reads the user's config file as a new tmux server does.

use std::mem::take;

use pterm_proto::ErrorCode;
use pterm_proto::tmux::{Change, Owner};

use crate::commands::run;
use crate::config_file;
use crate::context::CommandContext;
use crate::error::{CommandError, Result};

const MAX_MESSAGE_CHARS: usize = 16 << 10;

fn not_running(cx: &CommandContext) -> CommandError {
    error!("no server running on {}", cx.daemon.socket_path().display())
}

/// Makes sure that the set is started, and returns whether this call started it.
///
/// Without `may_start`, a set with no workspace is an error.
pub async fn ensure(cx: &mut CommandContext, may_start: bool) -> Result<bool> {
    let state = cx.daemon.state().await.map_err(|error| match error.code {
        ErrorCode::Unavailable if !may_start => not_running(cx),
        ErrorCode::Unsupported => {
            error!("the running daemon has no tmux front end: run `pterm daemon restart`")
        }
        _ => error.into(),
    })?;
    if state.started_at.is_some() {
        return Ok(false);
    } else if !may_start && state.overview().workspaces.is_empty() {
        return Err(not_running(cx));
    }
    match cx.daemon.change(Change::Start).await {
        Err(error) if matches!(error.code, ErrorCode::Exists | ErrorCode::Denied) => Ok(false),
        started => Ok(started.map(|()| true)?),
    }
}

/// Runs the config files, unless the set has had them. `files` replace the default ones.
///
/// Their problems are returned and kept for `show-messages`. They never fail the command that came first.
pub async fn read_config(cx: &mut CommandContext, files: Vec<String>) -> Result<Vec<String>> {
    if cx.binary.is_none() || cx.daemon.state().await?.note(Owner::Set, "config-files").is_some() {
        return Ok(Vec::new());
    }
    let files = if files.is_empty() { config_file::defaults() } else { files };
    let absolute =
        |file: &String| std::path::absolute(file).map_or(file.clone(), |path| path.to_string_lossy().into());
    // This comes first, since a plugin that the files run may itself call `tmux new-session`.
    cx.daemon
        .put_note(Owner::Set, "config-files", Some(Vec::from_iter(files.iter().map(absolute)).join(",")))
        .await?;
    let outer = take(&mut cx.output);
    for file in &files {
        if let Err(error) = run::file(cx, file, false).await {
            cx.output.fail(error);
        }
    }
    let problems = std::mem::replace(&mut cx.output, outer).stderr;
    (cx.current, cx.attachment) = (None, None);
    if !problems.is_empty() {
        let messages = problems.join("\n").chars().take(MAX_MESSAGE_CHARS).collect::<String>();
        cx.daemon.put_note(Owner::Set, "messages", Some(messages)).await?;
    }
    Ok(problems)
}
