#include "sources/gitops/sourced_value.hpp"

#include "rules/base/path.hpp"
#include "rules/base/secrets.hpp"
#include "sources/manifest/yaml.hpp"

namespace preflight::gitops {
namespace {

void descend(SourcedValue::Writer& writer, View value, const manifest::PositionTree* place, std::string_view key) {
  writer.value = value;
  writer.place = place;
  writer.location.secret = writer.location.secret || (key.empty() && isSecretObject(value));
  writer.trail.push_back({std::string(key), place != nullptr ? place->position : manifest::Position()});
  if (place != nullptr) writer.location.position = place->position;
}

std::ptrdiff_t depthOf(const SourcedValue::Writer& writer) {
  return std::ranges::count_if(writer.trail, [](const Step& step) { return step.position.line > 0; });
}

}  // namespace

std::string SourceLocation::describe() const {
  return file != nullptr ? fmt::format("{}:{}", file->source.name, line()) : "";
}

rules::Skipped skippedAt(const SourceLocation& location, Gap gap, std::string reason, std::string fix) {
  if (location.file == nullptr) return {"", std::move(reason), gap, "", 0, std::move(fix)};
  return {"", std::move(reason), gap, location.file->source.name, location.line(), std::move(fix)};
}

rules::Skipped skippedFor(const UserError& fault, Gap gap, const SourceLocation& otherwise) {
  std::string fix = gap == Gap::UnreadInstall ? "correct that, or leave the install's folder out with --exclude" : "";
  if (fault.file().empty()) return skippedAt(otherwise, gap, fault.cause(), std::move(fix));
  return {"", fault.cause(), gap, fault.file(), fault.line(), std::move(fix)};
}

SourcedValue::SourcedValue(const File& file, const manifest::Tree& tree)
    : value_(tree.value),
      writers_{{.location = {&file, tree.place.position, value_["kind"].str() == "Secret"},
                .value = value_,
                .place = &tree.place,
                .templated = file.templated}} {}

SourcedValue SourcedValue::operator[](std::string_view key) const {
  SourcedValue member(value_[key], writers_);
  for (auto& writer : member.writers_)
    descend(writer, writer.value[key], writer.place != nullptr ? writer.place->member(key) : nullptr, key);
  return member;
}

SourcedValue SourcedValue::item(std::size_t index) const {
  SourcedValue chosen(value_.item(index), writers_);
  for (auto& writer : chosen.writers_) {
    const View own = writer.value;
    std::size_t place = index;
    // A patch may have moved it.
    for (std::size_t other = 0; writers_.size() > 1 && own.item(place) != chosen.value_ && other < own.itemCount();
         ++other) {
      if (own.item(other) == chosen.value_) place = other;
    }
    const bool found = writer.place != nullptr && place < own.itemCount() && place < writer.place->parts.size();
    descend(writer, found ? own.item(place) : View(), found ? &writer.place->parts[place] : nullptr, "");
  }
  return chosen;
}

std::vector<SourcedValue> SourcedValue::items() const {
  std::vector<SourcedValue> all(value_.itemCount());
  for (std::size_t index = 0; index < all.size(); ++index) all[index] = item(index);
  return all;
}

SourcedValue SourcedValue::at(std::string_view path) const {
  if (path.empty()) return *this;
  const PathStep step =
      takeStep(path, value_.entries(), [](const View::Member& member) -> const std::string& { return member.first; });
  return (step.index ? item(*step.index) : (*this)[step.key]).at(path);
}

std::size_t SourcedValue::winner() const {
  if (writers_.size() < 2) return 0;
  const auto rank = [&](const Writer& writer) {
    const bool there = writer.place != nullptr;
    return std::tuple(there && writer.value == value_, there, there ? 0 : depthOf(writer));
  };
  return static_cast<std::size_t>(std::ranges::max_element(writers_, {}, rank) - writers_.begin());
}

const SourcedValue::Writer& SourcedValue::writer() const {
  static const Writer nobody;
  return writers_.empty() ? nobody : writers_[winner()];
}

SourcedValue SourcedValue::asSecret() const {
  SourcedValue marked = *this;
  for (auto& writer : marked.writers_) writer.location.secret = true;
  return marked;
}

bool SourcedValue::conditional() const {
  const Writer& own = writer();
  const std::size_t line = own.location.position.line;
  return own.templated && own.place != nullptr && std::ranges::any_of(own.templated->conditional, [&](auto lines) {
           return lines.first <= line && line <= lines.second;
         });
}

bool SourcedValue::open() const {
  return std::ranges::any_of(writers_, [](const Writer& own) {
    // A list item starts on the line of its first key.
    const bool atTop = own.trail.empty();
    return own.templated && (atTop || !own.trail.back().key.empty() || own.place == nullptr) &&
           own.templated->open.contains(atTop ? 0 : own.location.position.line);
  });
}

std::optional<std::size_t> blockIndent(const SourceLocation& location, std::string_view text) {
  if (location.file == nullptr || location.position.line == 0) return std::nullopt;
  auto header = location.file->source.line(location.position.line);
  header = header.substr(0, header.find(" #"));
  const auto bar = header.rfind('|');
  if (bar == std::string_view::npos || header.find_first_not_of("+-123456789 ", bar + 1) != std::string_view::npos)
    return std::nullopt;
  const auto first = std::min(text.find_first_not_of(" \r\n"), text.size());
  const auto skipped = static_cast<std::size_t>(std::ranges::count(text.substr(0, first), '\n'));
  const auto inFile = location.file->source.line(location.position.line + 1 + skipped).find_first_not_of(' ');
  const auto inText = first - (text.rfind('\n', first) + 1);
  return inFile != std::string_view::npos && inFile >= inText ? inFile - inText : 0;
}

SourceLocation locationInText(SourceLocation location, std::string_view text, std::string_view path) {
  // A generator's value is a whole file, and starts on no line.
  const auto indent = location.position.line == 0 ? std::optional<std::size_t>(0) : blockIndent(location, text);
  if (location.file == nullptr || !indent) return location;
  manifest::Position within;
  try {
    const manifest::Tree tree = manifest::parseYaml(text);
    within = SourcedValue(*location.file, tree).at(path).location().position;
  } catch (const manifest::SyntaxError& error) {
    within = {error.line(), 1};
  }
  location.position = {location.position.line + within.line, *indent + within.column};
  return location;
}

}  // namespace preflight::gitops
