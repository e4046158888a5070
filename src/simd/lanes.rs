//! Structures made wholly of eight-lane vectors.

use bytemuck::cast;

use super::{Mask8, Vec2x8, Vec3x8, f32x8, u32x8};

/// Eight values of some kind, stored field by field. Declare one with [`lanes!`](crate::lanes).
///
/// Walking the fields is all it takes to select, gather, broadcast and compact whole structures.
pub trait Lanes: Copy + Send + Sync + 'static {
    /// All bits clear.
    const ZERO: Self;
    /// How many vectors the structure holds.
    const FIELDS: usize = size_of::<Self>() / size_of::<f32x8>();

    /// Visits each vector of `self` together with the matching one of `other`.
    fn zip(&mut self, other: &Self, visit: &mut impl FnMut(&mut f32x8, f32x8));

    /// Applies `change` to each vector in turn.
    #[inline(always)]
    fn map_fields(&self, mut change: impl FnMut(f32x8) -> f32x8) -> Self {
        let mut result = Self::ZERO;
        result.zip(
            self,
            &mut super::inlined(
                #[inline(always)]
                |result: &mut f32x8, field| *result = change(field),
            ),
        );
        result
    }

    /// Assigns field by field. The compiler turns a plain assignment of over eight vectors into a library call.
    #[inline(always)]
    fn assign(&mut self, other: &Self) {
        self.zip(
            other,
            &mut super::inlined(
                #[inline(always)]
                |own: &mut f32x8, other| *own = other,
            ),
        );
    }

    /// Takes the `lanes` of `other`, and keeps the rest.
    #[inline(always)]
    fn assign_where(&mut self, lanes: Mask8, other: &Self) {
        self.zip(
            other,
            &mut super::inlined(
                #[inline(always)]
                |own: &mut f32x8, other| *own = lanes.0.blend(other, *own),
            ),
        );
    }

    /// The value in one lane, copied to all eight.
    #[inline(always)]
    fn broadcast(&self, lane: usize) -> Self {
        self.map_fields(
            #[inline(always)]
            |field| super::permute(field, u32x8::splat(lane as u32)),
        )
    }

    /// Eight values picked from anywhere in `packets`; index `i` is lane `i % 8` of packet `i / 8`.
    #[inline(always)]
    fn pick(packets: &[Self], index: u32x8) -> Self {
        let mut picked = Self::ZERO;
        for (lane, &index) in index.as_array_ref().iter().enumerate() {
            picked = Mask8::from_bits(1 << lane).select(packets[index as usize / 8].broadcast(index as usize), picked);
        }
        picked
    }
}

impl Mask8 {
    /// The same mask, of which the compiler knows nothing. It then blends into memory as it is told to, and not by masked
    /// stores, which are many times slower on AMD's Zen 3 and older.
    #[inline(always)]
    pub(crate) fn opaque(self) -> Self {
        std::hint::black_box(self)
    }

    /// `yes` in the set lanes and `no` in the others.
    #[inline(always)]
    pub fn select<T: Lanes>(self, yes: T, mut no: T) -> T {
        no.assign_where(self, &yes);
        no
    }

    /// `value` in the set lanes and zero in the others.
    #[inline(always)]
    pub fn keep<T: Lanes>(self, value: T) -> T {
        value.map_fields(
            #[inline(always)]
            |field| field & self.0,
        )
    }

    /// `index` with the other lanes copied from a set one, so that all eight are safe to look up.
    #[inline(always)]
    pub fn fill(self, index: u32x8) -> u32x8 {
        self.select(index, super::permute(index, u32x8::splat(self.bits().trailing_zeros())))
    }
}

/// Declares a struct whose fields are all [`Lanes`](crate::simd::Lanes), and makes it one too.
///
/// ```
/// use raypack::simd::{Vec3x8, f32x8};
///
/// raypack::lanes! {
///     /// Eight discs.
///     pub struct Disc8 { pub center: Vec3x8, pub radius: f32x8 }
/// }
/// ```
#[macro_export]
macro_rules! lanes {
    ($(#[$meta:meta])* $vis:vis struct $name:ident {
        $($(#[$field_meta:meta])* $field_vis:vis $field:ident: $type:ty),* $(,)?
    }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        $vis struct $name {
            $($(#[$field_meta])* $field_vis $field: $type),*
        }

        impl $crate::simd::Lanes for $name {
            const ZERO: Self = Self { $($field: <$type as $crate::simd::Lanes>::ZERO),* };

            #[inline(always)]
            fn zip(&mut self, other: &Self, visit: &mut impl FnMut(&mut $crate::simd::f32x8, $crate::simd::f32x8)) {
                $($crate::simd::Lanes::zip(&mut self.$field, &other.$field, visit);)*
            }
        }
    };
}

macro_rules! implement {
    ($(impl$([$($generics:tt)*])? for $type:ty = $zero:expr, |$this:ident, $other:ident, $visit:ident| $zip:expr;)*) => {$(
        impl$(<$($generics)*>)? Lanes for $type {
            const ZERO: Self = $zero;

            #[inline(always)]
            fn zip(&mut self, $other: &Self, $visit: &mut impl FnMut(&mut f32x8, f32x8)) {
                let $this = self;
                $zip
            }
        }
    )*};
}

const ZERO: f32x8 = f32x8::new([0.0; 8]);

implement! {
    impl for f32x8 = ZERO, |this, other, visit| visit(this, *other);
    impl for Mask8 = Mask8::NONE, |this, other, visit| visit(&mut this.0, other.0);
    impl for u32x8 = u32x8::new([0; 8]), |this, other, visit| visit(bytemuck::cast_mut(this), cast(*other));
    impl for Vec2x8 = Vec2x8::new(ZERO, ZERO), |this, other, visit| {
        visit(&mut this.x, other.x);
        visit(&mut this.y, other.y);
    };
    impl for Vec3x8 = Vec3x8::new(ZERO, ZERO, ZERO), |this, other, visit| {
        visit(&mut this.x, other.x);
        visit(&mut this.y, other.y);
        visit(&mut this.z, other.z);
    };
    impl[A: Lanes, B: Lanes] for (A, B) = (A::ZERO, B::ZERO), |this, other, visit| {
        this.0.zip(&other.0, visit);
        this.1.zip(&other.1, visit);
    };
    impl[T: Lanes, const N: usize] for [T; N] = [T::ZERO; N], |this, other, visit| {
        for (this, other) in this.iter_mut().zip(other) {
            this.zip(other, visit);
        }
    };
}
