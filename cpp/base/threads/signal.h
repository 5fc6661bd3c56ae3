#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

namespace mssc {

// Tells waiting threads that something changed. Read `count`, then look for the change, then `wait`.
class Signal {
 public:
  unsigned count() const { return count_; }

  void raise() {
    ++count_;
    if (sleepers_ == 0) return;
    const std::lock_guard guard(lock_);
    raised_.notify_all();
  }

  // Spins first, because most waits are shorter than a wake-up. It yields to any thread that needs the core.
  void wait(unsigned seen) {
    const auto changed = [&] { return count_ != seen; };
    const auto start = Clock::now();
    for (auto now = start; now - start < kSpinFor; now = Clock::now()) {
      if (changed()) return;
      if (now - start > kYieldAfter) std::this_thread::yield();
    }
    std::unique_lock guard(lock_);
    ++sleepers_;
    raised_.wait(guard, changed);
    --sleepers_;
  }

 private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::microseconds kYieldAfter{20}, kSpinFor{500};

  alignas(64) std::atomic<unsigned> count_ = 0;
  std::atomic<int> sleepers_ = 0;
  std::mutex lock_;
  std::condition_variable raised_;
};

}  // namespace mssc
