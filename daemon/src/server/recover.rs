//! Bringing sessions back at a daemon's start, from the disk and from the keeper.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use pterm_proto::{SessionId, Timestamp};

use super::Server;
use super::registry::DOOMED;
use crate::keeper::Held;
use crate::session::{Handle, Key, Record, Transcript};
use crate::store::state_file::LoadError;

impl Server {
    pub(super) fn recover(&self, mut held: BTreeMap<String, Held>) {
        let running = held.keys().filter_map(|key| key.rsplit_once('/')?.1.parse().ok());
        let ids: BTreeSet<u64> = self.stored_ids().into_iter().chain(running).collect();
        let stranded = self.host.intake.stranded();
        for id in ids.into_iter().map(SessionId) {
            self.roster.borrow_mut().take_id(id);
            let [program, stdin, unwritten] = Key::ALL.map(|key| held.remove(&key.of(id)));
            let Some(handle) = self.load(id, program.as_ref()) else {
                self.report(format!(
                    "session {id} was stored by a newer pterm and is left alone: upgrade to open it"
                ));
                continue;
            };
            let has_ended = handle.get().record.run.end.is_some();
            match program {
                Some(program) if !has_ended => handle.take_over(program, stdin, unwritten),
                _ => {
                    Key::ALL.iter().for_each(|key| self.host.keeper.release(&key.of(id)));
                    if !has_ended {
                        handle.get().declare_lost();
                    }
                }
            }
            if let Some((_, stream, length)) = stranded.filter(|(owner, ..)| *owner == id) {
                handle.get().absorb_stranded(stream, length);
            }
            handle.get().rest();
            // A full disk can leave two with one name. The later one keeps it.
            let namesake = self.named(&handle.get().record.name);
            namesake.iter().for_each(|namesake| self.retire_name(namesake));
            self.sessions.borrow_mut().insert(id, handle);
        }
        self.host.intake.discard();
        let trouble = self.roster.borrow().trouble;
        trouble.into_iter().for_each(|trouble| self.report(trouble.into()));
    }

    fn stored_ids(&self) -> Vec<u64> {
        let mut ids = Vec::new();
        for path in
            fs::read_dir(self.host.sessions_dir()).into_iter().flatten().flatten().map(|entry| entry.path())
        {
            if path.extension().is_some_and(|ending| ending == DOOMED) {
                let _ = fs::remove_dir_all(&path);
            // An empty one is from a crash before anything was stored or started.
            } else if path.is_dir() && fs::remove_dir(&path).is_err() {
                ids.extend(path.file_name().and_then(|name| name.to_str()?.parse::<u64>().ok()));
            }
        }
        ids
    }

    /// Nothing where a newer pterm stored it.
    fn load(&self, id: SessionId, program: Option<&Held>) -> Option<Handle> {
        let mut state_file = self.state_file_of(id);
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
        if !is_sound {
            record.damaged = true;
            self.report(format!("the record of session {:?} was damaged or missing", record.name));
            let _ = state_file.replace(&record);
        }
        let (dir, limit) =
            (self.host.output_dir(id, record.in_memory), self.host.history_limit(record.in_memory));
        let transcript = Transcript::recover(&dir, limit, &record)?;
        Some(Handle::new(self.host.clone(), record, state_file, transcript))
    }

    fn report(&self, note: String) {
        const MOST_NOTES: usize = 32;
        tracing::warn!("{note}");
        let mut notes = self.notes.borrow_mut();
        if notes.len() < MOST_NOTES {
            notes.push(note);
        }
    }
}
