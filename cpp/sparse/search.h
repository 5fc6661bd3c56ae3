// The search on sparse rows: the heuristic and the ladder take turns. It never branches.
#pragma once

#include <memory>
#include <mutex>

#include "sparse/ladder.h"
#include "sparse/trials.h"

namespace mssc::sparse {

class Search {
 public:
  struct Findings {
    std::shared_ptr<const Found> best = std::make_shared<Found>();
    std::shared_ptr<const Rung> rung = std::make_shared<Rung>();
  };

  // The values and weights are at most about 1. The bound speaks of `bounded`, which holds some of the
  // columns of `rows`, or of them all if it is absent. The starts leave no number out.
  Search(Rows rows, std::optional<Rows> bounded, int k, Settings settings, std::vector<Labels> starts);

  // However soon it is stopped, it finds a clustering.
  Ending run();

  // Any thread may call these.
  void stop() { control_.interrupt(); }
  Findings findings() const;

 private:
  void publish(const Found& best);
  void publish(Rung rung);

  Rows rows_;
  std::optional<Rows> bounded_;
  int k_;
  Settings settings_;
  std::vector<Labels> starts_;
  Control control_;
  mutable std::mutex mutex_;
  Findings findings_;
};

}  // namespace mssc::sparse
