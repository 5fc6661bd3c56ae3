// The box search's terms for points with cannot-links. They are never settled, as a center that could
// collect both ends of a cannot-link must give one up.
#pragma once

#include "bounds/center/dual.h"
#include "bounds/center/terms.h"

namespace mssc {

class ConflictTerms {
 public:
  explicit ConflictTerms(const Dual& dual);

  int size() const { return static_cast<int>(excluded_.size()); }

  // Adds the terms' bounds over a box, less what the cannot-links surely cost. False if they are all out of
  // reach, in this box and so in its parts.
  bool add_chords(const Box& box, Quadratic& chords, Doubts& doubts);

  // What the terms gain at a center in that box.
  double gain(const double* center);

  // The cannot-link to decide in that box, or -1 if halving the box is better. The box's bound exceeds the
  // center's gain by `error`, and has to fall by `excess`.
  int worth_splitting(double error, double excess);

  // Leaves out, or lets back in, the first or second point of a cannot-link.
  void exclude(int conflict, int end, bool excluded);

 private:
  const Dual& dual_;
  std::vector<bool> excluded_, reached_;
  std::vector<double> least_, terms_, unpacked_;
  std::vector<int> dropped_;
  double packed_ = 0, lost_ = 0;
};

}  // namespace mssc
