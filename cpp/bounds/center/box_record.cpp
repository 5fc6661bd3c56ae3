#include "bounds/center/box_record.h"

#include <algorithm>

namespace mssc {

bool carry_over(BoxRecord& record, const Dual& dual, double most_fall) {
  const auto same_rent = [](const Region& a, const Region& b) { return a.rent == b.rent; };
  if (dual.triples.empty() || dual.triples != record.triples ||
      !std::ranges::equal(dual.regions, record.regions, same_rent))
    return false;
  double fall = 0;
  for (int slot = 0; slot < dual.blocks.n; ++slot) {
    if (dual.price[slot] > record.prices[slot]) return false;
    fall = std::max(fall, record.prices[slot] - dual.price[slot]);
  }
  return (record.fall += fall) <= most_fall;
}

BoxRecord unsearched(const BoxPlan& plan, const Dual& dual) {
  BoxRecord record{plan.outline, {}, {}, dual.triples, dual.regions};
  for (std::size_t at = 0; at < plan.outline.size(); ++at)
    if (plan.outline[at] == kLeaf)
      record.cells.push_back({plan.parts[record.cells.size()], kInfinity, at, at + 1});
  return record;
}

void graft(std::vector<Subtree> parts, const std::vector<std::size_t>& places, BoxRecord& record) {
  const std::vector<int> boxes = std::exchange(record.boxes, {});
  std::vector<BoxCell> cells = std::exchange(record.cells, {});
  const auto append = [&](std::span<const int> source, std::size_t begin, std::size_t end,
                          std::span<BoxCell> inside) {
    for (BoxCell& cell : inside) {
      cell.begin += record.boxes.size() - begin;
      cell.end += record.boxes.size() - begin;
      record.cells.push_back(std::move(cell));
    }
    record.boxes.insert(record.boxes.end(), source.begin() + begin, source.begin() + end);
  };
  std::size_t next_box = 0, next_cell = 0;
  for (std::size_t p = 0; p < parts.size(); ++p) {
    const BoxCell& replaced = cells[places[p]];
    append(boxes, next_box, replaced.begin, std::span(cells).subspan(next_cell, places[p] - next_cell));
    append(parts[p].boxes, 0, parts[p].boxes.size(), parts[p].cells);
    next_box = replaced.end;
    next_cell = places[p] + 1;
  }
  append(boxes, next_box, boxes.size(), std::span(cells).subspan(next_cell));
}

}  // namespace mssc
