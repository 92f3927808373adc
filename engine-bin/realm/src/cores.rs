//! Spreading a large map's reading and writing of JSON over the machine's cores.

use std::sync::LazyLock;

/// Fewer are not worth a thread.
const LEAST_A_THREAD: usize = 2048;

pub fn count() -> usize {
    static COUNT: LazyLock<usize> =
        LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    *COUNT
}

/// Takes as many items as keep every core busy, if there are so many.
pub fn next_round<T>(items: &mut impl Iterator<Item = T>) -> Option<Vec<T>> {
    Some(Vec::from_iter(items.take(4 * LEAST_A_THREAD * count()))).filter(|round| !round.is_empty())
}

/// The results of `work` on consecutive ranges of the items, in order.
pub fn in_ranges<T: Sync, R: Send>(items: &[T], work: impl Fn(&[T]) -> R + Sync) -> Vec<R> {
    let mut ranges = items.chunks(items.len().div_ceil(count()).max(LEAST_A_THREAD));
    std::thread::scope(|scope| {
        let first = ranges.next();
        let others = Vec::from_iter(ranges.map(|range| scope.spawn(|| work(range))));
        let others = others
            .into_iter()
            .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        first.map(&work).into_iter().chain(others).collect()
    })
}
