#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace mssc {

// A key holds an index in its last bits, and digits above them.
constexpr int kIndexBits = 31, kDigitBits = 11;
constexpr std::uint64_t kIndexMask = (1ULL << kIndexBits) - 1;

// A stable sort by the digit at `place`, from the lowest. Returns where each digit starts, and then the end.
std::vector<int> sort_by_digit(std::span<const std::uint64_t> keys, int place, std::uint64_t* sorted,
                               int threads);

// The indices of finite values in ascending order, and of equal ones in their own.
std::vector<int> ascending_order(std::span<const double> values, int threads = 1);

}  // namespace mssc
