#include "support/workers.h"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <future>
#include <thread>
#include <utility>
#include <vector>

namespace gpderiv {
namespace {

using Clock = std::chrono::steady_clock;
constexpr std::chrono::milliseconds kPollInterval(50);
constexpr double kTicksPerUnit = 1e6;

struct Crew {
  std::size_t threads = 1;
  std::function<void(double)> poll;
  std::thread::id leader;
  Clock::time_point polled;
  std::atomic<long long> ticks{0};
  std::atomic<bool> busy{false};
  std::atomic<bool> stopping{false};
} crew;

// Unwinds a thread once another has failed; that failure is the one reported.
struct Stopped {};

template <class Work>
void stop_all_on_failure(const Work& work, std::exception_ptr& failure) {
  try {
    work();
  } catch (const Stopped&) {
    return;
  } catch (...) {
    if (!crew.stopping.exchange(true)) failure = std::current_exception();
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
  crew.threads = 1;
  crew.poll = nullptr;
}

void checkpoint() {
  if (crew.stopping) throw Stopped();
  if (std::this_thread::get_id() != crew.leader || !crew.poll) return;
  const Clock::time_point now = Clock::now();
  if (now - crew.polled < kPollInterval) return;
  crew.polled = now;
  crew.poll(static_cast<double>(crew.ticks) / kTicksPerUnit);
}

void add_progress(double amount) {
  crew.ticks += static_cast<long long>(amount * kTicksPerUnit);
}

void for_each_task(std::size_t count, bool shared,
                   const std::function<void(std::size_t)>& task) {
  std::atomic<std::size_t> next{0};
  const auto drain = [&] {
    for (std::size_t i = next++; i < count; i = next++) {
      checkpoint();
      task(i);
    }
  };
  const std::size_t threads = std::min(crew.threads, count);
  if (!shared || threads < 2 || crew.busy.exchange(true)) return drain();

  std::exception_ptr failure;
  std::vector<std::future<void>> others;
  stop_all_on_failure(
      [&] {
        while (others.size() + 1 < threads) {
          others.push_back(std::async(std::launch::async, [&] {
            stop_all_on_failure(drain, failure);
          }));
        }
        drain();
        for (const std::future<void>& other : others) {
          while (other.wait_for(kPollInterval) != std::future_status::ready) {
            checkpoint();
          }
        }
      },
      failure);
  others.clear();
  crew.stopping = false;
  crew.busy = false;
  if (failure) std::rethrow_exception(failure);
}

}  // namespace gpderiv
