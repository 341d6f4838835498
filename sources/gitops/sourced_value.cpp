#include "sources/gitops/sourced_value.hpp"

#include "rules/base/path.hpp"

namespace preflight::gitops {
namespace {

void descend(SourcedValue::Writer& writer, View value, const manifest::PositionTree* place, std::string_view key) {
  writer.value = value;
  writer.place = place;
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
  const auto all = value_.items();
  SourcedValue chosen(index < all.size() ? all[index] : View(), writers_);
  for (auto& writer : chosen.writers_) {
    // A patch may have moved it.
    const auto own = writer.value.items();
    auto place = index;
    if (writers_.size() > 1 && (index >= own.size() || own[index] != chosen.value_) && has(own, chosen.value_))
      place = static_cast<std::size_t>(std::ranges::find(own, chosen.value_) - own.begin());
    const bool found = writer.place != nullptr && place < own.size() && place < writer.place->parts.size();
    descend(writer, found ? own[place] : View(), found ? &writer.place->parts[place] : nullptr, "");
  }
  return chosen;
}

std::vector<SourcedValue> SourcedValue::items() const {
  std::vector<SourcedValue> all(value_.items().size());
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

}  // namespace preflight::gitops
