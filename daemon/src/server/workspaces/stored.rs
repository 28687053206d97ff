//! The model, and the file that it is kept in.

use std::cell::{Cell, Ref, RefCell};
use std::rc::Rc;
use std::time::Duration;

use pterm_proto::home::Home;

use crate::store::state_file::{LoadError, StateFile};
use crate::workspace::Workspaces;

/// How long a change may wait to be stored, where it can wait at all.
const STORE_DELAY: Duration = Duration::from_millis(20);

/// Clones share the model.
#[derive(Clone)]
pub struct StoredWorkspaces(Rc<Inner>);

struct Inner {
    model: RefCell<Workspaces>,
    file: RefCell<StateFile>,
    is_store_due: Cell<bool>,
}

impl StoredWorkspaces {
    /// It is empty until the daemon has recovered its sessions.
    pub fn new(home: &Home) -> Self {
        let file = RefCell::new(StateFile::new(home.state.join("workspaces")));
        Self(Rc::new(Inner { model: RefCell::default(), file, is_store_due: Cell::new(false) }))
    }

    /// The borrow must end before the next change.
    pub fn get(&self) -> Ref<'_, Workspaces> {
        self.0.model.borrow()
    }

    /// Returns the model as it was.
    pub(super) fn replace(&self, model: Workspaces) -> Workspaces {
        self.0.model.replace(model)
    }

    /// What the file holds, or `None` where there is no file.
    pub(super) fn load(&self) -> Result<Option<Workspaces>, LoadError> {
        let stored = self.0.file.borrow_mut().load()?;
        stored.map(|stored| Workspaces::from_stored(stored).ok_or(LoadError::Damaged)).transpose()
    }

    pub(super) fn store(&self) {
        self.0.is_store_due.set(false);
        if let Err(error) = self.0.file.borrow_mut().store(&self.get().to_stored()) {
            tracing::debug!("cannot store the workspaces: {error}");
        }
    }

    pub(super) fn store_soon(&self) {
        if !self.0.is_store_due.replace(true) {
            let stored = self.clone();
            crate::task::spawn(async move {
                tokio::time::sleep(STORE_DELAY).await;
                if stored.0.is_store_due.get() {
                    stored.store();
                }
            });
        }
    }
}
