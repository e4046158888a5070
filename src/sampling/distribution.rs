//! Weighted choices.

use crate::simd::{Compare, Mask8, clamp, f32x8, per_lane, permute, splat, u32x8};

/// A list has to be searched with more bits than one number has if any of its shares is below this.
const COARSE: f64 = 1e-3;

/// One or more equally long lists of weights to choose from, in close to constant time. Totals are doubles and random
/// numbers have 48 bits, so a share of 10⁻¹² is still chosen as often as it should be.
///
/// Unlike an alias table, it maps nearby random numbers to nearby choices, which keeps them stratified.
#[derive(Clone, Debug, Default)]
pub struct Distribution {
    length: u32,
    /// For each list, `length + 1` running totals from 0 to 1.
    totals: Vec<f64>,
    /// For each list and each of `length + 1` evenly spaced random numbers, the choice that it makes.
    guides: Vec<u32>,
    /// For a single list of up to eight coarse shares: the totals before and after each, which then fit in registers.
    short: Option<[f32x8; 2]>,
}

impl Distribution {
    /// Lists of `length` weights each. A list with no weight is chosen from evenly.
    pub fn new(weights: &[f32], length: usize) -> Self {
        let mut lists = Self { length: length as u32, ..Self::default() };
        for list in weights.chunks(length.max(1)) {
            let sum: f64 = list.iter().copied().map(f64::from).sum();
            let (first, is_weighted, mut running) = (lists.totals.len(), sum > 0.0 && sum.is_finite(), 0.0);
            lists.totals.push(0.0);
            lists.totals.extend(list.iter().map(|&weight| {
                running += if is_weighted { f64::from(weight) } else { 1.0 };
                running / if is_weighted { sum } else { length as f64 }
            }));
            let (totals, mut choice) = (&lists.totals[first..], 0);
            lists.guides.extend((0..=length).map(|step| {
                while choice + 1 < length && totals[choice + 1] * length as f64 <= step as f64 {
                    choice += 1;
                }
                choice as u32
            }));
        }
        let totals =
            |skipped: usize| f32x8::new(per_lane(|lane| *lists.totals.get(lane + skipped).unwrap_or(&1.0) as f32));
        let is_short = weights.len() == length && (1..=8).contains(&length);
        lists.short = (is_short && lists.least_share() >= COARSE).then(|| [totals(0), totals(1)]);
        lists
    }

    /// The least share that is not 0.
    pub(crate) fn least_share(&self) -> f64 {
        self.totals.windows(2).map(|pair| pair[1] - pair[0]).filter(|&share| share > 0.0).fold(1.0, f64::min)
    }

    /// The number of choices in each list.
    pub fn len(&self) -> usize {
        self.length as usize
    }

    /// Whether there is nothing to choose.
    pub fn is_empty(&self) -> bool {
        self.length == 0
    }

    /// The probability of one choice from one list.
    #[inline(always)]
    pub fn chance(&self, list: u32x8, choice: u32x8) -> f32x8 {
        if let Some([starts, ends]) = self.short {
            return permute(ends - starts, choice);
        }
        let places = (list * u32x8::splat(self.length + 1) + choice).to_array();
        f32x8::new(per_lane(|lane| {
            (self.totals[places[lane] as usize + 1] - self.totals[places[lane] as usize]) as f32
        }))
    }

    /// Chooses from each lane's list. Returns the choice, its probability, and `random` stretched back to `0..1`.
    /// `fine` is a second, unrelated number, which supplies the bits below those of `random`.
    #[inline(always)]
    pub fn choose(&self, list: u32x8, random: f32x8, fine: impl FnOnce() -> f32x8) -> (u32x8, f32x8, f32x8) {
        let (choice, chance, past) = match self.short {
            Some([starts, ends]) => {
                let passed = starts.as_array_ref()[1..self.length as usize]
                    .iter()
                    .map(|&start| random.ge(start).keep(u32x8::splat(1)));
                let choice = passed.fold(u32x8::splat(0), |sum, one| sum + one);
                (choice, permute(ends - starts, choice), random - permute(starts, choice))
            }
            None => self.search(list, random, fine()),
        };
        (choice, chance, clamp(past / chance.fast_max(splat(1e-30)), 0.0, 1.0 - f32::EPSILON))
    }

    /// The choice, its probability, and how far the number is past the total before it.
    #[inline]
    fn search(&self, list: u32x8, random: f32x8, fine: f32x8) -> (u32x8, f32x8, f32x8) {
        let (first, one) = (list * u32x8::splat(self.length + 1), u32x8::splat(1));
        let (random, fine) = (random.to_array(), (fine * (0.5 * f32::EPSILON)).to_array());
        let numbers = per_lane(|lane| f64::from(random[lane]) + f64::from(fine[lane]));
        let steps = first
            + u32x8::new(numbers.map(|own| (own * f64::from(self.length)) as u32)).min(u32x8::splat(self.length - 1));
        let guide = |step: u32x8| first + u32x8::new(per_lane(|lane| self.guides[step.as_array_ref()[lane] as usize]));
        let past = |places: u32x8| {
            f32x8::new(per_lane(|lane| (numbers[lane] - self.totals[places.as_array_ref()[lane] as usize]) as f32))
        };
        let (mut low, mut high) = (guide(steps), guide(steps + one));
        while low.lt(high).any() {
            let middle = (low + high + one) >> 1_u32;
            // A dead lane's NaN counts as reached, so that its search ends too.
            let reached: Mask8 = !past(middle).lt(0.0);
            (low, high) = (reached.select(middle, low), reached.select(high, middle - one).max(low));
        }
        (low - first, self.chance(list, low - first), past(low))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dead_lane_does_not_hold_up_the_others() {
        let list = Distribution::new(&[100.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0], 10);
        let random = f32x8::new([f32::NAN, 0.95, 0.95, 0.95, 0.95, 0.95, 0.95, 0.95]);
        assert_eq!(list.choose(u32x8::splat(0), random, || splat(0.0)).0.to_array()[1], 4);
    }

    #[test]
    fn tiny_shares_are_chosen_as_often_as_they_say() {
        let mut weights = vec![1.0; 1000];
        (weights[0], weights[999]) = (1e12, 1e12);
        let (long, short) = (Distribution::new(&weights, 1000), Distribution::new(&[1e12, 1.0, 1e12], 3));
        for (list, tiny) in [(&long, 998), (&short, 1)] {
            let chance = list.chance(u32x8::splat(0), u32x8::splat(1)).to_array()[0];
            assert!((chance * 2e12 - 1.0).abs() < 1e-3);
            // All the tiny ones lie within one step of the first number on either side of a half.
            let mut count = 0;
            for (random, step) in
                [0.5 - f32::EPSILON / 2.0, 0.5].into_iter().flat_map(|own| (0..1 << 17).map(move |step| (own, step)))
            {
                let fine = f32x8::new(per_lane(|lane| ((8 * step + lane) as f32 + 0.5) / 1_048_576.0));
                count += (list.choose(u32x8::splat(0), splat(random), || fine).0 - u32x8::splat(1))
                    .lt(u32x8::splat(tiny))
                    .count();
            }
            let wanted = f64::from(tiny) * 0.5e-12 * 2_f64.powi(44);
            assert!((f64::from(count) - wanted).abs() <= 2.0, "{count}, not {wanted}");
        }
    }

    #[test]
    fn chooses_in_proportion() {
        let lists = Distribution::new(&[0.0, 0.0, 0.0, 0.0, 0.0, 1.0, 0.0, 90.0, 6.0, 3.0], 5);
        let (short, uneven) = (Distribution::new(&[1.0, 0.0, 90.0, 6.0, 3.0], 5), [10, 0, 900, 60, 30]);
        for (lists, list, wanted) in [(&lists, 0, [200; 5]), (&lists, 1, uneven), (&short, 0, uneven)] {
            let mut counts = [0; 5];
            for step in 0..1000 {
                let (choice, chance, _) =
                    lists.choose(u32x8::splat(list), splat((step as f32 + 0.5) / 1000.0), || splat(0.0));
                assert_eq!(chance, lists.chance(u32x8::splat(list), choice));
                counts[choice.to_array()[0] as usize] += 1;
            }
            assert_eq!(counts, wanted);
        }
    }
}
