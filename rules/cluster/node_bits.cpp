#include "rules/cluster/node_bits.hpp"

#include <algorithm>
#include <bit>

namespace preflight::rules {
namespace {

constexpr std::size_t kWordBits = 64;

// From 1 to 64 bits.
std::uint64_t lowest(std::size_t count) {
  return ~std::uint64_t() >> (kWordBits - count);
}

}  // namespace

void NodeBits::insert(const Word& word) {
  if (words_.empty() || words_.back().index < word.index) return words_.push_back(word);
  const auto place = std::ranges::lower_bound(words_, word.index, {}, &Word::index);
  if (place->index == word.index) {
    place->bits |= word.bits;
  } else {
    words_.insert(place, word);
  }
}

void NodeBits::insertAt(std::size_t position, Bits bits) {
  const std::size_t offset = position % kWordBits;
  if (const Bits low = bits << offset; low != 0) insert({position / kWordBits, low});
  if (const Bits high = offset > 0 ? bits >> (kWordBits - offset) : 0; high != 0)
    insert({position / kWordBits + 1, high});
}

void NodeBits::add(std::size_t begin, std::size_t end) {
  for (; begin < end; begin += kWordBits) insertAt(begin, lowest(std::min(end - begin, kWordBits)));
}

NodeBits& NodeBits::operator|=(const NodeBits& other) {
  for (const auto& word : other.words_) insert(word);
  return *this;
}

template <typename Visit>
bool NodeBits::visitMasked(const NodeBits& other, Bits flip, const Visit& visit) const {
  if (empty()) return false;
  auto theirs = std::ranges::lower_bound(other.words_, words_.front().index, {}, &Word::index);
  for (const auto& word : words_) {
    while (theirs != other.words_.end() && theirs->index < word.index) ++theirs;
    const Bits mask = theirs != other.words_.end() && theirs->index == word.index ? theirs->bits : 0;
    if (const Bits left = word.bits & (mask ^ flip); left != 0 && visit(Word{word.index, left})) return true;
  }
  return false;
}

NodeBits NodeBits::masked(const NodeBits& other, Bits flip) const {
  NodeBits result;
  visitMasked(other, flip, [&](const Word& word) {
    result.words_.reserve(words_.size());
    result.words_.push_back(word);
    return false;
  });
  return result;
}

bool NodeBits::anyMasked(const NodeBits& other, Bits flip) const {
  return visitMasked(other, flip, [](const Word&) { return true; });
}

NodeBits NodeBits::after(std::span<const Move> moves) const {
  NodeBits moved;
  moved.words_.reserve(words_.size());
  for (const auto& word : words_) {
    const std::size_t first = word.index * kWordBits;
    auto move = std::ranges::upper_bound(moves, first, {}, [](const Move& some) { return some.from + some.count; });
    for (; move != moves.end() && move->from < first + kWordBits; ++move) {
      const std::size_t begin = std::max(move->from, first);
      const std::size_t end = std::min(move->from + move->count, first + kWordBits);
      moved.insertAt(move->to + begin - move->from, (word.bits >> (begin - first)) & lowest(end - begin));
    }
  }
  return moved;
}

std::size_t NodeBits::count() const {
  std::size_t total = 0;
  for (const auto& word : words_) total += static_cast<std::size_t>(std::popcount(word.bits));
  return total;
}

std::size_t NodeBits::next(std::size_t from) const {
  for (auto word = std::ranges::lower_bound(words_, from / kWordBits, {}, &Word::index); word != words_.end(); ++word) {
    const Bits left = word->index == from / kWordBits ? word->bits & (~Bits() << (from % kWordBits)) : word->bits;
    if (left != 0) return word->index * kWordBits + static_cast<std::size_t>(std::countr_zero(left));
  }
  return kNone;
}

}  // namespace preflight::rules
