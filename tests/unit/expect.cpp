#include "tests/unit/expect.hpp"

namespace preflight::tests {

void expect(bool holds, std::string_view what, Where where) {
  BOOST_CHECK_MESSAGE(holds, where.file_name() << ':' << where.line() << ": " << what);
}

void expectEqual(const Json& actual, const Json& expected, std::string_view what, Where where) {
  const bool equal = actual == expected;
  expect(equal, equal ? what : fmt::format("{} gives {}, not {}", what, dump(actual), dump(expected)), where);
}

void expectContains(std::string_view text, std::string_view part, Where where) {
  expect(contains(text, part), fmt::format("\"{}\" should contain \"{}\"", text, part), where);
}

std::string errorOf(const std::function<void()>& action) {
  try {
    action();
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace preflight::tests
