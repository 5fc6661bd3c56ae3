// What the search tells other threads while it runs.
#pragma once

#include <array>
#include <mutex>
#include <string_view>

#include "search/tree.h"

namespace mssc {

struct Progress {
  double objective = kInfinity, lower_bound = 0;
  std::int64_t nodes = 0;
  int open_nodes = 1;
  std::string_view method = "direct";
};

struct NodeEvidence {
  int node;
  double bound;
  Evidence evidence;
};

// Guard every access with `mutex`.
struct Journal {
  // Adds the progress to the history if a bound has moved.
  void record(double seconds) {
    const std::array<double, 4> row{seconds, progress.objective,
                                    std::min(progress.objective, progress.lower_bound),
                                    static_cast<double>(progress.nodes)};
    const std::size_t size = history.size();
    if (row[1] == kInfinity || (size > 0 && history.back()[1] == row[1] && history.back()[2] == row[2]))
      return;
    // In a long search, rows thin out to one for each percent of the time.
    if (size > 200 && history[size - 2][0] > 0.99 * history.back()[0]) history.pop_back();
    history.push_back(row);
  }

  std::mutex mutex;
  Progress progress;
  std::shared_ptr<const Clustering> best = std::make_shared<const Clustering>();  // of the root's groups
  std::vector<std::array<double, 4>> history;  // seconds, objective, lower bound, nodes
  std::vector<Branch> new_branches;
  std::vector<NodeEvidence> new_evidence;
  std::vector<Labels> offers;  // of the rows
  std::vector<int> conflict;   // rows that prove the problem infeasible
};

}  // namespace mssc
