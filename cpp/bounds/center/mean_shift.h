// Local maxima of the gain: a center moves to the mean of the points that it collects.
#pragma once

#include "base/parallel.h"
#include "bounds/center/limited/selection.h"

namespace mssc {

// What mean shift needs of the present prices. Threads can share it.
struct Field {
  explicit Field(const Dual& priced)
      : dual(priced), reach(dual.reach(dual.price)), tolls(dual.triples, dual.blocks, dual.price) {
    if (dual.loads) market.emplace(dual, dual.price);
  }
  const Dual& dual;
  Aligned<double> reach;
  Tolls tolls;
  std::optional<Market> market;  // under limits
};

class MeanShift {
 public:
  // Each thread needs a MeanShift of its own.
  explicit MeanShift(const Field& field);
  ~MeanShift();

  // Takes up to `steps` steps, fewer once one would gain less than `least_gain`. Sets the gain, the weight
  // and the exclusions. Returns the steps taken.
  int climb(Column& column, int steps, double least_gain);

  // The points with a positive term at a center, cannot-links aside.
  std::vector<int> members(const Column& column);

  // The blocks that a center may reach.
  const std::vector<int>& list_blocks(const double* center);

 private:
  void collect(Column& column);
  bool step_among_regions(Column& column, double least_gain);

  const Dual& dual_;
  const Field& field_;
  std::vector<std::uint8_t> flags_;
  std::vector<int> near_;
  std::vector<double> pull_, terms_;  // pull_: the weighted sum of differences from the center
  Aligned<double> lanes_;
  std::optional<Selection> selection_;
};

// Brings the columns' gains, weights and exclusions up to date.
void measure_columns(const Field& field, std::vector<Column>& columns, int threads);

// Runs body(shift, j) for each j below `count`, which takes about `steps` steps.
template <class Body>
void for_each_climb(const Field& field, int count, int steps, int threads, const Body& body) {
  const Blocks& blocks = field.dual.blocks;
  parallel_ranges(count, blocks.n > 20000 ? 1 : 8 + count / 32,
                  threads_for(1.0 * count * blocks.n * blocks.d * steps, threads), [&](int begin, int end) {
                    MeanShift shift(field);
                    for (int j = begin; j < end; ++j) body(shift, j);
                  });
}

}  // namespace mssc
