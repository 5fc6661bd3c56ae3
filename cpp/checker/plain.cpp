// The greatest gain without limits.
#include "checker/checks.h"
#include "checker/chords.h"
#include "checker/tuning.h"
#include "checker/walk.h"

namespace mssc::checker {
namespace {

// What the boxes below some box need: the terms that are undecided in it, and the sum of the others.
struct Open {
  Table singles, triples;
  Quadratic settled;
};

class Visitor {
 public:
  Visitor(const BoxTree& tree, const Terms& terms, const Open& all, double follow)
      : tree_(tree),
        r_(terms.r),
        follow_(follow),
        tests_mean_(all.triples.size() == 0),
        roundings_(terms.weights.size() / kLanes + terms.conflicts.size()),
        linked_(terms.conflicts),
        linked_terms_(r_ + 2, static_cast<int>(linked_.groups().size())),
        prices_(terms.prices),
        chords_(r_),
        pulls_(r_),
        sum_(r_),
        least_(padded(linked_terms_.size())) {
    for (int j = 0; j < linked_terms_.size(); ++j) linked_terms_.put(j, 0, terms, linked_.groups()[j]);
  }

  std::shared_ptr<const Open> narrow(const Cell& cell, const Open& open) {
    if (tree_.leaves(cell) < tuning::kFewestLeaves) return nullptr;
    const std::size_t lanes = padded(open.singles.size());
    marks_.resize(std::max(marks_.size(), lanes + padded(open.triples.size())));
    const int singles = chords_.settle_terms(open.singles, cell, marks_.data());
    const int triples = chords_.settle_triples(open.triples, {cell, follow_}, marks_.data() + lanes);
    sum_.recenter(open.settled, cell);
    chords_.collect(sum_);
    const int before = open.singles.blocks() + 3 * open.triples.blocks();
    if (blocks_for(singles) + 3 * blocks_for(triples) >= tuning::kKeptShare * before) return nullptr;
    return std::make_shared<const Open>(Open{open.singles.marked(marks_.data(), singles),
                                             open.triples.marked(marks_.data() + lanes, triples), sum_});
  }

  double bound(const Cell& cell, const Open& open, double greatest) {
    bar(cell.barred);
    const double error = error_of(10 * (roundings_ + (cell.depth + 2.0) * (r_ + 8)));
    double gain =
        follow_ < 1 && center_is_mean(cell) ? under_chords({cell, follow_}, open, error) : kInfinity;
    if (gain > greatest) gain = std::min(gain, under_chords({cell, 1}, open, error));
    return gain > greatest && tests_mean_ && misses_mean(cell, open, error) ? -kInfinity : gain;
  }

 private:
  double under_chords(const Distances& distances, const Open& open, double error) {
    chords_.add_terms(open.singles, distances, nullptr);
    if (open.triples.size()) chords_.add_triples(open.triples, distances);
    if (linked_terms_.size()) chords_.add_terms(linked_terms_, distances, least_.data());
    sum_.recenter(open.settled, distances.cell);
    chords_.collect(sum_);
    return sum_.maximum(distances) + error * sum_.price - linked_.forgone(least_.data()) +
           tree_.rent(distances.cell);
  }

  // Whether no rent can hold the best center away from its cluster's mean.
  bool center_is_mean(const Cell& cell) const {
    for (int t = 0; t < r_; ++t)
      if (tree_.rent_holds(cell, t, true) || tree_.rent_holds(cell, t, false)) return false;
    return true;
  }

  // A term without a price is out everywhere.
  void bar(const std::vector<int>& ends) {
    const auto price = [&](int end) -> double& { return linked_terms_.at(linked_.position(end), r_); };
    for (int end : barred_) price(end) = prices_[linked_.groups()[linked_.position(end)]];
    for (int end : ends) price(end) = 0;
    barred_ = ends;
  }

  // A cluster gains more if its center steps toward its mean, unless that loses rent. So the best center is
  // not in a box if the mean lies beyond one of its faces, whichever undecided terms the cluster takes.
  bool misses_mean(const Cell& cell, const Open& open, double error) {
    pulls_.clear();
    pulls_.add(open.singles, cell, true);
    pulls_.add(linked_terms_, cell, false);
    const Quadratic& sure = open.settled;
    const double weight = sure.weight + pulls_.sure_weight(), price = sure.price + pulls_.sure_price();
    const double margin = error * std::sqrt(weight) * std::sqrt(price) + kTiny;
    for (int t = 0; t < r_; ++t) {
      const double up = pulls_.up(t) + sure.pull[t] + sure.weight * (sure.origin[t] - cell.low(t));
      const double down = pulls_.down(t) - sure.pull[t] + sure.weight * (cell.high(t) - sure.origin[t]);
      if (up < -margin && !tree_.rent_holds(cell, t, true)) return true;
      if (down < -margin && !tree_.rent_holds(cell, t, false)) return true;
    }
    return false;
  }

  const BoxTree& tree_;
  int r_;
  double follow_;
  bool tests_mean_;
  std::size_t roundings_;  // in a sum over the terms, which runs in lanes, and over the conflicts
  Linked linked_;
  Table linked_terms_;
  std::span<const double> prices_;
  std::vector<int> barred_;
  Chords chords_;
  Pulls pulls_;
  Quadratic sum_;
  Aligned<double> least_;
  Scratch<double> marks_;
};

Open all_terms(const Terms& terms, const Triples& triples) {
  const int m = static_cast<int>(terms.weights.size()), width = terms.r + 2;
  require(triples.groups.size() == 3 * triples.tolls.size(), "it needs a toll for each triple");
  require_groups(triples.groups, m);
  require_within(triples.tolls, 0, kLargestMultiplier);
  require_within(terms.prices, 0, kLargestMultiplier);
  std::vector<bool> linked(m), tied(m);
  for (int group : terms.conflicts) linked[group] = true;
  for (int group : triples.groups) {
    require(!linked[group], "a triple holds a group with a conflict");
    require(!tied[group], "triples must not share a group");
    tied[group] = true;
  }
  std::vector<int> singles;
  for (int group = 0; group < m; ++group)
    if (!linked[group] && !tied[group]) singles.push_back(group);

  Open all{Table(width, static_cast<int>(singles.size())),
           Table(3 * width + 1, static_cast<int>(triples.tolls.size())), Quadratic(terms.r)};
  for (int j = 0; j < all.singles.size(); ++j) all.singles.put(j, 0, terms, singles[j]);
  for (int j = 0; j < all.triples.size(); ++j) {
    for (int p = 0; p < 3; ++p) all.triples.put(j, p * width, terms, triples.groups[3 * j + p]);
    all.triples.at(j, 3 * width) = triples.tolls[j];
  }
  return all;
}

}  // namespace

double greatest_gain(const Terms& terms, const Boxes& boxes, const Triples& triples, int threads,
                     const Control& control) {
  const BoxTree tree(terms, boxes);
  Open all = all_terms(terms, triples);
  const Visitor visitor(tree, terms, all, boxes.follow);
  return greatest_leaf(tree, std::move(all), visitor, threads, control);
}

}  // namespace mssc::checker
