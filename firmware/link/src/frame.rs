//! Framing: `00`, then COBS of kind, tag, body and CRC-32, then `00`.

use serde::{Deserialize, Serialize};

const HEADER_BYTES: usize = 2;
const CRC_BYTES: usize = 4;
const MAX_PACKET_BYTES: usize = 480;
const MAX_STUFFED_BYTES: usize = cobs::max_encoding_length(MAX_PACKET_BYTES);

/// The longest frame on the wire, delimiters included.
pub const MAX_FRAME_BYTES: usize = MAX_STUFFED_BYTES + 2;

/// Room for any frame.
pub type FrameBuffer = [u8; MAX_FRAME_BYTES];

static CRC: crc::Crc<u32> = crc::Crc::<u32>::new(&crc::CRC_32_ISO_HDLC);

/// Why received bytes gave no message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DecodeError {
    /// Too long, too short, or a wrong checksum: the line's fault.
    Damaged,
    /// Intact, but of a kind that this version does not know.
    UnknownKind(u8),
    /// Intact and of a known kind, but the body does not parse.
    Malformed,
}

/// A [`Request`](crate::Request) or a [`Reply`](crate::Reply).
pub trait Message<'a>: Sized {
    /// Writes the body, and gives the kind and the body's length; `None` if it does not fit.
    #[doc(hidden)]
    fn write(&self, body: &mut [u8]) -> Option<(u8, usize)>;

    #[doc(hidden)]
    fn read(kind: u8, body: &'a [u8]) -> Result<Self, DecodeError>;
}

pub(crate) fn write_body(kind: u8, value: &impl Serialize, body: &mut [u8]) -> Option<(u8, usize)> {
    Some((kind, postcard::to_slice(value, body).ok()?.len()))
}

pub(crate) fn read_body<'a, T: Deserialize<'a>>(body: &'a [u8]) -> Result<T, DecodeError> {
    postcard::from_bytes(body).map_err(|_| DecodeError::Malformed)
}

/// The bytes to send for `message`, or `None` if its slices are too long for a frame.
pub fn encode<'a, 'b>(
    tag: u8,
    message: &impl Message<'a>,
    buffer: &'b mut FrameBuffer,
) -> Option<&'b [u8]> {
    let mut packet = [0; MAX_PACKET_BYTES];
    let (kind, length) = message.write(&mut packet[HEADER_BYTES..MAX_PACKET_BYTES - CRC_BYTES])?;
    packet[..HEADER_BYTES].copy_from_slice(&[kind, tag]);
    let (content, rest) = packet.split_at_mut(HEADER_BYTES + length);
    rest[..CRC_BYTES].copy_from_slice(&CRC.checksum(content).to_le_bytes());

    // The leading delimiter ends any junk, which would otherwise take this frame with it.
    buffer[0] = 0;
    let packet = &packet[..HEADER_BYTES + length + CRC_BYTES];
    let end = 1 + cobs::try_encode(packet, &mut buffer[1..]).ok()?;
    buffer[end] = 0;
    Some(&buffer[..=end])
}

/// A frame whose checksum is right.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    /// Chosen by the host, and repeated in the reply.
    pub tag: u8,
    kind: u8,
    body: &'a [u8],
}

impl<'a> Frame<'a> {
    pub fn message<M: Message<'a>>(&self) -> Result<M, DecodeError> {
        M::read(self.kind, self.body)
    }
}

/// Cuts a byte stream into frames, in bounded memory.
pub struct Deframer {
    stuffed: [u8; MAX_STUFFED_BYTES],
    /// Passes the buffer's length when a frame is too long.
    length: usize,
}

impl Default for Deframer {
    fn default() -> Self {
        Self { stuffed: [0; MAX_STUFFED_BYTES], length: 0 }
    }
}

impl Deframer {
    /// Takes one byte. At the end of a frame, gives it or [`DecodeError::Damaged`].
    #[inline]
    pub fn push(&mut self, byte: u8) -> Option<Result<Frame<'_>, DecodeError>> {
        if byte != 0 {
            if let Some(slot) = self.stuffed.get_mut(self.length) {
                *slot = byte;
            }
            self.length = self.length.saturating_add(1);
            return None;
        }
        match core::mem::take(&mut self.length) {
            0 => None,
            length => Some(self.check(length).ok_or(DecodeError::Damaged)),
        }
    }

    fn check(&mut self, length: usize) -> Option<Frame<'_>> {
        let length = cobs::decode_in_place(self.stuffed.get_mut(..length)?).ok()?;
        let (content, crc) = self.stuffed[..length].split_last_chunk::<CRC_BYTES>()?;
        let (&[kind, tag], body) = content.split_first_chunk::<HEADER_BYTES>()?;
        (CRC.checksum(content).to_le_bytes() == *crc).then_some(Frame { tag, kind, body })
    }
}
