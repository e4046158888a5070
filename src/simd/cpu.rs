//! The operations that `wide` lacks, each with an AVX2 form and a portable one.

use bytemuck::{Pod, cast};
use wide::{f32x8, u32x8};

/// The vector instructions that this build uses.
pub const INSTRUCTION_SET: &str = if cfg!(target_feature = "avx2") {
    "AVX2"
} else if cfg!(target_feature = "avx") {
    "AVX"
} else if cfg!(target_feature = "sse2") {
    "SSE2"
} else if cfg!(target_feature = "neon") {
    "NEON"
} else {
    "scalar"
};

/// Whether this build leaves out AVX2 although the CPU has it.
pub fn cpu_is_underused() -> bool {
    #[cfg(all(target_arch = "x86_64", not(target_feature = "avx2")))]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma");
    #[cfg(not(all(target_arch = "x86_64", not(target_feature = "avx2"))))]
    false
}

/// Whether this build needs AVX2 and the CPU lacks it. Call it first in `main`, with all else in another function.
#[inline(always)]
pub fn cpu_is_too_old() -> bool {
    // The standard library's test answers at compile time in such a build, so this asks the CPU itself.
    #[cfg(all(target_arch = "x86_64", target_feature = "avx2"))]
    return std::arch::x86_64::__cpuid(0).eax < 7 || std::arch::x86_64::__cpuid_count(7, 0).ebx & 1 << 5 == 0;
    #[cfg(not(all(target_arch = "x86_64", target_feature = "avx2")))]
    false
}

macro_rules! per_cpu {
    (avx2: $avx2:expr, portable: $portable:expr $(,)?) => {{
        #[cfg(all(target_arch = "x86_64", target_feature = "avx2"))]
        let result = {
            use safe_arch::*;
            cast($avx2)
        };
        #[cfg(not(all(target_arch = "x86_64", target_feature = "avx2")))]
        let result = cast($portable);
        result
    }};
}

/// Lane `i` of the result is lane `from[i] % 8` of `value`, which is any vector of eight 32-bit lanes.
#[inline(always)]
pub fn permute<T: Pod>(value: T, from: u32x8) -> T {
    per_cpu! {
        avx2: shuffle_av_i32_all_m256i(cast(value), cast(from)),
        portable: from.to_array().map(|lane| cast::<T, [u32; 8]>(value)[lane as usize % 8]),
    }
}

/// Each lane with its 32 bits in the opposite order.
#[inline(always)]
pub fn reverse_bits(value: u32x8) -> u32x8 {
    per_cpu! {
        avx2: {
            let bytes: u32x8 = cast(shuffle_av_i8z_half_m256i(cast(value), cast([0x0c0d0e0f_08090a0b_04050607_00010203_u128; 2])));
            let flip = |nibbles: u32x8| -> u32x8 {
                let table = cast([0x0f070b03_0d050901_0e060a02_0c040800_u128; 2]);
                cast(shuffle_av_i8z_half_m256i(table, cast(nibbles & u32x8::splat(0x0f0f_0f0f))))
            };
            flip(bytes) << 4_u32 | flip(bytes >> 4_u32)
        },
        portable: value.to_array().map(u32::reverse_bits),
    }
}

/// The low three bytes of each lane, one after another.
#[inline(always)]
pub(crate) fn three_bytes_each(value: u32x8) -> [u8; 24] {
    let bytes: [u8; 32] = per_cpu! {
        avx2: {
            let halves = shuffle_av_i8z_half_m256i(cast(value), cast([0x0e0d0c0a_09080605_04020100_u128; 2]));
            permute(halves, u32x8::new([0, 1, 2, 4, 5, 6, 7, 7]))
        },
        portable: std::array::from_fn::<u8, 32, _>(|at| value.as_array_ref()[at / 3 % 8].to_le_bytes()[at % 3]),
    };
    bytes.as_chunks().0[0]
}

/// Starts loading a value into the cache.
#[inline(always)]
pub(crate) fn prefetch<T: Pod>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    for line in 0..size_of::<T>() / 64 {
        safe_arch::prefetch_t0(&bytemuck::bytes_of(value)[64 * line]);
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}

#[inline(always)]
pub(super) fn widen(bytes: &[u8; 8]) -> u32x8 {
    per_cpu! {
        avx2: convert_to_i32_m256i_from_lower8_i8_m128i(cast([u64::from_le_bytes(*bytes), 0])),
        portable: bytes.map(u32::from),
    }
}

/// In each half: lanes 0 and 2 of `a`, then of `b`.
#[inline(always)]
pub(super) fn even_lanes(a: f32x8, b: f32x8) -> f32x8 {
    per_cpu! {
        avx2: shuffle_m256::<0b10_00_10_00>(cast(a), cast(b)),
        portable: [(a, 0), (a, 2), (b, 0), (b, 2), (a, 4), (a, 6), (b, 4), (b, 6)].map(|(v, lane)| v.to_array()[lane]),
    }
}

/// In each half: lanes 1 and 3 of `a`, then of `b`.
#[inline(always)]
pub(super) fn odd_lanes(a: f32x8, b: f32x8) -> f32x8 {
    per_cpu! {
        avx2: shuffle_m256::<0b11_01_11_01>(cast(a), cast(b)),
        portable: [(a, 1), (a, 3), (b, 1), (b, 3), (a, 5), (a, 7), (b, 5), (b, 7)].map(|(v, lane)| v.to_array()[lane]),
    }
}
