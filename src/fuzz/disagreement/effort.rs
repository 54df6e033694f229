//! The work of a reduction, and its limits.

/// The search ends once columns have given up this often, since each time may take a timeout.
const MAX_GAVE_UP_COUNT: usize = 10;

#[derive(Clone, Copy)]
pub struct ReductionLimits {
    /// Runs of child processes. No candidate is tested once they are used.
    pub max_runs: usize,
    /// Candidates, including those that the in-process kernels eliminate.
    pub max_candidates: usize,
}

impl Default for ReductionLimits {
    fn default() -> Self {
        ReductionLimits { max_runs: 2000, max_candidates: 100_000 }
    }
}

/// Why a search ended while edits remained.
#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum StopReason {
    #[error("the limit of {0} runs was reached (raise --max-runs)")]
    Runs(usize),
    #[error("the limit of {0} candidates was reached (raise --max-candidates)")]
    Candidates(usize),
    #[error("columns gave up on {MAX_GAVE_UP_COUNT} candidates")]
    GaveUp,
}

#[derive(Clone, Copy, Default)]
pub struct Effort {
    pub run_count: usize,
    pub gave_up_count: usize,
    /// An edit that yields no candidate counts as one.
    pub candidate_count: usize,
}

impl Effort {
    pub(super) fn add_runs(&mut self, other: Effort) {
        self.run_count += other.run_count;
        self.gave_up_count += other.gave_up_count;
    }

    /// Counts one more candidate, unless a limit is reached.
    pub(super) fn count_candidate(&mut self, limits: ReductionLimits) -> Result<(), StopReason> {
        if self.run_count >= limits.max_runs {
            Err(StopReason::Runs(limits.max_runs))
        } else if self.candidate_count >= limits.max_candidates {
            Err(StopReason::Candidates(limits.max_candidates))
        } else if self.gave_up_count >= MAX_GAVE_UP_COUNT {
            Err(StopReason::GaveUp)
        } else {
            self.candidate_count += 1;
            Ok(())
        }
    }
}
