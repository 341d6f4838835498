#pragma once

#include <boost/test/unit_test.hpp>
#include <functional>
#include <source_location>

#include "rules/base/text.hpp"
#include "tests/support/presets.hpp"

// Boost.Test's assertions as functions. Each expansion of its macros costs the compiler and the linter dearly.
namespace preflight::tests {

using Where = std::source_location;

void expect(bool holds, std::string_view what, Where where = Where::current());
void expectEqual(const Json& actual, const Json& expected, std::string_view what = "", Where where = Where::current());
void expectContains(std::string_view text, std::string_view part, Where where = Where::current());

// The text of the exception that the action throws; empty if it throws none.
std::string errorOf(const std::function<void()>& action);

}  // namespace preflight::tests
