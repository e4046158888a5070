//! A queue that packs the live lanes of many packets into few full ones.

use super::{Compare, LANE_NUMBERS, Lanes, Mask8, compaction, expansion, f32x8, inlined, permute, u32x8};

/// Values appended lane by lane and read back as packets of eight. Only the last packet has gaps.
#[derive(Clone, Debug)]
pub struct Stream<W> {
    /// Kept two packets ahead of `len`, and never shrunk, so that appending needs no branch on the fill level.
    packets: Vec<W>,
    len: usize,
}

impl<W> Default for Stream<W> {
    fn default() -> Self {
        Self { packets: Vec::new(), len: 0 }
    }
}

impl<W: Lanes> Stream<W> {
    /// The number of single values.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are no values.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Forgets the values and keeps the memory.
    pub fn clear(&mut self) {
        self.len = 0;
    }

    /// Appends the lanes of `values` that are set in `live`.
    #[inline(always)]
    pub fn push(&mut self, live: Mask8, values: &W) {
        let (packet, filled) = (self.len / 8, self.len % 8);
        if self.packets.len() < packet + 2 {
            self.grow();
        }
        let [current, overflow] = &mut self.packets[packet..packet + 2] else { unreachable!() };
        let order = permute(compaction(live.bits()), LANE_NUMBERS - u32x8::splat(filled as u32));
        let kept = Mask8::first(filled).opaque();
        overflow.zip(
            values,
            &mut inlined(
                #[inline(always)]
                |old: &mut f32x8, new| *old = permute(new, order),
            ),
        );
        current.zip(
            overflow,
            &mut inlined(
                #[inline(always)]
                |old: &mut f32x8, new| *old = kept.select(*old, new),
            ),
        );
        self.len += live.count() as usize;
    }

    /// Appends a whole packet to a stream that has only whole ones.
    #[inline(always)]
    pub(crate) fn push_whole(&mut self, values: &W) {
        debug_assert_eq!(self.len % 8, 0);
        if self.packets.len() < self.len / 8 + 2 {
            self.grow();
        }
        self.packets[self.len / 8].assign(values);
        self.len += 8;
    }

    #[cold]
    fn grow(&mut self) {
        self.packets.resize(self.packets.len() + 8, W::ZERO);
    }

    /// The packets so far. Lanes outside [`live`](Self::live) hold stale values.
    pub fn packets(&self) -> &[W] {
        &self.packets[..self.len.div_ceil(8)]
    }

    /// As [`packets`](Self::packets), for changing.
    pub fn packets_mut(&mut self) -> &mut [W] {
        &mut self.packets[..self.len.div_ceil(8)]
    }

    /// Undoes a [`push`](Self::push): spreads the values from place `first` on over the lanes set in `live`.
    /// `packets` may be any results that were worked out packet by packet from a stream.
    #[inline(always)]
    pub fn expand(packets: &[W], first: usize, live: Mask8) -> W {
        let places = expansion(live.bits()) + u32x8::splat(first as u32 % 8);
        let from = |packet: usize| packets[packet.min(packets.len() - 1)].map_fields(|field| permute(field, places));
        places.lt(u32x8::splat(8)).select(from(first / 8), from(first / 8 + 1))
    }

    /// The lanes of one packet that hold values.
    #[inline(always)]
    pub fn live(&self, packet: usize) -> Mask8 {
        Mask8::first(self.len - packet * 8)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_live_lanes_in_order() {
        let (mut stream, mut wanted) = (Stream::default(), Vec::new());
        for bits in 0..=255u8 {
            let (live, first) = (Mask8::from_bits(bits.wrapping_mul(37)), u32::from(bits) * 8);
            stream.push(live, &(LANE_NUMBERS + u32x8::splat(first)));
            if live.any() {
                let back = Stream::expand(stream.packets(), wanted.len(), live);
                assert_eq!(live.keep(back), live.keep(LANE_NUMBERS + u32x8::splat(first)));
            }
            wanted.extend(live.lanes().map(|lane| first + lane as u32));
        }
        assert_eq!(bytemuck::cast_slice::<_, u32>(stream.packets())[..stream.len()], wanted);
    }
}
