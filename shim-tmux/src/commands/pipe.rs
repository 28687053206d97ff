//! `pipe-pane`. A background process follows the pane's raw output, so a pipe outlives a daemon.

use std::process::Stdio;

use pterm_proto::reply::Reply;
use pterm_proto::request::{Read, Write};
use pterm_proto::tmux::{Owner, Question, TmuxQuery};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use super::hooks::next_state;
use crate::context::CommandContext;
use crate::error::Result;
use crate::format::{Reader, strftime};
use crate::job;
use crate::state::TmuxState;
use crate::syntax::{Args, Statement, Word, to_argv};
use crate::target::Expect;
use crate::variables::is_piped;

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    if cx.daemon.facts(&spot).await?.session.state.is_finished() {
        bail!("target pane has exited");
    }
    let only_closes = args.has('o') && is_piped(&spot);
    let format = args.argument(0).filter(|format| !format.is_empty() && !only_closes);
    // The note names the one process that is to pipe this pane. Any other stops.
    let role = format!("pipe-{:x}", fastrand::u64(..));
    cx.daemon.put_note(Owner::Pane(spot.pane().id), "pipe", format.as_ref().map(|_| role.clone())).await?;
    let Some(format) = format else { return Ok(()) };
    let subject = cx.subject(Some(&spot)).await?;
    let script = cx.render(&strftime(&format, None), &subject, Reader::Shell).await?;
    let directions = if !args.has('I') {
        "-O"
    } else if args.has('O') {
        "-IO"
    } else {
        "-I"
    };
    let argv = ["pterm-pipe", directions, "-t", &format!("%{}", spot.pane().serial), &role, &script];
    let argv = to_argv(&[Statement(argv.map(|word| Word::Text(word.into())).into())]);
    job::detach(cx, &spot.state, Some(&spot), argv).await
}

pub async fn serve(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (spot, role) = (cx.target(args, Expect::Pane).await?, args.words[0].text());
    let (client, session) = (cx.daemon.client.clone(), spot.pane().session);
    let mut offset = cx.daemon.facts(&spot).await?.bytes_out;
    let mut states =
        client.call(TmuxQuery::default().set(&cx.daemon.set).question(Question::Serve(role.clone()))).await?;
    next_state(&mut states).await?;
    job::report_ready();

    let piped = |flag| if args.has(flag) { Stdio::piped() } else { Stdio::null() };
    let mut command = job::shell(cx, &spot.state, Some(&spot), &args.words[1].text())?;
    let mut child = command.stdin(piped('O')).stdout(piped('I')).spawn().map_err(job::failed)?;
    let (mut stdin, mut stdout) = (child.stdin.take(), child.stdout.take());
    let read = |offset: u64| Read::default().session(session).raw(true).since(offset);
    let (mut output, mut typed) = (client.call(read(offset).follow(true)).await?, vec![0; 4096]);
    loop {
        tokio::select! {
            reply = output.next() => match (reply?, &mut stdin) {
                (Some(Reply::Stdout(bytes)), Some(stdin)) => {
                    offset += bytes.len() as u64;
                    stdin.write_all(&bytes).await.map_err(job::failed)?;
                }
                (Some(_), _) => {}
                (None, _) => return Ok(()),
            },
            Some(count) = async { stdout.as_mut()?.read(&mut typed).await.ok() } => match count {
                0 if stdin.is_none() => return Ok(()),
                0 => stdout = None,
                _ => drop(client.ask(Write::default().session(session).bytes(&typed[..count])).await?),
            },
            state = next_state(&mut states) => {
                let state = state?.map(|state| TmuxState::new(state, None));
                if state.is_none_or(|state| state.note(Owner::Pane(spot.pane().id), "pipe") != Some(&role)) {
                    break;
                }
            }
        }
    }
    // What the pane printed before the pipe was closed belongs in it.
    drop((output, states));
    let mut rest = client.call(read(offset)).await?;
    while let Some(reply) = rest.next().await? {
        if let (Reply::Stdout(bytes), Some(stdin)) = (reply, &mut stdin) {
            stdin.write_all(&bytes).await.map_err(job::failed)?;
        }
    }
    Ok(())
}
