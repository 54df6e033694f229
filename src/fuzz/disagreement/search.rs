//! The greedy search for a smaller sample. Its result and its counts do not depend on the number
//! of jobs: work on the candidates after an adopted one is discarded.

use rustc_hash::FxHashSet;

use super::effort::{Effort, ReductionLimits, StopReason};
use super::oracle::Oracle;
use crate::fuzz::generate::shrink::{Candidate, Pass, Sample, Shrinker};
use crate::parallel::map_indices;

pub struct Search<'a> {
    pub oracle: &'a Oracle,
    pub limits: ReductionLimits,
    pub jobs: usize,
    pub effort: &'a mut Effort,
    pub failed_hashes: FxHashSet<u64>,
}

impl Search<'_> {
    /// Repeats all passes until none changes the sample, or a limit is reached.
    pub fn minimize_sample(&mut self, sample: Sample) -> (Candidate, Option<StopReason>) {
        let mut shrinker = Shrinker::new(sample.into_candidate());
        loop {
            let size = shrinker.current.size;
            let mut passes = shrinker.list_passes().into_iter();
            let stop_reason = passes.try_for_each(|pass| self.run_pass(&mut shrinker, pass)).err();
            if stop_reason.is_some() || shrinker.current.size == size {
                return (shrinker.current, stop_reason);
            }
        }
    }

    fn run_pass(&mut self, shrinker: &mut Shrinker, pass: Pass) -> Result<(), StopReason> {
        let (mut edits, mut index) = (shrinker.list_edits(pass), 0);
        while let Some(edit) = edits.get(index) {
            let mut candidates = shrinker.apply_edit(edit);
            candidates.retain(|candidate| !self.failed_hashes.contains(&candidate.hash));
            if candidates.is_empty() {
                self.effort.count_candidate(self.limits)?;
            }
            match self.find_reproducing(candidates, &shrinker.current.sample)? {
                Some(candidate) => {
                    *shrinker = Shrinker::new(candidate);
                    edits = shrinker.list_edits(pass);
                }
                None => index += 1,
            }
        }
        Ok(())
    }

    /// The first of `candidates` that has the disagreement.
    fn find_reproducing(
        &mut self,
        candidates: Vec<Candidate>,
        current: &Sample,
    ) -> Result<Option<Candidate>, StopReason> {
        let oracle = self.oracle;
        let mut candidates = candidates.into_iter().peekable();
        while candidates.peek().is_some() {
            // The next candidates, of which at most `jobs` pass in this process.
            let (mut batch, mut plausible) = (Vec::new(), Vec::new());
            while plausible.len() < self.jobs
                && let Some(candidate) = candidates.next()
            {
                plausible.extend(oracle.test_in_process(&candidate.sample).then_some(batch.len()));
                batch.push(candidate);
            }
            let results = map_indices(self.jobs, plausible.len(), |index| {
                let mut cost = Effort::default();
                (oracle.test_sample(&batch[plausible[index]].sample, current, &mut cost), cost)
            });
            let mut results = results.into_iter();
            for (index, candidate) in batch.into_iter().enumerate() {
                self.effort.count_candidate(self.limits)?;
                let result = plausible.contains(&index).then(|| results.next()).flatten();
                let (is_reproduced, cost) = result.unwrap_or_default();
                self.effort.add_runs(cost);
                if is_reproduced {
                    return Ok(Some(candidate));
                }
                self.failed_hashes.insert(candidate.hash);
            }
        }
        Ok(None)
    }
}
