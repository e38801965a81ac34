#include "support/workers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

namespace gpderiv {
namespace {

using Clock = std::chrono::steady_clock;
using Guard = std::unique_lock<std::mutex>;
constexpr std::chrono::milliseconds kPollInterval(50);
// Many tasks are shorter than it takes to wake a thread, so one that is idle
// stays awake for this long.
constexpr std::chrono::microseconds kAwake(300);
constexpr double kTicksPerUnit = 1e6;

struct Loop {
  const std::function<void(std::size_t)>& task;
  std::size_t count;
  const Loop* outer;
  std::size_t next = 0;
  std::size_t running = 0;
  std::atomic<bool> failed{false};
  std::exception_ptr failure = nullptr;

  bool is_done() const { return next == count && running == 0; }
  bool is_inside(const Loop* other) const {
    return other == nullptr || other == this ||
           (outer != nullptr && outer->is_inside(other));
  }
  void fail(std::exception_ptr cause) {
    if (!failed.exchange(true)) failure = std::move(cause);
    next = count;
  }
};

struct Crew {
  std::size_t threads = 1;
  std::function<void(double)> poll;
  std::thread::id leader;
  Clock::time_point polled;
  std::atomic<long long> ticks{0};
  std::atomic<bool> interrupted{false};
  std::exception_ptr interruption;

  std::mutex mutex;  // Guards what follows, and the open loops.
  std::vector<std::thread> helpers;
  std::vector<Loop*> open;  // Outermost first.
  bool dismissed = false;
  std::atomic<unsigned> changes{0};
  std::condition_variable changed;
} crew;

// The innermost shared loop that this thread is working for.
thread_local const Loop* present_loop = nullptr;

// Unwinds a task once another has failed; that failure is the one reported.
struct Stopped {};

// The lock is held too briefly to be worth sleeping for.
void acquire(Guard& guard) {
  while (!guard.try_lock()) std::this_thread::yield();
}

void announce() {
  ++crew.changes;
  crew.changed.notify_all();
}

void await_change(Guard& guard) {
  const auto has_changed = [seen = crew.changes.load()] {
    return crew.changes != seen;
  };
  guard.unlock();
  const Clock::time_point until = Clock::now() + kAwake;
  while (!has_changed() && Clock::now() < until) std::this_thread::yield();
  acquire(guard);
  crew.changed.wait_for(guard, kPollInterval, has_changed);
}

// Does some of a loop's work with the lock released.
template <class Work>
void work_for(Loop& loop, Guard& guard, const Work& work) {
  ++loop.running;
  guard.unlock();
  const Loop* before = std::exchange(present_loop, &loop);
  std::exception_ptr failure;
  try {
    checkpoint();
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  present_loop = before;
  acquire(guard);
  if (failure) loop.fail(std::move(failure));
  --loop.running;
  if (loop.is_done()) announce();
}

// Runs one task of a loop inside `outer`, or of any if that is null. False if
// none is waiting.
bool run_task(const Loop* outer, Guard& guard) {
  for (Loop* loop : crew.open) {
    if (loop->next == loop->count || !loop->is_inside(outer)) continue;
    work_for(*loop, guard, [loop, i = loop->next++] { loop->task(i); });
    return true;
  }
  return false;
}

void help() {
  Guard guard(crew.mutex);
  while (!crew.dismissed) {
    if (!run_task(nullptr, guard)) await_change(guard);
  }
}

}  // namespace

Workers::Workers(int threads, std::function<void(double)> poll) {
  crew.threads = static_cast<std::size_t>(std::max(threads, 1));
  crew.poll = std::move(poll);
  crew.leader = std::this_thread::get_id();
  crew.polled = Clock::now();
  crew.ticks = 0;
}

Workers::~Workers() {
  Guard guard(crew.mutex);
  crew.dismissed = true;
  announce();
  guard.unlock();
  for (std::thread& helper : crew.helpers) helper.join();
  crew.helpers.clear();
  crew.dismissed = false;
  crew.interrupted = false;
  crew.interruption = nullptr;
  crew.threads = 1;
  crew.poll = nullptr;
}

// An interruption is thrown again at every checkpoint, in case a loop that had
// already failed let it drop.
void checkpoint() {
  if (crew.interrupted) std::rethrow_exception(crew.interruption);
  for (const Loop* loop = present_loop; loop != nullptr; loop = loop->outer) {
    if (loop->failed) throw Stopped();
  }
  if (std::this_thread::get_id() != crew.leader || !crew.poll) return;
  const Clock::time_point now = Clock::now();
  if (now - crew.polled < kPollInterval) return;
  crew.polled = now;
  try {
    crew.poll(static_cast<double>(crew.ticks) / kTicksPerUnit);
  } catch (...) {
    crew.interruption = std::current_exception();
    crew.interrupted = true;
    throw;
  }
}

void add_progress(double amount) {
  crew.ticks += static_cast<long long>(amount * kTicksPerUnit);
}

void for_each_task(std::size_t count, bool shared,
                   const std::function<void(std::size_t)>& task) {
  const std::size_t threads = std::min(crew.threads, count);
  if (!shared || threads < 2) {
    for (std::size_t i = 0; i < count; ++i) {
      checkpoint();
      task(i);
    }
    return;
  }
  Loop loop{task, count, present_loop};
  Guard guard(crew.mutex, std::defer_lock);
  acquire(guard);
  while (crew.helpers.size() + 1 < threads) crew.helpers.emplace_back(help);
  crew.open.push_back(&loop);
  announce();
  while (!loop.is_done()) {
    if (run_task(&loop, guard)) continue;
    await_change(guard);
    work_for(loop, guard, [] {});  // For its checkpoint.
  }
  crew.open.erase(std::find(crew.open.begin(), crew.open.end(), &loop));
  guard.unlock();
  if (loop.failure) std::rethrow_exception(loop.failure);
}

void for_each_range(
    std::ptrdiff_t count, std::ptrdiff_t size, bool shared,
    const std::function<void(std::ptrdiff_t, std::ptrdiff_t)>& task) {
  for_each_task((count + size - 1) / size, shared, [&](std::size_t i) {
    const std::ptrdiff_t first = static_cast<std::ptrdiff_t>(i) * size;
    task(first, std::min(first + size, count));
  });
}

}  // namespace gpderiv
