//! The client at the other end of a connection, and the scope that limits which names it sees.

use std::rc::Rc;

use pterm_proto::peer::{Caller, Identity, Kind};
use pterm_proto::{ErrorCode, Result};

use crate::session::name;
use crate::store::history::Hint;

#[derive(Clone)]
pub struct Peer {
    pub pid: u32,
    pub connection: u64,
    /// The revision in the client's hello.
    pub revision: u32,
    pub identity: Identity,
    pub caller: Rc<Caller>,
}

impl Peer {
    pub fn sees(&self, name: &str) -> bool {
        self.identity.scope.as_ref().is_none_or(|glob| wildmatch::WildMatch::new(glob).matches(name))
    }

    pub fn check_new_name(&self, name: &str) -> Result<()> {
        name::check(name)?;
        match &self.identity.scope {
            Some(glob) if !self.sees(name) => Err(ErrorCode::Denied
                .because(format!("the name {name:?} is outside this client's scope: match {glob:?}"))),
            _ => Ok(()),
        }
    }

    /// A name for a new session that lies within this client's scope.
    pub fn name_in_scope(&self, wish: String) -> String {
        match &self.identity.scope {
            Some(glob) if !self.sees(&wish) => {
                glob.replacen('*', &wish, 1).replace('*', "").replace('?', "x")
            }
            _ => wish,
        }
    }

    /// How this client spells the way to read on.
    pub fn hint(&self) -> Hint {
        match self.identity.kind {
            Kind::Agent => Hint::Mcp,
            Kind::Web => Hint::Http,
            Kind::Script | Kind::Person => Hint::Cli,
        }
    }
}
