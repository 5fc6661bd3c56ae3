#include "heuristic/limited/chains.h"

#include <algorithm>

#include "heuristic/limited/tuning.h"
#include "heuristic/nearest.h"
#include "heuristic/tuning.h"

namespace mssc::limited {

Chains::Chains(Partition& partition, Border& border, const Prices& prices, const Control& control,
               Effort& effort)
    : partition_(partition),
      bins_(*partition.bins),
      border_(border),
      prices_(prices),
      control_(control),
      effort_(effort),
      clashes_(bins_.count),
      slack_(bins_.count),
      touching_(bins_.count) {
  const double links = 2.0 * std::ssize(bins_.problem.conflicts.pairs()) / (border.size() + 1);
  try_work_ = work::kTried + work::kTriedColumn * (bins_.columns + links);
  for (auto [a, b] : bins_.problem.conflicts.pairs())
    clashes_[partition.labels[a]] +=
        partition.labels[a] == partition.labels[b] && partition.labels[a] < bins_.k;
  for (int bin = 0; bin < bins_.count; ++bin) {
    for (double unit : bins_.unit) stakes_.push_back(1 / unit);
    stakes_.push_back(1);
  }
  if (bins_.out_column < 0) return;
  // The count of outliers outweighs any point's loads, or the heaviest would be left out beyond it for good.
  double heaviest = 0;
  for (int i : border.points) {
    double sum = 0;
    for (int r = 0; r < bins_.columns; ++r) sum += std::abs(bins_.load(i)[r]) / bins_.unit[r];
    heaviest = std::max(heaviest, sum);
  }
  stakes_[bins_.k * (bins_.columns + 1) + bins_.out_column] *= 1 + heaviest;
}

int Chains::clashes(int point, int bin) const {
  int count = 0;
  for (int other : bins_.problem.conflicts.of(point)) count += partition_.labels[other] == bin;
  return bin < bins_.k ? count : 0;
}

// How far a bin is from feasible, once the point has joined it (sign 1) or left it (-1).
double Chains::breach(int bin, int point, int sign) const {
  const int columns = bins_.columns;
  const double *stakes = &stakes_[bin * (columns + 1)], *load = bins_.load(std::max(point, 0));
  const int empty = bin < bins_.k && partition_.size[bin] + sign == 0;
  double sum = stakes[columns] * (empty + clashes_[bin] + (sign ? sign * clashes(point, bin) : 0));
  for (int r = 0; r < columns; ++r) {
    const double held = partition_.sums[bin * columns + r] + sign * load[r];
    sum += stakes[r] * positive(greater(held - bins_.range(bin, r).high, bins_.range(bin, r).low - held));
  }
  return sum;
}

void Chains::shift(int point, int to) {
  clashes_[partition_.labels[point]] -= clashes(point, partition_.labels[point]);
  clashes_[to] += clashes(point, to);
  partition_.shift(point, to);
}

void Chains::list_candidates() {
  border_.measure(partition_, partition_.means, effort_);
  candidates_.clear();
  double lowest = 0;
  for (int p = 0; p < border_.size(); ++p) {
    const int i = border_.points[p];
    if (std::ranges::count(pinned_, i)) continue;
    const auto value = [&](const Option& option, double sign) {
      const double w = sign * bins_.problem.points.w[i];
      const double factor =
          option.bin < bins_.k ? move_factor(partition_.weight[option.bin] + kUnderflow, w) : 1;
      return factor * option.cost + bins_.toll(prices_, i, option.bin);
    };
    const Option& own = border_.options[border_.chosen[p]];
    const double saved = value(own, -1);
    for (int o = border_.first[p]; o < border_.first[p + 1]; ++o) {
      if (o == border_.chosen[p]) continue;
      candidates_.push_back({{i, own.bin, border_.options[o].bin}, value(border_.options[o], 1) - saved});
      lowest = std::min(lowest, candidates_.back().cost);
    }
  }
  for (int bin = 0; bin < bins_.count; ++bin) slack_[bin] = positive(partition_.slack(prices_, bin));
  const double ceiling = 3 * std::ranges::max(slack_) - 2 * lowest;
  if (!repairing_) std::erase_if(candidates_, [&](const Candidate& one) { return !(one.cost < ceiling); });
  std::ranges::stable_sort(candidates_, {}, &Candidate::cost);
  for (std::vector<int>& list : touching_) list.clear();
  for (int c = 0; c < std::ssize(candidates_); ++c)
    for (int bin : {candidates_[c].move.from, candidates_[c].move.to}) touching_[bin].push_back(c);
  seen_.assign(candidates_.size(), searches_);
  effort_.work +=
      (work::kOption + bins_.columns) * std::ssize(border_.options) + work::kSorted * std::ssize(seen_);
}

void Chains::replay(int link) {
  chain_.clear();
  before_.clear();
  for (; link >= 0; link = links_[link].before) chain_.push_back(candidates_[links_[link].candidate].move);
  for (const Move& move : chain_)
    for (int bin : {move.from, move.to})
      if (std::ranges::find(before_, bin, &std::pair<int, double>::first) == before_.end())
        before_.emplace_back(bin, repairing_ ? breach(bin) : 0);
  for (const Move& move : chain_) shift(move.point, move.to);
  effort_.work += work::kPush + 3 * try_work_ * std::ssize(chain_);
}

void Chains::rewind() {
  for (const Move& move : chain_) shift(move.point, move.from);
}

// Makes the replayed chain final.
void Chains::commit() {
  for (const Move& move : chain_) partition_.shift(move.point, move.from);
  for (const Move& move : chain_) partition_.move(move.point, move.to, effort_);
  if (repairing_) return;
  partition_.refresh(effort_);
  for (const Move& move : chain_)
    for (int bin : {move.from, move.to}) slack_[bin] = positive(partition_.slack(prices_, bin));
}

void Chains::force(const Move& move) {
  chain_.assign(1, move);
  shift(move.point, move.to);
  commit();
}

// If one more move makes the replayed chain lower the exact cost, it joins the chain.
bool Chains::pays(const Move& last) {
  chain_.push_back(last);
  if (partition_.change(chain_, effort_) < -mssc::tuning::kLeastGain * partition_.cost) {
    shift(last.point, last.to);
    return true;
  }
  chain_.pop_back();
  return false;
}

// Queues the moves that ease the bin which the replayed chain has hurt most, or else `root`. True if one of
// them completes a chain that pays.
bool Chains::extend(int link, int root) {
  int worst = root;
  double added = 0, most = 0, allowance = 0;
  int hurt = 0;
  for (auto [bin, before] : before_) {
    const double rise = breach(bin) - before;
    added += rise;
    hurt += rise > 0;
    allowance += slack_[bin];
    if (rise > most) worst = bin;
    most = std::max(most, rise);
  }
  const double now = breach(worst), cost = link < 0 ? 0 : links_[link].cost;
  const int length = link < 0 ? 1 : links_[link].length + 1;
  int room = repairing_ || length < tuning::kLongestChain ? tuning::kBranching : 0, tried = 0;
  const int longest = tuning::kLongestScan * (bins_.columns + 1);
  bool paid = false;
  for (int c : touching_[worst]) {
    const auto& [move, own_cost] = candidates_[c];
    const Link longer{link, c, length, cost + own_cost};
    if (longer.cost >= (repairing_ ? best_cost_ : allowance + slack_[worst])) break;
    if (partition_.labels[move.point] != move.from) continue;
    // A repair looks on for any way out, at least from its root.
    if (++tried > longest &&
        !(repairing_ && room > 0 && (link < 0 || tried < tuning::kRepairScans * longest)))
      break;
    const int sign = move.to == worst ? 1 : -1, other = move.from + move.to - worst;
    const double here = breach(worst, move.point, sign);
    if (here >= now) continue;
    const double there_now = breach(other), there = breach(other, move.point, -sign);
    if (const double mended = (now - here) + (there_now - there) - added; repairing_ && mended > 1e-9 * now) {
      if (const double whole = longer.cost * std::max(1.0, wanted_ / mended); whole < best_cost_) {
        best_cost_ = whole;
        best_ = static_cast<int>(links_.size());
        links_.push_back(longer);
      }
    } else if (!repairing_ && here == 0 && there == 0 && hurt == 1 + (there_now > 0)) {
      paid = pays(move);
      if (paid) break;
      continue;
    }
    if (room == 0 || seen_[c] == searches_) continue;
    seen_[c] = searches_;
    --room;
    queue_.emplace_back(longer.cost, static_cast<int>(links_.size()));
    std::ranges::push_heap(queue_, std::greater());
    links_.push_back(longer);
  }
  effort_.work += tried * try_work_;
  return paid;
}

// A best-first search for a chain that lessens the breach of `bin`, or that starts with the candidate `first`
// and pays. It makes the moves, if it finds one.
bool Chains::search(int bin, int first) {
  ++searches_;
  links_.clear();
  if (first >= 0) links_.push_back({-1, first, 1, candidates_[first].cost});
  queue_.assign(1, {0, first >= 0 ? 0 : -1});
  wanted_ = repairing_ ? std::min(breach(bin), tuning::kMendedAtOnce) : 0;
  best_ = -1;
  best_cost_ = kInfinity;
  const int most =
      repairing_ ? tuning::kRepairNodes + tuning::kRepairNodesPerBin * bins_.count : tuning::kChainNodes;
  for (int nodes = 0; nodes < (best_ < 0 ? most : tuning::kRivalNodes); ++nodes) {
    if (queue_.empty() || queue_[0].first >= best_cost_) break;
    std::ranges::pop_heap(queue_, std::greater());
    const int link = queue_.back().second;
    queue_.pop_back();
    replay(link);
    if (extend(link, bin)) {
      commit();
      return true;
    }
    rewind();
  }
  if (best_ < 0) return false;
  replay(best_);
  commit();
  return true;
}

int Chains::improve() {
  repairing_ = false;
  grace_ = 0;
  list_candidates();
  int moved = 0, roots = tuning::kRootsPerBin * bins_.count *
                         (bins_.problem.conflicts.empty() ? 1 : tuning::kLinkedRoots);
  for (int c = 0; c < std::ssize(candidates_); ++c) {
    if (c % 64 == 0 && stopped()) break;
    const auto& [move, cost] = candidates_[c];
    if (partition_.labels[move.point] != move.from || cost >= slack_[move.from] + slack_[move.to]) continue;
    chain_.clear();
    effort_.work += try_work_;
    if (breach(move.from, move.point, -1) + breach(move.to, move.point, 1) == 0) {
      if (!pays(move)) continue;
      commit();
    } else if (roots <= 0 || !search(move.from, c)) {
      --roots;
      continue;
    }
    moved += static_cast<int>(chain_.size());
  }
  return moved;
}

double Chains::total_breach() const {
  double sum = 0;
  for (int bin = 0; bin < bins_.count; ++bin) {
    sum += clashes_[bin] + (bin < bins_.k && partition_.size[bin] == 0);
    for (int r = 0; r < bins_.columns; ++r) {
      const double held = partition_.sums[bin * bins_.columns + r];
      sum += std::abs(held - median(bins_.range(bin, r).low, held, bins_.range(bin, r).high)) / bins_.unit[r];
    }
  }
  return sum;
}

// A breach that no chain lessens comes to count for more, until it pays to pass it on to another bin.
void Chains::raise_stakes(int bin) {
  double* stakes = &stakes_[bin * (bins_.columns + 1)];
  for (int r = 0; r < bins_.columns; ++r)
    if (!bins_.range(bin, r).holds(partition_.sums[bin * bins_.columns + r])) stakes[r] += 1 / bins_.unit[r];
  stakes[bins_.columns] += clashes_[bin] > 0 || partition_.size[bin] == 0;
}

void Chains::mend_in_bulk() {
  for (const auto& [move, cost] : candidates_) {
    if (partition_.labels[move.point] != move.from) continue;
    const double now = breach(move.from) + breach(move.to);
    if (now == 0 || breach(move.from, move.point, -1) + breach(move.to, move.point, 1) >= now) continue;
    force(move);
  }
  effort_.work += 2 * try_work_ * std::ssize(candidates_);
}

bool Chains::repair(double grace) {
  repairing_ = true;
  grace_ = grace;
  double least = total_breach();
  bool moved = true;
  int still = 0;
  for (int idle = 0;
       least > 0 && idle < (pinned_.empty() ? tuning::kRepairRounds : tuning::kKickRounds) && !stopped();) {
    if (std::exchange(moved, false)) list_candidates();
    const double bulk = tuning::kBulkBreach * std::ssize(stakes_), before = total_breach();
    if (before > bulk) {
      mend_in_bulk();
      partition_.refresh(effort_);
      moved = true;
      const double left = total_breach();
      if (left < tuning::kProgress * before && left > bulk) continue;
    }
    for (int bin = 0; bin < bins_.count; ++bin) {
      int chains = 0;
      while (breach(bin) > 0 && chains < tuning::kMostRepairs && !stopped() && search(bin, -1)) ++chains;
      if (chains == 0 && breach(bin) > 0) raise_stakes(bin);
      moved |= chains > 0;
    }
    partition_.refresh(effort_);
    const double left = total_breach();
    // So much is no matter of a good fit, and nor is a standstill: the border lacks options.
    still = moved ? 0 : still + 1;
    if (still > tuning::kStillRounds || (left > bulk && idle > 0 && left >= tuning::kProgress * before))
      return false;
    idle = left < tuning::kProgress * least ? 0 : idle + 1;
    if (idle == 0) least = left;
  }
  return least == 0;
}

bool Chains::kick(Random& random) {
  repairing_ = true;
  list_candidates();
  const int cheapest = std::min<int>(std::ssize(candidates_), tuning::kKickChoices * bins_.count);
  for (int moves = 1 + random.below(tuning::kMostKicked); moves > 0 && cheapest > 0; --moves) {
    const Move move = candidates_[random.below(cheapest)].move;
    if (partition_.labels[move.point] != move.from) continue;
    force(move);
    pinned_.push_back(move.point);
  }
  partition_.refresh(effort_);
  const bool repaired = repair(0);
  pinned_.clear();
  return repaired;
}

}  // namespace mssc::limited
