//! Pins the bytes of every type on the wire to `golden.txt`.
//!
//! For a new type, field or variant, append a sample that uses it in `samples.rs`, and run
//! `PTERM_BLESS=1 cargo test -p pterm-proto --test wire`. That only adds to the file. An entry that
//! no longer holds is a message that released clients would misread.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Debug;
use std::fs;
use std::path::Path;

use pterm_proto::frame;
use serde::de::{self, DeserializeOwned, Visitor};
use serde::{Deserializer, Serialize, forward_to_deserialize_any};

use crate::samples;

const FILE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/wire/golden.txt");

/// `Type` with its fields or variants in order, and `Type.N` with the bytes of its Nth sample.
#[derive(Default)]
pub struct Entries(BTreeMap<String, String>);

pub trait Message: Serialize + DeserializeOwned + PartialEq + Debug {}

impl<T: Serialize + DeserializeOwned + PartialEq + Debug> Message for T {}

impl Entries {
    /// Each field must differ from its default in some sample.
    pub fn record<T: Message + Default>(&mut self, samples: impl AsRef<[T]>) {
        let object = |value: &T| serde_json::json!(value).as_object().unwrap().clone();
        let defaults = object(&T::default());
        for (field, default) in &defaults {
            let is_set = samples.as_ref().iter().any(|sample| object(sample)[field] != *default);
            assert!(is_set, "no sample sets {}.{field}: append one in samples.rs", name::<T>());
        }
        self.0.insert(name::<T>().into(), defaults.keys().cloned().collect::<Vec<_>>().join(" "));
        self.frozen(samples);
    }

    /// Each variant must be some sample.
    pub fn variants<T: Message>(&mut self, samples: impl AsRef<[T]>) {
        let mut variants: &[&str] = &[];
        let _ = T::deserialize(Variants(&mut variants));
        for (index, variant) in (0..).zip(variants) {
            let is_used =
                samples.as_ref().iter().any(|sample| postcard::to_stdvec(sample).unwrap()[0] == index);
            assert!(is_used, "no sample is {}::{variant}: append one in samples.rs", name::<T>());
        }
        self.0.insert(name::<T>().into(), variants.join(" "));
        self.frozen(samples);
    }

    /// A type that cannot grow.
    pub fn frozen<T: Message>(&mut self, samples: impl AsRef<[T]>) {
        for (number, sample) in (1..).zip(samples.as_ref()) {
            let bytes = &frame::encode(sample).unwrap()[4..];
            assert_eq!(frame::decode::<T>(bytes).as_ref(), Some(sample));
            self.bytes(&format!("{}.{number:02}", name::<T>()), bytes);
        }
    }

    pub fn bytes(&mut self, key: &str, bytes: &[u8]) {
        let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
        assert!(self.0.insert(key.into(), hex).is_none(), "{key} is listed twice");
    }
}

fn name<T>() -> &'static str {
    std::any::type_name::<T>().rsplit("::").next().unwrap()
}

/// Learns an enum's variants from what its `Deserialize` asks for.
struct Variants<'a>(&'a mut &'static [&'static str]);

impl<'de> Deserializer<'de> for Variants<'_> {
    type Error = de::value::Error;

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&'static str],
        _: V,
    ) -> Result<V::Value, Self::Error> {
        *self.0 = variants;
        Err(de::Error::custom("only looking"))
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value, Self::Error> {
        panic!("not an enum")
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf option unit unit_struct
        newtype_struct seq tuple tuple_struct map struct identifier ignored_any
    }
}

#[test]
fn every_message_has_the_bytes_that_it_always_had() {
    let Entries(now) = samples::all();
    let stored = fs::read_to_string(FILE).unwrap();
    for line in stored.lines() {
        let (key, then) = line.split_once(' ').unwrap_or((line, ""));
        let now = now.get(key).unwrap_or_else(|| panic!("{key} is gone, though released clients use it"));
        let only_grew = then.is_empty() || now.starts_with(&format!("{then} "));
        assert!(now == then || (only_grew && !key.contains('.')), "{key} changed\nfrom {then}\n  to {now}");
    }
    let wanted: String =
        now.iter().map(|(key, value)| format!("{key} {value}").trim_end().to_owned() + "\n").collect();
    if std::env::var_os("PTERM_BLESS").is_some() {
        fs::write(FILE, wanted).unwrap();
    } else {
        assert!(stored == wanted, "golden.txt lacks entries: PTERM_BLESS=1 adds them");
    }
}

/// The names of the types in these sources that can be decoded.
fn declared(dir: &Path, found: &mut BTreeSet<String>) {
    for path in dir.read_dir().unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            declared(&path, found);
            continue;
        }
        let source = fs::read_to_string(path).unwrap();
        let code =
            source.lines().filter(|line| !line.trim_start().starts_with("//") && !line.starts_with("use "));
        let code = code.take_while(|line| *line != "#[cfg(test)]");
        let words: Vec<_> = code.flat_map(|line| line.split([' ', '(', ')', ','])).collect();
        let mut is_decoded = false;
        for pair in words.windows(2) {
            match pair[0] {
                "Deserialize" | "strict" | "lenient" => is_decoded = true,
                "struct" | "enum" if std::mem::take(&mut is_decoded) && !pair[1].starts_with('$') => {
                    found.insert(pair[1].into());
                }
                _ => {}
            }
        }
    }
}

#[test]
fn every_type_on_the_wire_has_samples() {
    let mut types = BTreeSet::new();
    declared(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"), &mut types);
    assert!(["Hello", "Request", "Start", "Line"].iter().all(|name| types.contains(*name)), "{types:?}");
    let Entries(entries) = samples::all();
    types.retain(|name| !entries.contains_key(&format!("{name}.01")));
    assert!(types.is_empty(), "list these in samples.rs: {types:?}");
}
