// These change how long a check takes, and of its answer only the rounding.
#pragma once

namespace mssc::checker::tuning {

constexpr int kFewestLeaves = 6;     // below a box, for it to be worth a shorter list of terms
constexpr double kKeptShare = 0.75;  // a list is copied only if it shrinks this much, which bounds the memory
constexpr int kDeepest = 200;        // under limits, deeper boxes keep their list
constexpr int kPointsAtOnce = 1 << 14;  // of a line, for one thread

}  // namespace mssc::checker::tuning
