#include "rules/catalog/chart_model.hpp"

#include "rules/catalog/field_reader.hpp"

namespace preflight::rules {
namespace {

ValueTest readValueTest(const Field& field) {
  using enum ValueTest::Wants;
  const std::string text = field.text();
  if (text == "?") return {"", Unknown};
  if (text.starts_with('!')) return {text.substr(1), Unset};
  for (const auto& [suffix, wants] : {std::pair<std::string_view, ValueTest::Wants>{"=true", True},
                                      {"=false", False},
                                      {"!=null", NotNull},
                                      {"=null", Null}}) {
    if (text.ends_with(suffix)) return {text.substr(0, text.size() - suffix.size()), wants};
  }
  return {text, Set};
}

ChartRow readChartRow(const Field& row) {
  return {row["in"].range(), row["if"].list<ValueTest>(readValueTest)};
}

ChartObject readChartObject(const Field& row) {
  return {readChartRow(row), row["template"].text(), row["apiVersion"].textOrEmpty(), row["kind"].textOrEmpty(),
          row["each"].textOrEmpty()};
}

ChartField readChartField(const Field& row) {
  const std::initializer_list<std::string_view> forms{"", "quoted", "whole", "merged", "block", "joined", "tag"};
  const auto form = static_cast<ChartField::Form>(std::ranges::find(forms, row["form"].choice(forms)) - forms.begin());
  return {readChartRow(row),           row["template"].text(),   row["field"].text(),
          row["entry"].textOrEmpty(),  row["key"].textOrEmpty(), form,
          copyOf(row["value"].view()), row["whenSet"].flag()};
}

ChartRead readChartRead(const Field& row) {
  return {readChartRow(row), row["key"].text(), row["whole"].flag(), row["list"].flag()};
}

ChartDefault readChartDefault(const Field& row) {
  return {readChartRow(row), row["key"].text(), copyOf(row["value"].view())};
}

}  // namespace

ChartModel readChartModel(const Field& chart) {
  chart.allow({"source"});
  ChartModel model{
      chart["releases"].list<Version>(&Field::version), chart["objects"].list<ChartObject>(readChartObject),
      chart["fields"].list<ChartField>(readChartField), chart["refusals"].list<ChartRow>(readChartRow),
      chart["reads"].list<ChartRead>(readChartRead),    chart["defaults"].list<ChartDefault>(readChartDefault),
      chart["unseen"].list<Version>(&Field::version),   chart["ofPlugin"].flag()};
  if (model.releases.empty()) chart["releases"].fail("must not be empty");
  std::ranges::sort(model.releases);
  std::ranges::stable_sort(model.fields, {}, &ChartField::key);
  std::ranges::stable_sort(model.defaults, {}, &ChartDefault::key);
  return model;
}

}  // namespace preflight::rules
