//! Attach's input parser: it makes nothing up, and loses no byte but those of reports.

#![no_main]

#[path = "../../../client/src/attach/input/key_event.rs"]
pub mod key_event;
#[path = "../../../client/src/attach/input/parser.rs"]
pub mod parser;

use key_event::KeyEvent;
use parser::{InputEvent, InputParser, PASTE_END, PASTE_START};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((&size, bytes)) = bytes.split_first() else { return };
    let mut parser = InputParser::default();
    let mut inputs: Vec<InputEvent> =
        bytes.chunks(usize::from(size) + 1).flat_map(|read| parser.feed(read)).collect();
    let rest = parser.flush();
    assert_eq!(parser.timeout(), None);
    // The end that it gives to a paste that has none was never sent.
    inputs.extend(rest.into_iter().take(1));

    let (mut passed, mut has_reports) = (Vec::new(), false);
    for input in &inputs {
        match input {
            InputEvent::Text(text) => {
                assert!(!text.iter().any(u8::is_ascii_control));
                passed.extend(text);
            }
            InputEvent::Key(key) => {
                KeyEvent::of(key);
                passed.extend(key);
            }
            InputEvent::Pasted(text) => {
                assert!(!text.windows(PASTE_END.len()).any(|window| window == PASTE_END));
                passed.extend(text);
            }
            InputEvent::PasteStart => passed.extend(PASTE_START),
            InputEvent::PasteEnd => passed.extend(PASTE_END),
            _ => has_reports = true,
        }
    }
    let mut sent = bytes.iter();
    assert!(passed.iter().all(|byte: &u8| sent.any(|other| other == byte)));
    assert!(has_reports || passed == bytes);
});
