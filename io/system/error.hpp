#pragma once

#include <stdexcept>
#include <string_view>

#include "rules/base/text.hpp"

namespace preflight {

// Something that the user must put right before the command can run: exit status 2.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  UserError(std::string_view file, std::size_t line, std::string_view cause)
      : std::runtime_error(fmt::format("{}:{}: {}", file, line, cause)), line_(line), cause_(cause) {}

  // Of a fault in a file.
  std::size_t line() const { return line_; }
  const std::string& cause() const { return cause_; }

 private:
  std::size_t line_ = 0;
  std::string cause_;
};

}  // namespace preflight
