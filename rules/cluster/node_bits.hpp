#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace preflight::rules {

// Positions in a NodeIndex, 64 to a word. Only the words that hold any are kept: the index has a set for each
// host name, and plain bitsets would make those take memory by the square of the nodes.
class NodeBits {
 public:
  // Neighbouring positions that are neighbours in another index too.
  struct Move {
    std::size_t from = 0;
    std::size_t to = 0;
    std::size_t count = 0;
  };

  NodeBits() = default;
  // From `begin`, and short of `end`.
  NodeBits(std::size_t begin, std::size_t end) { add(begin, end); }

  void add(std::size_t begin, std::size_t end);
  NodeBits& operator|=(const NodeBits& other);
  // These cost by the left side.
  NodeBits operator&(const NodeBits& other) const { return masked(other, 0); }
  NodeBits operator-(const NodeBits& other) const { return masked(other, ~Bits()); }
  bool meets(const NodeBits& other) const { return anyMasked(other, 0); }
  bool isWithin(const NodeBits& other) const { return !anyMasked(other, ~Bits()); }
  // Where these positions are after the moves, which are in order of `from`. One that none covers is dropped.
  NodeBits after(std::span<const Move> moves) const;

  bool empty() const { return words_.empty(); }
  std::size_t count() const;
  // The lowest position from this one on, or else kNone.
  std::size_t next(std::size_t from = 0) const;
  static constexpr std::size_t kNone = ~std::size_t();

 private:
  using Bits = std::uint64_t;
  struct Word {
    std::size_t index = 0;
    Bits bits = 0;
  };

  void insert(const Word& word);
  // The lowest bit stands for `position`.
  void insertAt(std::size_t position, Bits bits);
  // Gives `visit` what each word has in common with the other set, or with `flip` its complement, until it returns
  // true.
  template <typename Visit>
  bool visitMasked(const NodeBits& other, Bits flip, const Visit& visit) const;
  NodeBits masked(const NodeBits& other, Bits flip) const;
  bool anyMasked(const NodeBits& other, Bits flip) const;

  // In order, and none is zero.
  std::vector<Word> words_;
};

}  // namespace preflight::rules
