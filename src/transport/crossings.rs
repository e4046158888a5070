//! The surfaces that rays pass through, gathered while they are traced and then read in order. Trees offer them in an
//! order of their own, which must not show in the picture.

use super::filter::HitFilter;
use crate::math::Hit8;
use crate::query::{Candidates8, Counter, Hooks};
use crate::simd::{Lanes, Mask8, u32x8};

#[derive(Clone, Copy)]
struct Crossing {
    ray: u32,
    t: f32,
    uv: [f32; 2],
    /// The instance, then the primitive.
    place: [u32; 2],
}

#[derive(Default)]
pub(super) struct Crossings(Vec<Crossing>);

impl Crossings {
    /// A filter that lets rays through the hits that `sort_out` picks, given those that `filter` has left and their
    /// objects. It returns those to let through, and those of them to gather.
    pub fn gather<'a, F: FnMut(&Candidates8, u32x8) -> [Mask8; 2]>(
        &'a mut self,
        filter: HitFilter<'a>,
        far_sides: bool,
        sort_out: F,
    ) -> Gatherer<'a, F> {
        self.0.clear();
        Gatherer { crossings: self, filter, far_sides, sort_out }
    }

    /// Each packet that has any, with its crossings.
    pub fn by_packet(&mut self) -> impl Iterator<Item = (usize, Layers<'_>)> {
        // Distances are positive, so their bits are in their order.
        self.0.sort_unstable_by_key(|own| (own.ray, own.t.to_bits(), own.place));
        self.0.chunk_by(|a, b| a.ray / 8 == b.ray / 8).map(|packet| {
            let mut lanes = [&packet[..0]; 8];
            packet.chunk_by(|a, b| a.ray == b.ray).for_each(|ray| lanes[ray[0].ray as usize % 8] = ray);
            (packet[0].ray as usize / 8, Layers(lanes))
        })
    }
}

/// Each ray's first crossing as one packet of hits, then each one's second, and so on.
#[derive(Clone)]
pub(super) struct Layers<'a>([&'a [Crossing]; 8]);

impl<'a> Layers<'a> {
    fn peel(&mut self, take: impl Fn(&mut &'a [Crossing]) -> Option<&'a Crossing>) -> Option<Hit8> {
        let mut hits = Hit8 { primitive: u32x8::splat(Hit8::NOTHING), ..Hit8::ZERO };
        for (lane, own) in self.0.iter_mut().enumerate().filter_map(|(lane, rest)| Some((lane, take(rest)?))) {
            hits.t.as_array_mut()[lane] = own.t;
            [hits.u.as_array_mut()[lane], hits.v.as_array_mut()[lane]] = own.uv;
            [hits.instance.as_array_mut()[lane], hits.primitive.as_array_mut()[lane]] = own.place;
        }
        hits.found().any().then_some(hits)
    }
}

impl Iterator for Layers<'_> {
    type Item = Hit8;

    fn next(&mut self) -> Option<Hit8> {
        self.peel(<[_]>::split_off_first)
    }
}

impl DoubleEndedIterator for Layers<'_> {
    fn next_back(&mut self) -> Option<Hit8> {
        self.peel(<[_]>::split_off_last)
    }
}

pub(super) struct Gatherer<'a, F> {
    crossings: &'a mut Crossings,
    filter: HitFilter<'a>,
    far_sides: bool,
    sort_out: F,
}

impl<F> Counter for Gatherer<'_, F> {}

impl<F: FnMut(&Candidates8, u32x8) -> [Mask8; 2]> Hooks for Gatherer<'_, F> {
    fn filters(&self) -> bool {
        true
    }

    fn wants_far_sides(&self) -> bool {
        self.far_sides || self.filter.wants_far_sides()
    }

    fn filter(&mut self, candidates: &Candidates8) -> Mask8 {
        let (live, objects) = self.filter.sift(candidates);
        if live.none() {
            return live;
        }
        let [passed, gathered] =
            (self.sort_out)(&Candidates8 { live, ray: live.fill(candidates.ray), ..*candidates }, objects);
        let Hit8 { t, u, v, primitive, instance } = candidates.hit;
        self.crossings.0.extend((live & passed & gathered).lanes().map(|lane| Crossing {
            ray: candidates.ray.as_array_ref()[lane],
            t: t.as_array_ref()[lane],
            uv: [u, v].map(|own| own.as_array_ref()[lane]),
            place: [instance, primitive].map(|own| own.as_array_ref()[lane]),
        }));
        live & !passed
    }
}
