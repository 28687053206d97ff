//! The daemon's socket, with no client library in between.

use std::io::{Read, Write};
use std::net::Shutdown;
use std::os::unix::net::UnixStream;

use pterm_proto::Error;
use pterm_proto::frame::{self, CallId, Hello, ToClient, ToDaemon};
use pterm_proto::request::Request;

use super::{DEADLINE, Pterm};

/// A connection that sends whatever it is told to.
pub struct Wire(UnixStream);

impl Wire {
    pub fn connect(pterm: &Pterm) -> Self {
        let stream = UnixStream::connect(pterm.dir.join("socket")).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        Self(stream)
    }

    pub fn greeted(pterm: &Pterm, hello: &Hello) -> Self {
        let mut wire = Self::connect(pterm);
        wire.write(&frame::encode(hello).unwrap());
        assert_eq!(Hello::decode(&wire.frame().unwrap()), Some(Hello::current()));
        wire
    }

    /// Sends bytes that need not be a frame.
    #[track_caller]
    pub fn write(&mut self, bytes: &[u8]) {
        self.0.write_all(bytes).unwrap();
    }

    pub fn send(&mut self, body: &[u8]) {
        // The daemon may have hung up already.
        let _ = self.0.write_all(&[&(body.len() as u32).to_le_bytes(), body].concat());
    }

    pub fn frame(&mut self) -> Option<Vec<u8>> {
        let mut length = [0; 4];
        let read = self.0.read_exact(&mut length);
        assert!(
            !read.as_ref().is_err_and(|error| error.kind() == std::io::ErrorKind::WouldBlock),
            "no answer"
        );
        let mut body = vec![0; read.ok().map(|()| u32::from_le_bytes(length) as usize)?];
        self.0.read_exact(&mut body).ok().map(|()| body)
    }

    /// Returns once the daemon has closed its end too.
    pub fn hang_up(mut self) {
        self.0.shutdown(Shutdown::Write).unwrap();
        while self.frame().is_some() {}
    }

    pub fn reply(&mut self) -> (CallId, ToClient) {
        frame::decode(&self.frame().expect("the daemon hung up")).unwrap()
    }

    #[track_caller]
    pub fn failure(&mut self, call: CallId) -> Error {
        match self.reply() {
            (id, ToClient::Failure(error)) if id == call => error,
            other => panic!("{other:?}"),
        }
    }
}

/// The frame that makes a request, less its length.
pub fn request_body(call: CallId, request: impl Into<Request>) -> Vec<u8> {
    postcard::to_stdvec(&(call, ToDaemon::Request(Box::new(request.into())))).unwrap()
}
