//! The pigeonhole principle in DIMACS, and a refutation of it by extended resolution in LRAT.

use std::collections::HashMap;

/// The variables and clause ids of a problem with one pigeon more than it has holes.
#[derive(Default)]
struct Instance {
    /// Indexed by pigeon, then by hole.
    variables: Vec<Vec<i64>>,
    /// For each pigeon, the clause that it is in some hole.
    pigeon_clauses: Vec<i64>,
    /// For two variables of one hole, in increasing order, the clause that not both are true.
    exclusion_clauses: HashMap<[i64; 2], i64>,
}

impl Instance {
    fn get_exclusion(&self, first: i64, second: i64) -> i64 {
        self.exclusion_clauses[&[first.min(second), first.max(second)]]
    }
}

/// Ids are consecutive, since Lean's checker requires that.
#[derive(Default)]
struct Writer {
    inputs: Vec<String>,
    proof: String,
    variable_count: i64,
    clause_count: i64,
}

fn format_list(numbers: &[i64]) -> String {
    numbers.iter().map(|number| format!("{number} ")).collect::<String>() + "0"
}

/// The new variable for a pigeon in a hole, which is `stays ∨ (is_displaced ∧ is_vacated)`.
#[derive(Clone, Copy)]
struct Definition {
    variable: i64,
    /// The pigeon was in this hole.
    stays: i64,
    /// The pigeon was in the last hole.
    is_displaced: i64,
    /// The last pigeon was in this hole.
    is_vacated: i64,
    /// The two clauses that contain `variable`.
    introductions: [i64; 2],
    /// The two clauses that contain its negation.
    eliminations: [i64; 2],
}

impl Writer {
    fn add_variable(&mut self) -> i64 {
        self.variable_count += 1;
        self.variable_count
    }

    fn add_input(&mut self, clause: &[i64]) -> i64 {
        self.inputs.push(format_list(clause) + "\n");
        self.clause_count += 1;
        self.clause_count
    }

    fn add_step(&mut self, clause: &[i64], hints: &[i64]) -> i64 {
        self.clause_count += 1;
        let (clause, hints) = (format_list(clause), format_list(hints));
        self.proof += &format!("{} {clause} {hints}\n", self.clause_count);
        self.clause_count
    }

    fn add_problem(&mut self, hole_count: usize) -> Instance {
        let mut instance = Instance::default();
        for _ in 0..=hole_count {
            let row: Vec<_> = (0..hole_count).map(|_| self.add_variable()).collect();
            instance.pigeon_clauses.push(self.add_input(&row));
            instance.variables.push(row);
        }
        for hole in 0..hole_count {
            for (index, row) in instance.variables.iter().enumerate() {
                for later_row in &instance.variables[index + 1..] {
                    let id = self.add_input(&[-row[hole], -later_row[hole]]);
                    instance.exclusion_clauses.insert([row[hole], later_row[hole]], id);
                }
            }
        }
        instance
    }

    fn format_problem(&self) -> String {
        format!("p cnf {} {}\n{}", self.variable_count, self.inputs.len(), self.inputs.concat())
    }

    fn add_definition(&mut self, old: &Instance, pigeon: usize, hole: usize) -> Definition {
        let (row, last_hole) = (&old.variables[pigeon], old.variables.len() - 2);
        let (variable, stays, is_displaced) = (self.add_variable(), row[hole], row[last_hole]);
        let is_vacated = old.variables[last_hole + 1][hole];
        let introductions = [
            self.add_step(&[variable, -stays], &[]),
            self.add_step(&[variable, -is_displaced, -is_vacated], &[]),
        ];
        let eliminations = [is_displaced, is_vacated]
            .map(|other| self.add_step(&[-variable, stays, other], &introductions.map(|id| -id)));
        Definition { variable, stays, is_displaced, is_vacated, introductions, eliminations }
    }

    /// A RAT step whose two candidates each need hints.
    fn add_exclusion(&mut self, old: &Instance, earlier: &Definition, later: &Definition) -> i64 {
        let hints = [
            -later.introductions[0],
            old.get_exclusion(earlier.stays, later.stays),
            old.get_exclusion(later.stays, later.is_vacated),
            earlier.eliminations[1],
            -later.introductions[1],
            old.get_exclusion(earlier.stays, later.is_vacated),
            old.get_exclusion(earlier.is_displaced, later.is_displaced),
            earlier.eliminations[0],
        ];
        self.add_step(&[-later.variable, -earlier.variable], &hints)
    }

    fn add_pigeon_clause(&mut self, old: &Instance, pigeon: usize, row: &[Definition]) -> i64 {
        let (last_hole, last_pigeon) = (row.len(), row.len() + 1);
        let mut hints: Vec<_> = row.iter().map(|entry| entry.introductions[0]).collect();
        hints.push(old.pigeon_clauses[pigeon]);
        hints.extend(row.iter().map(|entry| entry.introductions[1]));
        let [first, second] = [pigeon, last_pigeon].map(|index| old.variables[index][last_hole]);
        hints.extend([old.get_exclusion(first, second), old.pigeon_clauses[last_pigeon]]);
        self.add_step(&row.iter().map(|entry| entry.variable).collect::<Vec<_>>(), &hints)
    }

    /// Derives the problem without the last pigeon and the last hole of `old`.
    fn reduce_instance(&mut self, old: &Instance) -> Instance {
        let (mut new, hole_count) = (Instance::default(), old.variables.len() - 2);
        let mut rows: Vec<Vec<Definition>> = Vec::new();
        for pigeon in 0..=hole_count {
            let row: Vec<_> =
                (0..hole_count).map(|hole| self.add_definition(old, pigeon, hole)).collect();
            for (earlier, later) in rows.iter().flat_map(|earlier| earlier.iter().zip(&row)) {
                let id = self.add_exclusion(old, earlier, later);
                new.exclusion_clauses.insert([earlier.variable, later.variable], id);
            }
            new.pigeon_clauses.push(self.add_pigeon_clause(old, pigeon, &row));
            new.variables.push(row.iter().map(|entry| entry.variable).collect());
            rows.push(row);
        }
        new
    }
}

/// One pigeon more than there are holes, and no two in the same hole.
pub fn generate_problem(hole_count: usize) -> String {
    let mut writer = Writer::default();
    writer.add_problem(hole_count);
    writer.format_problem()
}

/// Returns the problem and its text LRAT proof, in which most steps are RAT steps.
///
/// Lean's checker has no variables beyond those of the problem, so the problem ends with a unit
/// clause whose variable is above all that the proof adds.
pub fn generate_rat_refutation(hole_count: usize) -> (String, String) {
    let mut writer = Writer::default();
    let mut instance = writer.add_problem(hole_count);
    let max_variable = 1 + (1..=hole_count as i64).map(|count| count * (count + 1)).sum::<i64>();
    writer.add_input(&[max_variable]);
    while instance.variables.len() > 1 {
        let reduced = writer.reduce_instance(&instance);
        let mut unused_ids: Vec<_> = instance.exclusion_clauses.into_values().collect();
        unused_ids.sort_unstable();
        if reduced.variables.len() > 1 {
            writer.proof += &format!("{} d {}\n", writer.clause_count, format_list(&unused_ids));
        }
        instance = reduced;
    }
    writer.variable_count = max_variable;
    (writer.format_problem(), writer.proof)
}
