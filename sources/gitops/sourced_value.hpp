#pragma once

#include <memory>
#include <set>

#include "io/system/error.hpp"
#include "rules/base/text.hpp"
#include "rules/engine/skipped.hpp"
#include "sources/manifest/objects.hpp"

namespace preflight::gitops {

// What the template code of a text leaves open, by line.
struct TemplateLines {
  // First and last lines of what may or may not be there.
  std::vector<std::pair<std::size_t, std::size_t>> conditional;
  // Keys under which code may add anything. 0 is the top of the text.
  std::set<std::size_t> open;
};

struct File {
  manifest::Source source;
  // Absolute, and without links.
  std::string path;
  // Those that matter to the operator. The rest is read again if something refers to the file.
  std::vector<manifest::Object> objects;
  // Null unless it parses only with its template code masked.
  std::shared_ptr<const TemplateLines> templated;
  // Why it cannot be read as it stands.
  std::optional<UserError> fault;
  // On the command line, and not found in a folder or through another file.
  bool named = false;
  // Any line may hold a secret, as in the output of Terraform, so none is quoted.
  bool holdsSecrets = false;

  std::string folder() const { return path.substr(0, path.rfind('/')); }
  std::string_view baseName() const { return std::string_view(path).substr(path.rfind('/') + 1); }
};

// A place in a file, if there is one.
struct SourceLocation {
  const File* file = nullptr;
  manifest::Position position;
  // In a Secret, so neither the line nor the value may be shown.
  bool secret = false;

  std::size_t line() const { return std::max<std::size_t>(position.line, 1); }
  // "apps/gpu.yaml:12".
  std::string describe() const;
  // " at apps/gpu.yaml:12", or nothing.
  std::string at() const { return file != nullptr ? " at " + describe() : ""; }
};

// How far a literal block is indented beyond its text; nothing for any other style of string.
std::optional<std::size_t> blockIndent(const SourceLocation& location, std::string_view text);
// Where a path, or else a syntax error, stands in the YAML text that is written at this place.
SourceLocation locationInText(SourceLocation location, std::string_view text, std::string_view path);

using Gap = rules::Skipped::Gap;

// The record of something that stands here and was not judged.
rules::Skipped skippedAt(const SourceLocation& location, Gap gap, std::string reason, std::string fix = "");
// The same for a fault, at its own place if it has one.
rules::Skipped skippedFor(const UserError& fault, Gap gap, const SourceLocation& otherwise = {});

// One key or list item on the way from a document's top to a value.
struct Step {
  // Empty for an item.
  std::string key;
  // Zero where the key is absent.
  manifest::Position position;
  // Its value is YAML within a string.
  bool block = false;
};

// A value, and where the user wrote it. One that kustomize or a generator has put together has several writers.
class SourcedValue {
 public:
  struct Writer {
    SourceLocation location;
    View value;
    // Null where it lacks this value. `location` is then that of the nearest parent.
    const manifest::PositionTree* place = nullptr;
    std::vector<Step> trail;
    std::shared_ptr<const TemplateLines> templated;
    // It names its keys in a path, as --set and JSON patches do, so no YAML can be pasted there.
    bool byPath = false;
  };

  SourcedValue() = default;
  // The writers in order of precedence, the winner first.
  explicit SourcedValue(View value, std::vector<Writer> writers = {}) : value_(value), writers_(std::move(writers)) {}
  SourcedValue(const File& file, const manifest::Tree& tree);

  View view() const { return value_; }
  bool present() const { return value_.present(); }
  std::string_view str() const { return value_.str(); }
  SourcedValue operator[](std::string_view key) const;
  // Follows a finding's path, such as "spec.toolkit.env[1].value", as far as it goes.
  SourcedValue at(std::string_view path) const;
  SourcedValue item(std::size_t index) const;
  std::vector<SourcedValue> items() const;

  const std::vector<Writer>& writers() const { return writers_; }
  // The index of the writer that this very value comes from.
  std::size_t winner() const;
  const Writer& writer() const;
  SourceLocation location() const { return writer().location; }
  const File* file() const { return location().file; }
  // The same value, marked as the content of a Secret.
  SourcedValue asSecret() const;

  // Whether template code decides if it is there, and whether such code may add to it.
  bool conditional() const;
  bool open() const;

 private:
  View value_;
  std::vector<Writer> writers_;
};

}  // namespace preflight::gitops
