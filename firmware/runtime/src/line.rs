//! The serial line: frames out, and the baud rate.

use blakesmith_link::{
    BAUD_FALLBACK_MILLIS, FrameBuffer, INITIAL_BAUD, MAX_FRAME_BYTES, Reply, encode,
};

use crate::Hardware;

pub struct Line {
    buffer: FrameBuffer,
    baud: u32,
    /// Takes effect when the reply that agreed to it has left.
    next_baud: Option<u32>,
    last_heard_micros: u64,
}

impl Line {
    pub fn new(hardware: &mut impl Hardware) -> Self {
        hardware.set_baud(INITIAL_BAUD);
        let buffer = [0; MAX_FRAME_BYTES];
        Self { buffer, baud: INITIAL_BAUD, next_baud: None, last_heard_micros: 0 }
    }

    pub fn heard_host(&mut self, now: u64) {
        self.last_heard_micros = now;
    }

    pub fn change_baud(&mut self, baud: u32) {
        self.next_baud = Some(baud);
    }

    pub fn keep_baud(&mut self, hardware: &mut impl Hardware, now: u64) {
        let host_is_silent = now - self.last_heard_micros > u64::from(BAUD_FALLBACK_MILLIS) * 1000;
        if self.baud != INITIAL_BAUD && host_is_silent {
            self.next_baud = Some(INITIAL_BAUD);
        }
        if let Some(baud) = self.next_baud.take_if(|_| hardware.all_sent()) {
            self.baud = baud;
            hardware.set_baud(baud);
        }
    }

    /// Whether `frames` more frames of any size fit. None do while the rate is changing.
    pub fn has_room(&self, hardware: &mut impl Hardware, frames: usize) -> bool {
        self.next_baud.is_none() && hardware.send_room() >= frames * MAX_FRAME_BYTES
    }

    pub fn send(&mut self, hardware: &mut impl Hardware, tag: u8, reply: &Reply<'_>) {
        if let Some(frame) = encode(tag, reply, &mut self.buffer) {
            hardware.send(frame);
        }
    }
}
