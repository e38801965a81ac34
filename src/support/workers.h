// Threads, interruption and progress. Threads last for one call from R, so a
// forked child inherits none.
#ifndef GPDERIV_SUPPORT_WORKERS_H_
#define GPDERIV_SUPPORT_WORKERS_H_

#include <cstddef>
#include <functional>

namespace gpderiv {

// While it lives, loops may use `threads` threads, and the thread that made it
// calls `poll` now and then with the progress made. `poll` may throw to stop.
class Workers {
 public:
  Workers(int threads, std::function<void(double)> poll);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
};

// Runs task(0), ..., task(count - 1), on several threads if `shared`. Loops may
// nest, and an idle thread helps with any. Tasks must not depend on their
// order.
void for_each_task(std::size_t count, bool shared,
                   const std::function<void(std::size_t)>& task);

// The same for ranges of at most `size` that cover 0, ..., count - 1, as
// task(first, end).
void for_each_range(
    std::ptrdiff_t count, std::ptrdiff_t size, bool shared,
    const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task);

// Long loops call this; it throws if the work is to stop.
void checkpoint();
void add_progress(double amount);

}  // namespace gpderiv

#endif  // GPDERIV_SUPPORT_WORKERS_H_
