#include "bounds/sdp/cut_pool.h"

#include <bit>
#include <numeric>

#include "base/parallel.h"
#include "bounds/sdp/tuning.h"

namespace mssc {
namespace {

constexpr int kGrain = 1 << 14;     // terms
constexpr std::size_t kChunk = 64;  // cuts that are swept in a fixed order
constexpr int kShuffled = 16;  // chunks that trade places: they stay in the cache, and hold a band's cuts

// Twice the positive part. A comparison would be compiled as a branch, which no processor can predict here.
template <class Real>
MSSC_INLINE Real twice_positive(Real value) {
  return value + std::abs(value);
}

// A cut's terms are its apex's diagonal (if `spokes` > 0), its spokes, and then its pairs.
template <bool kBoxed, class Entry, class Box, class Row, class Real>
MSSC_INLINE void ascend(Entry* entries, const Box* box, const std::uint32_t* terms, int spokes, int length,
                        Real floor, Row& row) {
  Real excess = 2 * floor, outside = twice_positive(entries[terms[0]].value);
  if constexpr (kBoxed)
    outside = 2 * lesser(greater(entries[terms[0]].value + box->shift, box->low), box->high);
  for (int t = 1; t < length; ++t) excess += (t <= spokes ? 1 : -1) * twice_positive(entries[terms[t]].value);
  const Real multiplier = twice_positive(row.multiplier / 2 + (excess - outside) * (row.step / 4));
  const Real change = multiplier - std::exchange(row.multiplier, multiplier);
  for (int t = 0; t < length; ++t) {
    Entry& entry = entries[terms[t]];
    entry.value += (t >= 1 && t <= spokes ? -change : change) * entry.mobility;
  }
}

// Cuts at one apex share an entry, and then ascent in a fixed order is far slower than in a random one.
template <int kMembers, bool kBoxed, class Entry, class Box, class Row>
MSSC_KERNEL void sweep_stars(Entry* entries, const Box* boxes, const int* apexes, const std::uint32_t* terms,
                             std::span<Row> rows, Random& random) {
  constexpr int kLength = 1 + kMembers * (kMembers + 1) / 2;
  std::vector<int> chunks((rows.size() + kChunk - 1) / kChunk);
  std::iota(chunks.begin(), chunks.end(), 0);
  for (int i = 1; i < std::ssize(chunks); ++i)
    std::swap(chunks[i], chunks[i - random.below(i % kShuffled + 1)]);
  for (int chunk : chunks)
    for (std::size_t c = chunk * kChunk, end = std::min(rows.size(), c + kChunk); c < end; ++c)
      ascend<kBoxed>(entries, kBoxed ? boxes + apexes[c] : nullptr, terms + c * kLength, kMembers, kLength,
                     decltype(Row::step){0}, rows[c]);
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

// A set of indices, which tells how many of them lie below any other.
class RankedSet {
 public:
  explicit RankedSet(std::size_t bound) : words_(bound / 64 + 1) {}

  void insert(std::uint32_t index) { words_[index / 64] |= 1ULL << index % 64; }

  // Between the last `insert` and the first `rank`.
  void count() {
    std::uint32_t sum = 0;
    for (std::uint64_t word : words_) before_.push_back(std::exchange(sum, sum + std::popcount(word)));
  }

  std::uint32_t rank(std::size_t index) const {
    return before_[index / 64] + std::popcount(words_[index / 64] & ((1ULL << index % 64) - 1));
  }

  // In ascending order. Both ends are multiples of 64.
  template <class Visit>
  void for_each(std::size_t begin, std::size_t end, const Visit& visit) const {
    for (; begin < end; begin += 64)
      for (std::uint64_t word = words_[begin / 64]; word; word &= word - 1)
        visit(static_cast<std::uint32_t>(begin + std::countr_zero(word)));
  }

 private:
  std::vector<std::uint64_t> words_;
  std::vector<std::uint32_t> before_;
};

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
CutPool<Real>::CutPool(const Problem& problem, const Labels& labels)
    : problem_(problem), floor_(static_cast<Real>(clique_floor(problem))) {
  for (double weight : problem.points.w) root_.push_back(static_cast<Real>(std::sqrt(weight)));
  if (!problem.limits.empty()) boxes_.resize(root_.size());
  order_.resize(root_.size());
  std::iota(order_.begin(), order_.end(), 0);
  std::ranges::stable_sort(order_, {}, [&](int i) { return labels[i]; });
}

// Within a shape the apexes take turns, so that a cut need not wait for the one before it.
template <class Real>
void CutPool<Real>::arrange(int most_shards) {
  const auto shape = [&](int c) {
    return cuts_[c].apex == Cut::kClique ? 0 : static_cast<int>(cuts_[c].members.size());
  };
  std::vector<int> seen(kShapes * (problem_.points.n + 1)), turn(cuts_.size());
  constexpr int kTurns = 256;
  cut_of_ = distinct(cuts_);
  for (int c : cut_of_) turn[c] = seen[kShapes * (cuts_.apexes[c] + 1) + shape(c)]++ % kTurns;
  sort_by_counting(cut_of_, kTurns, [&](int c) { return turn[c]; });
  const int bands = blocks_for(problem_.points.n);
  const std::vector<int> shard_of = share_out(seen, most_shards);
  const int shards = static_cast<int>(shards_.size());
  const std::vector<int> starts = sort_by_counting(cut_of_, kShapes * shards * bands, [&](int c) {
    const int apex = std::max(cuts_.apexes[c], 0);
    return (shape(c) * shards + shard_of[apex]) * bands + apex / kLanes;
  });
  for (int s = 0; s < kShapes; ++s) {
    first_row_[s + 1] = starts[(s + 1) * shards * bands];
    first_term_[s + 1] = first_term_[s] + (first_row_[s + 1] - first_row_[s]) * length_of(s);
    for (int number = 0; number < shards; ++number)
      shards_[number].rows[s] = {starts[(s * shards + number) * bands],
                                 starts[(s * shards + number + 1) * bands]};
  }
}

// Sets the number of shards, and returns that of each apex, from its cuts of each shape.
template <class Real>
std::vector<int> CutPool<Real>::share_out(const std::vector<int>& counts, int most) {
  std::vector<std::int64_t> terms(order_.size());
  for (int row = 0; row < std::ssize(counts); ++row)
    terms[std::max(row / kShapes - 1, 0)] += std::int64_t{counts[row]} * length_of(row % kShapes);
  const std::int64_t all = std::accumulate(terms.begin(), terms.end(), std::int64_t{1});
  const int wanted = static_cast<int>(std::sqrt(static_cast<double>(all) / sdp::kShardTerms));
  shards_.resize(std::bit_floor<unsigned>(std::clamp(wanted, 1, std::min(most, sdp::kMostShards))));
  std::vector<int> shard_of(terms.size());
  for (std::int64_t before = 0; int i : order_)
    shard_of[i] = static_cast<int>(std::exchange(before, before + terms[i]) * std::ssize(shards_) / all);
  return shard_of;
}

template <class Real>
template <class Body>
void CutPool<Real>::for_shards(int threads, const Body& body) {
  if (shards_.size() == 1) return body(shards_[0], entries_.data());
  parallel_for_fixed(static_cast<int>(shards_.size()), threads, [&](int number) {
    Shard& shard = shards_[number];
    shard.entries = entries_;
    body(shard, shard.entries.data());
  });
}

template <class Real>
void CutPool<Real>::renew(const Cuts& fresh, const Symmetric<Real>& cost, const StiffDiagonal<Real>& diagonal,
                          int threads) {
  cuts_ = active();
  cuts_.append(fresh);
  arrange(cost.slabs());
  rows_.resize(cut_of_.size());
  apexes_.resize(cut_of_.size());
  terms_.resize(first_term_[kShapes]);
  // Runs body(row, its shape, its terms).
  const auto for_rows = [&](int team, const auto& body) {
    for (int s = 0; s < kShapes; ++s) {
      const std::size_t length = length_of(s);
      const int count = static_cast<int>(first_row_[s + 1] - first_row_[s]);
      parallel_ranges(count, 1 + kGrain / length_of(s), team, [&](int begin, int end) {
        for (int c = begin; c < end; ++c)
          body(first_row_[s] + c, s, std::span(&terms_[first_term_[s] + c * length], length));
      });
    }
  };
  for_rows(threads, [&](std::size_t row, int, std::span<std::uint32_t> terms) {
    const Cut cut = cuts_[cut_of_[row]];
    auto next = terms.begin();
    cut.for_each_term([&](int i, int j, int) { *next++ = static_cast<std::uint32_t>(cost.index(i, j)); });
    rows_[row].multiplier = static_cast<Real>(cuts_.multipliers[cut_of_[row]]);
    apexes_[row] = cut.apex;
  });
  number_entries(cost, diagonal, threads);
  if (shards_.size() > 1) divide_entries(cost, threads);
  for_shards(threads, [&](const Shard& shard, Entry* entries) {
    for (int spokes = 0; spokes < kShapes; ++spokes) {
      const std::uint32_t* terms = terms_of(shard, spokes);
      for (const int length = length_of(spokes); Row& row : rows_of(shard, spokes)) {
        Real mobility = 0;
        for (int t = 0; t < length; ++t) {
          Entry& entry = entries[*terms++];
          entry.value += (t >= 1 && t <= spokes ? -row.multiplier : row.multiplier) * entry.mobility;
          mobility += entry.mobility;
        }
        row.step = 1 / mobility;
      }
    }
  });
  for_bands(cost, threads, [&](int band) { merge_shards(band); });
  for (int i = 0; i < std::ssize(boxes_); ++i) confine(i, 0, {0, kInfinity});
}

// Turns the terms from indices in the matrix into those of entries, which keep the matrix's order so that
// `load` and `project` stream through both.
template <class Real>
void CutPool<Real>::number_entries(const Symmetric<Real>& cost, const StiffDiagonal<Real>& diagonal,
                                   int threads) {
  RankedSet touched(cost.data.size());
  for (std::uint32_t index : terms_) touched.insert(index);
  diagonals_.resize(boxes_.size());
  for (int i = 0; i < std::ssize(boxes_); ++i)
    touched.insert(diagonals_[i] = static_cast<std::uint32_t>(cost.index(i, i)));
  touched.count();
  for (std::uint32_t& index : diagonals_) index = touched.rank(index);
  parallel_ranges(static_cast<int>(terms_.size()), kGrain, threads, [&](int begin, int end) {
    for (int t = begin; t < end; ++t) terms_[t] = touched.rank(terms_[t]);
  });
  first_entry_.clear();
  for (int band = 0; band <= blocks_for(cost.n); ++band)
    first_entry_.push_back(touched.rank(cost.tile_index(band, 0)));
  const int count = first_entry_.back();
  entries_.resize(count);
  places_.index.resize(count);
  for (Scratch<Real>* values : {&places_.scale, &places_.cost, &places_.state, &places_.base})
    values->resize(count);
  for_bands(cost, threads, [&](int band) {
    const std::size_t first = cost.tile_index(band, 0);
    int e = first_entry_[band];
    touched.for_each(first, cost.tile_index(band + 1, 0), [&](std::uint32_t index) {
      const int i = band * kLanes + index / kLanes % kLanes;
      const int j = static_cast<int>((index - first) / cost.kTile * kLanes + index % kLanes);
      const Real scale = scale_of(i, j), share = static_cast<Real>(i == j ? 1 / diagonal[i] : 0.5);
      entries_[e] = {0, share / (scale * scale)};
      places_.index[e] = index;
      places_.scale[e] = scale;
      places_.base[e++] = 0;
    });
    load_cost(cost, band);
  });
}

// An entry that c shards touch seems (c + 1) / 2 times as mobile to each, and gets that much less of their
// changes. Together they then overshoot by less than a factor of two, so the ascent still converges.
template <class Real>
void CutPool<Real>::divide_entries(const Symmetric<Real>& cost, int threads) {
  places_.share.assign(entries_.size(), 1);
  for_shards(threads, [&](const Shard& shard, Entry* entries) {
    for (int shape = 0; shape < kShapes; ++shape)
      for (std::uint32_t e :
           std::span(terms_of(shard, shape), rows_of(shard, shape).size() * length_of(shape)))
        entries[e].value = 1;
  });
  for_bands(cost, threads, [&](int band) {
    merge_shards(band);
    for (int e = first_entry_[band]; e < first_entry_[band + 1]; ++e) {
      const Real count = (1 + greater(entries_[e].value, Real(1))) / 2;
      entries_[e] = {0, entries_[e].mobility * count};
      places_.share[e] = 1 / count;
    }
  });
}

template <class Real>
void CutPool<Real>::confine(int i, double shift, Range range) {
  const auto unweighted = [&](double value) { return static_cast<Real>(value / scale_of(i, i)); };
  boxes_[i] = {unweighted(shift), unweighted(range.low), unweighted(range.high)};
}

template <class Real>
void CutPool<Real>::scale(Real factor) {
  for (Row& row : rows_) row.multiplier *= factor;
  for (std::size_t e = 0; e < entries_.size(); ++e)
    entries_[e].value = (entries_[e].value - std::exchange(places_.base[e], 0)) * factor;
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
void CutPool<Real>::sweep(const Shard& shard, Entry* entries, Random& random) {
  static_assert(kLargestStar == 4);
  const auto rows = [&](int shape) { return rows_of(shard, shape); };
  const auto terms = [&](int shape) { return terms_of(shard, shape); };
  const auto apexes = [&](int shape) { return apexes_.data() + shard.rows[shape].a; };
  const Box* boxes = boxes_.data();
  const int length = length_of(0);
  for (const std::uint32_t* own = terms(0); Row& row : rows(0))
    ascend<false>(entries, boxes, std::exchange(own, own + length), 0, length, floor_, row);
  sweep_stars<1, kBoxed>(entries, boxes, apexes(1), terms(1), rows(1), random);
  sweep_stars<2, kBoxed>(entries, boxes, apexes(2), terms(2), rows(2), random);
  sweep_stars<3, kBoxed>(entries, boxes, apexes(3), terms(3), rows(3), random);
  sweep_stars<4, kBoxed>(entries, boxes, apexes(4), terms(4), rows(4), random);
}

template <class Real>
void CutPool<Real>::load_cost(const Symmetric<Real>& cost, int band) {
  for (int e = first_entry_[band]; e < first_entry_[band + 1]; ++e)
    places_.cost[e] = cost.data[places_.index[e]];
}

template <class Real>
void CutPool<Real>::load(const Symmetric<Real>& state, Real step, int band) {
  const int begin = first_entry_[band], end = first_entry_[band + 1];
  const Real *cost = places_.cost.data(), *scale = places_.scale.data();
  Real *states = places_.state.data(), *bases = places_.base.data();
  Entry* entries = entries_.data();
  const auto rebase = [&](int e, Real least) {
    const Real base = greater(states[e] - step * cost[e], least) / scale[e];
    entries[e].value += base - bases[e];
    bases[e] = base;
  };
  for (int e = begin; e < end; ++e) states[e] = state.data[places_.index[e]];
  // An entry this far below zero stays there, and a lower value would swamp the cuts' share. On the
  // diagonal, that share may make up for any push of a limit.
  auto up_to = [&, next = begin](int stop) mutable {
    const int first = std::exchange(next, stop + 1);
#pragma omp simd
    for (int e = first; e < stop; ++e) rebase(e, Real(-4));
  };
  for (int i = band * kLanes; i < std::min<int>((band + 1) * kLanes, std::ssize(boxes_)); ++i) {
    up_to(diagonals_[i]);
    rebase(diagonals_[i], -Real(kInfinity));
  }
  up_to(end);
}

template <class Real>
void CutPool<Real>::merge_shards(int band) {
  if (shards_.size() == 1) return;
  const int begin = first_entry_[band], end = first_entry_[band + 1];
  Entry *entries = entries_.data(), *sums = shards_[0].entries.data();
  const Real* share = places_.share.data();
  for (const Shard& shard : std::span(shards_).subspan(1)) {
    const Entry* own = shard.entries.data();
#pragma omp simd
    for (int e = begin; e < end; ++e)
      sums[e] = {sums[e].value + (own[e].value - entries[e].value), own[e].mobility};
  }
#pragma omp simd
  for (int e = begin; e < end; ++e)
    entries[e] = {entries[e].value + share[e] * (sums[e].value - entries[e].value), sums[e].mobility};
}

template <class Real>
void CutPool<Real>::project(Symmetric<Real>& reflected, int sweeps, int threads) {
  const std::uint64_t seed = random_.next();
  for_shards(threads, [&](const Shard& shard, Entry* entries) {
    Random random(seed, &shard - shards_.data());
    for (int pass = 0; pass < sweeps; ++pass)
      boxes_.empty() ? sweep<false>(shard, entries, random) : sweep<true>(shard, entries, random);
  });
  for_bands(reflected, threads, [&](int band) {
    merge_shards(band);
    Real* matrix = reflected.data.data();
    for (int e = first_entry_[band]; e < first_entry_[band + 1]; ++e)
      matrix[places_.index[e]] = 2 * places_.scale[e] * positive(entries_[e].value) - places_.state[e];
    Real* corner = matrix + reflected.tile_index(band, band);
    for (int i = 1; i < kLanes; ++i)
      for (int j = 0; j < i; ++j) corner[j * kLanes + i] = corner[i * kLanes + j];
  });
}

template class CutPool<float>;
template class CutPool<double>;

}  // namespace mssc
