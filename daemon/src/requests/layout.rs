//! Requests about splits.

use pterm_proto::layout::{Arrange, Layout};
use pterm_proto::reply::Reply;
use pterm_proto::request::{Split, Start};
use pterm_proto::{ErrorCode, Result, Size};

use crate::server::{self, Call, SessionPlan, allow};
use crate::session::{Purpose, Record, describe, name};

pub async fn split(call: &Call, request: Split) -> Result<Reply> {
    let (server, halved) = (&call.server, call.session(&request.session).await?);
    let layout = server.roster.borrow().layout_of(halved.id);
    if layout.panes().count() == Layout::MAX_PANES {
        return Err(
            ErrorCode::Limit.because(format!("a layout has at most {} panes: close one", Layout::MAX_PANES))
        );
    }
    let (own, personal, Size { cols, rows }) = {
        let session = halved.get();
        (session.name().to_owned(), session.record().personal, session.screen().size())
    };
    let is_pane_number = |number: &str| layout.panes().count() > 1 && number.parse::<u32>().is_ok();
    let stem =
        own.rsplit_once('.').filter(|(_, number)| is_pane_number(number)).map_or(&*own, |(stem, _)| stem);
    let is_free = |name: &String| {
        server.sessions.named(name).is_none_or(|other| !other.get().is_live() && !layout.contains(other.id))
    };
    let name = (2..).map(|number| name::with_suffix(stem, &format!(".{number}"))).find(is_free);
    let size =
        if request.below { Size { cols, rows: (rows - 1) / 2 } } else { Size { cols: (cols - 1) / 2, rows } };
    let cwd = describe::directory_for_sibling(&halved.get());
    let mut start = Start::default().program(request.program).cwd(cwd).size(size.clamped());
    allow::check_start(call, &mut start, Purpose::Own)?;
    let pane = server::create(
        call,
        SessionPlan { name, start, record: Record::default().personal(personal), ..SessionPlan::default() },
    )
    .await?;

    // The layout may have changed while the program started.
    let mut layout = server.roster.borrow().layout_of(halved.id);
    layout.split(halved.id, pane.id, request.below);
    server.arrange(layout)?;
    server.shared.janitor.notify_one();
    let summary = describe::summary(&pane.get());
    Ok(Reply::Session(Box::new(summary)))
}

pub fn arrange(call: &Call, request: Arrange) -> Result<Reply> {
    request.layout.panes().try_for_each(|id| call.by_id(id).map(drop))?;
    call.server.arrange(request.layout).map(|()| Reply::Done)
}

pub fn layouts(call: &Call) -> Reply {
    let layouts = call.server.roster.borrow().layouts().to_vec();
    let is_visible = |id| call.by_id(id).is_ok();
    Reply::Layouts(layouts.into_iter().filter(|layout| layout.panes().all(is_visible)).collect())
}
