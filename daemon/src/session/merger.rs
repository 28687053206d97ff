//! Merging a program's standard output and standard error into one stream for the screen.

use pterm_proto::record;

use super::Stream;

/// How much of one stream may wait for the other to finish its line.
const MAX_HELD: usize = 64 << 10;

record! {
    /// Keeps lines whole: while one stream is in mid-line, the other waits.
    pub lenient struct StreamMerger {
        in_mid_line: Option<Stream>,
        held: Vec<u8>,
    }
}

impl StreamMerger {
    pub fn add(&mut self, stream: Stream, bytes: &[u8], out: &mut Vec<u8>) {
        if self.in_mid_line == Some(stream.other()) {
            self.held.extend_from_slice(bytes);
            if self.held.len() > MAX_HELD {
                self.flush(out);
            }
            return;
        }
        let whole_lines = memchr::memrchr(b'\n', bytes).map_or(0, |end| end + 1);
        if self.held.is_empty() || whole_lines == 0 {
            return self.write(stream, bytes, out);
        }
        self.write(stream, &bytes[..whole_lines], out);
        let held = std::mem::take(&mut self.held);
        self.write(stream.other(), &held, out);
        self.add(stream, &bytes[whole_lines..], out);
    }

    pub fn is_holding(&self) -> bool {
        !self.held.is_empty()
    }

    /// Writes out the held bytes, even though that may break a line.
    pub fn flush(&mut self, out: &mut Vec<u8>) {
        if self.is_holding()
            && let Some(stream) = self.in_mid_line.take()
        {
            out.extend_from_slice(b"\r\n");
            let held = std::mem::take(&mut self.held);
            self.write(stream.other(), &held, out);
        }
    }

    fn write(&mut self, stream: Stream, bytes: &[u8], out: &mut Vec<u8>) {
        for line in bytes.split_inclusive(|byte| *byte == b'\n') {
            if stream == Stream::Errors && self.in_mid_line.is_none() {
                out.extend_from_slice(b"[stderr] ");
            }
            let text = line.strip_suffix(b"\n");
            out.extend_from_slice(text.unwrap_or(line));
            out.extend_from_slice(text.map_or(b"", |_| b"\r\n"));
            self.in_mid_line = text.is_none().then_some(stream);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merger(parts: &[(Stream, &str)]) -> String {
        let (mut merger, mut out) = (StreamMerger::default(), Vec::new());
        for (stream, text) in parts {
            merger.add(*stream, text.as_bytes(), &mut out);
        }
        merger.flush(&mut out);
        String::from_utf8(out).unwrap().replace("\r\n", "|")
    }

    #[test]
    fn a_line_cut_between_reads_stays_whole() {
        let parts = [
            (Stream::Output, "a"),
            (Stream::Errors, "x\ny"),
            (Stream::Output, "b\nc\n"),
            (Stream::Errors, "z\n"),
        ];
        assert_eq!(merger(&parts), "ab|c|[stderr] x|[stderr] yz|");
    }

    #[test]
    fn an_unfinished_line_does_not_hide_the_other_stream() {
        assert_eq!(
            merger(&[(Stream::Output, "name? "), (Stream::Errors, "oops\n")]),
            "name? |[stderr] oops|"
        );
    }
}
