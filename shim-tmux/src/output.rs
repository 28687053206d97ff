//! What commands print. It is gathered, since a key binding and control mode each deliver it their own way.

use std::io::Write;

#[derive(Default)]
pub struct Printed {
    pub stdout: Vec<u8>,
    pub stderr: Vec<String>,
    /// The exit status.
    pub status: u8,
}

impl Printed {
    pub fn line(&mut self, line: impl AsRef<str>) {
        self.stdout.extend_from_slice(line.as_ref().as_bytes());
        self.stdout.push(b'\n');
    }

    pub fn fail(&mut self, message: impl ToString) {
        self.stderr.push(message.to_string());
        self.status = 1;
    }

    /// Writes to this process's own streams. Returns whether anyone still reads its standard output.
    pub fn flush(&mut self) -> bool {
        let mut stdout = std::io::stdout().lock();
        let written = stdout.write_all(&std::mem::take(&mut self.stdout)).and_then(|()| stdout.flush());
        for line in self.stderr.drain(..) {
            let _ = writeln!(std::io::stderr(), "{line}");
        }
        written.is_ok()
    }
}
