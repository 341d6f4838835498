#include "rules/base/text.hpp"
#include "sources/manifest/json_reader.hpp"

namespace preflight::manifest {

Shape& Shape::descend(std::string_view path, bool exclusively) {
  Shape* shape = this;
  for (const auto key : split(path, ' ')) {
    shape->dropsOthers_ = shape->dropsOthers_ || exclusively;
    const auto found = std::ranges::find(shape->members_, key, &Shape::key_);
    shape = found != shape->members_.end() ? &*found : &shape->members_.emplace_back();
    shape->key_ = key;
  }
  return *shape;
}

Shape& Shape::drop(std::string_view path) {
  descend(path, false).dropped_ = true;
  return *this;
}

Shape& Shape::keepOnly(std::string_view path, std::initializer_list<std::string_view> members) {
  for (const auto member : members) descend(path, false).descend(member, true);
  return *this;
}

std::pair<bool, const Shape*> Shape::member(std::string_view key) const {
  const auto found = std::ranges::find(members_, key, &Shape::key_);
  if (found == members_.end()) return {!dropsOthers_, nullptr};
  return {!found->dropped_, &*found};
}

}  // namespace preflight::manifest
