#include "rules/chart/render.hpp"
#include "rules/base/image.hpp"

namespace preflight::rules {
namespace {

using Form = ChartField::Form;

// As Go's templates print it.
std::string printed(View value) {
  if (!value.isArray() && !value.isObject()) return value.text();
  Strings parts;
  for (const View item : value.items()) parts.push_back(printed(item));
  for (const auto& [key, member] : value.entries()) parts.push_back(fmt::format("{}:{}", key, printed(member)));
  return fmt::format("{}[{}]", value.isObject() ? "map" : "", join(parts, " "));
}

// Helm drops a null only where the chart has a default to drop.
void coalesce(Json& defaults, View given) {
  for (const auto& [key, value] : given.entries()) {
    if (value.isObject() && View(defaults)[key].isObject()) {
      coalesce(defaults[key], value);
    } else if (value.present() || defaults.erase(key) == 0) {
      defaults[key] = copyOf(value);
    }
  }
}

// Follows a field, and adds each item of a list that it names if that is not there yet.
Json& slotOf(Json& holder, std::string_view field) {
  const auto open = field.find('[');
  if (open == std::string_view::npos) return slotAt(holder, field);
  const auto close = field.find(']');
  const auto name = field.substr(open + 1, close - open - 1);
  Json& list = slotAt(holder, field.substr(0, open));
  const auto item = std::find_if(list.begin(), list.end(), [&](View some) { return some["name"].str() == name; });
  return slotOf(item != list.end() ? *item : list.emplace_back(Json{{"name", name}}), field.substr(close + 2));
}

class Renderer {
 public:
  Renderer(const Chart& chart, View given, std::string_view ns, const YamlParser& parseYaml)
      : chart_(chart), values_(chart.defaults()), ns_(ns), parseYaml_(parseYaml) {
    coalesce(values_, given);
  }

  Rendering run() {
    for (const auto& row : chart_.model().refusals) {
      if (applies(row)) result_.refusals.push_back({.key = row.tests.back().key, .tests = row.tests});
    }
    for (const auto& row : chart_.model().reads) {
      const View value = applies(row) ? read(row.key) : View();
      if (row.list && !value.text().empty()) refuse(Refusal::Cause::NotList, row.key);
    }
    for (const auto& row : chart_.model().objects) {
      if (applies(row)) row.each.empty() ? make(row) : copyEach(row.each);
    }
    return result_.refusals.empty() ? std::move(result_) : Rendering{.refusals = std::move(result_.refusals)};
  }

 private:
  void refuse(Refusal::Cause cause, std::string_view key) {
    if (std::ranges::find(result_.refusals, key, &Refusal::key) == result_.refusals.end())
      result_.refusals.push_back({cause, std::string(key)});
  }

  View read(std::string_view key) {
    if (const View value = View(values_).at(key); value.present()) return value;
    for (auto dot = key.find('.'); dot != std::string_view::npos; dot = key.find('.', dot + 1)) {
      if (View(values_).at(key.substr(0, dot)).isObject()) continue;
      refuse(Refusal::Cause::NotSection, key.substr(0, dot));
      break;
    }
    return {};
  }

  bool applies(const ChartRow& row) {
    return chart_.covers(row) && std::ranges::all_of(row.tests, [&](const ValueTest& test) {
             const View value = read(test.key);
             const bool compared = test.wants == ValueTest::Wants::True || test.wants == ValueTest::Wants::False;
             if (compared && value.present() && !value.isBoolean()) refuse(Refusal::Cause::NotSwitch, test.key);
             return holds(test, value);
           });
  }

  Json constant(const Json& value) const {
    if (!value.is_string()) return value;
    const auto text =
        replaceAll(replaceAll(View(value).text(), "{version}", "v" + chart_.version().str()), "{namespace}", ns_);
    return text.empty() ? Json() : Json(text);
  }

  void write(const ChartField& row, Json& object) {
    const View given = row.key.empty() ? View() : read(row.key);
    if (row.whenSet && !isSet(given)) return;
    const bool standsIn = row.key.empty() || (!row.value.is_null() && !isSet(given));
    const auto value = standsIn ? constant(row.value) : fieldValue(row, given, parseYaml_);
    if (!value) return refuse(row.form == Form::Block ? Refusal::Cause::NotText : Refusal::Cause::NotYaml, row.key);
    Json& slot = row.entry.empty() ? slotOf(object, row.field) : slotOf(object, row.field)[row.entry];
    if (row.form == Form::Merged && slot.is_object()) {
      slot.update(*value);
    } else if (row.form == Form::Tag) {
      slot = fmt::format("{}:{}", ImageReference::parse(View(slot).str()).repository(), View(*value).str());
    } else if (!value->is_null()) {
      slot = *value;
    }
  }

  // Constants sort first, so the user's labels override the chart's.
  void make(const ChartObject& made) {
    Json object = {{"apiVersion", made.apiVersion}, {"kind", made.kind}};
    for (const auto& row : chart_.model().fields) {
      if (row.source == made.source && applies(row)) write(row, object);
    }
    result_.objects.push_back(std::move(object));
    result_.origins.emplace_back();
  }

  void copyEach(const std::string& key) {
    std::size_t index = 0;
    for (const View item : read(key).items()) {
      const auto origin = fmt::format("{}[{}]", key, index++);
      const std::string text = replaceAll(item.isString() ? item.text() : dump(item), "{{ .Release.Namespace }}", ns_);
      try {
        if (contains(text, "{{") || contains(text, "\n---")) {
          result_.unrendered.push_back(origin);
        } else if (Json object = parseYaml_(text); object.is_object()) {
          result_.objects.push_back(std::move(object));
          result_.origins.push_back(origin);
        }
      } catch (const std::runtime_error&) {
        refuse(Refusal::Cause::NotYaml, origin);
      }
    }
  }

  const Chart& chart_;
  Json values_;
  std::string_view ns_;
  const YamlParser& parseYaml_;
  Rendering result_;
};

}  // namespace

std::optional<Json> fieldValue(const ChartField& row, View value, const YamlParser& parseYaml) {
  switch (row.form) {
    case Form::Whole:
      return copyOf(value);
    case Form::Merged:
      return value.isObject() ? std::optional(copyOf(value)) : std::nullopt;
    case Form::Joined: {
      Strings items;
      for (const View item : value.items()) items.push_back(printed(item));
      return Json(join(items, ","));
    }
    case Form::Tag:
    case Form::Quoted:
      return value.present() ? Json(printed(value)) : Json();
    case Form::Block: {
      const auto text = value.str();
      if (!value.isString()) return std::nullopt;
      return Json(std::string(text.substr(0, text.find_last_not_of('\n') + 1)) + "\n");
    }
    case Form::Bare:
      break;
  }
  if (!value.present() || value.isBoolean() || value.isNumber()) return copyOf(value);
  // Names and paths stay text, and nearly all values are those.
  const auto text = value.str();
  const auto isPlain = [](char c) { return isAlphanumeric(c) || contains("/._-", {&c, 1}); };
  if (text.size() > 5 && (text[0] == '/' || std::isalpha(static_cast<unsigned char>(text[0])) != 0) &&
      std::ranges::all_of(text, isPlain))
    return Json(text);
  try {
    const Json line = parseYaml("value: " + printed(value));
    return copyOf(View(line)["value"]);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

Rendering render(const Chart& chart, View values, std::string_view ns, const YamlParser& parseYaml) {
  return Renderer(chart, values, ns, parseYaml).run();
}

}  // namespace preflight::rules
