//! `resize-pane` and `resize-window`.

use pterm_proto::Size;
use pterm_proto::intent::{Direction, Extent, Operation};

use super::select::direction;
use crate::context::CommandContext;
use crate::error::Result;
use crate::syntax::Args;
use crate::target::Expect;

/// A number of cells from 1 up. `what` names it in the error.
pub fn count(text: &str, what: &str) -> Result<u16> {
    match text.parse::<i64>() {
        Ok(..1) => bail!("{what} too small"),
        Ok(count) => Ok(count.try_into().unwrap_or(u16::MAX)),
        Err(_) => bail!("{what} invalid"),
    }
}

/// A number of cells or a percentage. A pane gets at least one cell.
pub fn extent(text: &str, what: &str) -> Result<Extent> {
    let at_least_one = |text: &str| if text == "0" { Ok(1) } else { count(text, what) };
    match text.strip_suffix('%').map(at_least_one).transpose()? {
        Some(101..) => bail!("{what} too large"),
        Some(percent) => Ok(Extent::Percent(percent)),
        None => at_least_one(text).map(Extent::Cells),
    }
}

fn adjustment(args: &Args) -> Result<u16> {
    args.argument(0).map_or(Ok(1), |text| count(&text, "adjustment"))
}

pub async fn pane(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    if args.has('Z') {
        return Ok(cx.daemon.edit(&spot, Operation::Zoom(Some(!spot.window().zoomed))).await.map(drop)?);
    }
    let (cells, given) =
        (adjustment(args)?, |flag, what| args.value(flag).map(|text| extent(text, what)).transpose());
    cx.daemon
        .edit(&spot, Operation::ResizeTo { width: given('x', "width")?, height: given('y', "height")? })
        .await?;
    if let Some(direction) = direction(args) {
        cx.daemon.edit(&spot, Operation::ResizeBy(direction, cells)).await?;
    }
    Ok(())
}

pub async fn window(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Window).await?;
    let (cells, old) = (adjustment(args)?, spot.window().size);
    let given = |flag, what, old| args.value(flag).map_or(Ok(old), |text| count(text, what));
    let mut size = Size { cols: given('x', "width", old.cols)?, rows: given('y', "height", old.rows)? };
    match direction(args) {
        Some(Direction::Left) => size.cols = size.cols.checked_sub(cells).unwrap_or(size.cols),
        Some(Direction::Right) => size.cols = size.cols.saturating_add(cells),
        Some(Direction::Up) => size.rows = size.rows.checked_sub(cells).unwrap_or(size.rows),
        Some(Direction::Down) => size.rows = size.rows.saturating_add(cells),
        None => {}
    }
    if let Some(flag) = args.first_of("Aa") {
        let pick = if flag == 'A' { u16::max } else { u16::min };
        let both = |a: Size, b: Size| Size { cols: pick(a.cols, b.cols), rows: pick(a.rows, b.rows) };
        let default = spot.state.text_option(Some(&spot), "default-size").parse().ok();
        size = spot.clients().map(|client| client.size).reduce(both).or(default).unwrap_or(size);
    }
    if size.cols > Size::MAX.cols || size.rows > Size::MAX.rows {
        bail!("size too large: a window may have {}", Size::MAX);
    }
    Ok(cx.daemon.edit(&spot, Operation::ResizeWindow(Some(size.clamped()))).await.map(drop)?)
}
