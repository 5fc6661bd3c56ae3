// A search as a value, so that it can run on another thread or machine: what goes out, and what comes back.
#pragma once

#include <cstdint>
#include <functional>
#include <new>

#include "bounds/evidence.h"

namespace mssc {

struct Settings {
  double gap = 1e-4;                      // relative, at least 0
  double time_limit = kInfinity;          // seconds
  double work_limit = kInfinity;          // operations; 0 for the default budget
  std::int64_t node_limit = INT64_MAX;    // nodes solved
  std::int64_t memory_limit = 4LL << 30;  // bytes
  std::string method = "auto";            // or the name of a bound
  std::string scope = "whole";            // or, as a job of another search, "leaves" or "subset"
  int threads = 1;
  std::uint64_t seed = 0;
  bool heuristics = true;  // tests turn them off, so that a wrong bound cannot hide behind a good incumbent
};

struct Job {
  Model model;
  Settings settings;
  std::vector<Labels> starts = {};  // labels of the rows, which need not be feasible
  Proof proof = {};                 // to go on from. Under "leaves", only those with a claim are searched.
};

enum class Ending {
  kFinished,
  kGaveUp,
  kInfeasible,
  kTimeLimit,
  kWorkLimit,
  kNodeLimit,
  kMemoryLimit,
  kInterrupted
};

// The ending that `run` gives, unless the system refuses it memory.
template <class Run>
Ending within_memory(const Run& run) {
  try {
    return run();
  } catch (const std::bad_alloc&) {
    return Ending::kMemoryLimit;
  }
}

struct Progress {
  double objective = kInfinity, lower_bound = 0;
  std::int64_t nodes = 0;
  int open_nodes = 1;
  std::string method = "direct";
  double work = 0;
};

struct Report {
  Ending ending = Ending::kInterrupted;
  Progress progress = {};
  Labels labels = {};
  Proof proof = {};
};

// Runs the jobs make(0) to make(count - 1), at most `at_once` side by side on this machine.
using JobRunner =
    std::function<std::vector<Report>(int count, int at_once, const std::function<Job(int)>& make)>;

}  // namespace mssc
