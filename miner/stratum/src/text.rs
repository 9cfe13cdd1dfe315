//! Text that must not reach a log as it is.

use std::fmt;

const MAX_PRINTED_CHARS: usize = 240;

/// Shortens another party's text, and escapes whatever a terminal would act on.
pub fn printable(text: &str) -> String {
    let mut shown = String::new();
    for (index, character) in text.chars().enumerate() {
        match character {
            _ if index == MAX_PRINTED_CHARS => return shown + "...",
            '"' | '\'' | '\\' => shown.push(character),
            _ => shown.extend(character.escape_debug()),
        }
    }
    shown
}

/// A secret that cannot be printed by accident.
#[derive(Clone, PartialEq, Eq)]
pub struct Password(String);

impl Password {
    pub fn expose(&self) -> &str {
        &self.0
    }

    /// [`printable`], for the text of a server that may quote the password back.
    pub(crate) fn mask_in(&self, text: &str) -> String {
        // Masking the customary "x" would only garble the message.
        let is_secret = self.0.len() > 3;
        printable(&if is_secret { text.replace(&self.0, "***") } else { text.to_owned() })
    }
}

impl From<String> for Password {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl fmt::Debug for Password {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("***")
    }
}
