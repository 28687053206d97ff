//! `display-message` and `show-messages`.

use pterm_proto::compact::Sort;
use pterm_proto::overview::Order;
use pterm_proto::tmux::Owner;

use crate::context::CommandContext;
use crate::error::Result;
use crate::format::{Reader, Variables, strftime};
use crate::syntax::Args;

const DEFAULT: &str = "[#S] #I:#W, current pane #P - (%H:%M %d-%b-%y)";

pub async fn display(cx: &mut CommandContext, args: &Args) -> Result<()> {
    if args.has('F') && !args.words.is_empty() {
        bail!("only one of -F or argument must be given");
    }
    let spot = cx.optional_target(args).await?;
    let mut subject = cx.subject(spot.as_ref()).await?.with("pane_format", u8::from(spot.is_some()));
    if args.has('c') {
        subject.client = cx.client(args.value('c')).await.ok().or(subject.client);
    }
    if args.has('a') {
        let all =
            || subject.names().filter_map(|name| Some(format!("{name}={}", subject.get(name)?))).collect();
        let mut lines: Vec<String> = cx.daemon.with_facts(&subject.state, all).await?;
        lines.order();
        lines.iter().for_each(|line| cx.output.line(line));
        return Ok(());
    }
    let format = args.argument(0).or(args.value('F').map(Into::into)).unwrap_or(DEFAULT.into());
    let text = if args.has('l') {
        format
    } else {
        cx.render(&strftime(&format, None), &subject, Reader::Plain).await?
    };
    match subject.client {
        _ if args.has('p') => cx.output.line(text),
        Some(client) => cx.daemon.tell(client.id, Order::Message(without_styles(&text))).await?,
        // As in tmux, a message for nobody is no error.
        None => {}
    }
    Ok(())
}

/// Drops each `#[...]`, since pterm's status line has its own look.
pub fn without_styles(text: &str) -> String {
    let mut parts = text.split("#[");
    let start = parts.next().unwrap_or_default();
    [start].into_iter().chain(parts.map(|part| part.split_once(']').map_or(part, |(_, rest)| rest))).collect()
}

/// The messages that pterm keeps are the problems in the config files that the set started with.
pub async fn show(cx: &mut CommandContext, _: &Args) -> Result<()> {
    let state = cx.daemon.state().await?;
    state.note(Owner::Set, "messages").into_iter().for_each(|messages| cx.output.line(messages));
    Ok(())
}
