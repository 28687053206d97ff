//! The hooks that follow events, such as `pane-exited`.
//!
//! The daemon runs no tmux commands. While a set has such a hook, one background process watches it and
//! runs them. That process has the environment of whoever set the first hook, and outlives a daemon.

use std::rc::Rc;

use pterm_proto::Call;
use pterm_proto::overview::{Overview, Subscribe, Survey};
use pterm_proto::reply::Reply;
use pterm_proto::tmux::{Question, SetState, Table, TmuxAnswer, TmuxQuery, Value};

use super::run;
use crate::context::CommandContext;
use crate::error::Result;
use crate::events::{self, HookEvent};
use crate::job;
use crate::options::{self, Support, ValueKind};
use crate::state::{TmuxState, client_name};
use crate::syntax::Args;

const ROLE: &str = "hooks";

/// The variables that a hook's commands may have.
pub const VARIABLES: [&str; 7] = [
    "hook",
    "hook_session",
    "hook_session_name",
    "hook_window",
    "hook_window_name",
    "hook_pane",
    "hook_client",
];

fn has_event_hooks(state: &TmuxState) -> bool {
    state.entries().any(|(key, value)| {
        matches!(value, Value::Array(items) if !items.is_empty())
            && key.table == Table::Options
            && !key.name.starts_with("after-")
            && key.name != "command-error"
            && options::find(&key.name)
                .is_some_and(|own| own.kind == ValueKind::Hook && own.effect == Support::Acts)
    })
}

/// Starts the background process where one is needed and none runs.
pub async fn ensure_runner(cx: &mut CommandContext, state: &TmuxState) -> Result<()> {
    if cx.binary.is_some() && !state.roles.iter().any(|role| role == ROLE) && has_event_hooks(state) {
        job::detach(cx, state, None, vec!["pterm-hooks".into()]).await?;
    }
    Ok(())
}

/// The next state from a [`Question::Serve`], or `None` once the set has stopped. Cancel-safe.
pub async fn next_state(call: &mut Call) -> Result<Option<SetState>> {
    let Some(Reply::Tmux(answer)) = call.next().await? else { return Ok(None) };
    Ok(if let TmuxAnswer::State(state) = *answer { Some(*state) } else { None })
}

pub async fn serve(cx: &mut CommandContext, _: &Args) -> Result<()> {
    // The streams pause while a hook runs, which must not hold up the hook's own requests.
    let client = cx.daemon.another_client();
    let mut states =
        client.call(TmuxQuery::default().set(&cx.daemon.set).question(Question::Serve(ROLE.into()))).await?;
    let Some(mut set) = next_state(&mut states).await? else { return Ok(()) };
    let (mut updates, mut overview) = (client.call(Subscribe::default()).await?, Overview::default());
    if let Some(Reply::Update(whole)) = updates.next().await? {
        overview.apply(*whole);
    }
    job::report_ready();
    loop {
        let before = overview.clone();
        let mut has_stopped = false;
        tokio::select! {
            biased;
            state = next_state(&mut states) => match state? {
                Some(state) if has_event_hooks(&TmuxState::new(state.clone(), None)) => set = state,
                Some(_) => return Ok(()),
                // The end of the last workspace is an event too.
                None => (has_stopped, overview) = (true, cx.daemon.ask(Survey::default().sessions(true)).await?),
            },
            reply = updates.next() => match reply? {
                Some(Reply::Update(update)) => overview.apply(*update),
                _ => return Ok(()),
            },
        }
        for event in events::between(&before, &overview, &cx.daemon.set) {
            // The hooks of what has gone are still where it was.
            let at =
                |overview: &Overview| Rc::new(TmuxState::new(set.clone().overview(overview.clone()), None));
            fire(cx, &event, [at(&overview), at(&before)]).await;
        }
        if has_stopped {
            return Ok(());
        }
    }
}

async fn fire(cx: &mut CommandContext, event: &HookEvent<'_>, states: [Rc<TmuxState>; 2]) {
    let HookEvent { name, workspace, window, pane, client } = *event;
    let find = |state: &Rc<TmuxState>| match (pane, window) {
        (Some(pane), _) => state.pane(pane.id),
        (_, Some(window)) => state.window(window.id),
        _ => state.workspace(workspace.id),
    };
    let Some(subject) = states.iter().find_map(find) else { return };
    let has_failed = pane
        .and_then(|pane| states[0].overview().session(pane.session))
        .is_some_and(|own| own.exit_code != Some(0));
    let name = match (name, &*subject.state.text_option(Some(&subject), "remain-on-exit")) {
        ("pane-exited", "on") => "pane-died",
        ("pane-exited", "failed") if has_failed => "pane-died",
        _ => name,
    };
    let items = subject.state.array_option(Some(&subject), name);
    let values = [
        Some(format!("${}", workspace.serial)),
        Some(workspace.name.clone()),
        window.map(|window| format!("@{}", window.serial)),
        window.and_then(|window| window.name.clone()),
        pane.map(|pane| format!("%{}", pane.serial)),
        client.map(client_name),
    ];
    let variables =
        VARIABLES[1..].iter().zip(values).filter_map(|(name, value)| Some((*name, value?))).collect();
    let now = &states[0];
    let target = find(now).or_else(|| now.window(window?.id)).or_else(|| now.workspace(workspace.id));
    cx.daemon.viewer = client.map(|client| client.id).filter(|id| now.overview().client(*id).is_some());
    cx.daemon.mark_stale();
    run::hook(cx, name, &items, target.as_ref(), variables).await;
    cx.output = Default::default();
}
