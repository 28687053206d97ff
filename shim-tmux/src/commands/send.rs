//! `send-keys` and `send-prefix`.

use pterm_proto::ErrorCode;
use pterm_proto::keys::{Code, Key, Modifiers};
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
    let words = args.arguments();
    if (words.len() + words.iter().map(String::len).sum::<usize>()) * usize::from(repeat) > MAX_BUFFER {
        bail!("repeat count too large");
    }
    let mut input = Keystrokes::default();
    for word in (0..repeat).flat_map(|_| &words) {
        match crate::keys::parse(word).filter(|_| !args.has('l')) {
            _ if args.has('H') => input.add_bytes(u8::from_str_radix(word.trim_start_matches("0x"), 16)),
            Some(key) => input.add_key(key),
            None => input.add_bytes(word.bytes()),
        }
    }
    let panes = if spot.window().synchronized && !spot.window().zoomed { spot.panes() } else { vec![spot] };
    for pane in panes {
        input.send(cx, &pane).await?;
    }
    Ok(())
}

pub async fn prefix(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let name = spot.state.text_option(Some(&spot), if args.has('2') { "prefix2" } else { "prefix" });
    let mut input = Keystrokes::default();
    crate::keys::parse(&name).into_iter().for_each(|key| input.add_key(key));
    input.send(cx, &spot).await.map(drop)
}

/// What is to be typed, as the requests that deliver it in order. Each has bytes and then keys.
#[derive(Default)]
pub struct Keystrokes(Vec<Write>);

impl Keystrokes {
    pub fn add_bytes(&mut self, bytes: impl IntoIterator<Item = u8>) {
        match self.0.last_mut().filter(|last| last.keys.is_empty()) {
            Some(last) => last.bytes.extend(bytes),
            None => self.0.push(Write::default().bytes(Vec::from_iter(bytes))),
        }
    }

    /// The daemon encodes the keys whose bytes depend on the program's modes. Vim, for one, ignores its
    /// mapping of a control key that does not come in the form that it asked for.
    fn add_key(&mut self, key: Key) {
        let is_text =
            matches!(key.code, Code::Char(_) | Code::Enter | Code::Tab | Code::Backspace | Code::Esc);
        match self.0.last_mut() {
            _ if is_text && key.modifiers == Modifiers::NONE => self.add_bytes(key.encode(&Modes::default())),
            Some(last) => last.keys.push(key.to_string()),
            None => self.0.push(Write::default().keys([key.to_string()])),
        }
    }

    /// Returns whether a program was there to take it. As in tmux, keys for a dead pane are no error.
    pub async fn send(&self, cx: &mut CommandContext, spot: &Spot) -> Result<bool> {
        for write in self.0.iter().filter(|write| !write.bytes.is_empty() || !write.keys.is_empty()) {
            match cx.daemon.ask(write.clone().session(spot.pane().session)).await {
                Err(error) if error.code == ErrorCode::Finished => return Ok(false),
                written => drop(written?),
            }
        }
        Ok(true)
    }
}
