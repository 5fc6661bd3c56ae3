#include "bounds/sdp/cut_pool.h"

#include <bit>
#include <numeric>

#include "base/parallel.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 14;     // entries
constexpr std::size_t kChunk = 64;  // cuts that are swept in a fixed order
constexpr int kShuffled = 16;  // chunks that trade places: they stay in the cache, and hold a band's cuts

// A cut's terms are its apex's diagonal (if `spokes` > 0), its spokes, and then its pairs.
template <bool kBoxed, class Entry, class Box, class Row, class Real>
MSSC_INLINE void ascend(Entry* entries, const Box* boxes, const std::uint32_t* terms, int spokes, int length,
                        Real floor, Row& row) {
  Real inside = 0, outside = 0;
  if constexpr (kBoxed) {
    const Box& box = boxes[terms[0]];
    outside = lesser(greater(entries[terms[0]].value + box.shift, box.low), box.high);
  }
  for (int t = kBoxed; t < length; ++t)
    (t >= 1 && t <= spokes ? inside : outside) += positive(entries[terms[t]].value);
  const Real change = greater((inside - outside + floor) * row.step, -row.multiplier);
  row.multiplier += change;
  for (int t = 0; t < length; ++t) {
    Entry& entry = entries[terms[t]];
    entry.value += (t >= 1 && t <= spokes ? -change : change) * entry.mobility;
  }
}

// Cuts at one apex share an entry, and then ascent in a fixed order is far slower than in a random one.
// Returns the end of the terms.
template <int kMembers, bool kBoxed, class Entry, class Box, class Row>
MSSC_KERNEL const std::uint32_t* sweep_stars(Entry* entries, const Box* boxes, const std::uint32_t* terms,
                                             std::span<Row> rows, Random& random) {
  constexpr int kLength = 1 + kMembers * (kMembers + 1) / 2;
  std::vector<int> chunks((rows.size() + kChunk - 1) / kChunk);
  std::iota(chunks.begin(), chunks.end(), 0);
  for (int i = 1; i < std::ssize(chunks); ++i)
    std::swap(chunks[i], chunks[i - random.below(i % kShuffled + 1)]);
  for (int chunk : chunks)
    for (std::size_t c = chunk * kChunk, end = std::min(rows.size(), c + kChunk); c < end; ++c)
      ascend<kBoxed>(entries, boxes, terms + c * kLength, kMembers, kLength, decltype(Row::step){0}, rows[c]);
  return terms + rows.size() * kLength;
}

// Orders the items by their keys, which are below `bound`. Returns where each key starts.
template <class Item, class Key>
std::vector<int> sort_by_counting(std::vector<Item>& items, int bound, const Key& key) {
  std::vector<int> starts(bound + 1);
  for (const Item& item : items) ++starts[key(item) + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  std::vector<int> next = starts;
  std::vector<Item> sorted(items.size());
  for (const Item& item : items) sorted[next[key(item)]++] = item;
  items = std::move(sorted);
  return starts;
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
      entry_at_(Symmetric<Real>::tile_index(blocks_for(problem.points.n), 0), -1) {
  for (double weight : problem.points.w) root_.push_back(static_cast<Real>(std::sqrt(weight)));
  if (problem.limits.empty()) return;
  boxes_.resize(root_.size());
  diagonal_places_.resize(root_.size());
}

// Within a shape the apexes take turns, so that a cut need not wait for the one before it.
template <class Real>
void CutPool<Real>::arrange() {
  const auto shape = [&](int c) {
    return cuts_[c].apex == Cut::kClique ? 0 : static_cast<int>(cuts_[c].members.size());
  };
  std::vector<int> seen(kShapes * (problem_.points.n + 1)), turn(cuts_.size());
  constexpr int kTurns = 256;
  cut_of_ = distinct(cuts_);
  for (int c : cut_of_) turn[c] = seen[kShapes * (cuts_.apexes[c] + 1) + shape(c)]++ % kTurns;
  sort_by_counting(cut_of_, kTurns, [&](int c) { return turn[c]; });
  const int bands = blocks_for(problem_.points.n);
  const std::vector<int> starts = sort_by_counting(
      cut_of_, kShapes * bands, [&](int c) { return shape(c) * bands + cuts_.apexes[c] / kLanes; });
  for (int s = 0; s <= kShapes; ++s) first_row_[s] = starts[s * bands];
}

template <class Real>
void CutPool<Real>::renew(const Cuts& fresh, const Symmetric<Real>& cost,
                          const StiffDiagonal<Real>& diagonal) {
  cuts_ = active();
  cuts_.append(fresh);
  arrange();
  rows_.clear();
  terms_.clear();
  entries_.clear();
  std::vector<Pair> pairs;
  const auto entry_for = [&](int i, int j) {
    int& at = entry_at_[cost.index(i, j)];
    if (at < 0) {
      at = static_cast<int>(entries_.size());
      const Real root = scale_of(i, j), share = static_cast<Real>(i == j ? 1 / diagonal[i] : 0.5);
      entries_.push_back({0, share / (root * root)});
      pairs.push_back({i, j});
    }
    return at;
  };
  for (int i = 0; i < std::ssize(boxes_); ++i) confine(entry_for(i, i), 0, {0, kInfinity});
  for (int c : cut_of_) {
    const Real multiplier = static_cast<Real>(cuts_.multipliers[c]);
    Real mobility = 0;
    cuts_[c].for_each_term([&](int i, int j, int sign) {
      Entry& entry = entries_[terms_.emplace_back(entry_for(i, j))];
      entry.value -= sign * multiplier * entry.mobility;
      mobility += entry.mobility;
    });
    rows_.push_back({multiplier, 1 / mobility});
  }

  std::vector<std::uint32_t> order(pairs.size());
  std::iota(order.begin(), order.end(), 0);
  first_place_ =
      sort_by_counting(order, blocks_for(cost.n), [&](std::uint32_t e) { return pairs[e].a / kLanes; });
  places_.clear();
  for (std::uint32_t e : order) {
    const auto [i, j] = pairs[e];
    const auto index = static_cast<std::uint32_t>(cost.index(i, j));
    if (e < boxes_.size()) diagonal_places_[e] = static_cast<int>(places_.size());
    places_.push_back(
        {index, static_cast<std::uint32_t>(cost.mirror(i, j)), e, scale_of(i, j), cost.data[index]});
    entry_at_[index] = -1;
  }
}

template <class Real>
void CutPool<Real>::confine(int i, double shift, Range range) {
  const auto unweighted = [&](double value) { return static_cast<Real>(value / scale_of(i, i)); };
  boxes_[i] = {unweighted(shift), unweighted(range.low), unweighted(range.high)};
}

template <class Real>
void CutPool<Real>::scale(Real factor) {
  for (Row& row : rows_) row.multiplier *= factor;
  for (Place& place : places_) {
    Real& value = entries_[place.entry].value;
    value = (value - std::exchange(place.base, 0)) * factor;
  }
}

template <class Real>
Cuts CutPool<Real>::active(double factor) const {
  Cuts kept;
  for (int c = 0; c < size(); ++c)
    if (rows_[c].multiplier > 0) kept.add(cuts_[cut_of_[c]], factor * rows_[c].multiplier);
  return kept;
}

template <class Real>
template <bool kBoxed>
void CutPool<Real>::sweep() {
  static_assert(kLargestStar == 4);
  const auto rows = [&](int shape) {
    return std::span(rows_).subspan(first_row_[shape], first_row_[shape + 1] - first_row_[shape]);
  };
  Entry* entries = entries_.data();
  const Box* boxes = boxes_.data();
  const std::uint32_t* terms = terms_.data();
  const int length = problem_.k * (problem_.k + 1) / 2;
  for (Row& row : rows(0))
    ascend<false>(entries, boxes, std::exchange(terms, terms + length), 0, length, floor_, row);
  terms = sweep_stars<1, kBoxed>(entries, boxes, terms, rows(1), random_);
  terms = sweep_stars<2, kBoxed>(entries, boxes, terms, rows(2), random_);
  terms = sweep_stars<3, kBoxed>(entries, boxes, terms, rows(3), random_);
  sweep_stars<4, kBoxed>(entries, boxes, terms, rows(4), random_);
}

template <class Real>
void CutPool<Real>::load_cost(const Symmetric<Real>& cost, int band) {
  for (int p = first_place_[band]; p < first_place_[band + 1]; ++p)
    places_[p].cost = cost.data[places_[p].index];
}

template <class Real>
void CutPool<Real>::load(const Symmetric<Real>& state, Real step, int band) {
  const std::size_t boxed = boxes_.size();
  for (int p = first_place_[band]; p < first_place_[band + 1]; ++p) {
    Place& place = places_[p];
    place.state = state.data[place.index];
    // An entry this far below zero stays there, and a lower value would swamp the cuts' share. On the
    // diagonal, that share may make up for any push of a limit.
    const Real least = place.entry < boxed ? -Real(kInfinity) : Real(-4);
    const Real base = greater(place.state - step * place.cost, least) / place.scale;
    entries_[place.entry].value += base - std::exchange(place.base, base);
  }
}

template <class Real>
void CutPool<Real>::project(Symmetric<Real>& reflected, int sweeps, int threads) {
  for (int pass = 0; pass < sweeps; ++pass) boxes_.empty() ? sweep<false>() : sweep<true>();
  parallel_ranges(static_cast<int>(places_.size()), kGrain, threads, [&](int begin, int end) {
    for (int e = begin; e < end; ++e) {
      const Place& place = places_[e];
      reflected.data[place.index] = reflected.data[place.mirror] =
          2 * place.scale * positive(entries_[place.entry].value) - place.state;
    }
  });
}

template class CutPool<float>;
template class CutPool<double>;

}  // namespace mssc
