// What the checker asks of its input, and what it allows for rounding.
#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <stdexcept>
#include <string>

namespace mssc::checker {

// With numbers below these, nothing overflows. So no NaN arises, which a comparison could lose.
constexpr double kLargestDatum = 1e30;
constexpr double kLargestMultiplier = 1e100;

constexpr std::size_t kMostEntries = 1 << 30;  // so that an int can count them
constexpr double kTiny = 0x1p-1000;            // more than a sum can lose to underflow

// The most relative error that so many roundings in a row can cause.
constexpr double error_of(double roundings) { return 1.01 * roundings * 0x1p-53; }

inline void require(bool condition, const char* complaint) {
  if (!condition) throw std::invalid_argument(std::string("invalid certificate: ") + complaint);
}

inline void require_within(std::span<const double> values, double low, double high) {
  const auto fits = [&](double value) { return low <= value && value <= high; };
  require(std::ranges::all_of(values, fits), "its numbers are out of range");
}

inline void require_groups(std::span<const int> groups, int count) {
  const auto exists = [&](int group) { return 0 <= group && group < count; };
  require(std::ranges::all_of(groups, exists), "it names a group that does not exist");
}

}  // namespace mssc::checker
