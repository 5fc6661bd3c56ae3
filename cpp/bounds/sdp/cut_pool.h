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
  // The labels only tell which points are likely to share cuts.
  CutPool(const Problem& problem, const Labels& labels);

  // Drops the cuts that no longer bind, and adds those of `fresh` that are new. It must be called again
  // whenever the cost or the diagonal's stiffness changes.
  void renew(const Cuts& fresh, const Symmetric<Real>& cost, const StiffDiagonal<Real>& diagonal,
             int threads);

  // The cuts whose multipliers are positive, with those times `factor`.
  Cuts active(double factor = 1) const;

  // Multiplies the multipliers.
  void scale(Real factor);

  int size() const { return static_cast<int>(rows_.size()); }
  double step_work() const { return 5.0 * terms_.size() + 10.0 * entries_.size(); }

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
  Real diagonal(int i) const { return entries_[diagonals_[i]].value * scale_of(i, i); }
  void set_diagonal_cost(int i, Real cost) { places_.cost[diagonals_[i]] = cost; }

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
  // For each entry, in the order of the matrix's memory.
  struct Places {
    Scratch<std::uint32_t> index;
    Scratch<Real> scale;  // from Z to the weighted matrix
    Scratch<Real> cost, state;
    Scratch<Real> share;  // of a shard's change that reaches it
    Scratch<Real> base;   // the value without the cuts' share
  };
  static constexpr int kShapes = kLargestStar + 1;  // cliques, then stars by their number of members

  // The cuts at the apexes in some clusters. Shards are swept side by side, each on its own copy of the
  // entries, and their changes are added up. They share few entries, and none on the diagonal.
  struct Shard {
    std::array<Pair, kShapes> rows;  // where each shape begins and ends
    Scratch<Entry> entries;
  };

  std::span<Row> rows_of(const Shard& shard, int shape) {
    return {rows_.data() + shard.rows[shape].a, rows_.data() + shard.rows[shape].b};
  }
  const std::uint32_t* terms_of(const Shard& shard, int shape) const {
    return terms_.data() + first_term_[shape] + (shard.rows[shape].a - first_row_[shape]) * length_of(shape);
  }
  Real scale_of(int i, int j) const { return greater(root_[i] * root_[j], Real(1e-15)); }
  int length_of(int shape) const {
    return shape == 0 ? problem_.k * (problem_.k + 1) / 2 : 1 + shape * (shape + 1) / 2;
  }
  void arrange(int most_shards);
  std::vector<int> share_out(const std::vector<int>& counts, int most);
  void number_entries(const Symmetric<Real>& cost, const StiffDiagonal<Real>& diagonal, int threads);
  void divide_entries(const Symmetric<Real>& cost, int threads);
  template <bool kBoxed>
  void sweep(const Shard& shard, Entry* entries, Random& random);
  // Runs body(shard, its entries). `merge_shards` must follow for each band.
  template <class Body>
  void for_shards(int threads, const Body& body);
  void merge_shards(int band);

  const Problem& problem_;
  Real floor_;
  std::vector<Real> root_;  // of the weights
  std::vector<int> order_;  // of the points, by cluster
  Random random_{0};
  Cuts cuts_;
  std::vector<int> cut_of_;  // for each row
  std::vector<Row> rows_;    // by shape, so that their loops unroll
  std::array<std::size_t, kShapes + 1> first_row_ = {}, first_term_ = {};
  std::vector<Shard> shards_;
  Scratch<std::uint32_t> terms_;
  Scratch<Entry> entries_;
  Places places_;
  std::vector<int> first_entry_;  // of each band

  // Under limits
  std::vector<Box> boxes_;
  std::vector<std::uint32_t> diagonals_;  // each point's entry
  std::vector<int> apexes_;               // of each row
};

}  // namespace mssc
