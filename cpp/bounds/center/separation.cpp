#include "bounds/center/separation.h"

#include <algorithm>

#include "base/parallel.h"
#include "bounds/center/triple_choice.h"

namespace mssc {
namespace {

using Choice = SoftChoice<float>;
using Slots = std::array<int, 3>;

// For each column with a share, the chance that it takes each point near it.
class Coverage {
 public:
  Coverage(const Dual& dual, double width)
      : dual_(dual),
        by_block_(dual.blocks.count),
        score_(dual.blocks.slots()),
        flags_(padded(dual.blocks.count)) {
    const Blocks& blocks = dual.blocks;
    Aligned<double> highest(blocks.slots()), unit(blocks.slots());
    for (int s = 0; s < blocks.n; ++s) {
      highest[s] = dual.price[s] + width * dual.scale[s] / 2;
      unit[s] = 1 / (width * dual.scale[s]);
    }
    const Aligned<double> reach = dual.reach(highest);
    starts_.push_back(0);
    for (const Column& column : dual.pool) {
      if (!(column.share > 0)) continue;
      blocks.flag_near(column.center.data(), reach.data(), 1, flags_.data());
      take_flags(flags_.data(), static_cast<int>(flags_.size()), near_);
      for (int b : near_) measure(column, b, highest, unit);
      shares_.push_back(static_cast<float>(column.share));
      starts_.push_back(static_cast<int>(blocks_.size()));
    }
    chances_.resize(shares_.size());
  }

  // The chance that another point shares a cluster with the one at `slot` is near 1/2 in a violated triple.
  int partner(int slot, Random& random) {
    gather(slot, 0);
    const float aim = static_cast<float>(0.3 + 0.4 * random.uniform());
    spread([](float a, float) { return a; });
    return pick(slot, slot, aim).first;
  }

  // The best third point for two, and the share of the clusters that then hold two or more.
  std::pair<int, float> third(int a, int b) {
    gather(a, 0);
    gather(b, 1);
    float both = 0;
    for (int j : touched_) both += shares_[j] * Choice::paid(chances_[j][0], chances_[j][1], 0);
    spread([](float x, float y) { return Choice::paid(x, y, 1) - Choice::paid(x, y, 0); });
    const auto [slot, one] = pick(a, b, 4);
    return {slot, both + one};
  }

  float paid(const Slots& slots) {
    for (int p = 0; p < 3; ++p) gather(slots[p], p);
    float sum = 0;
    for (int j : touched_) {
      sum += shares_[j] * Choice::paid(chances_[j][0], chances_[j][1], chances_[j][2]);
      chances_[j] = {};
    }
    touched_.clear();
    return sum;
  }

  bool is_fractional(int slot) const {
    int count = 0;
    for (auto [j, at] : by_block_[slot / kLanes]) count += taken_[at * kLanes + slot % kLanes] > 0;
    return count > 1;
  }

 private:
  MSSC_KERNEL void measure(const Column& column, int b, const Aligned<double>& highest,
                           const Aligned<double>& unit) {
    double distance[kLanes];
    dual_.blocks.distances(b, column.center.data(), distance);
    float taken[kLanes];
    MSSC_LANES(i) {
      const int s = b * kLanes + i;
      taken[i] =
          static_cast<float>(lesser(positive((highest[s] - dual_.blocks.w[s] * distance[i]) * unit[s]), 1.0));
    }
    if (lane_sum(taken) == 0) return;
    by_block_[b].push_back({static_cast<int>(shares_.size()), static_cast<int>(blocks_.size())});
    blocks_.push_back(b);
    taken_.insert(taken_.end(), taken, taken + kLanes);
  }

  void gather(int slot, int place) {
    for (auto [j, at] : by_block_[slot / kLanes]) {
      const float taken = taken_[at * kLanes + slot % kLanes];
      if (taken == 0) continue;
      if (chances_[j] == std::array<float, 3>{}) touched_.push_back(j);
      chances_[j][place] = taken;
    }
  }

  MSSC_KERNEL void add_to_score(int j, float weight) {
    for (int at = starts_[j]; at < starts_[j + 1]; ++at) {
      float* score = &score_[blocks_[at] * kLanes];
      const float* taken = &taken_[at * kLanes];
      MSSC_LANES(i) score[i] += weight * taken[i];
      flags_[blocks_[at]] = 1;
    }
  }

  template <class Weight>
  void spread(const Weight& weight) {
    for (int j : touched_) {
      if (const float factor = weight(chances_[j][0], chances_[j][1]); factor > 0)
        add_to_score(j, factor * shares_[j]);
      chances_[j] = {};
    }
    touched_.clear();
  }

  // The point, other than a and b, whose score is nearest to `aim`; and that score. Clears the scores.
  MSSC_KERNEL std::pair<int, float> pick(int a, int b, float aim) {
    take_flags(flags_.data(), static_cast<int>(flags_.size()), near_);
    score_[a] = score_[b] = 0;
    float least[kLanes], scores[kLanes] = {};
    int slots[kLanes];
    MSSC_LANES(i) {
      least[i] = aim;
      slots[i] = -1;
    }
    for (int block : near_) {
      float* __restrict score = &score_[block * kLanes];
      MSSC_LANES(i) {
        const float here = score[i], miss = std::abs(here - aim), before = least[i], kept = scores[i];
        const int slot = slots[i];
        slots[i] = miss < before ? block * kLanes + i : slot;
        scores[i] = miss < before ? here : kept;
        least[i] = lesser(miss, before);
        score[i] = 0;
      }
    }
    const auto best = std::min_element(least, least + kLanes) - least;
    return {slots[best], scores[best]};
  }

  const Dual& dual_;
  std::vector<float> shares_;
  std::vector<int> starts_, blocks_;           // each column's pieces, and their blocks
  Aligned<float> taken_;                       // by piece
  std::vector<std::vector<Pair>> by_block_;    // the columns there, with their pieces
  std::vector<std::array<float, 3>> chances_;  // by column, for the points in hand
  std::vector<int> touched_, near_;
  Aligned<float> score_;
  std::vector<std::uint8_t> flags_;
};

struct Violated {
  float paid;
  std::array<int, 3> points;
  auto operator<=>(const Violated&) const = default;
};

// The prices and the support, for some of the points.
void restrict_to(const std::vector<int>& points, const Dual& whole, Dual& part) {
  for (std::size_t i = 0; i < points.size(); ++i) {
    const int from = whole.blocks.slot_of[points[i]], to = part.blocks.slot_of[i];
    part.price[to] = whole.price[from];
    part.scale[to] = whole.scale[from];
  }
  for (const Column& column : whole.pool)
    if (column.share > 0) part.pool.push_back(column.restarted(column.share));
}

// From random slots, replaces each member in turn by the best third for the other two.
std::vector<Violated> search_from_slots(Coverage coverage, int slot_count, int attempts, Random random) {
  std::vector<Violated> found;
  for (int attempt = 0; attempt < attempts; ++attempt) {
    Slots slots = {random.below(slot_count)};
    if (!coverage.is_fractional(slots[0])) continue;
    if ((slots[1] = coverage.partner(slots[0], random)) < 0) continue;
    float paid = 0;
    for (int step = 0; step < 6; ++step) {
      const auto [third, more] = coverage.third(slots[0], slots[1]);
      if (third < 0 || more < paid + 1e-3f) break;
      slots = {slots[1], third, slots[0]};
      paid = more;
    }
    if (paid > 1 && (paid = coverage.paid(slots)) > 1 + kLeastViolation) found.push_back({paid, slots});
  }
  return found;
}

// Triples of a stratum's points. The most violated come first.
std::vector<Violated> find_violated(const Dual& whole, const std::vector<int>& stratum, double width,
                                    Random random, int threads) {
  const Points& all = whole.problem.points;
  Problem problem{{static_cast<int>(stratum.size()), all.d, {}, {}}, whole.problem.k, {}};
  for (int i : stratum) {
    problem.points.x.insert(problem.points.x.end(), all.row(i), all.row(i + 1));
    problem.points.w.push_back(all.w[i]);
  }
  Dual dual(problem, 1);
  restrict_to(stratum, whole, dual);
  const Coverage coverage(dual, width);
  const int spacing =
      whole.has_coarse_copy() && !whole.triples.empty() ? kPointsPerLaterSearch : kPointsPerSearch;
  const int attempts = 6 + dual.blocks.n / spacing;
  const int runs = whole.has_coarse_copy() ? 1 : 1 + attempts / kSearchesPerRun;
  const std::uint64_t seed = random.next();
  std::vector<std::vector<Violated>> lists(runs);
  parallel_for(runs, threads, [&](int run) {
    lists[run] = search_from_slots(coverage, dual.blocks.n, attempts / runs, Random(seed, run));
  });
  std::vector<Violated> found;
  for (const std::vector<Violated>& list : lists) found.insert(found.end(), list.begin(), list.end());
  for (Violated& each : found)
    for (int& member : each.points) member = stratum[dual.blocks.point_at[member]];
  std::sort(found.rbegin(), found.rend());
  return found;
}

// Divides the free points, since a search takes time in the square of their number. A toll is limited by the
// lightest of its three points, so a stratum's points have similar weights.
std::vector<std::vector<int>> stratify(const Dual& dual, const std::vector<bool>& taken, Random& random) {
  std::vector<std::pair<double, int>> free;
  for (int i = 0; i < dual.blocks.n; ++i)
    if (!taken[i]) free.emplace_back(dual.problem.points.w[i] * (1 + kWeightJitter * random.uniform()), i);
  if (free.size() < 3) return {};
  std::ranges::sort(free);
  const std::size_t size = std::max(kStratumPoints, kStratumPointsPerCluster * dual.problem.k);
  std::vector<std::vector<int>> strata(std::max<std::size_t>(1, free.size() / size));
  for (std::size_t at = 0; at < free.size(); ++at)
    strata[at * strata.size() / free.size()].push_back(free[at].second);
  return strata;
}

}  // namespace

void renew_triples(Dual& dual, double width, Random& random, int threads, const Control& control) {
  std::erase_if(dual.triples, [&](const Triple& triple) {
    const bool faded = triple.toll < kFadedToll * width * dual.scale[dual.blocks.slot_of[triple.points[0]]];
    if (faded) dual.waive(triple);
    return faded;
  });
  std::vector<bool> taken(dual.blocks.n);
  for (int i : dual.exclusion.points) taken[i] = true;
  for (const Triple& triple : dual.triples)
    for (int i : triple.points) taken[i] = true;

  const std::vector<std::vector<int>> strata = stratify(dual, taken, random);
  std::vector<std::vector<Violated>> found(strata.size());
  const std::uint64_t seed = random.next();
  parallel_for(static_cast<int>(strata.size()), threads, [&](int s) {
    if (!control.stopped()) found[s] = find_violated(dual, strata[s], width, Random(seed, s), threads);
  });
  for (const std::vector<Violated>& list : found)
    for (const auto& [paid, points] : list) {
      if (std::ranges::any_of(points, [&](int i) { return taken[i]; })) continue;
      for (int i : points) taken[i] = true;
      dual.triples.push_back({points});
    }
  Tolls::sort(dual.triples, dual.problem.points);
}

}  // namespace mssc
