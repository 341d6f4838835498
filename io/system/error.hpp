#pragma once

#include <stdexcept>

#include <fmt/format.h>

#include "rules/base/text.hpp"

namespace preflight {

// Something that the user must put right before the command can run: exit status 2.
class UserError : public std::runtime_error {
 public:
  explicit UserError(const std::string& cause) : std::runtime_error(cause), cause_(cause) {}
  // The line is 0 for a fault of the whole file.
  UserError(std::string_view file, std::size_t line, std::string_view cause)
      : std::runtime_error(fmt::format("{}{}: {}", file, line > 0 ? fmt::format(":{}", line) : "", cause)),
        file_(file),
        line_(line),
        cause_(cause) {}

  // Empty unless it is a fault in a file.
  const std::string& file() const { return file_; }
  std::size_t line() const { return line_; }
  const std::string& cause() const { return cause_; }

 private:
  std::string file_;
  std::size_t line_ = 0;
  std::string cause_;
};

// The input may be sound, but is more than we can read or judge.
class LimitError : public UserError {
 public:
  using UserError::UserError;
};

// The input names a file that is not there.
class MissingFileError : public UserError {
 public:
  explicit MissingFileError(const UserError& error) : UserError(error) {}
};

}  // namespace preflight
