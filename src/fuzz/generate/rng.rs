//! The source of every random choice.

/// A xorshift64* generator that records its choices, so that they can be edited and replayed.
/// Callers make 0 the simplest choice.
#[derive(Default)]
pub struct RecordingRng {
    state: u64,
    pending_choices: Option<std::vec::IntoIter<u32>>,
    choice_sequence: Vec<u32>,
}

/// A hash of `a` and `b` in which every input bit affects every output bit.
pub fn mix_hash(a: u64, b: u64) -> u64 {
    let round = |x: u64| (x ^ (x >> 32)).wrapping_mul(0x9E37_79B9_7F4A_7C15);
    let x = round(round(round(a).wrapping_add(b).wrapping_add(1)));
    x ^ (x >> 32)
}

impl RecordingRng {
    pub fn reseed(&mut self, seed: u64) {
        // Zero is a fixed point of xorshift.
        (self.state, self.pending_choices) = (seed.max(1), None);
        self.choice_sequence.clear();
    }

    /// Makes later draws return `choices`, each clamped to its bound, and then zeros.
    pub fn replay_choices(&mut self, choices: Vec<u32>) {
        self.pending_choices = Some(choices.into_iter());
        self.choice_sequence.clear();
    }

    /// The choices since the last [`Self::reseed`] or [`Self::replay_choices`].
    pub fn choice_sequence(&self) -> &[u32] {
        &self.choice_sequence
    }

    fn next_u64(&mut self) -> u64 {
        self.state ^= self.state >> 12;
        self.state ^= self.state << 25;
        self.state ^= self.state >> 27;
        self.state.wrapping_mul(0x2545_F491_4F6C_DD1D)
    }

    /// A number less than `bound`, which must be positive.
    pub fn draw_below(&mut self, bound: u32) -> u32 {
        let choice = match &mut self.pending_choices {
            Some(choices) => choices.next().unwrap_or(0).min(bound - 1),
            None => (((self.next_u64() >> 32) * u64::from(bound)) >> 32) as u32,
        };
        self.choice_sequence.push(choice);
        choice
    }

    pub fn draw_one_in(&mut self, denominator: u32) -> bool {
        self.draw_below(denominator) == denominator - 1
    }

    pub fn draw_index(&mut self, length: usize) -> usize {
        self.draw_below(u32::try_from(length).unwrap_or(u32::MAX)) as usize
    }

    pub fn choose<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.draw_index(items.len())]
    }

    /// A random element of `items`, or `None` if it is empty.
    pub fn choose_from_iter<T>(&mut self, mut items: impl Iterator<Item = T> + Clone) -> Option<T> {
        let count = items.clone().count();
        if count == 0 { None } else { items.nth(self.draw_index(count)) }
    }

    /// `a` and `b` in random order.
    pub fn shuffle_pair<T>(&mut self, a: T, b: T) -> (T, T) {
        if self.draw_one_in(2) { (b, a) } else { (a, b) }
    }
}
