//! Refusing deserialised values that no constructor could have made, and that could cause a panic.

pub(crate) fn accept<T, E: serde::de::Error>(value: T, is_sound: impl FnOnce(&T) -> bool) -> Result<T, E> {
    let name = std::any::type_name::<T>().rsplit("::").next().unwrap_or_default().trim_end_matches('>');
    if is_sound(&value) { Ok(value) } else { Err(E::custom(format!("the parts of a `{name}` do not agree"))) }
}

/// Completes serde for a private type that derives it with `remote = "Self"`, or defines a function for
/// a field's `deserialize_with`.
macro_rules! checked {
    (fn $name:ident: $kind:ty, $is_sound:expr) => {
        fn $name<'de, D: serde::Deserializer<'de>>(from: D) -> Result<$kind, D::Error> {
            $crate::checked::accept::<$kind, _>(serde::Deserialize::deserialize(from)?, $is_sound)
        }
    };
    ($kind:ident $(<$part:ident>)?, $is_sound:expr) => {
        impl$(<$part: serde::Serialize>)? serde::Serialize for $kind$(<$part>)? {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                Self::serialize(self, to)
            }
        }

        impl<'de $(, $part: serde::Deserialize<'de>)?> serde::Deserialize<'de> for $kind$(<$part>)? {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                $crate::checked::accept(Self::deserialize(from)?, $is_sound)
            }
        }
    };
}
pub(crate) use checked;

/// Implements serde for a type by way of another, from which it is built again with all its checks.
macro_rules! stored_as {
    ($kind:ty, $stored:ty, $store:expr, $restore:expr) => {
        impl serde::Serialize for $kind {
            fn serialize<S: serde::Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
                let store: fn(&$kind) -> $stored = $store;
                store(self).serialize(to)
            }
        }

        impl<'de> serde::Deserialize<'de> for $kind {
            fn deserialize<D: serde::Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
                let restore: fn($stored) -> $crate::Result<$kind> = $restore;
                restore(serde::Deserialize::deserialize(from)?).map_err(serde::de::Error::custom)
            }
        }
    };
}
pub(crate) use stored_as;

/// The error of a restoration that finds `what` unsound.
pub(crate) fn require(is_sound: bool, what: &str) -> crate::Result<()> {
    if is_sound { Ok(()) } else { Err(crate::Error::other(format!("the parts of {what} do not agree"))) }
}
