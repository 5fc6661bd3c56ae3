// What the search for a rival needs of the points, whether they are dense or sparse.
#pragma once

#include <memory>

#include "base/control.h"
#include "base/random.h"
#include "bounds/job.h"
#include "heuristic/effort.h"
#include "sparse/rows.h"

namespace mssc::stability {

// A point's squared distances to the centers of a clustering. That to the label k is 0.
struct Reach {
  int away;  // the nearest cluster that is not its home; k if there is none
  double to_own, to_home, to_away;
};

// All labels are of the points, which are the groups that must-links make of the rows.
class Space {
 public:
  virtual ~Space() = default;

  // Its points may lack their coordinates.
  virtual const Problem& problem() const = 0;

  virtual Labels of_points(const Labels& row_labels) const { return row_labels; }
  virtual Labels of_rows(const Labels& labels) const { return labels; }

  // Of the rows, as the caller would compute it.
  virtual double cost(const Labels& labels) const = 0;

  // Empty after a stop.
  virtual std::vector<Reach> reaches(const Labels& labels, const Labels& homes) const = 0;

  // About the work of `cost` and `reaches` together.
  virtual double pass_work() const = 0;

  // A local optimum, from these labels or from nothing. Empty if none was found that is feasible.
  virtual Labels descend(Labels labels, Random& random, Effort& effort) = 0;
  virtual Labels restart(Random& random, Effort& effort) = 0;
};

// The weights of the `weightless` rows only stand in for zeros, and add nothing to a cost.
std::unique_ptr<Space> dense_space(Model model, std::vector<int> weightless, const Settings& settings,
                                   const Control& control);
std::unique_ptr<Space> sparse_space(sparse::Rows rows, int k, const Control& control);

}  // namespace mssc::stability
