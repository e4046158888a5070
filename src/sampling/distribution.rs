//! Weighted choices.

use crate::simd::{Compare, clamp, f32x8, gather, per_lane, permute, splat, to_index, u32x8};

/// One or more equally long lists of weights to choose from, in close to constant time.
///
/// Unlike an alias table, it maps nearby random numbers to nearby choices, which keeps them stratified.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    length: u32,
    /// For each list, `length + 1` running totals from 0 to 1.
    totals: Vec<f32>,
    /// For each list and each of `length + 1` evenly spaced random numbers, the choice that it makes.
    guides: Vec<u32>,
    /// For a single list of up to eight: the totals before and after each choice, which then fit in registers.
    short: Option<[f32x8; 2]>,
}

impl Distribution {
    /// Lists of `length` weights each. A list with no weight is chosen from evenly.
    pub fn new(weights: &[f32], length: usize) -> Self {
        let mut lists = Self { length: length as u32, totals: Vec::new(), guides: Vec::new(), short: None };
        for list in weights.chunks(length.max(1)) {
            let sum: f64 = list.iter().copied().map(f64::from).sum();
            let (first, mut running) = (lists.totals.len(), 0.0);
            lists.totals.push(0.0);
            lists.totals.extend(list.iter().map(|&weight| {
                running += if sum > 0.0 && sum.is_finite() { f64::from(weight) / sum } else { 1.0 / length as f64 };
                running as f32
            }));
            let (totals, mut choice) = (&lists.totals[first..], 0);
            lists.guides.extend((0..=length).map(|step| {
                while choice + 1 < length && totals[choice + 1] <= step as f32 / length as f32 {
                    choice += 1;
                }
                choice as u32
            }));
        }
        let totals =
            |skipped: usize| f32x8::new(per_lane(|lane| lists.totals.get(lane + skipped).copied().unwrap_or(1.0)));
        lists.short = (weights.len() == length && (1..=8).contains(&length)).then(|| [totals(0), totals(1)]);
        lists
    }

    /// The number of choices in each list.
    pub fn len(&self) -> usize {
        self.length as usize
    }

    /// Whether there is nothing to choose.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The chance of one choice from one list.
    #[inline(always)]
    pub fn chance(&self, list: u32x8, choice: u32x8) -> f32x8 {
        let place = list * u32x8::splat(self.length + 1) + choice;
        gather(&self.totals, place + u32x8::splat(1)) - gather(&self.totals, place)
    }

    /// Chooses from each lane's list. Returns the choice, its chance, and `random` stretched back to `0..1`.
    #[inline(always)]
    pub fn choose(&self, list: u32x8, random: f32x8) -> (u32x8, f32x8, f32x8) {
        let (choice, start, end) = match self.short {
            Some([starts, ends]) => {
                let passed = starts.as_array_ref()[1..self.length as usize]
                    .iter()
                    .map(|&start| random.ge(start).keep(u32x8::splat(1)));
                let choice = passed.fold(u32x8::splat(0), |sum, one| sum + one);
                (choice, permute(starts, choice), permute(ends, choice))
            }
            None => self.search(list, random),
        };
        (choice, end - start, clamp((random - start) / (end - start).fast_max(splat(1e-30)), 0.0, 1.0 - f32::EPSILON))
    }

    /// The choice, and the running totals before and after it.
    #[inline]
    fn search(&self, list: u32x8, random: f32x8) -> (u32x8, f32x8, f32x8) {
        let (first, one) = (list * u32x8::splat(self.length + 1), u32x8::splat(1));
        let step = first + to_index(random * self.length as f32, self.length - 1);
        let guide = |step: u32x8| first + u32x8::new(per_lane(|lane| self.guides[step.as_array_ref()[lane] as usize]));
        let (mut low, mut high) = (guide(step), guide(step + one));
        while low.lt(high).any() {
            let middle = (low + high + one) >> 1_u32;
            let reached = gather(&self.totals, middle).le(random);
            (low, high) = (reached.select(middle, low), reached.select(high, middle - one).max(low));
        }
        (low - first, gather(&self.totals, low), gather(&self.totals, low + one))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chooses_in_proportion() {
        let lists = Distribution::new(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 90.0, 6.0, 3.0], 5);
        let (short, uneven) = (Distribution::new(&[1.0, 0.0, 90.0, 6.0, 3.0], 5), [10, 0, 900, 60, 30]);
        for (lists, list, wanted) in [(&lists, 0, [200; 5]), (&lists, 1, uneven), (&short, 0, uneven)] {
            let mut counts = [0; 5];
            for step in 0..1000 {
                let (choice, chance, _) = lists.choose(u32x8::splat(list), splat((step as f32 + 0.5) / 1000.0));
                assert_eq!(chance, lists.chance(u32x8::splat(list), choice));
                counts[choice.to_array()[0] as usize] += 1;
            }
            assert_eq!(counts, wanted);
        }
    }
}
