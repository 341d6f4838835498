#include "rules/diagnosis/line_filter.hpp"

#include "rules/diagnosis/reading.hpp"

namespace preflight::rules {
namespace {

constexpr std::size_t kHashed = 3;
constexpr std::size_t kBuckets = 1U << 14U;
// Causes look at the line too, and its next occurrences may differ.
constexpr int kLinesPerFailure = 3;

std::size_t bucketOf(std::string_view text) {
  const auto byte = [&](std::size_t index) { return std::size_t{static_cast<unsigned char>(text[index])}; };
  return (byte(0) * 961 + byte(1) * 31 + byte(2)) % kBuckets;
}

}  // namespace

LineFilter::LineFilter(const FailureModel& model) : pieces_(kBuckets) {
  for (const auto& row : model.failures) {
    add(row.text.front(), Role::Failure, &row);
    add(row.clearedBy, Role::Clearing, &row);
    for (const auto& cause : row.causes) add(cause.wordsInLog, Role::Circumstance);
  }
  for (const auto& fact : model.textSigns) add(fact.text, Role::Circumstance);
  for (const auto& words : model.errorWords) add(words, Role::ErrorWord);
  add(model.symptoms, Role::ErrorWord);
  add(model.successes, Role::ErrorWord);
}

void LineFilter::add(const AnyOf& any, Role role, const KnownFailure* row) {
  for (const auto& text : any.pieces) {
    if (text.size() >= kHashed) pieces_[bucketOf(text)].push_back({text, role, row});
  }
}

LineFilter::Worth LineFilter::weigh(Piece& piece, std::string_view lower) {
  switch (piece.role) {
    case Role::Failure:
      return showsFailure(lower, *piece.row) && ++kept_[piece.row] <= kLinesPerFailure ? Worth::Much : Worth::None;
    case Role::Clearing:
      // The failure may come back after it.
      return std::exchange(kept_[piece.row], 0) > 0 || !std::exchange(piece.seen, true) ? Worth::Much : Worth::None;
    case Role::Circumstance:
      return std::exchange(piece.seen, true) ? Worth::None : Worth::Much;
    case Role::ErrorWord:
      break;
  }
  return Worth::Some;
}

// Lines that differ only in their numbers are of one kind.
bool LineFilter::isNewKind(std::string lower) {
  constexpr std::size_t mostKinds = 100000;
  std::erase_if(lower, [](char c) { return c >= '0' && c <= '9'; });
  return kinds_.size() < mostKinds && kinds_.insert(std::hash<std::string>()(lower)).second;
}

LineFilter::Worth LineFilter::worthOf(std::string_view line) {
  std::string lower = lowercase(replaceAll(withoutEscapes(line), "\\\"", "\""));
  Worth worth = Worth::None;
  for (std::string_view rest = lower; rest.size() >= kHashed; rest.remove_prefix(1)) {
    for (auto& piece : pieces_[bucketOf(rest)]) {
      if (rest.starts_with(piece.text)) worth = std::max(worth, weigh(piece, lower));
    }
  }
  return worth != Worth::Some || isNewKind(std::move(lower)) ? worth : Worth::None;
}

}  // namespace preflight::rules
