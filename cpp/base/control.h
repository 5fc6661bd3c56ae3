#pragma once

#include <atomic>
#include <chrono>

#include "base/rounding.h"

namespace mssc {

// The clock and the stop request, which every long loop polls.
class Control {
 public:
  explicit Control(double time_limit = kInfinity) : time_limit_(time_limit) {}
  void interrupt() { interrupted_ = true; }
  bool interrupted() const { return interrupted_; }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  bool stopped() const { return interrupted_ || (time_limit_ < kInfinity && seconds() >= time_limit_); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double time_limit_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace mssc
