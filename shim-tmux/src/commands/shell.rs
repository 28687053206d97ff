//! `run-shell` and `if-shell`.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::AsyncReadExt;

use super::run;
use crate::context::{CallerKind, CommandContext};
use crate::error::Result;
use crate::format::Reader;
use crate::job;
use crate::state::Spot;
use crate::syntax::{Args, Statement, Word, to_argv};

/// The most output of a command that is passed on.
const MAX_OUTPUT: u64 = 16 << 20;

pub async fn run_shell(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.optional_target(args).await?;
    let parse = |text: &str| text.parse().ok().and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
    let delay = args
        .value('d')
        .map(|text| parse(text).ok_or_else(|| error!("invalid delay time: {text}")))
        .transpose()?;
    if args.has('b') {
        return in_background(cx, "run-shell", args, spot).await;
    }
    let subject = cx.subject(spot.as_ref()).await?;
    let word = match args.words.first() {
        Some(Word::Text(format)) => Some(Word::Text(cx.render(format, &subject, Reader::Shell).await?)),
        word => word.cloned(),
    };
    let directory = cx.expand_flag(args, 'c', spot.as_ref()).await?;
    let own =
        spot.as_ref().filter(|_| cx.origin == CallerKind::Client).map(|spot| spot.workspace().cwd.clone());
    if cx.is_detached {
        job::report_ready();
    }
    if let Some(delay) = delay {
        tokio::time::sleep(delay).await;
    }
    cx.daemon.mark_stale();
    let Some(word) = word else { return Ok(()) };
    if args.has('C') {
        return run::text(cx, &word).await;
    }

    let script = word.text();
    let redirected = if args.has('E') { format!("exec 2>&1\n{script}") } else { script.clone() };
    let mut command = job::shell(cx, &subject.state, spot.as_ref(), &redirected)?;
    if let Some(directory) = directory.or(own).filter(|directory| std::path::Path::new(directory).is_dir()) {
        command.current_dir(directory);
    }
    let mut child = command.stdout(Stdio::piped()).spawn().map_err(job::failed)?;
    let mut output = Vec::new();
    if let Some(stdout) = child.stdout.take() {
        stdout.take(MAX_OUTPUT).read_to_end(&mut output).await.map_err(job::failed)?;
    }
    let status = child.wait().await.map_err(job::failed)?;
    String::from_utf8_lossy(&output).lines().for_each(|line| cx.output.line(line));
    match status.signal() {
        _ if status.success() => return Ok(()),
        Some(signal) => cx.output.line(format!("'{script}' terminated by signal {signal}")),
        None => cx.output.line(format!("'{script}' returned {}", job::exit_status(status))),
    }
    cx.output.status = job::exit_status(status);
    Ok(())
}

pub async fn if_shell(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.optional_target(args).await?;
    if args.has('b') && !args.has('F') {
        return in_background(cx, "if-shell", args, spot).await;
    }
    let (format, subject) = (args.words[0].text(), cx.subject(spot.as_ref()).await?);
    let holds = if args.has('F') {
        let value = cx.render(&format, &subject, Reader::Plain).await?;
        !value.is_empty() && !value.starts_with('0')
    } else {
        let script = cx.render(&format, &subject, Reader::Shell).await?;
        if cx.is_detached {
            job::report_ready();
        }
        cx.daemon.mark_stale();
        job::shell(cx, &subject.state, spot.as_ref(), &script)?.status().await.map_err(job::failed)?.success()
    };
    match args.words.get(if holds { 1 } else { 2 }) {
        Some(branch) => run::text(cx, branch).await,
        None => Ok(()),
    }
}

/// Hands the command to a process of its own, which expands its formats before this one goes on.
async fn in_background(cx: &mut CommandContext, name: &str, args: &Args, spot: Option<Spot>) -> Result<()> {
    let mut args = args.without('b');
    if let Some(spot) = &spot {
        args = args.without('t').with_value('t', format!("%{}", spot.pane().serial));
    }
    let statement = Statement([Word::Text(name.into())].into_iter().chain(args.canonical()).collect());
    let mut argv = vec!["pterm-background".into()];
    argv.extend(cx.hook.iter().flat_map(|(name, value)| ["-e".into(), format!("{name}={value}")]));
    argv.extend(["--".into(), statement.to_string()]);
    let state = cx.daemon.state().await?;
    let argv = to_argv(&[Statement(argv.into_iter().map(Word::Text).collect())]);
    job::detach(cx, &state, spot.as_ref(), argv).await
}

/// Runs a command for [`in_background`]. `-e` passes on the variables of a hook.
pub async fn background(cx: &mut CommandContext, args: &Args) -> Result<()> {
    cx.is_detached = true;
    let known = |(name, value): (&str, &str)| {
        Some((*super::hooks::VARIABLES.iter().find(|known| **known == name)?, value.to_owned()))
    };
    cx.hook = args.values('e').filter_map(|variable| known(variable.split_once('=')?)).collect();
    run::text(cx, &args.words[0]).await
}
