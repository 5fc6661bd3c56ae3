#pragma once

namespace mssc::checker {

// A compensated sum of non-negative terms, whose relative error does not grow with their number.
class Sum {
 public:
  void add(double term) {
    const double next = total_ + term;
    lost_ += term - (next - total_);
    total_ = next;
  }

  double value() const { return total_ + lost_; }

 private:
  double total_ = 0, lost_ = 0;
};

}  // namespace mssc::checker
