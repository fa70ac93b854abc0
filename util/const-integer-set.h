#pragma once

#include <algorithm>
#include <cassert>
#include <limits>
#include <set>
#include <type_traits>
#include <vector>

#include "util/stl-utils.h"

namespace kaldi {

/// A set of integers that is built once, and then queried often. Include
/// `util/const-integer-set.h`.
template <class Int>
class ConstIntegerSet {
  static_assert(std::is_integral_v<Int>);

 public:
  /// It visits the members in ascending order.
  using iterator = typename std::vector<Int>::const_iterator;

  ConstIntegerSet() = default;
  explicit ConstIntegerSet(const std::vector<Int>& members) { Init(members); }
  explicit ConstIntegerSet(const std::set<Int>& members) { Init(members); }

  /// Replaces the members. They may come in any order, and may repeat.
  void Init(const std::vector<Int>& members) {
    members_ = members;
    SortAndUniq(&members_);
    MarkMembers();
  }
  void Init(const std::set<Int>& members) {
    CopySetToVector(members, &members_);
    MarkMembers();
  }

  /// 1 if `value` is a member, and otherwise 0. It takes constant time if the members are close
  /// together, and is otherwise a binary search.
  int count(Int value) const {
    if (is_member_.empty()) return std::binary_search(begin(), end(), value) ? 1 : 0;
    const uint64 offset = OffsetOf(value);
    return offset < is_member_.size() && is_member_[offset] ? 1 : 0;
  }

  /// As in the standard containers.
  iterator begin() const { return members_.begin(); }
  iterator end() const { return members_.end(); }
  size_t size() const { return members_.size(); }
  bool empty() const { return members_.empty(); }

  /// Writes or reads the members, as a vector of integers.
  void Write(std::ostream& os, bool binary) const { WriteIntegerVector(os, binary, members_); }
  void Read(std::istream& is, bool binary) {
    std::vector<Int> members;
    ReadIntegerVector(is, binary, &members);
    Init(members);
  }

 private:
  /// It wraps around, so a value below the least member is past the greatest.
  uint64 OffsetOf(Int value) const {
    return static_cast<uint64>(value) - static_cast<uint64>(members_.front());
  }

  void MarkMembers() {
    constexpr uint64 kMostBitsPerMember = 64;
    is_member_.clear();
    if (empty() || OffsetOf(members_.back()) >= kMostBitsPerMember * size()) return;
    is_member_.resize(OffsetOf(members_.back()) + 1);
    for (const Int member : members_) is_member_[OffsetOf(member)] = true;
  }

  std::vector<Int> members_;
  std::vector<bool> is_member_;  ///< By offset. It is empty if the members are far apart.
};

}  // namespace kaldi
