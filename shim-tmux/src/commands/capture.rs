//! `capture-pane` and `clear-history`.
//!
//! tmux counts history in rows, and pterm stores whole lines. So lines are wrapped here, at the pane's width.

use std::fmt::Write;

use pterm_proto::tmux::{CapturedScreen, Owner, Question, TmuxAnswer};
use pterm_proto::view::{Color, Lines, Row, Span, Style, Underline, char_width, text_width};
use pterm_proto::{Line, unexpected_reply};

use crate::context::CommandContext;
use crate::error::Result;
use crate::state::Spot;
use crate::syntax::Args;
use crate::target::Expect;
use crate::variables::first_visible_line;

/// A row, and whether its line goes on in the next one.
type Wrapped = (Row, bool);

/// Hides the history so far from `capture-pane`. A person can still scroll to it and search it.
pub async fn clear_history(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let top = cx.daemon.facts(&spot).await?.top;
    cx.daemon.put_note(Owner::Pane(spot.pane().id), "cleared", Some(top.0.to_string())).await
}

pub async fn capture(cx: &mut CommandContext, args: &Args) -> Result<()> {
    let spot = cx.target(args, Expect::Pane).await?;
    let TmuxAnswer::Screen(screen) = cx.daemon.query(Question::Screen(spot.pane().session)).await? else {
        return Err(unexpected_reply().into());
    };
    let mut bound = async |flag: char, default: i64, extreme: i64| -> Result<i64> {
        let text = cx.expand_flag(args, flag, Some(&spot)).await?.unwrap_or_default();
        Ok(if text == "-" { extreme } else { text.parse::<i32>().map_or(default, Into::into) })
    };
    let (start, end) =
        (bound('S', 0, i32::MIN.into()).await?, bound('E', i32::MAX.into(), i32::MAX.into()).await?);
    let (start, end) = (start.min(end), start.max(end));

    let mut visible: Vec<_> =
        (0..).zip(&screen.rows).map(|(at, row)| (row.clone(), screen.wrapped.contains(&at))).collect();
    let mut rows = match args.has('a') {
        true if screen.alternate => {
            visible =
                wrapped_lines(cx, &spot, screen.top, screen.top + screen.rows.len() as u64, screen.cols)
                    .await?;
            visible.resize(screen.rows.len(), Wrapped::default());
            Vec::new()
        }
        true if args.has('q') => return Ok(()),
        true => bail!("no alternate screen"),
        false if start < 0 => history(cx, &spot, &screen, start.unsigned_abs()).await?,
        false => Vec::new(),
    };
    let above = rows.len() as i64;
    rows.extend(visible);
    let place = |row: i64| (row + above).clamp(0, rows.len() as i64 - 1) as usize;
    let text = render(rows.get(place(start)..=place(end)).unwrap_or_default(), screen.cols, args);
    if args.has('p') {
        cx.output.line(text.strip_suffix('\n').unwrap_or(&text));
        return Ok(());
    }
    super::buffers::store(cx, args.value('b'), text.into()).await
}

/// The rows above the screen: at least `count`, where there are so many.
async fn history(
    cx: &CommandContext,
    spot: &Spot,
    screen: &CapturedScreen,
    count: u64,
) -> Result<Vec<Wrapped>> {
    let first =
        first_visible_line(spot, screen.first, screen.top).max(Line(screen.top.0.saturating_sub(count)));
    let mut rows = wrapped_lines(cx, spot, first, screen.top, screen.cols).await?;
    let is_cleared =
        spot.state.note(Owner::Pane(spot.pane().id), "cleared") == Some(&screen.top.0.to_string());
    if !screen.alternate && !is_cleared {
        // The screen may begin in the middle of a line, whose earlier rows are history.
        let mut top = wrapped_lines(cx, spot, screen.top, screen.top + 1, screen.cols).await?;
        let shown = (0..).take_while(|row| screen.wrapped.contains(row)).count() + 1;
        top.truncate(top.len().saturating_sub(shown));
        rows.extend(top);
    }
    Ok(rows)
}

async fn wrapped_lines(
    cx: &CommandContext,
    spot: &Spot,
    mut from: Line,
    end: Line,
    cols: u16,
) -> Result<Vec<Wrapped>> {
    let mut rows = Vec::new();
    while from < end {
        let count = u32::try_from(end - from).unwrap_or(u32::MAX);
        let page = cx
            .daemon
            .client
            .ask(Lines::default().session(spot.pane().session).from(from).count(count))
            .await?;
        if page.lines.is_empty() {
            break;
        }
        from = page.from + page.lines.len() as u64;
        page.lines.into_iter().for_each(|line| wrap(line, cols, &mut rows));
    }
    Ok(rows)
}

fn wrap(line: Row, cols: u16, rows: &mut Vec<Wrapped>) {
    // Only a tab takes more cells than bytes, so most lines are known to fit without measuring them.
    let length: usize = line.0.iter().map(|span| span.text.len()).sum();
    if length <= cols.into() && !line.0.iter().any(|span| span.text.contains('\t')) {
        return rows.push((line, false));
    }
    let (mut row, mut used) = (Row::default(), 0);
    for Span { text, style } in line.0 {
        let mut start = 0;
        for (at, c) in text.char_indices() {
            let width =
                if c == '\t' { (8 - used % 8).min(cols.saturating_sub(used + 1)) } else { char_width(c) };
            if used + width > cols {
                row.0.push(Span { text: text[start..at].into(), style: style.clone() });
                rows.push((std::mem::take(&mut row), true));
                (start, used) = (at, 0);
            }
            used += width;
        }
        row.0.push(Span { text: text[start..].into(), style });
    }
    rows.push((row, false));
}

fn render(rows: &[Wrapped], cols: u16, args: &Args) -> String {
    let (styled, joins, pads) =
        (args.has('e'), args.has('J'), args.has('N') && args.first_of("JT").is_none());
    let (mut text, plain) = (String::new(), Style::default());
    let mut pen = &plain;
    for (index, (row, wraps)) in rows.iter().enumerate() {
        for span in row.0.iter().filter(|span| !span.text.is_empty()) {
            if styled {
                change_pen(pen, &span.style, &mut text);
                pen = &span.style;
            }
            text += &span.text;
        }
        let goes_on = joins && *wraps;
        if (goes_on || pads) && !row.text().contains('\t') {
            // A wide character that did not fit has left a gap, which is no blank of the line.
            let next = rows.get(index + 1).and_then(|(next, _)| next.text().chars().next());
            let gap = u16::from(goes_on && next.is_some_and(|c| char_width(c) > 1));
            text += &" ".repeat(cols.saturating_sub(text_width(&row.text()) + gap).into());
        }
        if !goes_on {
            change_pen(std::mem::replace(&mut pen, &plain), &plain, &mut text);
            text.truncate(if joins || args.has('N') { text.len() } else { text.trim_end_matches(' ').len() });
            text.push('\n');
        }
    }
    if args.has('C') { text.replace('\\', "\\\\").replace('\x1b', "\\033") } else { text }
}

/// Writes a sequence each for attributes, foreground and background, since tools look for tmux's forms.
fn change_pen(from: &Style, to: &Style, out: &mut String) {
    let plain = Style::default();
    let must_reset =
        from.flags & !to.flags != 0 || (from.underline != to.underline && from.underline != Underline::None);
    let old = if must_reset { &plain } else { from };
    let mut codes = Vec::from_iter(must_reset.then(|| "0".to_owned()));
    let added = Style::FLAGS.iter().filter(|(flag, _)| to.flags & !old.flags & flag != 0);
    codes.extend(added.map(|(_, code)| code.to_string()));
    codes.extend((to.underline != old.underline).then(|| match to.underline {
        Underline::Single => "4".into(),
        shape => format!("4:{}", shape as u8),
    }));
    if !codes.is_empty() {
        let _ = write!(out, "\x1b[{}m", codes.join(";"));
    }
    let colors = |style: &Style| [style.foreground, style.background, style.underline_color];
    for ((old, new), base) in colors(old).into_iter().zip(colors(to)).zip([30, 40, 50]) {
        let _ = match new {
            _ if new == old => Ok(()),
            Color::Default => write!(out, "\x1b[{}m", base + 9),
            Color::Indexed(n @ 0..8) if base < 50 => write!(out, "\x1b[{}m", base + n),
            Color::Indexed(n @ 8..16) if base < 50 => write!(out, "\x1b[{}m", base + 52 + n),
            Color::Indexed(n) => write!(out, "\x1b[{};5;{n}m", base + 8),
            Color::Rgb(r, g, b) => write!(out, "\x1b[{};2;{r};{g};{b}m", base + 8),
        };
    }
    if from.link != to.link {
        let _ = write!(out, "\x1b]8;;{}\x1b\\", to.link.as_deref().unwrap_or_default());
    }
}
