//! A verdict for each declaration, from a kernel that gives one for a whole export.

use super::propagate::find_inherited_failures;
use super::workload::Selection;
use crate::kernel::{Outcome, Verdict};

/// No further failure is located after this many runs on one export.
const MAX_RUNS: usize = 64;

/// The position in `indices` of the last declaration of the shortest prefix that `check` does not
/// accept, with the verdict on that prefix. It accepts the first `accepted_count`, and its verdict on
/// all is `failure`. If it gives up on a prefix, the position is the first that it has not accepted.
pub fn find_first_failure(
    indices: &[usize],
    mut accepted_count: usize,
    mut failure: Verdict,
    mut check: impl FnMut(&[usize]) -> Verdict,
) -> (usize, Verdict) {
    let mut failed_count = indices.len();
    while accepted_count + 1 < failed_count && failure.outcome() != Outcome::GaveUp {
        let count = accepted_count.midpoint(failed_count);
        match check(&indices[..count]) {
            Verdict::Accept => accepted_count = count,
            verdict => (failed_count, failure) = (count, verdict),
        }
    }
    (accepted_count, failure)
}

/// The verdict on each declaration of `selection`, given the `verdict` on all of it. Each failure is
/// located, and then left out with its dependants. Only a declaration of an accepted run is accepted.
pub fn locate_failures(
    selection: Selection,
    mut verdict: Verdict,
    check: impl Fn(&[usize]) -> Verdict,
) -> Vec<Verdict> {
    let mut verdicts = vec![Verdict::Accept; selection.indices.len()];
    // The rows that are neither failures nor their dependants.
    let mut rows = Vec::from_iter(0..verdicts.len());
    let list_indices =
        |rows: &[usize]| Vec::from_iter(rows.iter().map(|&row| selection.indices[row]));
    let (mut accepted_count, mut run_count) = (0, 1);
    while verdict.outcome() != Outcome::Accept && accepted_count < rows.len() {
        if run_count < MAX_RUNS {
            let check_prefix = |prefix: &[usize]| {
                run_count += 1;
                check(prefix)
            };
            (accepted_count, verdict) =
                find_first_failure(&list_indices(&rows), accepted_count, verdict, check_prefix);
        } else {
            verdict = Verdict::GaveUp(
                format!("it was not checked: locating earlier failures took {run_count} runs")
                    .into(),
            );
        }
        if verdict.outcome() == Outcome::GaveUp {
            rows[accepted_count..].iter().for_each(|&row| verdicts[row] = verdict.clone());
            break;
        }
        verdicts[rows[accepted_count]] = verdict;
        let outcomes = Vec::from_iter(verdicts.iter().map(Verdict::outcome));
        for (row, inherited) in find_inherited_failures(selection, &outcomes).1 {
            verdicts[row] = inherited;
        }
        rows.retain(|&row| verdicts[row].outcome() == Outcome::Accept);
        verdict =
            if accepted_count < rows.len() { check(&list_indices(&rows)) } else { Verdict::Accept };
        run_count += 1;
    }
    verdicts
}
