//! Builds JSON that mutest writes and never reads back. serde_json's `json!` must stay out of users' tests,
//! and a derived type for each object would slow their first build.

use super::store::to_json;
use serde::Serialize;

const NULL: &str = "null";

/// The text of one JSON value.
pub struct Json(pub String);

/// An object from `"key": value` pairs. A field whose value is `None` is left out.
macro_rules! object {
    ($($key:literal: $value:expr),* $(,)?) => {
        Json::object(&[$(($key, Json::from($value))),*])
    };
}
pub(super) use object;

impl Json {
    /// The keys must need no escapes.
    pub fn object(fields: &[(&'static str, Self)]) -> Self {
        let present = fields.iter().filter(|(_, value)| value.0 != NULL);
        let fields: Vec<_> = present.map(|(key, value)| ["\"", key, "\":", &value.0].concat()).collect();
        Self(format!("{{{}}}", fields.join(",")))
    }

    pub fn array(items: impl IntoIterator<Item = Self>) -> Self {
        let items: Vec<_> = items.into_iter().map(|item| item.0).collect();
        Self(format!("[{}]", items.join(",")))
    }

    pub fn optional(value: Option<Self>) -> Self {
        value.unwrap_or_else(|| Self(NULL.into()))
    }
}

impl<T: Serialize> From<T> for Json {
    fn from(value: T) -> Self {
        Self(to_json(&value))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_nest_and_only_an_absent_one_is_left_out() {
        let json = object! {
            "text": "a\"b",
            "absent": None::<u8>,
            "word": "null",
            "list": Json::array([object! { "inner": Json::optional(None) }, Json::from([1, 2])]),
        };
        assert_eq!(json.0, r#"{"text":"a\"b","word":"null","list":[{},[1,2]]}"#);
    }
}
