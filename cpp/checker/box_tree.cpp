#include "checker/box_tree.h"

#include <cstdint>

#include "checker/checks.h"

namespace mssc::checker {
namespace {

void check(const Terms& terms) {
  const std::size_t m = terms.weights.size();
  require(m > 0 && terms.r > 0 && terms.y.size() == m * terms.r && terms.prices.size() == m,
          "it needs a point and a price for each group");
  require(std::max({m, terms.conflicts.size(), std::size_t{8} * terms.r}) < kMostEntries, "it is too large");
  require(terms.conflicts.size() % 2 == 0, "conflicts must be pairs");
  require_groups(terms.conflicts, static_cast<int>(m));
  for (std::size_t at = 0; at < terms.conflicts.size(); at += 2)
    require(terms.conflicts[at] != terms.conflicts[at + 1], "a conflict names a group twice");
  require_within(terms.y, -kLargestDatum, kLargestDatum);
  require_within(terms.weights, kTiny, kLargestDatum);
  require_within(terms.prices, -kLargestMultiplier, kLargestMultiplier);
}

std::vector<int> subtree_sizes(std::span<const int> codes) {
  const char* complaint = "boxes is not one complete tree";
  require(codes.size() < kMostEntries, "it is too large");
  const int count = static_cast<int>(codes.size());
  std::vector<int> sizes(count, 1);
  for (int node = count - 1; node >= 0; --node)
    for (int child = 0; child < 2 && codes[node] >= 0; ++child) {
      require(node + sizes[node] < count, complaint);
      sizes[node] += sizes[node + sizes[node]];
    }
  require(count > 0 && sizes[0] == count, complaint);
  return sizes;
}

}  // namespace

BoxTree::BoxTree(const Terms& terms, const Boxes& boxes)
    : boxes_(boxes),
      r_(terms.r),
      conflicts_(static_cast<int>(terms.conflicts.size() / 2)),
      sizes_(subtree_sizes(boxes.codes)) {
  check(terms);
  const std::size_t m = terms.weights.size();
  for (int t = 0; t < r_; ++t) {
    const auto [low, high] = std::ranges::minmax(terms.y.subspan(t * m, m));
    root_.sides.insert(root_.sides.end(), {low, high});
  }

  require(boxes.faces.size() == boxes.rents.size() * 2 * r_, "it needs a rent for each region");
  require_within(boxes.faces, -kInfinity, kInfinity);
  require_within(boxes.rents, -kLargestMultiplier, kLargestMultiplier);
  for (std::size_t q = 0; q < boxes.rents.size(); ++q) {
    if (boxes.rents[q] != 0) rented_.push_back({&boxes.faces[q * 2 * r_], boxes.rents[q]});
    rent_error_ += error_of(boxes.rents.size() + 8.0) * std::abs(boxes.rents[q]);
  }

  require(boxes.follow == 1 || (0 <= boxes.follow && boxes.follow <= 0.5), "follow is out of range");
  const std::int64_t known = std::int64_t{r_} + conflicts_ + std::ssize(boxes.faces);
  const auto halves = [&](int code) { return 0 <= code && code < r_; };
  require(std::ranges::all_of(boxes.codes, [&](int code) { return -1 <= code && code < known; }),
          "a box is cut at an unknown region");
  if (boxes.splits.empty()) return;
  require(std::ranges::count_if(boxes.codes, halves) == std::ssize(boxes.splits),
          "splits must have an entry for each cut");
  require_within(boxes.splits, -kLargestMultiplier, kLargestMultiplier);
  auto share = boxes.splits.begin();
  for (int code : boxes.codes) shares_.push_back(halves(code) ? *share++ : 0);
}

Cell BoxTree::split(Cell& cell) const {
  const int node = cell.node++, code = boxes_.codes[node];
  ++cell.depth;
  Cell second = cell;
  second.node += sizes_[cell.node];
  second.first_leaf += leaves(cell);
  const auto cut = [&](int t, double place) {
    cell.sides[2 * t + 1] = second.sides[2 * t] = std::clamp(place, cell.low(t), cell.high(t));
  };
  const auto bar = [](Cell& child, int end) {
    if (std::ranges::find(child.barred, end) == child.barred.end()) child.barred.push_back(end);
  };
  if (code < r_) {
    const double share = shares_.empty() ? 0.5 : shares_[node];
    cut(code, (1 - share) * cell.low(code) + share * cell.high(code));
  } else if (const int face = code - r_ - conflicts_; face >= 0) {
    cut(face / 2 % r_, boxes_.faces[face]);
  } else {
    bar(cell, 2 * (code - r_));
    bar(second, 2 * (code - r_) + 1);
  }
  return second;
}

double BoxTree::rent(const Cell& cell) const {
  double most = rent_error_;
  for (const auto& [faces, amount] : rented_) {
    // A positive rent counts if its region meets the box, and a negative one if it holds the box.
    bool counts = true;
    for (int t = 0; t < r_ && counts; ++t) {
      const double bottom = faces[2 * t], top = faces[2 * t + 1];
      counts = amount > 0 ? cell.high(t) > bottom && !above(cell, t, top)
                          : cell.high(t) <= top && above(cell, t, bottom);
    }
    if (counts) most += amount;
  }
  return most;
}

bool BoxTree::rent_holds(const Cell& cell, int t, bool down) const {
  return std::ranges::any_of(rented_, [&](const Region& region) {
    // The step leaves a region whose rent is positive, or enters one whose rent is negative.
    const double face = region.faces[2 * t + (down == (region.rent < 0))];
    bool touches = down ? cell.low(t) <= face && face < cell.high(t) : !above(cell, t, face);
    for (int s = 0; s < r_ && touches; ++s)
      touches = region.faces[2 * s] <= cell.high(s) && cell.low(s) <= region.faces[2 * s + 1];
    return touches && face <= cell.high(t);
  });
}

}  // namespace mssc::checker
