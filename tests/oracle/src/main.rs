//! `blakesmith-oracle BITS LENGTH`: cuts standard input into messages of LENGTH bytes, and writes
//! the BLAKE-BITS digest of each. Python's own BLAKE is too slow for 100,000 of them.

use std::error::Error;
use std::io::{Read, Write, stdin, stdout};

use blake_hash::{Blake256, Blake512, Digest};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let [bits, length] = arguments.as_slice() else {
        return Err("usage: blakesmith-oracle 256|512 LENGTH".into());
    };
    let digest: fn(&[u8]) -> Vec<u8> = match bits.as_str() {
        "256" => |message| Blake256::digest(message).to_vec(),
        "512" => |message| Blake512::digest(message).to_vec(),
        _ => return Err(format!("there is no BLAKE-{bits} here").into()),
    };
    let mut messages = Vec::new();
    stdin().read_to_end(&mut messages)?;
    let digests: Vec<u8> = messages.chunks(length.parse()?).flat_map(digest).collect();
    Ok(stdout().write_all(&digests)?)
}
