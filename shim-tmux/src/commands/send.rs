//! `send-keys` and `send-prefix`.

use pterm_proto::ErrorCode;
use pterm_proto::keys::{Code, Key};
use pterm_proto::request::Write;
use pterm_proto::tmux::{Change, MAX_BUFFER};
use pterm_proto::view::Modes;

use super::resize::count;
use crate::context::CommandContext;
use crate::error::Result;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;

pub async fn keys(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let repeat =
        cx.expand_flag(args, 'N', Some(&spot)).await?.map_or(Ok(1), |text| count(&text, "repeat count"))?;
    if args.has('X') {
        bail!("not in a mode");
    }
    if args.has('R') {
        cx.daemon.change(Change::ResetScreen(spot.pane().session)).await?;
    }
    let panes = if spot.window().synchronized && !spot.window().zoomed { spot.panes() } else { vec![spot] };
    for pane in panes {
        let mut bytes = Vec::new();
        for word in args.arguments() {
            match crate::keys::parse(&word).filter(|_| !args.has('l')) {
                _ if args.has('H') => bytes.extend(u8::from_str_radix(word.trim_start_matches("0x"), 16)),
                Some(key) => bytes.extend(encode(cx, &pane, key).await?),
                None => bytes.extend(word.bytes()),
            }
        }
        if bytes.len() * usize::from(repeat) > MAX_BUFFER {
            bail!("repeat count too large");
        }
        type_in(cx, &pane, bytes.repeat(repeat.into())).await?;
    }
    Ok(())
}

pub async fn prefix(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let name = spot.state.text_option(Some(&spot), if args.has('2') { "prefix2" } else { "prefix" });
    let Some(key) = crate::keys::parse(&name) else { return Ok(()) };
    let bytes = encode(cx, &spot, key).await?;
    type_in(cx, &spot, bytes).await.map(drop)
}

/// The key as a terminal without extended keys sends it, which every program reads.
async fn encode(cx: &CommandContext, spot: &Spot, key: Key) -> Result<Vec<u8>> {
    let is_cursor_key =
        matches!(key.code, Code::Up | Code::Down | Code::Left | Code::Right | Code::Home | Code::End);
    let application = is_cursor_key && cx.daemon.facts(spot).await?.modes.cursor_keys;
    Ok(key.encode(&Modes::default().cursor_keys(application)))
}

/// Returns whether a program was there to take the bytes. As in tmux, keys for a dead pane are no error.
pub async fn type_in(cx: &mut CommandContext, spot: &Spot, bytes: Vec<u8>) -> Result<bool> {
    if bytes.is_empty() {
        return Ok(true);
    }
    match cx.daemon.ask(Write::default().session(spot.pane().session).bytes(bytes)).await {
        Err(error) if error.code == ErrorCode::Finished => Ok(false),
        written => Ok(written.map(|_| true)?),
    }
}
