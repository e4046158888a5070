//! Memory for large arrays.

use rayon::iter::IndexedParallelIterator;

/// An empty vector with room for `capacity` items, on huge pages where the system gives them on request.
///
/// On a million triangles that saves most of the builder's page faults and of scattered rays' address translations.
pub(crate) fn large_vec<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::<T>::with_capacity(capacity);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let (start, bytes) = (items.as_mut_ptr().cast::<u8>(), capacity * size_of::<T>());
        let skipped = start.align_offset(HUGE_PAGE);
        let whole = bytes.saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
        if whole > 0 {
            // SAFETY: the range lies inside this vector's allocation, and the advice changes neither its content nor
            // its protection. It is only a hint, so a refusal needs no handling.
            #[expect(unsafe_code, reason = "there is no safe way to give this advice")]
            unsafe {
                libc::madvise(start.wrapping_add(skipped).cast(), whole, libc::MADV_HUGEPAGE)
            };
        }
    }
    items
}

/// Collects in parallel into a [`large_vec`].
pub(crate) fn collect_large<T: Send>(items: impl IndexedParallelIterator<Item = T>) -> Vec<T> {
    let mut collected = large_vec(items.len());
    items.collect_into_vec(&mut collected);
    collected
}
