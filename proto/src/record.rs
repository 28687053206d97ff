//! Structs that can gain fields without breaking either the wire or a Rust caller.
//!
//! postcard does not describe itself, so a plain struct is frozen once released. A record goes out
//! as one byte string that holds its fields in order, less those at the end that have their default
//! value. A reader gives missing fields their default, so a new field goes last and its default
//! means "as before".
//!
//! Bytes past the known fields come from a newer peer. A `lenient` record (a reply, a stored file)
//! skips them. A `strict` one (a request) refuses them: an option must never be silently ignored.

/// Declares a record, with a setter for each field. JSON shows it as a plain object.
#[doc(hidden)]
#[macro_export]
macro_rules! record {
    (@tolerates strict) => { false };
    (@tolerates lenient) => { true };
    ($(
        $(#[$meta:meta])*
        $vis:vis $policy:ident struct $name:ident {
            $($(#[$field_meta:meta])* $field:ident: $type:ty,)*
        }
    )*) => {$(
        $(#[$meta])*
        #[derive(Clone, Debug, Default, PartialEq)]
        #[non_exhaustive]
        $vis struct $name {
            $($(#[$field_meta])* pub $field: $type,)*
        }

        // Private records use only some of their setters.
        #[allow(unused, clippy::wrong_self_convention)]
        impl $name {$(
            #[doc = concat!("Sets `", stringify!($field), "`.")]
            #[must_use]
            pub fn $field(mut self, value: impl Into<$type>) -> Self {
                self.$field = value.into();
                self
            }
        )*}

        impl ::serde::Serialize for $name {
            #[allow(unused_mut, unused_variables)]
            fn serialize<S: ::serde::Serializer>(&self, to: S) -> ::std::result::Result<S::Ok, S::Error> {
                use ::serde::ser::SerializeMap;
                // Not generic, so that it is compiled once for all serializers and crates.
                fn encode(record: &$name) -> $crate::record_support::Coded<Vec<u8>> {
                    let mut fields = $crate::record_support::FieldWriter::default();
                    $(fields.push(&record.$field)?;)*
                    Ok(fields.finish())
                }
                if to.is_human_readable() {
                    let mut object = to.serialize_map(None)?;
                    $(object.serialize_entry(stringify!($field), &self.$field)?;)*
                    return object.end();
                }
                to.serialize_bytes(&encode(self).map_err(::serde::ser::Error::custom)?)
            }
        }

        impl<'de> ::serde::Deserialize<'de> for $name {
            #[allow(unused_mut)]
            fn deserialize<D: ::serde::Deserializer<'de>>(from: D) -> ::std::result::Result<Self, D::Error> {
                fn decode(bytes: &[u8]) -> $crate::record_support::Coded<$name> {
                    let mut fields = $crate::record_support::FieldReader(bytes);
                    let record = $name { $($field: fields.take()?,)* };
                    fields.finish($crate::record!(@tolerates $policy))?;
                    Ok(record)
                }
                decode(<&[u8]>::deserialize(from)?).map_err(::serde::de::Error::custom)
            }
        }
    )*};
}

/// What the code that [`record!`] writes calls.
#[doc(hidden)]
pub mod support {
    use serde::Serialize;
    use serde::de::{self, DeserializeOwned};

    #[derive(Default)]
    pub struct FieldWriter {
        bytes: Vec<u8>,
        /// Where the last field that differs from its default ends.
        needed: usize,
    }

    impl FieldWriter {
        pub fn push<T: Serialize + Default + PartialEq>(&mut self, field: &T) -> Coded<()> {
            self.bytes = postcard::to_extend(field, std::mem::take(&mut self.bytes))?;
            if *field != T::default() {
                self.needed = self.bytes.len();
            }
            Ok(())
        }

        pub fn finish(mut self) -> Vec<u8> {
            self.bytes.truncate(self.needed);
            self.bytes
        }
    }

    pub type Coded<T> = postcard::Result<T>;

    pub struct FieldReader<'a>(pub &'a [u8]);

    impl FieldReader<'_> {
        pub fn take<T: DeserializeOwned + Default>(&mut self) -> Coded<T> {
            if self.0.is_empty() {
                return Ok(T::default());
            }
            let (field, rest) = postcard::take_from_bytes(self.0)?;
            self.0 = rest;
            Ok(field)
        }

        pub fn finish(self, tolerate_more: bool) -> Coded<()> {
            if tolerate_more || self.0.is_empty() {
                Ok(())
            } else {
                Err(de::Error::custom("an unknown field is set"))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    record! {
        strict struct OldRequest { name: String, }
        lenient struct OldReply { name: String, }
        strict struct Newer { name: String, force: bool, }
    }

    fn recode<T: serde::de::DeserializeOwned>(value: impl serde::Serialize) -> Option<T> {
        postcard::from_bytes(&postcard::to_stdvec(&value).unwrap()).ok()
    }

    #[test]
    fn a_missing_field_reads_as_its_default() {
        assert_eq!(recode(OldRequest::default().name("a")), Some(Newer::default().name("a")));
    }

    #[test]
    fn an_old_reader_refuses_a_request_only_when_the_new_field_is_used() {
        assert_eq!(recode(Newer::default().name("a")), Some(OldRequest::default().name("a")));
        assert_eq!(recode::<OldRequest>(Newer::default().name("a").force(true)), None);
    }

    #[test]
    fn an_old_reader_skips_new_fields_of_a_reply() {
        assert_eq!(recode(Newer::default().name("a").force(true)), Some(OldReply::default().name("a")));
    }
}
