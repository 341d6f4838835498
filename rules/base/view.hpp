#pragma once

#include <cstdint>
#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>
#include <string_view>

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

  bool present() const { return node_ != nullptr && !node_->is_null(); }
  bool isObject() const { return node_ != nullptr && node_->is_object(); }
  bool isArray() const { return node_ != nullptr && node_->is_array(); }
  bool isString() const { return node_ != nullptr && node_->is_string(); }

  std::string_view str() const;
  // Any scalar as text, the way a chart's `quote` renders it.
  std::string text() const;
  // A wrongly typed switch reads as off, so that nothing is judged on a guess.
  bool flag(bool whenAbsent = false) const;
  std::optional<std::int64_t> integer() const;
  std::span<const Json> items() const;
  const Json::object_t& entries() const;
  const Json& json() const;

  // The last item of a list whose `name` is this one, which is how Kubernetes resolves repeated variables.
  View named(std::string_view name) const;
  // Whether a list holds this string.
  bool lists(std::string_view text) const;

 private:
  const Json* node_ = nullptr;
};

// Serialises without ever throwing on bad UTF-8.
std::string dump(const Json& json, int indent = -1);
// Builds {"a": {"b": value}} from "a.b".
Json nested(std::string_view dottedPath, Json value);

}  // namespace preflight
