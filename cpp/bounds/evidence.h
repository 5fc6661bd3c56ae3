// Why bounds hold. docs/certificates.md defines each kind of evidence and its arrays.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "model/model.h"

namespace mssc {

struct Part;
using Parts = std::vector<std::shared_ptr<const Part>>;

// The core never reads the arrays again, so the host may take them away to store them.
struct Evidence {
  using Array = std::variant<std::vector<double>, std::vector<float>, std::vector<int>>;
  std::string kind;
  std::map<std::string, Array> arrays = {};
  Parts parts = {};  // of the kind "subsets"
};

struct Claim {
  int node;
  double bound;
  std::shared_ptr<Evidence> evidence;
};

// Branch t splits `node` into node 2t + 1, where the answer is yes, and node 2t + 2.
struct Branch {
  int node;
  Question question;
};

struct Proof {
  bool empty() const { return branches.empty() && claims.empty(); }

  std::vector<Pair> merges;  // equal rows that count as must-links
  std::vector<Branch> branches;
  std::vector<Claim> claims;
};

constexpr int kWholeShare = 1 << 30;  // shares are integers, so that they add up exactly

// A bound for some points, each with a share of its weight.
struct Part {
  // Points come in ascending order, and may repeat.
  void add(int point, int share) {
    if (points.empty() || points.back() != point) {
      points.push_back(point);
      shares.push_back(0);
    }
    shares.back() += share;
  }

  std::vector<int> points;  // ascending
  std::vector<int> shares;  // empty in files of versions 1 and 2, whose parts hold whole rows
  Proof proof;
  double bound;
  double price = 0;  // of leaving out a whole row, where there are outliers
};

}  // namespace mssc
