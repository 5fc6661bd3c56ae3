#include "bounds/center/conflict_terms.h"

namespace mssc {

ConflictTerms::ConflictTerms(const Dual& dual)
    : dual_(dual), excluded_(dual.exclusion.size()), reached_(size()), least_(size()), terms_(size()) {}

bool ConflictTerms::add_chords(const Box& box, Quadratic& chords, Doubts& doubts) {
  bool in_reach = false;
  const Points& points = dual_.problem.points;
  for (int j = 0; j < size(); ++j) {
    least_[j] = 0;
    reached_[j] = false;
    if (excluded_[j]) continue;
    const int i = dual_.exclusion.points[j];
    const double *x = points.row(i), w = points.w[i], price = dual_.price[dual_.blocks.slot_of[i]];
    const Ranges<1> distance(x, points.d, box);
    if (!(price > w * distance.near[0])) continue;
    in_reach = reached_[j] = true;
    const double least = price - w * distance.last[0];
    const Chord chord(least, price - w * distance.first[0]);
    least_[j] = positive(least);
    chords.value += chord.slope * (price - w * distance.central[0] + chord.rise);
    chords.weight += chord.slope * w;
    for (int t = 0; t < points.d; ++t) chords.pull[t] += chord.slope * w * (x[t] - box.middle[t]);
    doubts.weight += w;
    doubts.looseness += positive(lesser(price - w * distance.near[0], w * distance.far[0] - price)) / 2;
  }
  // What is given up covers every cannot-link, so it weighs at least as much as any packing of them.
  unpacked_ = least_;
  packed_ = 0;
  for (auto [a, b] : dual_.exclusion.graph.pairs()) {
    const double shared = lesser(unpacked_[a], unpacked_[b]);
    unpacked_[a] -= shared;
    unpacked_[b] -= shared;
    packed_ += shared;
  }
  chords.value -= packed_;
  return in_reach;
}

double ConflictTerms::gain(const double* center) {
  double sum = 0;
  for (int j = 0; j < size(); ++j)
    sum += terms_[j] = reached_[j] ? positive(dual_.term(dual_.exclusion.points[j], center)) : 0;
  dropped_.clear();
  lost_ = dual_.exclusion.resolve(terms_, dropped_);
  return sum - lost_;
}

int ConflictTerms::worth_splitting(double error, double excess) {
  if (lost_ - packed_ <= 0.4 * error) return -1;
  const std::vector<Pair>& pairs = dual_.exclusion.graph.pairs();
  int live = 0, clearest = -1;
  double widest = -1;
  for (int e = 0; e < static_cast<int>(pairs.size()); ++e) {
    const auto [a, b] = pairs[e];
    if (!(terms_[a] > 0 && terms_[b] > 0)) continue;
    ++live;
    if (std::abs(terms_[a] - terms_[b]) > widest) {
      widest = std::abs(terms_[a] - terms_[b]);
      clearest = e;
    }
  }
  // Deciding many pairs one by one is exponential, unless one side closes at once or halving cannot help.
  if (live <= 4 || widest > 0.5 * excess) return clearest;
  return dual_.exclusion.resolve(least_, dropped_) - packed_ > 0.3 * error ? clearest : -1;
}

void ConflictTerms::exclude(int conflict, int end, bool excluded) {
  const Pair pair = dual_.exclusion.graph.pairs()[conflict];
  excluded_[end ? pair.b : pair.a] = excluded;
}

}  // namespace mssc
