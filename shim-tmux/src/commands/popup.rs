//! `display-popup`: a session in no window, which a client shows over the panes.

use pterm_proto::Size;
use pterm_proto::intent::Extent;
use pterm_proto::overview::{Order, Popup};
use pterm_proto::request::{New, Remove, Until, Wait};

use super::message::without_styles;
use super::{new, resize};
use crate::context::CommandContext;
use crate::error::Result;
use crate::job;
use crate::state::{Spot, is_control};
use crate::syntax::Args;
use crate::target::Expect;

pub async fn run(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let (client, spot) = (cx.client(args.value('c')).await?, cx.target(args, Expect::Pane).await?);
    let length = |flag, what, room: u16| {
        let extent = args.value(flag).map_or(Ok(Extent::Percent(50)), |text| resize::extent(text, what));
        extent.map(|extent| extent.of(room).min(room))
    };
    let outer = Size {
        cols: length('w', "width", client.size.cols)?,
        rows: length('h', "height", client.size.rows)?,
    };
    let (x, y) =
        (cx.expand_flag(args, 'x', Some(&spot)).await?, cx.expand_flag(args, 'y', Some(&spot)).await?);
    let title = cx.expand_flag(args, 'T', Some(&spot)).await?.map(|title| without_styles(&title));
    let closes = args.count('E');
    let popup = (Popup::default()
        .width(Extent::Cells(outer.cols))
        .height(Extent::Cells(outer.rows))
        .title(title))
    .left(x.and_then(|x| left(&x, &spot, outer, client.size)))
    .top(y.and_then(|y| bottom(&y, &spot, client.size)).map(|bottom| bottom.saturating_sub(outer.rows)))
    .borderless(args.has('B') || args.value('b') == Some("none"))
    .stay_on_success(closes == 0)
    .stay_on_failure(closes != 1);

    let border = if popup.borderless { 0 } else { 2 };
    let inner = Size { cols: outer.cols.saturating_sub(border), rows: outer.rows.saturating_sub(border) };
    let mut start = new::start(cx, args, 'd', Some(&spot)).await?.size(inner.clamped()).tmux(false);
    let variables =
        job::environment(cx, &spot.state, Some(&spot)).into_iter().filter(|_| cx.binary.is_some());
    start.env.splice(..0, variables.filter_map(|(name, value)| Some((name.into(), value?))));
    let session = cx.daemon.ask(New::default().start(start)).await?.id;
    let shown = async {
        // A control client has no screen. As in tmux, the program runs all the same.
        if !is_control(&client) {
            cx.daemon.tell(client.id, Order::Popup(popup.clone().session(session))).await?;
        }
        let until = Until::default().exit(true).max_tokens(1);
        Result::<_>::Ok(cx.daemon.ask(Wait::default().session(session).wait(until)).await?)
    };
    let ended = shown.await;
    let status = ended.as_ref().map_or(1, |end| end.exit_code.or(end.signal).unwrap_or(1));
    let stays = if status == 0 { popup.stay_on_success } else { popup.stay_on_failure };
    // A popup that stays is the client's to remove.
    if ended.is_err() || !stays || is_control(&client) {
        let _ = cx.daemon.ask(Remove::default().session(session).force(true)).await;
    }
    cx.output.status = status as u8;
    ended.map(drop)
}

/// The left column for `-x`, or `None` for the middle.
fn left(position: &str, spot: &Spot, popup: Size, room: Size) -> Option<u16> {
    match position {
        "R" => Some(room.cols - popup.cols),
        "P" => Some(spot.pane().rect.left),
        _ => position.parse().ok(),
    }
}

/// The row under the popup for `-y`, or `None` for the middle.
fn bottom(position: &str, spot: &Spot, room: Size) -> Option<u16> {
    match position {
        "S" | "W" if spot.state.text_option(Some(spot), "status-position") == "top" => Some(0),
        "S" | "W" => Some(room.rows),
        "P" => Some(spot.pane().rect.bottom()),
        _ => position.parse::<u16>().ok().map(|row| row.min(room.rows)),
    }
}
