#include "bounds/sdp/cut_pool.h"

#include <bit>

#include "base/parallel.h"
#include "base/random.h"
#include "bounds/sdp/separation.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 14;  // entries

// A cut's terms are its apex's diagonal (if `spokes` > 0), its spokes, and then its pairs.
template <class Entry, class Row, class Real>
MSSC_INLINE void ascend(Entry* entries, const std::uint32_t* terms, int spokes, int length, Real floor,
                        Row& row) {
  Real inside = 0, outside = 0;
  for (int t = 0; t < length; ++t)
    (t >= 1 && t <= spokes ? inside : outside) += positive(entries[terms[t]].value);
  const Real change = greater((inside - outside + floor) * row.step, -row.multiplier);
  if (change == 0) return;
  row.multiplier += change;
  for (int t = 0; t < length; ++t) {
    Entry& entry = entries[terms[t]];
    entry.value += (t >= 1 && t <= spokes ? -change : change) * entry.mobility;
  }
}

template <int kMembers, class Entry, class Row>
MSSC_CLONES void sweep_stars(Entry* entries, const std::uint32_t* terms, Row* rows, std::size_t count) {
  constexpr int kLength = 1 + kMembers * (kMembers + 1) / 2;
  for (std::size_t c = 0; c < count; ++c)
    ascend(entries, terms + c * kLength, kMembers, kLength, decltype(rows->step){0}, rows[c]);
}

// Indices of the distinct cuts. A collision of hashes only loses a cut.
std::vector<int> distinct(const Cuts& cuts) {
  std::vector<std::uint64_t> table(std::bit_ceil(2u * cuts.size() + 1));
  std::vector<int> kept;
  for (int c = 0; c < cuts.size(); ++c) {
    std::uint64_t hash = cuts[c].apex + 2;
    for (int j : cuts[c].members) hash = hash * 0x9e3779b97f4a7c15ULL + j + 1;
    hash = mix(hash);
    std::size_t slot = hash & (table.size() - 1);
    while (table[slot] != 0 && table[slot] != hash) slot = (slot + 1) & (table.size() - 1);
    if (std::exchange(table[slot], hash) != hash) kept.push_back(c);
  }
  return kept;
}

}  // namespace

template <class Real>
CutPool<Real>::CutPool(const Problem& problem)
    : problem_(problem),
      floor_(static_cast<Real>(clique_floor(problem))),
      entry_at_(Symmetric<Real>::tile_index(blocks_for(problem.points.n), 0), -1) {}

template <class Real>
void CutPool<Real>::assign(const Cuts& cuts) {
  const std::vector<double>& w = problem_.points.w;
  const auto shape = [&](int c) {
    return cuts[c].apex == Cut::kClique ? 0 : static_cast<int>(cuts[c].members.size());
  };
  std::vector<std::uint64_t> order;
  for (int c : distinct(cuts))
    order.push_back(std::uint64_t(shape(c)) << 56 | std::uint64_t(cuts[c].apex + 1) << 32 | c);
  std::sort(order.begin(), order.end());

  cuts_ = {};
  rows_.clear();
  terms_.clear();
  entries_.clear();
  places_.clear();
  runs_.clear();
  for (std::uint64_t key : order) {
    const int c = static_cast<int>(key & 0xffffffff);
    if (runs_.empty() || runs_.back().members != shape(c))
      runs_.push_back({shape(c), size(), 0, terms_.size()});
    ++runs_.back().count;
    cuts_.add(cuts[c]);
    const Real multiplier = static_cast<Real>(cuts.multipliers[c]);
    Real mobility = 0;
    cuts[c].for_each_term([&](int i, int j, int sign) {
      const std::size_t index = Symmetric<Real>::index(i, j);
      if (entry_at_[index] < 0) {
        entry_at_[index] = static_cast<int>(entries_.size());
        const double weight = std::max(w[i] * w[j], 1e-30);
        entries_.push_back({0, static_cast<Real>((i == j ? 1 : 0.5) / weight)});
        places_.push_back({index, Symmetric<Real>::mirror(i, j), static_cast<Real>(std::sqrt(weight))});
      }
      Entry& entry = entries_[terms_.emplace_back(entry_at_[index])];
      entry.value -= sign * multiplier * entry.mobility;
      mobility += entry.mobility;
    });
    rows_.push_back({multiplier, 1 / mobility});
  }
  for (const Place& place : places_) entry_at_[place.index] = -1;
}

template <class Real>
void CutPool<Real>::scale(Real factor) {
  for (Row& row : rows_) row.multiplier *= factor;
  for (std::size_t e = 0; e < entries_.size(); ++e)
    entries_[e].value = (entries_[e].value - std::exchange(places_[e].base, 0)) * factor;
}

template <class Real>
Cuts CutPool<Real>::active(double factor) const {
  Cuts kept;
  for (int c = 0; c < size(); ++c)
    if (rows_[c].multiplier > 0) kept.add(cuts_[c], factor * rows_[c].multiplier);
  return kept;
}

template <class Real>
void CutPool<Real>::sweep() {
  static_assert(kLargestStar == 4);
  for (const Run& run : runs_) {
    Entry* entries = entries_.data();
    const std::uint32_t* terms = &terms_[run.first_term];
    Row* rows = &rows_[run.first];
    if (run.members == 1) sweep_stars<1>(entries, terms, rows, run.count);
    if (run.members == 2) sweep_stars<2>(entries, terms, rows, run.count);
    if (run.members == 3) sweep_stars<3>(entries, terms, rows, run.count);
    if (run.members == 4) sweep_stars<4>(entries, terms, rows, run.count);
    if (run.members > 0) continue;
    const int length = problem_.k * (problem_.k + 1) / 2;
    for (int c = 0; c < run.count; ++c) ascend(entries, terms + c * length, 0, length, floor_, rows[c]);
  }
}

template <class Real>
void CutPool<Real>::project(const Symmetric<Real>& state, const Symmetric<Real>& cost, Real step,
                            Symmetric<Real>& reflected, int threads) {
  const int count = static_cast<int>(places_.size());
  parallel_ranges(count, kGrain, threads, [&](int begin, int end) {
    for (int e = begin; e < end; ++e) {
      Place& place = places_[e];
      place.state = state.data[place.index];
      // An entry this far below zero stays there, and a lower value would swamp the cuts' share.
      const Real base = greater(place.state - step * cost.data[place.index], Real(-4)) / place.scale;
      entries_[e].value += base - std::exchange(place.base, base);
    }
  });
  for (int pass = 0; pass < sdp::kSweeps; ++pass) sweep();
  parallel_ranges(count, kGrain, threads, [&](int begin, int end) {
    for (int e = begin; e < end; ++e) {
      const Place& place = places_[e];
      reflected.data[place.index] = reflected.data[place.mirror] =
          2 * place.scale * positive(entries_[e].value) - place.state;
    }
  });
}

template class CutPool<float>;
template class CutPool<double>;

}  // namespace mssc
