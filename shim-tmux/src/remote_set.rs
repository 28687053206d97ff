//! The way to one set in the daemon, and the last that was heard of its state.

use std::path::PathBuf;
use std::rc::Rc;
use std::sync::Arc;

use pterm_proto::home::Home;
use pterm_proto::intent::{Edit, Location, Operation};
use pterm_proto::overview::{ClientId, Order, Tell};
use pterm_proto::peer::Identity;
use pterm_proto::request::Ask;
use pterm_proto::tmux::{
    self, Change, EntryKey, Owner, PaneFacts, Question, Table, TmuxAnswer, TmuxChange, TmuxQuery, Value,
};
use pterm_proto::{Client, Dial, unexpected_reply};

use crate::Endpoint;
use crate::error::Result;
use crate::state::{Spot, TmuxState};

pub struct RemoteSet {
    pub client: Client,
    dialer: Arc<dyn Dial>,
    pub home: Home,
    pub set: String,
    /// The attached client that the commands come from.
    pub viewer: Option<ClientId>,
    last_state: Option<Rc<TmuxState>>,
    is_stale: bool,
}

impl RemoteSet {
    pub fn new(client: Client, daemon: &Endpoint, set: String) -> Self {
        let (dialer, home) = (daemon.dialer.clone(), daemon.home.clone());
        Self { client, dialer, home, set, viewer: None, last_state: None, is_stale: false }
    }

    /// A connection of its own, for a stream that may fall behind.
    pub fn another_client(&self) -> Client {
        Client::without_autostart(self.dialer.clone(), Identity::default())
    }

    pub fn socket_path(&self) -> PathBuf {
        tmux::socket_path(&self.home, &self.set)
    }

    /// The state, which is asked for again only after something may have changed it.
    pub async fn state(&mut self) -> pterm_proto::Result<Rc<TmuxState>> {
        if let Some(state) = self.last_state.as_ref().filter(|_| !self.is_stale) {
            return Ok(state.clone());
        }
        let TmuxAnswer::State(state) = self.query(Question::State).await? else {
            return Err(unexpected_reply());
        };
        self.is_stale = false;
        Ok(self.last_state.insert(Rc::new(TmuxState::new(*state, self.viewer))).clone())
    }

    /// The state as it was last fetched, for what need not be fresh.
    pub fn last_state(&self) -> Option<Rc<TmuxState>> {
        self.last_state.clone()
    }

    pub fn mark_stale(&mut self) {
        self.is_stale = true;
    }

    pub async fn query(&self, question: Question) -> pterm_proto::Result<TmuxAnswer> {
        self.client.ask(TmuxQuery::default().set(&self.set).question(question)).await
    }

    /// Sends a request that may change the state.
    pub async fn ask<R: Ask>(&mut self, request: R) -> pterm_proto::Result<R::Answer> {
        self.mark_stale();
        self.client.ask(request).await
    }

    pub async fn change(&mut self, change: Change) -> pterm_proto::Result<()> {
        self.ask(TmuxChange::default().set(&self.set).change(change)).await
    }

    /// Stores an entry, or with `None` drops it.
    pub async fn put(&mut self, owner: Owner, table: Table, name: &str, value: Option<Value>) -> Result<()> {
        Ok(self.change(Change::Put(vec![(EntryKey::new(owner, table, name), value)])).await?)
    }

    pub async fn put_note(&mut self, owner: Owner, name: &str, text: Option<String>) -> Result<()> {
        self.put(owner, Table::Notes, name, text.map(Value::Text)).await
    }

    pub async fn edit(&mut self, spot: &Spot, operation: Operation) -> pterm_proto::Result<Location> {
        self.ask(edit(spot, operation)).await
    }

    pub async fn tell(&mut self, client: ClientId, order: Order) -> Result<()> {
        Ok(self.ask(Tell::default().client(client).order(order)).await?)
    }

    /// Runs `work` again until every fact about a pane that it looks for is there.
    pub async fn with_facts<T>(&self, state: &TmuxState, work: impl Fn() -> T) -> Result<T> {
        loop {
            let (result, wanted) = (work(), state.take_wanted());
            if wanted.is_empty() {
                return Ok(result);
            }
            let TmuxAnswer::Facts(facts) = self.query(Question::Facts(wanted.clone())).await? else {
                return Err(unexpected_reply().into());
            };
            state.add_facts(&wanted, facts);
        }
    }

    pub async fn facts(&self, spot: &Spot) -> Result<Rc<PaneFacts>> {
        let facts = self.with_facts(&spot.state, || spot.facts()).await?;
        facts.ok_or_else(|| error!("can't find pane: %{}", spot.pane().serial))
    }
}

pub fn edit(spot: &Spot, operation: Operation) -> Edit {
    Edit::default().target(spot.target()).operation(operation)
}
