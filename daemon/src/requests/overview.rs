//! The overview of sessions, workspaces and clients: once, or as a stream of updates.

use pterm_proto::Result;
use pterm_proto::overview::{ClientId, Overview, Survey, Update};
use pterm_proto::reply::Reply;

use crate::server::{ServerCall, Subscription, workspaces};
use crate::session::describe;

pub fn survey(call: &ServerCall, request: Survey) -> Reply {
    Reply::Overview(Box::new(look(call, request)))
}

pub fn look(call: &ServerCall, request: Survey) -> Overview {
    // The janitor would get to this a moment later, after a script that waited for a program has looked.
    workspaces::close_ended_panes(&call.server);
    let published = call.server.publisher.overview();
    let mut overview = Overview::default().version(published.version).clients(published.clients.clone());
    let is_asked = |set: &String| request.set.as_ref().is_none_or(|asked| asked == set);
    overview.workspaces = published.workspaces.iter().filter(|item| is_asked(&item.set)).cloned().collect();
    let windows = published.windows.iter().filter(|window| overview.workspace(window.workspace).is_some());
    overview.windows = windows.cloned().collect();
    if request.sessions {
        let summary = if request.foreground { describe::summary } else { describe::stored_summary };
        let mut sessions = call.sessions();
        sessions.retain(|handle| request.set.is_none() || overview.pane_of(handle.id).is_some());
        overview.sessions = sessions.iter().map(|handle| summary(&handle.get())).collect();
    }
    overview.you = call.server.clients.on_connection(call.peer.connection).map(|client| client.id);
    within_scope(call, overview)
}

pub async fn subscribe(call: &ServerCall) -> Result<Reply> {
    let mut updates = Updates::new(call, None);
    loop {
        call.send(updates.next().await).await?;
    }
}

/// The updates for one subscriber.
pub struct Updates<'a> {
    call: &'a ServerCall,
    subscription: Subscription,
    you: Option<ClientId>,
    /// The overview that is yet to be sent.
    first: Option<Overview>,
    /// What a subscriber with a scope has. Its updates are its own, as a rename can change what it sees.
    sent: Option<Overview>,
}

impl<'a> Updates<'a> {
    pub fn new(call: &'a ServerCall, you: Option<ClientId>) -> Self {
        let (subscription, first) = Subscription::new(&call.server);
        Self { call, subscription, you, first: Some(first), sent: None }
    }

    /// Cancel-safe.
    pub async fn next(&mut self) -> Reply {
        let mut update = match self.first.take() {
            Some(overview) => Update::default().whole(true).changed(overview),
            None => Update::clone(&*self.subscription.next().await),
        };
        if self.call.peer.identity.scope.is_some() {
            let now = within_scope(self.call, self.call.server.publisher.overview().clone());
            update = match self.sent.replace(now.clone()) {
                Some(sent) => difference(&sent, &now),
                None => update.changed(now),
            };
        }
        update.changed.you = self.you.filter(|_| update.whole);
        Reply::Update(Box::new(update))
    }
}

/// A client with a scope sees the windows whose sessions it all sees, and no workspace's variables.
fn within_scope(call: &ServerCall, mut overview: Overview) -> Overview {
    if call.peer.identity.scope.is_some() {
        let sees = |session| call.by_id(session).is_ok();
        let Overview { sessions, workspaces, windows, clients, .. } = &mut overview;
        sessions.retain(|session| call.peer.sees(&session.name));
        clients.retain(|client| sees(client.session));
        windows.retain(|window| window.panes.iter().all(|pane| sees(pane.session)));
        workspaces.retain(|workspace| windows.iter().any(|window| window.workspace == workspace.id));
        workspaces.iter_mut().for_each(|workspace| workspace.env.clear());
    }
    overview
}

/// The update that turns `sent` into `now`.
fn difference(sent: &Overview, now: &Overview) -> Update {
    fn compare<T: Clone + PartialEq, Id: Ord>(sent: &[T], now: &[T], id: fn(&T) -> Id) -> (Vec<T>, Vec<Id>) {
        let find = |items: &'_ [T], item: &T| items.binary_search_by_key(&id(item), id).ok();
        let changed = now.iter().filter(|item| find(sent, item).is_none_or(|index| sent[index] != **item));
        (changed.cloned().collect(), sent.iter().filter(|item| find(now, item).is_none()).map(id).collect())
    }
    let (mut update, mut changed) = (Update::default(), Overview::default().version(now.version));
    (changed.sessions, update.removed_sessions) = compare(&sent.sessions, &now.sessions, |item| item.id);
    (changed.workspaces, update.removed_workspaces) =
        compare(&sent.workspaces, &now.workspaces, |item| item.id);
    (changed.windows, update.removed_windows) = compare(&sent.windows, &now.windows, |item| item.id);
    (changed.clients, update.removed_clients) = compare(&sent.clients, &now.clients, |item| item.id);
    update.changed(changed)
}
