#pragma once

#include <atomic>
#include <chrono>

#include "base/rounding.h"

namespace mssc {

// The clock and the stop request, which every long loop polls.
class Control {
 public:
  // It also stops when `outer` does.
  explicit Control(double time_limit = kInfinity, const Control* outer = nullptr)
      : time_limit_(time_limit), outer_(outer) {}
  void interrupt() { interrupted_ = true; }
  bool interrupted() const { return interrupted_; }
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  double time_left() const { return time_limit_ < kInfinity ? time_limit_ - seconds() : kInfinity; }
  bool stopped() const { return interrupted_ || time_left() <= 0 || (outer_ && outer_->stopped()); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
  double time_limit_;
  const Control* outer_;
  std::atomic<bool> interrupted_ = false;
};

}  // namespace mssc
