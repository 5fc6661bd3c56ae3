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
  for (auto [a, b] : bins_.problem.conflicts.pairs())
    clashes_[partition.labels[a]] +=
        partition.labels[a] == partition.labels[b] && partition.labels[a] < bins_.k;
  for (int bin = 0; bin < bins_.count; ++bin) {
    for (double unit : bins_.unit) stakes_.push_back(1 / unit);
    stakes_.push_back(1);
  }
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

void Chains::list_candidates(bool only_promising) {
  border_.measure(partition_, partition_.means, effort_);
  candidates_.clear();
  double lowest = 0;
  for (int p = 0; p < border_.size(); ++p) {
    const int i = border_.points[p];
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
  if (only_promising) std::erase_if(candidates_, [&](const Candidate& one) { return !(one.cost < ceiling); });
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
  effort_.work += work::kPush + 3 * (work::kTried + work::kTriedColumn * bins_.columns) * std::ssize(chain_);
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
  int room = tuning::kBranching, tried = 0;
  const int longest = tuning::kLongestScan * (bins_.columns + 1) * (repairing_ ? tuning::kRepairBorders : 1);
  bool paid = false;
  for (int c : touching_[worst]) {
    const auto& [move, own_cost] = candidates_[c];
    if (partition_.labels[move.point] != move.from) continue;
    const int sign = move.to == worst ? 1 : -1, other = move.from + move.to - worst;
    if (!repairing_ && cost + own_cost >= allowance + slack_[worst]) break;
    if (++tried > longest && (!repairing_ || room == 0)) break;
    const double here = breach(worst, move.point, sign);
    if (here >= now) continue;
    const double there_now = breach(other), there = breach(other, move.point, -sign);
    const bool complete = repairing_ ? added + (here - now) + (there - there_now) < -1e-9 * now
                                     : here == 0 && there == 0 && hurt == 1 + (there_now > 0);
    if (complete && !repairing_) {
      paid = pays(move);
      if (paid) break;
      continue;
    }
    if (!complete && (room == 0 || seen_[c] == searches_ || (!repairing_ && length >= tuning::kLongestChain)))
      continue;
    seen_[c] = searches_;
    --room;
    queue_.emplace_back(cost + own_cost, static_cast<int>(links_.size()));
    std::ranges::push_heap(queue_, std::greater());
    links_.push_back({link, c, length, cost + own_cost, complete});
    if (complete) break;
  }
  effort_.work += tried * (work::kTried + work::kTriedColumn * bins_.columns);
  return paid;
}

// A best-first search for a chain that lessens the breach of `bin`, or that starts with the candidate `first`
// and pays. It makes the moves, if it finds one.
bool Chains::search(int bin, int first) {
  ++searches_;
  links_.clear();
  if (first >= 0) links_.push_back({-1, first, 1, candidates_[first].cost, false});
  queue_.assign(1, {0, first >= 0 ? 0 : -1});
  int nodes =
      repairing_ ? tuning::kRepairNodes + tuning::kRepairNodesPerBin * bins_.count : tuning::kChainNodes;
  while (!queue_.empty()) {
    std::ranges::pop_heap(queue_, std::greater());
    const int link = queue_.back().second;
    queue_.pop_back();
    const bool complete = link >= 0 && links_[link].complete;
    if (!complete && --nodes < 0) continue;
    replay(link);
    if (complete || extend(link, bin)) {
      commit();
      return true;
    }
    rewind();
  }
  return false;
}

int Chains::improve() {
  repairing_ = false;
  list_candidates(true);
  int moved = 0, roots = tuning::kRootsPerBin * bins_.count + std::ssize(bins_.problem.conflicts.points());
  for (int c = 0; c < std::ssize(candidates_); ++c) {
    if (c % 64 == 0 && control_.stopped()) break;
    const auto& [move, cost] = candidates_[c];
    if (partition_.labels[move.point] != move.from || cost >= slack_[move.from] + slack_[move.to]) continue;
    chain_.clear();
    effort_.work += work::kTried + work::kTriedColumn * bins_.columns;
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
    chain_.assign(1, move);
    shift(move.point, move.to);
    commit();
  }
  effort_.work += 2 * (work::kTried + work::kTriedColumn * bins_.columns) * std::ssize(candidates_);
}

bool Chains::repair() {
  repairing_ = true;
  double least = total_breach();
  for (int idle = 0; least > 0 && idle < tuning::kRepairRounds && !control_.stopped();) {
    list_candidates(false);
    if (total_breach() > tuning::kBulkBreach * std::ssize(stakes_)) mend_in_bulk();
    for (int bin = 0; bin < bins_.count; ++bin) {
      int chains = 0;
      while (breach(bin) > 0 && !control_.stopped() && search(bin, -1)) ++chains;
      if (chains == 0 && breach(bin) > 0) raise_stakes(bin);
    }
    partition_.refresh(effort_);
    const double left = total_breach();
    idle = left < 0.9 * least ? 0 : idle + 1;
    if (idle == 0) least = left;
  }
  return least == 0;
}

}  // namespace mssc::limited
