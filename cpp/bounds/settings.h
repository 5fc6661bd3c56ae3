#pragma once

#include <cstdint>
#include <string>

#include "base/rounding.h"

namespace mssc {

struct Settings {
  double gap = 1e-4;                      // relative, at least 0
  double time_limit = kInfinity;          // seconds
  std::int64_t node_limit = INT64_MAX;    // nodes solved
  std::int64_t memory_limit = 4LL << 30;  // bytes
  std::string method = "auto";            // or "sdp", "center"
  int threads = 1;
  std::uint64_t seed = 0;
  bool heuristics = true;  // tests turn them off, so that a wrong bound cannot hide behind a good incumbent
};

}  // namespace mssc
