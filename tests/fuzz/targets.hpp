#pragma once

#include <array>
#include <string_view>

namespace preflight::tests {

// A target takes any bytes. It crashes, or throws, only where the product has a fault.
struct FuzzTarget {
  std::string_view name;
  void (*run)(std::string_view input);
};

// In repository.cpp.
void fuzzRepository(std::string_view input);

const std::array<FuzzTarget, 7>& fuzzTargets();

}  // namespace preflight::tests
