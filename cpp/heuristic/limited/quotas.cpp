#include "heuristic/limited/quotas.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>

#include "heuristic/limited/tuning.h"

namespace mssc::limited {
namespace {

// Every point has the load `common`, and those of one type have `extra` on top.
struct Column {
  double common, extra = 0;
  int type = -1;
};

std::optional<Column> read_column(const Bins& bins, int r) {
  const int types = static_cast<int>(bins.first_of_type.size());
  const auto load = [&](int type) { return bins.load(bins.first_of_type[std::min(type, types - 1)])[r]; };
  Column column{median(load(0), load(1), load(2))};
  for (int type = 0; type < types; ++type) {
    if (load(type) == column.common) continue;
    if (column.type >= 0) return {};
    column = {column.common, load(type) - column.common, type};
  }
  return column;
}

class Quotas {
 public:
  Quotas(const Bins& bins, Effort& effort) : bins_(bins), effort_(effort) {
    for (int r = 0; r < bins.columns; ++r) columns.push_back(*read_column(bins, r));
    for (int bin = 0; bin < bins.count; ++bin) sizes_.push_back(possible_sizes(bin));
  }

  // Sets `counts` for a bin of this size, and returns whether any counts would do.
  bool admit(int bin, int size) {
    counts.assign(bins_.first_of_type.size(), {0, 1.0 * size});
    effort_.work += work::kTried * bins_.columns;
    for (int r = 0; r < bins_.columns; ++r) {
      const auto [common, extra, type] = columns[r];
      const Range left{bins_.range(bin, r).low - common * size, bins_.range(bin, r).high - common * size};
      if (type < 0 && !left.holds(0)) return false;
      if (type < 0) continue;
      const double a = left.low / extra, b = left.high / extra;
      counts[type] = {greater(counts[type].low, std::ceil(lesser(a, b))),
                      lesser(counts[type].high, std::floor(greater(a, b)))};
      if (counts[type].low > counts[type].high) return false;
    }
    Range total{0, 0};
    for (const Range& count : counts) total = {total.low + count.low, total.high + count.high};
    return total.holds(size);
  }

  // Sizes that `admit` takes and that add up, as near to these as a beam search finds. None if it fails.
  std::vector<int> choose(std::vector<int> wanted) {
    clamp(wanted);
    struct Choice {
      double loss;
      int size, before;
    };
    // By bin, and by how far the sizes so far exceed the wanted ones.
    std::vector<std::map<int, Choice>> stages(1, {{0, {0, 0, 0}}});
    for (int bin = 0; bin < bins_.count; ++bin) {
      std::map<int, Choice> next;
      for (int size : sizes_near(bin, wanted[bin]))
        for (const auto& [surplus, choice] : stages.back()) {
          const int change = size - wanted[bin];
          const Choice longer{choice.loss + 1.0 * change * change, size, surplus};
          Choice& held = next.try_emplace(surplus + change, longer).first->second;
          if (longer.loss < held.loss) held = longer;
          effort_.work += work::kNode;
        }
      while (std::ssize(next) > tuning::kSizeBeam)
        next.erase(-next.begin()->first > next.rbegin()->first ? next.begin() : std::prev(next.end()));
      stages.push_back(std::move(next));
    }
    if (!stages.back().contains(0)) return {};
    for (int bin = bins_.count - 1, surplus = 0; bin >= 0; --bin) {
      wanted[bin] = stages[bin + 1][surplus].size;
      surplus = stages[bin + 1][surplus].before;
    }
    return wanted;
  }

  std::vector<Column> columns;
  std::vector<Range> counts;  // by type

 private:
  // From the least to the greatest size that `admit` takes.
  Range possible_sizes(int bin) {
    Range found{bin < bins_.k ? 1.0 : 0.0, 1.0 * bins_.problem.points.n};
    for (int r = 0; r < bins_.columns; ++r)
      if (const double load = columns[r].common; columns[r].type < 0 && load > 0)
        found = {greater(found.low, std::ceil(bins_.range(bin, r).low / load)),
                 lesser(found.high, std::floor(bins_.range(bin, r).high / load))};
    while (found.low < found.high && !admit(bin, static_cast<int>(found.low))) ++found.low;
    while (found.low < found.high && !admit(bin, static_cast<int>(found.high))) --found.high;
    return found;
  }

  // Brings the sizes within those ranges. The largest bins make up for it.
  void clamp(std::vector<int>& wanted) const {
    int missing = 0;
    const auto set = [&](int bin, int size) {
      size = static_cast<int>(median<double>(sizes_[bin].low, size, sizes_[bin].high));
      missing -= size - std::exchange(wanted[bin], size);
    };
    std::vector<int> order(bins_.count);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater(), [&](int bin) { return wanted[bin]; });
    for (int bin : order) set(bin, wanted[bin]);
    for (int bin : order) set(bin, wanted[bin] + missing);
    wanted[0] += missing;
  }

  std::vector<int> sizes_near(int bin, int wanted) {
    const Range range = sizes_[bin];
    std::vector<int> found;
    for (int step : {-1, 1})
      for (int size = wanted + (step > 0), left = tuning::kSizesAside; left > 0 && range.holds(size);
           size += step) {
        if (!admit(bin, size)) continue;
        found.push_back(size);
        --left;
      }
    return found;
  }

  const Bins& bins_;
  Effort& effort_;
  std::vector<Range> sizes_;  // by bin
};

}  // namespace

bool has_quotas(const Bins& bins) {
  for (int r = 0; r < bins.columns; ++r)
    if (bins.type_of.empty() || !read_column(bins, r)) return false;
  return bins.columns > 0;
}

bool meet_quotas(Border& border, const Partition& partition, const Prices& prices, const Control& control,
                 Effort& effort) {
  const Bins& bins = *partition.bins;
  Quotas quotas(bins, effort);
  const std::vector<int> sizes = quotas.choose(partition.size);
  if (sizes.empty()) return false;

  // A node for each type in each bin, and then their parents, the bins.
  const int types = static_cast<int>(bins.first_of_type.size()), cells = bins.count * types;
  std::vector<Node> nodes(cells + bins.count);
  for (int bin = 0; bin < bins.count; ++bin) {
    const double* price = &prices[bin * bins.columns];
    double common = 0;
    for (int r = 0; r < bins.columns; ++r) common += price[r] * quotas.columns[r].common;
    nodes[cells + bin] = {cells + bins.count, {1.0 * sizes[bin], 1.0 * sizes[bin]}, common, 0};
    quotas.admit(bin, sizes[bin]);
    for (int type = 0; type < types; ++type)
      nodes[bin * types + type] = {cells + bin, quotas.counts[type], common, 0};
    for (int r = 0; r < bins.columns; ++r)
      if (const Column& column = quotas.columns[r]; column.type >= 0)
        nodes[bin * types + column.type].price += price[r] * column.extra;
  }
  const auto cell = [&](int point, int bin) { return bin * types + bins.type_of[point]; };
  for (int i = 0; i < bins.problem.points.n; ++i) ++nodes[cell(i, partition.labels[i])].fixed;
  for (int i : border.points) --nodes[cell(i, partition.labels[i])].fixed;
  std::vector<int> targets;
  for (const Option& option : border.options)
    targets.push_back(cell(border.points[option.owner], option.bin));
  return Flow().solve(border, std::vector<double>(border.size(), 1), targets, nodes, control, effort);
}

}  // namespace mssc::limited
