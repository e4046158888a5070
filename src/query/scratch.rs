//! Working memory that each thread keeps between queries.

use std::any::Any;
use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

thread_local! {
    static SPARE: RefCell<Vec<Box<dyn Any>>> = const { RefCell::new(Vec::new()) };
}

/// A `T` on loan from the thread's pool, in whatever state its last user left it. Loans may nest.
pub(crate) struct Scratch<T: Any>(Option<Box<T>>);

impl<T: Any + Default> Scratch<T> {
    #[inline]
    pub fn borrow() -> Self {
        let spare =
            SPARE.with_borrow_mut(|spare| spare.iter().rposition(|item| item.is::<T>()).map(|at| spare.remove(at)));
        Self(Some(spare.and_then(|item| item.downcast().ok()).unwrap_or_else(Self::fresh)))
    }

    /// Out of line, so that a large `T` does not enlarge the caller's stack frame.
    #[cold]
    #[inline(never)]
    fn fresh() -> Box<T> {
        Box::default()
    }
}

impl<T: Any> Drop for Scratch<T> {
    fn drop(&mut self) {
        if let Some(item) = self.0.take() {
            SPARE.with_borrow_mut(|spare| spare.push(item));
        }
    }
}

impl<T: Any> Deref for Scratch<T> {
    type Target = T;
    #[inline(always)]
    fn deref(&self) -> &T {
        self.0.as_ref().expect("only dropping ends the loan")
    }
}

impl<T: Any> DerefMut for Scratch<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        self.0.as_mut().expect("only dropping ends the loan")
    }
}
