#pragma once

#include <functional>
#include <vector>

namespace mssc {

// Minimise cost'x with lower <= Ax <= upper.
struct LinearProgram {
  std::vector<double> cost, values, lower, upper;
  std::vector<int> rows, columns;  // with `values`, the entries of A

  int add_row(double low, double high) {
    lower.push_back(low);
    upper.push_back(high);
    return static_cast<int>(lower.size()) - 1;
  }
  int add_variable(double price, double low, double high) {
    const int column = static_cast<int>(cost.size());
    cost.push_back(price);
    set(add_row(low, high), column, 1);
    return column;
  }
  void set(int row, int column, double value) {
    rows.push_back(row);
    columns.push_back(column);
    values.push_back(value);
  }
};

// Approximate, and empty if the solver found none: it guides the search and proves nothing.
struct LpSolution {
  std::vector<double> primal, dual;
};

// OSQP, which runs in Python: call it outside parallel regions.
using LpSolver = std::function<LpSolution(const LinearProgram&)>;

}  // namespace mssc
