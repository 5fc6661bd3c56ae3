// Labels that stay feasible while points move.
#pragma once

#include "model/problem.h"

namespace mssc::stability {

struct Move {
  int point, to;  // to the label k leaves it out
};

class Mover {
 public:
  // The labels are feasible.
  Mover(const Problem& problem, Labels labels);

  // Makes all the moves if together they meet every side condition and empty no cluster, and otherwise none.
  bool attempt(std::initializer_list<Move> moves);

  const Labels& labels() const { return labels_; }

 private:
  void place(Move move);
  bool is_sound(int point, int from) const;

  const Problem& problem_;
  Labels labels_;
  std::vector<int> sizes_;    // k + 1
  std::vector<double> sums_;  // of the loads, with a line for the label k
  double more_left_out_ = 0;  // rows
};

}  // namespace mssc::stability
