#pragma once

#include <cstdint>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace preflight {

using Json = nlohmann::json;

// A read-only window on JSON that tolerates anything: an absent, null or wrongly typed value reads as empty.
// The mutating call arrives before schema validation, so rules never touch Json directly.
class View {
 public:
  View() = default;
  View(const Json& json) : node_(&json) {}

  View operator[](std::string_view key) const;
  // Follows "a.b.c". Keys that contain a dot need operator[].
  View at(std::string_view dottedPath) const;

  bool present() const;
  bool isObject() const;
  bool isArray() const;
  bool isString() const;
  bool isBoolean() const;
  bool isNumber() const;
  // "string", "object" and so on.
  std::string_view typeName() const;
  // Absent, or a list or map with nothing in it.
  bool empty() const;
  // By content.
  bool operator==(View other) const;

  std::string_view str() const;
  // Any scalar as text, the way a chart's `quote` renders it.
  std::string text() const;
  // A wrongly typed switch reads as off, so that nothing is judged on a guess.
  bool flag(bool whenAbsent = false) const;
  std::optional<std::int64_t> integer() const;
  std::vector<View> items() const;
  // Of a list. Neither copies it.
  std::size_t itemCount() const;
  View item(std::size_t index) const;
  // In order of key.
  using Member = std::pair<const std::string&, View>;
  std::vector<Member> entries() const;

  // The last item of a list whose `name` is this one, which is how Kubernetes resolves repeated variables.
  View named(std::string_view name) const;
  // Whether a list holds this string.
  bool lists(std::string_view text) const;

 private:
  friend Json copyOf(View view);
  friend std::string dump(View view, int indent);
  const Json& json() const;

  const Json* node_ = nullptr;
};

// Serialises without ever throwing on bad UTF-8.
std::string dump(View view, int indent = -1);

}  // namespace preflight
