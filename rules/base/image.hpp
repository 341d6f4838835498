#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "rules/base/text.hpp"

namespace preflight {

// A container image reference, split but not judged.
struct ImageReference {
  std::string host;
  std::string path;
  std::string tag;
  std::string digest;

  static ImageReference parse(std::string_view text);
  std::string repository() const { return fmt::format("{}/{}", host, path); }
  // Whether every part keeps to the OCI grammar, and so is safe in a URL.
  bool valid() const;
};

bool isImageTag(std::string_view text);

// What a registry said about one reference.
struct ImageAnswer {
  enum class State { Present, Missing, Unknown };
  State state = State::Unknown;
  // Those of the image index; empty when the registry did not list any.
  Strings architectures;
  // Why the state is unknown.
  std::string reason;
};

// Gives nothing for a reference whose registry may not be asked.
using ImageAnswers = std::function<std::optional<ImageAnswer>(const std::string& reference)>;

}  // namespace preflight
