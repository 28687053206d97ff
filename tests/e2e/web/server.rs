//! A running `pterm web`, and a client that can also send what no library would.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::Value;
use tungstenite::client::IntoClientRequest;
use tungstenite::{HandshakeError, Message, WebSocket};

use crate::harness::{DEADLINE, Pterm, Running};

pub struct Web {
    pub process: Running,
    /// `HOST:PORT`.
    pub address: String,
    pub token: String,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    /// In lower case.
    pub head: String,
    pub body: String,
}

pub struct Socket {
    inner: WebSocket<TcpStream>,
    pings: u32,
}

impl Socket {
    #[track_caller]
    pub fn send(&mut self, message: impl Into<Message>) {
        self.inner.send(message.into()).unwrap();
    }

    #[track_caller]
    pub fn read(&mut self) -> Message {
        let message = self.inner.read().unwrap();
        // The server pings after 30 s of silence, so the stream's own deadline never comes.
        self.pings += u32::from(message.is_ping());
        assert!(self.pings < 3, "gave up waiting for a message");
        message
    }
}

impl Web {
    /// It listens on a free port of loopback.
    #[track_caller]
    pub fn start(pterm: &Pterm, flags: &[&str]) -> Self {
        let process = pterm.spawn(&[&["web", "--listen", "127.0.0.1:0"], flags].concat());
        let url = process.wait_for_stdout("\n");
        let (address, fragment) = url.trim().split_once("://").unwrap().1.split_once('/').unwrap();
        Self { address: address.into(), token: fragment.trim_start_matches("#token=").into(), process }
    }

    pub fn bearer(&self) -> String {
        format!("Authorization: Bearer {}", self.token)
    }

    /// Sends `METHOD PATH` with these headers. Unless they say otherwise, it adds the host and the length.
    pub fn begin(&self, route: &str, headers: &[&str], body: &str) -> TcpStream {
        let mut head = format!("{route} HTTP/1.1\r\nConnection: close\r\n");
        let has = |name: &str| headers.iter().any(|header| header.starts_with(name));
        let host = (!has("Host:")).then(|| format!("Host: {}", self.address));
        let length = (!has("Transfer-Encoding:")).then(|| format!("Content-Length: {}", body.len()));
        for header in headers.iter().copied().chain(host.as_deref()).chain(length.as_deref()) {
            head += &format!("{header}\r\n");
        }
        let mut stream = self.connect();
        stream.write_all(format!("{head}\r\n{body}").as_bytes()).unwrap();
        stream
    }

    #[track_caller]
    pub fn send(&self, route: &str, headers: &[&str], body: &str) -> Response {
        Response::read(self.begin(route, headers, body))
    }

    /// With the token, and no body for null.
    #[track_caller]
    pub fn call(&self, route: &str, body: Value) -> Response {
        self.send(route, &[&self.bearer()], &if body.is_null() { String::new() } else { body.to_string() })
    }

    /// The JSON of a `GET` that must succeed.
    #[track_caller]
    pub fn get(&self, path: &str) -> Value {
        self.call(&format!("GET {path}"), Value::Null).is(200)
    }

    /// The JSON of a `POST` that must succeed.
    #[track_caller]
    pub fn post(&self, path: &str, body: Value) -> Value {
        self.call(&format!("POST {path}"), body).is(if path == "/sessions" { 201 } else { 200 })
    }

    /// Opens a WebSocket with these headers, or returns the status that refused it.
    pub fn upgrade(&self, path: &str, headers: &[&str]) -> Result<Socket, u16> {
        let mut request = format!("ws://{}{path}", self.address).into_client_request().unwrap();
        for (name, value) in headers.iter().map(|header| header.split_once(": ").unwrap()) {
            let name: tungstenite::http::HeaderName = name.parse().unwrap();
            request.headers_mut().insert(name, value.parse().unwrap());
        }
        match tungstenite::client(request, self.connect()) {
            Ok((inner, _)) => Ok(Socket { inner, pings: 0 }),
            Err(HandshakeError::Failure(tungstenite::Error::Http(response))) => {
                Err(response.status().as_u16())
            }
            Err(error) => panic!("{path}: {error}"),
        }
    }

    #[track_caller]
    pub fn socket(&self, path: &str) -> Socket {
        self.upgrade(path, &[&self.bearer()]).unwrap()
    }

    fn connect(&self) -> TcpStream {
        let stream = TcpStream::connect(&self.address).unwrap();
        stream.set_read_timeout(Some(DEADLINE)).unwrap();
        stream.set_nodelay(true).unwrap();
        stream
    }
}

impl Response {
    #[track_caller]
    pub fn read(mut stream: TcpStream) -> Self {
        let mut text = String::new();
        // A server that refuses before it has read everything may reset the connection after its answer.
        let ended = stream.read_to_string(&mut text);
        let (head, body) = text.split_once("\r\n\r\n").unwrap_or_else(|| panic!("{ended:?} after {text:?}"));
        Self { status: head[9..12].parse().unwrap(), head: head.to_lowercase(), body: body.into() }
    }

    /// Its JSON, given that it has this status.
    #[track_caller]
    pub fn is(&self, status: u16) -> Value {
        assert!(self.status == status && self.head.contains("content-type: application/json"), "{self:?}");
        serde_json::from_str(&self.body).unwrap()
    }

    /// Asserts the status, the error's code, and some words of its message.
    #[track_caller]
    pub fn refuses(&self, status: u16, code: &str, words: &str) {
        let error = &self.is(status)["error"];
        assert!(error["code"] == code && error["message"].as_str().unwrap().contains(words), "{error}");
    }
}
