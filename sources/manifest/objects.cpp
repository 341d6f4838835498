#include "sources/manifest/objects.hpp"

#include "io/system/error.hpp"

namespace preflight::manifest {
namespace {

constexpr std::string_view kListSuffix = "List";

class ObjectReader {
 public:
  ObjectReader(const Source& source, const ObjectVisitor& visitor) : source_(source), visitor_(visitor) {}

  void onItem(Tree item, View list) {
    // The API server leaves the kind out of a list's items, and a sorted file names the list's own after them.
    if (!View(item.value)["kind"].present() && !list["kind"].present()) {
      waiting_.emplace_back(items_++, std::move(item));
    } else {
      visitItem(std::move(item), list, "", items_++);
    }
  }

  void onDocument(Tree document) {
    for (auto& [index, item] : std::exchange(waiting_, {})) visitItem(std::move(item), document.value, "", index);
    visit(std::move(document), "");
    items_ = 0;
    ++document_;
  }

 private:
  static std::string_view itemKindOf(View list) {
    const auto kind = list["kind"].str();
    return kind.ends_with(kListSuffix) ? kind.substr(0, kind.size() - kListSuffix.size()) : "";
  }

  void visitItem(Tree item, View list, const std::string& listPointer, std::size_t index) {
    const bool hasKind = View(item.value)["kind"].present();
    // Something else that happens to have `items`.
    if (!hasKind && !list["kind"].str().ends_with(kListSuffix)) return;
    if (!hasKind && item.value.is_object() && !itemKindOf(list).empty()) {
      item.value["kind"] = itemKindOf(list);
      item.value["apiVersion"] = copyOf(list["apiVersion"]);
    }
    visit(std::move(item), fmt::format("{}/items/{}", listPointer, index));
  }

  void visit(Tree tree, std::string pointer) {
    if (tree.value.is_null()) return;
    const View view = tree.value;
    if (!view["kind"].str().ends_with(kListSuffix) || view["spec"].present()) {
      visitor_.onObject({std::move(tree), &source_, document_, std::move(pointer)});
      return;
    }
    if (visitor_.onList) visitor_.onList(view["apiVersion"].str(), itemKindOf(view));
    const PositionTree& places = tree.place.nearest("items");
    const std::size_t count = view["items"].items().size();
    for (std::size_t index = 0; index < count; ++index) {
      visitItem({std::move(tree.value["items"][index]), places.item(index) != nullptr ? *places.item(index) : places},
                view, pointer, index);
    }
  }

  const Source& source_;
  const ObjectVisitor& visitor_;
  std::vector<std::pair<std::size_t, Tree>> waiting_;
  std::size_t items_ = 0;
  std::size_t document_ = 0;
};

}  // namespace

void readObjects(const Source& source, const ObjectVisitor& visitor) {
  ObjectReader reader(source, visitor);
  readDocuments(source, {.onDocument = [&](Tree document, const Span&) { reader.onDocument(std::move(document)); },
                         .onItem = [&](Tree item, View list) { reader.onItem(std::move(item), list); },
                         .onWarning = visitor.onWarning});
}

}  // namespace preflight::manifest
