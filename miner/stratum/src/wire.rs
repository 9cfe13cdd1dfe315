//! Reads JSON-RPC values in the many forms that servers give them.

use serde_json::Value;

pub fn bytes(value: &Value, name: &str) -> Result<Vec<u8>, String> {
    let text = value.as_str().ok_or_else(|| format!("{name} is missing or not a string"))?;
    hex::decode(text).map_err(|error| format!("{name} is not hex: {error}"))
}

pub fn array<const N: usize>(value: &Value, name: &str) -> Result<[u8; N], String> {
    let wrong_length = |bytes: Vec<u8>| format!("{name} has {} bytes, not {N}", bytes.len());
    bytes(value, name)?.try_into().map_err(wrong_length)
}

/// A number, quoted or not.
pub fn number<T: std::str::FromStr>(value: &Value) -> Option<T> {
    match value {
        Value::Number(number) => number.to_string().parse().ok(),
        Value::String(text) => text.trim().parse().ok(),
        _ => None,
    }
}

/// The server's words, if this reply reports an error.
pub fn error(reply: &Value) -> Option<String> {
    [&reply["error"], &reply["reject-reason"]].into_iter().find_map(|error| {
        let (code, message) = match error {
            Value::Null | Value::Bool(false) => return None,
            Value::String(text) => return Some(text.clone()).filter(|text| !text.is_empty()),
            Value::Array(fields) => (fields.first()?, &error[1]),
            _ => (&error["code"], &error["message"]),
        };
        Some(match message.as_str() {
            Some(message) if code.is_number() => format!("{message} (code {code})"),
            Some(message) => message.to_owned(),
            None => error.to_string(),
        })
    })
}

/// Why a reply that should have said `true` is a refusal, if it is one.
pub fn refusal(reply: &Value) -> Option<String> {
    let agreed = reply["result"] == true || reply["result"]["status"] == "OK";
    error(reply).or_else(|| (!agreed).then(|| "no reason given".to_owned()))
}
