//! The commands for paste buffers.

use std::fs::File;
use std::io::{Read, Write};

use pterm_proto::keys::{PASTE_END, PASTE_START};
use pterm_proto::overview::Order;
use pterm_proto::tmux::{Buffer, Change, MAX_BUFFER, Question, TmuxAnswer};
use pterm_proto::unexpected_reply;

use crate::context::{CallerKind, CommandContext};
use crate::error::{Result, file_error};
use crate::syntax::{Args, escape_controls};
use crate::target::Expect;

async fn query(cx: &CommandContext, question: Question) -> Result<Vec<Buffer>> {
    let TmuxAnswer::Buffers(buffers) = cx.daemon.query(question).await? else {
        return Err(unexpected_reply().into());
    };
    Ok(buffers)
}

/// The buffer that `-b` names, else the newest.
async fn find(cx: &CommandContext, args: &Args) -> Result<Option<Buffer>> {
    Ok(query(cx, Question::Buffer(args.value('b').map(Into::into))).await?.pop())
}

async fn require(cx: &CommandContext, args: &Args) -> Result<Buffer> {
    find(cx, args)
        .await?
        .ok_or_else(|| args.value('b').map_or(error!("no buffers"), |name| error!("no buffer {name}")))
}

/// As in tmux, storing nothing makes no buffer.
pub async fn store(cx: &mut CommandContext, name: Option<&str>, data: Vec<u8>) -> Result<()> {
    if name == Some("") {
        bail!("empty buffer name");
    } else if !data.is_empty() {
        cx.daemon.change(Change::SetBuffer { name: name.map(Into::into), data }).await?;
    }
    Ok(())
}

/// With `-w`, the data also goes to the clipboard of a client, if there is one.
async fn store_and_copy(cx: &mut CommandContext, args: &Args, data: Vec<u8>) -> Result<()> {
    if args.has('w')
        && let Ok(client) = cx.client(args.value('t')).await
    {
        cx.daemon.tell(client.id, Order::Copy(String::from_utf8_lossy(&data).into())).await?;
    }
    store(cx, args.value('b'), data).await
}

pub async fn set(cx: &mut CommandContext, args: &Args) -> Result<()> {
    if let Some(name) = args.value('n') {
        let old = existing(cx, args).await?;
        if name.is_empty() {
            bail!("new name is empty");
        }
        // The copy comes first, so that a name that is refused loses nothing.
        store(cx, Some(name), old.data).await?;
        if old.name != name {
            cx.daemon.change(Change::DeleteBuffer(old.name)).await?;
        }
        return Ok(());
    }
    let added = args.argument(0).ok_or_else(|| error!("no data specified"))?;
    let old = if args.has('a') && args.has('b') { find(cx, args).await? } else { None };
    store_and_copy(cx, args, [old.unwrap_or_default().data, added.into()].concat()).await
}

pub async fn delete(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let buffer = existing(cx, args).await?;
    cx.daemon.change(Change::DeleteBuffer(buffer.name)).await?;
    Ok(())
}

/// Like [`require`], with the words that tmux has where a buffer is to be changed.
async fn existing(cx: &CommandContext, args: &Args) -> Result<Buffer> {
    let missing = || args.value('b').map_or(error!("no buffer"), |name| error!("unknown buffer: {name}"));
    find(cx, args).await?.ok_or_else(missing)
}

/// The file that the argument names, or `None` for `-`.
async fn path(cx: &mut CommandContext, args: &Args) -> Result<Option<String>> {
    let spot = cx.optional_target(&Args::default()).await?;
    let path = cx.expand(&args.words[0].text(), spot.as_ref()).await?;
    if path == "-" {
        return Ok(None);
    }
    cx.require_local()?;
    Ok(Some(crate::config_file::with_home(&path)))
}

pub async fn load(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (path, mut data, limit) = (path(cx, args).await?, Vec::new(), MAX_BUFFER as u64 + 1);
    let read = match &path {
        Some(path) => File::open(path).and_then(|file| file.take(limit).read_to_end(&mut data)),
        None if cx.origin == CallerKind::CommandLine => std::io::stdin().take(limit).read_to_end(&mut data),
        None => bail!("Bad file descriptor: -"),
    };
    read.map_err(|error| file_error(&error, path.as_deref().unwrap_or("-")))?;
    store_and_copy(cx, args, data).await
}

pub async fn save(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let Some(path) = path(cx, args).await? else { return show(cx, args).await };
    let data = require(cx, args).await?.data;
    let file =
        File::options().create(true).write(true).append(args.has('a')).truncate(!args.has('a')).open(&path);
    file.and_then(|mut file| file.write_all(&data)).map_err(|error| file_error(&error, &path))
}

pub async fn show(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let buffer = require(cx, args).await?;
    cx.output.stdout.extend(buffer.data);
    Ok(())
}

pub async fn list(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let subject = cx.subject(None).await?;
    let item = |buffer: Buffer| {
        let more = if buffer.size > buffer.data.len() as u64 { "..." } else { "" };
        let sample = escape_controls(&String::from_utf8_lossy(&buffer.data)) + more;
        let subject = subject.clone().with("buffer_name", buffer.name).with("buffer_size", buffer.size);
        subject.with("buffer_created", buffer.created_at.0 / 1000).with("buffer_sample", sample)
    };
    let items = query(cx, Question::Buffers).await?.into_iter().map(item).collect();
    cx.print_list(args, "#{buffer_name}: #{buffer_size} bytes: \"#{buffer_sample}\"", items).await
}

pub async fn paste(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let found = if args.has('b') { Some(require(cx, args).await?) } else { find(cx, args).await? };
    let Some(buffer) = found else { return Ok(()) };
    let separator = args.value('s').unwrap_or(if args.has('r') { "\n" } else { "\r" });
    if separator.len() > 1 && buffer.data.len().saturating_mul(separator.len()) > 64 * MAX_BUFFER {
        bail!("separator too long");
    }
    let mut bytes = buffer.data.split(|byte| *byte == b'\n').collect::<Vec<_>>().join(separator.as_bytes());
    if args.has('p') && cx.daemon.facts(&spot).await?.modes.bracketed_paste {
        bytes = bracketed(&bytes);
    }
    let mut input = super::send::Keystrokes::default();
    input.add_bytes(bytes);
    if !input.send(cx, &spot).await? {
        bail!("target pane has exited");
    }
    if args.has('d') {
        cx.daemon.change(Change::DeleteBuffer(buffer.name)).await?;
    }
    Ok(())
}

/// Puts the brackets of a paste around text, which must not be able to end the paste itself.
fn bracketed(text: &[u8]) -> Vec<u8> {
    let mut bytes = Vec::from(PASTE_START);
    for byte in text {
        bytes.push(*byte);
        if bytes.ends_with(PASTE_END.as_bytes()) {
            bytes.truncate(bytes.len() - PASTE_END.len());
        }
    }
    bytes.extend(PASTE_END.bytes());
    bytes
}
