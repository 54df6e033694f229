//! Constructing and comparing levels.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Result;
use super::checker::Checker;
use crate::syntax::{Level, LevelId, LevelsId, NameId, Term, TermId};

pub type Levels = SmallVec<LevelId, 4>;

impl Checker<'_> {
    pub fn add_level(&mut self, level: Level) -> LevelId {
        self.budget.charge_bytes(size_of::<Level>());
        self.store.add_level(level)
    }

    pub fn mk_level_params(&mut self, params: &[NameId]) -> Vec<LevelId> {
        params.iter().map(|&name| self.add_level(Level::Var(name))).collect()
    }

    pub fn mk_sort(&mut self, level: Level) -> TermId {
        let level = self.add_level(level);
        self.add_term(Term::Sort(level))
    }

    pub fn mk_prop(&mut self) -> TermId {
        self.mk_sort(Level::Concrete(0))
    }

    /// A level equal to `max k l`.
    pub fn mk_max(&mut self, k: LevelId, l: LevelId) -> Result<LevelId> {
        if k == l {
            return Ok(l);
        }
        Ok(match (self.evaluate_level(k)?, self.evaluate_level(l)?) {
            (Some(m), Some(n)) if m > n => k,
            (Some(_), Some(_)) | (Some(0), _) => l,
            (_, Some(0)) => k,
            (Some(1), _) if matches!(self.store.level(l), Level::Succ(_)) => l,
            _ => self.add_level(Level::Max(k, l)),
        })
    }

    /// A level equal to `imax k l`.
    pub fn mk_imax(&mut self, k: LevelId, l: LevelId) -> Result<LevelId> {
        if k == l || matches!(self.store.level(l), Level::Succ(_)) {
            return self.mk_max(k, l);
        }
        match self.evaluate_level(l)? {
            Some(0) => Ok(l),
            Some(_) => self.mk_max(k, l),
            _ if self.evaluate_level(k)?.is_some_and(|n| n <= 1) => Ok(l),
            _ => Ok(self.add_level(Level::IMax(k, l))),
        }
    }

    /// A level equal to `max 1 l`.
    pub fn mk_max_one(&mut self, l: LevelId) -> Result<LevelId> {
        let one = self.add_level(Level::Concrete(1));
        self.mk_max(one, l)
    }

    /// The value of a level without variables. It is below 2⁶⁴ + 2³², so nothing overflows.
    pub fn evaluate_level(&mut self, level: LevelId) -> Result<Option<u128>> {
        let node = self.store.level(level);
        let value = match node {
            Level::Concrete(n) => return Ok(Some(n.into())),
            Level::Var(_) => return Ok(None),
            _ if let Some(&cached) = self.cache.level_values.get(&level) => return Ok(cached),
            Level::Succ(l) => self.run_nested(|this| this.evaluate_level(l))?.map(|n| n + 1),
            Level::Max(k, l) | Level::IMax(k, l) => {
                let both = self
                    .run_nested(|this| Ok(this.evaluate_level(k)?.zip(this.evaluate_level(l)?)))?;
                let impredicative = matches!(node, Level::IMax(..));
                both.map(|(m, n)| if impredicative && n == 0 { 0 } else { m.max(n) })
            }
        };
        self.cache.level_values.insert(level, value);
        Ok(value)
    }

    /// Substitutes in a level. `images` has `l ↦` the image of `l` under this substitution, and
    /// starts with the variables.
    /// Regression tests: `caches-subst-instance-level-parts`,
    /// `caches-subst-level-images-instances`.
    pub fn instantiate_level(
        &mut self,
        level: LevelId,
        images: &mut FxHashMap<LevelId, LevelId>,
    ) -> Result<LevelId> {
        if let Some(&cached) = images.get(&level) {
            return Ok(cached);
        }
        let mut replace =
            |this: &mut Self, l| this.run_nested(|this| this.instantiate_level(l, images));
        let image = match self.store.level(level) {
            Level::Concrete(_) | Level::Var(_) => level,
            Level::Succ(l) => {
                let l = replace(self, l)?;
                self.add_level(Level::Succ(l))
            }
            Level::Max(k, l) => {
                let (k, l) = (replace(self, k)?, replace(self, l)?);
                self.mk_max(k, l)?
            }
            Level::IMax(k, l) => {
                let (k, l) = (replace(self, k)?, replace(self, l)?);
                self.mk_imax(k, l)?
            }
        };
        images.insert(level, image);
        Ok(image)
    }

    /// Whether `k ≤ l` under every assignment.
    pub fn is_level_leq(&mut self, k: LevelId, l: LevelId) -> Result<bool> {
        if k == l {
            return Ok(true);
        }
        if let (Some(m), Some(n)) = (self.evaluate_level(k)?, self.evaluate_level(l)?) {
            return Ok(m <= n);
        }
        if let Some(&cached) = self.cache.level_order.get(&(k, l)) {
            return Ok(cached);
        }
        let holds = self.decide_level_leq(k, l)?;
        self.cache.level_order.insert((k, l), holds);
        Ok(holds)
    }

    /// K-Level: `k` and `l` are the same number under every assignment.
    pub fn is_level_equiv(&mut self, k: LevelId, l: LevelId) -> Result<bool> {
        Ok(self.is_level_leq(k, l)? && self.is_level_leq(l, k)?)
    }

    pub fn are_levels_equiv(&mut self, ks: LevelsId, ls: LevelsId) -> Result<bool> {
        if ks == ls {
            return Ok(true);
        }
        let (ks, ls) = (self.store.levels(ks).to_vec(), self.store.levels(ls).to_vec());
        self.spend_steps(ks.len().max(ls.len()))?;
        for (&k, &l) in ks.iter().zip(&ls) {
            if !self.is_level_equiv(k, l)? {
                return Ok(false);
            }
        }
        Ok(ks.len() == ls.len())
    }

    pub fn is_always_zero(&mut self, level: LevelId) -> Result<bool> {
        match self.store.level(level) {
            Level::Concrete(n) => Ok(n == 0),
            Level::Succ(_) | Level::Var(_) => Ok(false),
            _ => {
                let zero = self.add_level(Level::Concrete(0));
                self.is_level_leq(level, zero)
            }
        }
    }

    pub fn is_never_zero(&mut self, level: LevelId) -> Result<bool> {
        let one = self.add_level(Level::Concrete(1));
        self.is_level_leq(one, level)
    }
}
