/// A 32-bit control register. Only the generated `soc` module makes one.
#[derive(Clone, Copy)]
pub struct Register(pub usize);

impl Register {
    pub fn read(self) -> u32 {
        // SAFETY: the address is from the SoC's own register map, and no Rust object lives there.
        unsafe { (self.0 as *const u32).read_volatile() }
    }

    pub fn write(self, value: u32) {
        // SAFETY: as for `read`.
        unsafe { (self.0 as *mut u32).write_volatile(value) }
    }

    /// A later word of a register that is wider than 32 bits.
    pub fn word(self, index: usize) -> Self {
        Self(self.0 + 4 * index)
    }
}

/// One lane's registers; `LaneRegisters` in the gateware describes them.
pub struct Lane {
    pub first_nonce: Register,
    pub span: Register,
    pub start: Register,
    pub abort: Register,
    pub busy: Register,
    pub checked: Register,
    pub has_result: Register,
    pub result: Register,
    pub pop: Register,
}
