//! Making a session, and starting a finished one again.

use std::ffi::OsString;
use std::path::Path;

use pterm_proto::request::{Program, Start};
use pterm_proto::{ErrorCode, Result, SessionId, Timestamp};

use super::Call;
use crate::limits;
use crate::session::{Begin, Handle, Life, Purpose, Record, Transcript, name, program};

/// A session to be made.
#[derive(Default)]
pub struct Plan {
    /// Without one, it is named after its program.
    pub name: Option<String>,
    pub start: Start,
    pub begin: Begin,
    /// Has those fields set that [`Start`] does not decide.
    pub record: Record,
}

impl Call {
    /// Makes a session and starts its program. A finished session of that name is kept as `NAME-ID`.
    pub async fn create(&self, Plan { name, start, begin, record }: Plan) -> Result<Handle> {
        let (server, caller) = (&self.server, &self.peer.caller);
        let host = &server.host;
        check(&start)?;
        server.check_room()?;
        let cwd = program::directory(start.cwd.as_ref(), caller)?.into_os_string();
        let id = server.roster.borrow().next_id();
        let name = name.unwrap_or_else(|| self.make_up_name(&start.program, record.purpose, id));
        self.check_new_name(&name)?;
        let namesake = server.named(&name);
        if namesake.as_ref().is_some_and(|namesake| namesake.get().is_live()) {
            return Err(ErrorCode::Exists
                .because(format!("session {name:?} exists: use it, kill it, or choose another name")));
        }
        let mut key = [0; 8];
        rustix::rand::getrandom(&mut key, rustix::rand::GetRandomFlags::empty())
            .map_err(|error| ErrorCode::Failed.because(format!("cannot get random bytes: {error}")))?;
        let record = (record.id(id).name(&name).created_at(Timestamp::now()).description(start.description))
            .program(start.program)
            .cwd(cwd.clone())
            .first_cwd(cwd)
            .env(start.env)
            .size(start.size.unwrap_or_default())
            .sudo(start.sudo)
            .pipe(start.pipe)
            .in_memory(host.config.history_limit == 0)
            .mark_key(format!("{:016x}", u64::from_le_bytes(key)));
        server.roster.borrow_mut().take_id(id);
        host.make_dirs(id, record.in_memory)?;
        let dir = host.output_dir(id, record.in_memory);
        let transcript = Transcript::new(&dir, host.history_limit(record.in_memory), &record);
        let handle = Handle::new(host.clone(), record, server.state_file_of(id), transcript);

        namesake.iter().for_each(|namesake| server.retire_name(namesake));
        server.sessions.borrow_mut().insert(id, handle.clone());
        if let Err(error) = handle.start(caller, Begin { kill_after: start.kill_after, ..begin }).await {
            server.discard(&handle);
            namesake.iter().for_each(|namesake| server.rename(namesake, name.clone()));
            return Err(error);
        }
        self.audit("start", &handle.get());
        Ok(handle)
    }

    /// Starts a finished session's program again, in the same history.
    pub async fn revive(&self, handle: &Handle) -> Result<()> {
        if !matches!(handle.get().life, Life::Over) {
            return Ok(());
        }
        self.server.check_room()?;
        handle.start(&self.peer.caller, Begin::default()).await?;
        self.audit("restart", &handle.get());
        Ok(())
    }

    fn make_up_name(&self, program: &Program, purpose: Purpose, id: SessionId) -> String {
        let own = match program {
            Program::Argv(argv) => argv.first().and_then(|first| Path::new(first).file_name()?.to_str()),
            _ => None,
        };
        let stem = match purpose {
            Purpose::OneShot => "run",
            _ => own.filter(|own| name::check(own).is_ok()).unwrap_or("shell"),
        };
        self.server.unused_name(&self.name_in_scope(name::with_suffix(stem, &format!("-{}", id.0))))
    }
}

/// Refuses what no program could be started with.
pub fn check(start: &Start) -> Result<()> {
    start.size.unwrap_or_default().checked()?;
    if start.description.as_ref().is_some_and(|text| text.len() > limits::DESCRIPTION) {
        return Err(ErrorCode::Limit
            .because(format!("a description may have {} bytes: shorten it", limits::DESCRIPTION)));
    }
    let is_bad = |name: &&OsString| name.is_empty() || name.as_encoded_bytes().contains(&b'=');
    if let Some(name) = start.env.iter().map(|(name, _)| name).find(is_bad) {
        return Err(ErrorCode::Invalid.because(format!("invalid variable name {name:?}: give NAME=VALUE")));
    }
    if postcard::to_stdvec(start).is_ok_and(|bytes| bytes.len() > limits::COMMAND) {
        let limit = limits::COMMAND >> 20;
        return Err(ErrorCode::Limit.because(format!("a command may have {limit} MiB: put it in a file")));
    }
    Ok(())
}
