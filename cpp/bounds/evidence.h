#pragma once

#include <map>
#include <string>
#include <variant>
#include <vector>

namespace mssc {

// Why a node's bound holds. docs/certificates.md defines each kind and its arrays.
struct Evidence {
  using Array = std::variant<std::vector<double>, std::vector<float>, std::vector<int>>;
  std::string kind;
  std::map<std::string, Array> arrays = {};
};

}  // namespace mssc
