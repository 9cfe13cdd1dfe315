/// Widens the hardware's microsecond count, which wraps every 71 minutes.
#[derive(Default)]
pub struct Clock {
    micros: u64,
}

impl Clock {
    pub fn advance(&mut self, hardware_micros: u32) -> u64 {
        self.micros += u64::from(hardware_micros.wrapping_sub(self.micros as u32));
        self.micros
    }
}
