//! Cuts a byte stream into lines, in bounded memory.

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("a line is longer than the limit of {0} bytes")]
pub struct LineTooLong(usize);

/// Gathers lines that end in LF or CRLF, and skips blank ones.
pub struct Lines {
    unfinished: Vec<u8>,
    limit: usize,
}

impl Lines {
    pub fn new(limit: usize) -> Self {
        Self { unfinished: Vec::new(), limit }
    }

    /// Takes bytes off the front of `input` until they finish a line or run out.
    pub fn next(&mut self, input: &mut &[u8]) -> Result<Option<Vec<u8>>, LineTooLong> {
        while let Some(piece) = input.split_inclusive(|&byte| byte == b'\n').next() {
            *input = &input[piece.len()..];
            if self.unfinished.len() + piece.len() > self.limit {
                return Err(LineTooLong(self.limit));
            }
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n") {
                let line = std::mem::take(&mut self.unfinished);
                if !line.trim_ascii().is_empty() {
                    return Ok(Some(line));
                }
            }
        }
        Ok(None)
    }
}
