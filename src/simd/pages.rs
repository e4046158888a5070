//! Memory for large arrays. Each fresh page costs a fault, so these ask for huge pages and for fewer fresh ones.

use rayon::iter::IndexedParallelIterator;

/// An empty vector with room for `capacity` items, on huge pages where the system gives them on request.
///
/// On a million triangles that saves most of the builder's page faults and of scattered rays' address translations.
pub(crate) fn large_vec<T>(capacity: usize) -> Vec<T> {
    let mut items = Vec::<T>::with_capacity(capacity);
    prefer_huge_pages(items.spare_capacity_mut());
    items
}

/// As [`large_vec`], filled with zeros.
pub(crate) fn large_zeroed<T: bytemuck::Zeroable>(length: usize) -> Vec<T> {
    let mut items = bytemuck::zeroed_vec(length);
    prefer_huge_pages(&mut items);
    items
}

/// Collects in parallel into a [`large_vec`].
pub(crate) fn collect_large<T: Send>(items: impl IndexedParallelIterator<Item = T>) -> Vec<T> {
    let mut collected = large_vec(items.len());
    items.collect_into_vec(&mut collected);
    collected
}

const HUGE_PAGE: usize = 2 << 20;

fn prefer_huge_pages<T>(room: &mut [T]) {
    let start = room.as_mut_ptr().cast::<u8>();
    let skipped = start.align_offset(HUGE_PAGE);
    let whole = size_of_val(room).saturating_sub(skipped) / HUGE_PAGE * HUGE_PAGE;
    if whole > 0 {
        // SAFETY: the range lies inside `room`, and the advice changes neither its content nor its protection. It is
        // only a hint, so a refusal needs no handling.
        #[cfg(target_os = "linux")]
        #[expect(unsafe_code, reason = "there is no safe way to give this advice")]
        unsafe {
            libc::madvise(start.wrapping_add(skipped).cast(), whole, libc::MADV_HUGEPAGE)
        };
    }
}

/// Makes glibc reuse large blocks where it would return them to the system, and puts its heap on huge pages.
/// Loading frees what building then needs, so a scene of 100,000 triangles takes a quarter less time.
///
/// This holds for the whole process, so it is for a program to call at its start.
pub fn tune_allocator() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    {
        /// The highest threshold that glibc accepts.
        const HEAP: i32 = 32 << 20;
        /// Keeping larger blocks would add half to the peak of a million triangles.
        const LARGEST_KEPT: i32 = 8 << 20;
        // SAFETY: `mallopt` takes the allocator's lock, and these values only steer later requests.
        #[expect(unsafe_code, reason = "there is no safe way to set these")]
        let set = |parameter, value| _ = unsafe { libc::mallopt(parameter, value) };
        set(libc::M_MMAP_THRESHOLD, HEAP);
        set(libc::M_TRIM_THRESHOLD, 2 * HEAP);
        // The advice outlasts the block. Small scenes stay within its start, and so never wait for a huge page.
        let mut heap = Vec::<u8>::with_capacity(HEAP as usize - HUGE_PAGE);
        prefer_huge_pages(&mut heap.spare_capacity_mut()[HUGE_PAGE / 2..]);
        set(libc::M_MMAP_THRESHOLD, LARGEST_KEPT);
    }
}
