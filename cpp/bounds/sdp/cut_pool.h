// Projection onto the cuts and Z >= 0, by coordinate ascent on the cuts' multipliers (Hildreth).
// It works on a compact copy of the few entries that the cuts touch.
#pragma once

#include <array>
#include <cstdint>

#include "base/random.h"
#include "bounds/sdp/cuts.h"
#include "bounds/sdp/diagonal.h"

namespace mssc {

template <class Real>
class CutPool {
 public:
  explicit CutPool(const Problem& problem);

  // Drops the cuts that no longer bind, and adds those of `fresh` that are new. It must be called again
  // whenever the cost or the diagonal's stiffness changes.
  void renew(const Cuts& fresh, const Symmetric<Real>& cost, const StiffDiagonal<Real>& diagonal);

  // The cuts whose multipliers are positive, with those times `factor`.
  Cuts active(double factor = 1) const;

  // Multiplies the multipliers.
  void scale(Real factor);

  int size() const { return static_cast<int>(rows_.size()); }
  double step_work() const { return 5.0 * terms_.size() + 14.0 * places_.size(); }

  // What the clique cuts' right sides add to the bound.
  double constant() const {
    double sum = 0;
    for (std::size_t c = 0; c < first_row_[1]; ++c) sum += rows_[c].multiplier;
    return sum * floor_;
  }

  // For when the cost has changed. `load` must follow.
  void load_cost(const Symmetric<Real>& cost, int band);

  // Reads one band of the state's tiles, best while they are in the cache.
  void load(const Symmetric<Real>& state, Real step, int band);

  // Where cuts touch, makes Y the projection of the loaded state - step * cost, and writes 2 Y - state.
  void project(Symmetric<Real>& reflected, int sweeps, int threads);

  // Under limits, the weighted diagonal entry after the last `project`, before it is clipped.
  Real diagonal(int i) const { return entries_[i].value * scale_of(i, i); }
  void set_diagonal_cost(int i, Real cost) { places_[diagonal_places_[i]].cost = cost; }

  // Makes the cuts see that entry, plus `shift`, clipped to the range. The cuts at an apex and its limits
  // push the entry against each other, and would take many turns to agree.
  void confine(int i, double shift, Range range);

  // In Z's own units, where the cuts' coefficients are 1 and -1.
  struct Entry {
    Real value;     // before it is clipped at 0
    Real mobility;  // the inverse of its weight in the norm
  };
  struct Box {
    Real shift, low, high;
  };
  struct Row {
    Real multiplier, step;
  };

 private:
  struct Place {
    std::uint32_t index, mirror, entry;
    Real scale;  // from Z to the weighted matrix
    Real cost;
    Real state = 0;
    Real base = 0;  // the value without the cuts' share
  };
  static constexpr int kShapes = kLargestStar + 1;  // cliques, then stars by their number of members

  Real scale_of(int i, int j) const { return greater(root_[i] * root_[j], Real(1e-15)); }
  void arrange();
  template <bool kBoxed>
  void sweep();

  const Problem& problem_;
  Real floor_;
  std::vector<Real> root_;  // of the weights
  Random random_{0};
  Cuts cuts_;
  std::vector<int> cut_of_;  // for each row
  std::vector<Row> rows_;    // by shape, so that their loops unroll
  std::array<std::size_t, kShapes + 1> first_row_ = {};
  std::vector<std::uint32_t> terms_;
  std::vector<Entry> entries_;
  std::vector<Place> places_;  // by band
  std::vector<int> first_place_;
  std::vector<Box> boxes_;  // under limits, for the diagonal entries, which then come first
  std::vector<int> diagonal_places_;
  std::vector<int> entry_at_;  // by index in the matrix; -1 between calls
};

}  // namespace mssc
