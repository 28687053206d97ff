//! Bringing sessions back at a daemon's start, from the disk and from the keeper.

use std::collections::HashMap;

use pterm_proto::compact::Sort;
use pterm_proto::{SessionId, Timestamp};

use super::{Server, workspaces};
use crate::keeper::HeldEntry;
use crate::session::{self, Handle, KeeperKey, Record, Session, Transcript, early_ends, loss, rest};
use crate::store::session_dirs;
use crate::store::state_file::LoadError;

/// `is_cold` says that no daemon ran under this keeper before, as after a reboot.
pub(super) fn recover(server: &Server, mut held: HashMap<String, HeldEntry>, is_cold: bool) {
    let running = held.keys().filter_map(|key| key.rsplit_once('/')?.1.parse().ok());
    let mut ids: Vec<u64> =
        session_dirs::list(&server.shared.sessions_dir()).into_iter().chain(running).collect();
    ids.order();
    ids.dedup();
    let (stranded, mut lost, mut restarts) = (server.shared.spool.stranded(), Vec::new(), Vec::new());
    for id in ids.into_iter().map(SessionId) {
        server.session_index.borrow_mut().take_id(id);
        let [program, stdin, pending] = KeeperKey::ALL.map(|key| held.remove(&key.of(id)));
        let Some(handle) = load(server, id, program.as_ref()) else {
            report(
                server,
                format!("session {id} was stored by a newer pterm and is left alone: upgrade to open it"),
            );
            continue;
        };
        let has_ended = handle.get().record().run.end.is_some();
        match program {
            Some(program) if !has_ended => session::take_over(&handle, program, stdin, pending),
            _ => {
                KeeperKey::ALL.iter().for_each(|key| server.shared.keeper.release(&key.of(id)));
                if !has_ended || (is_cold && loss::may_be_shutdown(&handle.get())) {
                    lost.push(handle.clone());
                }
            }
        }
        if let Some((_, stream, length)) = stranded.filter(|(owner, ..)| *owner == id) {
            session::read_stranded(&mut handle.get(), stream, length);
        }
        rest::rest(&mut handle.get());
        // A full disk can leave two with one name. The later one keeps it.
        let namesake = server.sessions.named(handle.get().name());
        namesake.iter().for_each(|namesake| server.sessions.retire_name(namesake));
        restarts.extend(held.remove(&session::restart_key(id)).map(|held| (handle.clone(), held.note)));
        server.sessions.insert(handle);
    }
    early_ends::take_over(&server.sessions.all(), held.remove(early_ends::KEY));
    // Only now is the service clock right, and these sessions must not seem older than they are.
    lost.iter().for_each(|handle: &Handle| loss::declare_lost(&mut handle.get()));
    for (handle, note) in restarts {
        crate::task::spawn(session::resume_restart(handle, note));
    }
    server.shared.spool.discard();
    let load_error = server.session_index.borrow().load_error;
    load_error
        .into_iter()
        .chain(workspaces::recover(server))
        .for_each(|load_error| report(server, load_error.into()));
}

/// Returns `None` for a session that a newer pterm stored.
fn load(server: &Server, id: SessionId, program: Option<&HeldEntry>) -> Option<Handle> {
    let mut state_file = server.shared.record_file(id);
    let stored = match state_file.load::<Record>() {
        Err(LoadError::Newer) => return None,
        stored => stored.ok().flatten(),
    };
    // The keeper has the record as it was at the program's start, which a full disk may have refused.
    let at_start = program.and_then(|held| postcard::from_bytes::<Record>(&held.note).ok());
    let is_sound = stored
        .as_ref()
        .is_some_and(|stored| at_start.as_ref().is_none_or(|then| stored.starts >= then.starts));
    let mut record = if is_sound { stored } else { at_start }.unwrap_or_else(|| {
        let now = Timestamp::now();
        Record::default()
            .name(format!("recovered-{}", id.0))
            .created_at(now)
            .last_active_at(now)
            .starts(1_u64)
            .cwd("/")
    });
    record.id = id;
    record.run.end.iter().for_each(|end| server.shared.service_clock.advance_to(end.service_time));
    if !is_sound {
        record.damaged = true;
        report(server, format!("the record of session {:?} was damaged or missing", record.name));
        let _ = state_file.replace(&record);
    }
    let (dir, limit) =
        (server.shared.output_dir(id, record.in_memory), server.shared.history_limit(record.in_memory));
    let transcript = Transcript::recover(&dir, limit, &record)?;
    Some(Handle::new(Session::new(server.shared.clone(), record, state_file, transcript)))
}

fn report(server: &Server, note: String) {
    const MAX_NOTES: usize = 32;
    tracing::warn!("{note}");
    let mut notes = server.notes.borrow_mut();
    if notes.len() < MAX_NOTES {
        notes.push(note);
    }
}
