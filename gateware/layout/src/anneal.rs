//! The cooling schedule that both levels of placement share.

use fastrand::Rng;

/// One temperature, and how far moves may reach at it.
pub struct Heat {
    temperature: f32,
    cooling: f32,
    pub reach: f32,
    widest_reach: f32,
    tried: u32,
    accepted: u32,
}

impl Heat {
    pub fn new(hot: f32, cold: f32, steps: usize, reach: f32) -> Self {
        let cooling = (cold / hot).powf(1.0 / steps as f32);
        Self { temperature: hot, cooling, reach, widest_reach: reach, tried: 0, accepted: 0 }
    }

    pub fn accepts(&mut self, added_cost: f32, rng: &mut Rng) -> bool {
        let accepted = added_cost <= 0.0 || rng.f32() < (-added_cost / self.temperature).exp();
        self.tried += 1;
        self.accepted += u32::from(accepted);
        accepted
    }

    /// Narrows the reach when few moves succeed, so that few tries are wasted.
    pub fn cool(&mut self, narrowest_reach: f32) {
        let success = self.accepted as f32 / self.tried.max(1) as f32;
        self.reach = (self.reach * (0.75 + success)).min(self.widest_reach).max(narrowest_reach);
        self.temperature *= self.cooling;
        (self.tried, self.accepted) = (0, 0);
    }
}

/// An index up to `reach` away from `centre`, and below `count`.
pub fn near(centre: usize, reach: usize, count: usize, rng: &mut Rng) -> usize {
    // Not `usize`, whose random sequence depends on the machine.
    rng.u32(centre.saturating_sub(reach) as u32..count.min(centre + reach + 1) as u32) as usize
}
