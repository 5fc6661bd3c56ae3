// Projection onto the cuts and Z >= 0, by coordinate ascent on the cuts' multipliers (Hildreth).
// It works on a compact copy of the few entries that the cuts touch.
#pragma once

#include <cstdint>

#include "bounds/sdp/cuts.h"
#include "linalg/dense.h"

namespace mssc {

template <class Real>
class CutPool {
 public:
  explicit CutPool(const Problem& problem);

  // Replaces the cuts. Of equal ones the first is kept.
  void assign(const Cuts& cuts);

  // The cuts whose multipliers are positive, with those times `factor`.
  Cuts active(double factor = 1) const;

  // Multiplies the multipliers.
  void scale(Real factor);

  int size() const { return cuts_.size(); }
  double step_work() const { return 8.0 * terms_.size() + 12.0 * places_.size(); }

  // What the clique cuts' right sides add to the bound.
  double constant() const {
    double sum = 0;
    for (int c = 0; c < size(); ++c) sum += cuts_.apexes[c] == Cut::kClique ? rows_[c].multiplier : 0;
    return sum * floor_;
  }

  // One sweep. Where cuts touch, it makes Y the projection of state - step * cost, and writes 2 Y - state to
  // `reflected`.
  void project(const Symmetric<Real>& state, const Symmetric<Real>& cost, Real step,
               Symmetric<Real>& reflected, int threads);

  // In Z's own units, where the cuts' coefficients are 1 and -1.
  struct Entry {
    Real value;     // before it is clipped at 0
    Real mobility;  // the inverse of its weight in the norm
  };
  struct Row {
    Real multiplier, step;
  };

 private:
  struct Place {
    std::size_t index, mirror;
    Real scale;  // from Z to the weighted matrix
    Real state = 0;
    Real base = 0;  // the value without the cuts' share
  };
  // Cuts of one shape, so that their loop unrolls.
  struct Run {
    int members;  // 0 for cliques
    int first, count;
    std::size_t first_term;
  };

  void sweep();

  const Problem& problem_;
  Real floor_;
  Cuts cuts_;
  std::vector<Row> rows_;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> terms_;
  std::vector<Entry> entries_;
  std::vector<Place> places_;
  std::vector<int> entry_at_;  // by index in the matrix; -1 between calls
};

}  // namespace mssc
