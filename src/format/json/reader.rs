//! Deserialisation that interns as it goes, so that no tree is ever built.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};

use serde::Deserialize;
use serde::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

use crate::format::Bounds;
use crate::format::error::JsonError;
use crate::syntax::{Hint, Layer, QuotientPart, Store, TermId};

/// The state of reading one certificate.
pub struct Reader<'s> {
    pub store: &'s mut Store,
    pub bounds: Bounds,
    pub depth: u32,
    /// The lowest layer that contains every construct read so far.
    pub layer: Layer,
    /// The entries of `shared` so far, or `None` before that key.
    pub shared: Option<Vec<TermId>>,
    /// A `Shared` came before the table, so the terms read contain placeholders.
    pub has_forward_reference: bool,
}

/// Like `Deserialize`, with access to a [`Reader`].
pub trait Read<'de>: Sized {
    fn read<D: Deserializer<'de>>(reader: &mut Reader, input: D) -> Result<Self, D::Error>;
}

/// The seed of a `T`, and the visitor for it.
pub struct Seed<'r, 's, T>(pub &'r mut Reader<'s>, PhantomData<T>);

impl<'s> Reader<'s> {
    pub fn new(store: &'s mut Store, bounds: Bounds) -> Self {
        Reader {
            store,
            bounds,
            depth: 0,
            layer: Layer::Core,
            shared: None,
            has_forward_reference: false,
        }
    }

    pub fn as_seed<T>(&mut self) -> Seed<'_, 's, T> {
        Seed(self, PhantomData)
    }

    pub fn read_value<'de, T: Read<'de>, M: MapAccess<'de>>(
        &mut self,
        map: &mut M,
    ) -> Result<T, M::Error> {
        map.next_value_seed(self.as_seed())
    }

    /// Reads the value of `key` into `slot`, which must be empty.
    pub fn read_field<'de, T: Read<'de>, M: MapAccess<'de>>(
        &mut self,
        map: &mut M,
        key: &str,
        slot: &mut Option<T>,
    ) -> Result<(), M::Error> {
        if slot.is_some() {
            return Err(build_duplicate_key_error(key));
        }
        *slot = Some(self.read_value(map)?);
        Ok(())
    }

    /// Reads an object of one key, one level deeper. `read_variant` reads that key's value.
    pub fn read_tagged<'de, T, M: MapAccess<'de>>(
        &mut self,
        mut map: M,
        expected: &'static str,
        read_variant: impl FnOnce(&mut Self, &str, &mut M) -> Result<T, M::Error>,
    ) -> Result<T, M::Error> {
        let Some(Key(key)) = map.next_key()? else {
            return Err(Error::custom(JsonError::EmptyObject { expected }));
        };
        self.depth += 1;
        if self.depth > self.bounds.nesting {
            return Err(Error::custom(self.bounds.build_nesting_error()));
        }
        let node = crate::syntax::descend(|| read_variant(self, &key, &mut map))?;
        self.depth -= 1;
        match map.next_key()? {
            None => Ok(node),
            Some(Key(second)) => {
                let (first, second) = (key.into(), second.into());
                Err(Error::custom(JsonError::MultipleTags { expected, first, second }))
            }
        }
    }
}

/// The unwinding payload for an error in a deeply nested term.
struct DeepError(String);

impl Reader<'_> {
    /// serde_json recomputes the line and column, in time linear in the text, at each level that
    /// an error returns through. So a deeply nested error unwinds to [`catch_deep_error`].
    #[cold]
    pub fn propagate_error<E: Error>(&self, error: E) -> E {
        if self.depth > 16 {
            resume_unwind(Box::new(DeepError(error.to_string())));
        }
        error
    }
}

/// Runs `read`, from which [`Reader::propagate_error`] may unwind.
pub fn catch_deep_error<T>(read: impl FnOnce() -> serde_json::Result<T>) -> serde_json::Result<T> {
    catch_unwind(AssertUnwindSafe(read)).unwrap_or_else(|payload| {
        match payload.downcast::<DeepError>() {
            // `custom` parses the line and column from the end of the message.
            Ok(error) => Err(serde_json::Error::custom(error.0)),
            Err(payload) => resume_unwind(payload),
        }
    })
}

#[cold]
pub fn build_unknown_tag_error<E: Error>(category: &'static str, key: &str) -> E {
    E::custom(JsonError::UnknownTag { category, key: key.into() })
}

#[cold]
pub fn build_duplicate_key_error<E: Error>(key: &str) -> E {
    E::custom(JsonError::DuplicateKey(key.into()))
}

impl<'de, T: Read<'de>> DeserializeSeed<'de> for Seed<'_, '_, T> {
    type Value = T;

    fn deserialize<D: Deserializer<'de>>(self, input: D) -> Result<T, D::Error> {
        T::read(self.0, input)
    }
}

/// A string, borrowed unless it has escapes.
#[derive(Deserialize)]
#[serde(transparent)]
pub struct Key<'a>(#[serde(borrow)] pub Cow<'a, str>);

macro_rules! impl_read_by_deserialize {
    ($($ty:ty),*) => {$(
        impl<'de> Read<'de> for $ty {
            fn read<D: Deserializer<'de>>(_: &mut Reader, input: D) -> Result<Self, D::Error> {
                Self::deserialize(input)
            }
        }
    )*};
}

impl_read_by_deserialize!(
    bool,
    u32,
    u64,
    String,
    Key<'de>,
    Box<[i32]>,
    Box<[u32]>,
    Hint,
    QuotientPart
);
impl_read_by_deserialize!(Option<bool>, &'de serde_json::value::RawValue);

impl<'de, T: Read<'de>> Read<'de> for Vec<T> {
    fn read<D: Deserializer<'de>>(reader: &mut Reader, input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(reader.as_seed::<Self>())
    }
}

impl<'de, T: Read<'de>> Visitor<'de> for Seed<'_, '_, Vec<T>> {
    type Value = Vec<T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Vec<T>, S::Error> {
        std::iter::from_fn(|| items.next_element_seed(self.0.as_seed()).transpose()).collect()
    }
}

impl<'de, T: Read<'de>> Read<'de> for [T; 2] {
    fn read<D: Deserializer<'de>>(reader: &mut Reader, input: D) -> Result<Self, D::Error> {
        input.deserialize_seq(reader.as_seed::<Self>())
    }
}

impl<'de, T: Read<'de>> Visitor<'de> for Seed<'_, '_, [T; 2]> {
    type Value = [T; 2];

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an array of two")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<[T; 2], S::Error> {
        let mut next = || items.next_element_seed(self.0.as_seed());
        match (next()?, next()?, next()?) {
            (Some(first), Some(second), None) => Ok([first, second]),
            _ => Err(Error::custom(JsonError::ExpectedPair)),
        }
    }
}

/// Implements [`Read`] for a type that [`Seed`] visits, by the named `Deserializer` method.
macro_rules! impl_read_by_visitor {
    ($ty:ty, $method:ident) => {
        impl<'de> Read<'de> for $ty {
            fn read<D: serde::Deserializer<'de>>(
                reader: &mut Reader,
                input: D,
            ) -> Result<Self, D::Error> {
                input
                    .$method(reader.as_seed::<Self>())
                    .map_err(|error| reader.propagate_error(error))
            }
        }
    };
}

/// Declares a struct that is read from an object with just these keys, in any order. The
/// fields after the semicolon may be absent.
macro_rules! define_record {
    ($name:ident { $($field:ident $key:literal: $ty:ty),*; $($optional:ident $optional_key:literal: $optional_ty:ty),* }) => {
        pub struct $name {
            $(pub $field: $ty,)*
            $(pub $optional: Option<$optional_ty>,)*
        }

        impl_read_by_visitor!($name, deserialize_map);

        impl<'de> serde::de::Visitor<'de> for Seed<'_, '_, $name> {
            type Value = $name;

            fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                write!(f, "an object with the keys {:?}", [$($key,)* $($optional_key,)*])
            }

            fn visit_map<M: serde::de::MapAccess<'de>>(self, mut map: M) -> Result<$name, M::Error> {
                use serde::de::Error;
                $(let mut $field = None;)*
                $(let mut $optional = None;)*
                while let Some(Key(key)) = map.next_key()? {
                    match &*key {
                        $($key => self.0.read_field(&mut map, $key, &mut $field)?,)*
                        $($optional_key => self.0.read_field(&mut map, $optional_key, &mut $optional)?,)*
                        _ => return Err(Error::unknown_field(&key, &[$($key,)* $($optional_key,)*])),
                    }
                }
                Ok($name {
                    $($field: $field.ok_or_else(|| Error::missing_field($key))?,)*
                    $($optional,)*
                })
            }
        }
    };
}

pub(super) use {define_record, impl_read_by_visitor};
