#include "stability/mover.h"

#include <algorithm>
#include <utility>

namespace mssc::stability {

Mover::Mover(const Problem& problem, Labels labels)
    : problem_(problem),
      labels_(std::move(labels)),
      sizes_(problem.k + 1),
      sums_(problem.limits.sums(labels_, problem.k + 1)) {
  for (int label : labels_) ++sizes_[label];
}

void Mover::place(Move move) {
  const auto [point, to] = move;
  const int from = std::exchange(labels_[point], to), count = problem_.limits.count;
  --sizes_[from];
  ++sizes_[to];
  for (int r = 0; r < count; ++r) {
    sums_[from * count + r] -= problem_.limits.load(point)[r];
    sums_[to * count + r] += problem_.limits.load(point)[r];
  }
  if (!problem_.outliers.empty())
    more_left_out_ += problem_.outliers.rows[point] * ((to == problem_.k) - (from == problem_.k));
}

bool Mover::is_sound(int point, int from) const {
  const auto& [points, k, conflicts, limits, outliers] = problem_;
  const int to = labels_[point];
  for (int c : {from, to})
    if (c < k && (sizes_[c] == 0 || !limits.admit(c, sums_.data() + c * limits.count))) return false;
  if (to == k) return !outliers.empty() && outliers.standing[point] == Standing::kOpen;
  return std::ranges::none_of(conflicts.of(point), [&](int other) { return labels_[other] == to; });
}

bool Mover::attempt(std::initializer_list<Move> moves) {
  std::vector<Move> back;
  for (Move move : moves) {
    back.push_back({move.point, labels_[move.point]});
    place(move);
  }
  const auto sound = [&](Move move) { return is_sound(move.point, move.to); };
  if (more_left_out_ == 0 && std::ranges::all_of(back, sound)) return true;
  for (Move move : back) place(move);
  return false;
}

}  // namespace mssc::stability
