// Kaldi's helpers for the standard containers.
#pragma once

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <type_traits>
#include <unordered_map>
#include <unordered_set>
#include <utility>
#include <vector>

#include "base/kaldi-common.h"

// Kaldi programs use these without the namespace.
using std::unordered_map;  // NOLINT(misc-unused-using-decls)
using std::unordered_set;  // NOLINT(misc-unused-using-decls)

namespace kaldi {

/// # Containers
///
/// These are in `util/stl-utils.h`.

/// Whether the values are in ascending order.
template <class T>
bool IsSorted(const std::vector<T>& values) {
  return std::is_sorted(values.begin(), values.end());
}

/// Whether they are in strictly ascending order.
template <class T>
bool IsSortedAndUniq(const std::vector<T>& values) {
  const auto does_not_rise = [](const T& a, const T& b) { return !(a < b); };
  return std::adjacent_find(values.begin(), values.end(), does_not_rise) == values.end();
}

/// Keeps only the first of each run of equal values.
template <class T>
void Uniq(std::vector<T>* values) {
  values->erase(std::unique(values->begin(), values->end()), values->end());
}

/// Sorts the values, and removes duplicates.
template <class T>
void SortAndUniq(std::vector<T>* values) {
  std::sort(values->begin(), values->end());
  Uniq(values);
}

/// Reverses the order of the values.
template <class T>
void ReverseVector(std::vector<T>* values) {
  std::reverse(values->begin(), values->end());
}

/// Copies between containers, in the order of the source. The target loses what it held.
template <class T>
void CopySetToVector(const std::set<T>& from, std::vector<T>* to) {
  to->assign(from.begin(), from.end());
}
template <class T>
void CopySetToVector(const std::unordered_set<T>& from, std::vector<T>* to) {
  to->assign(from.begin(), from.end());
}
template <class T>
void CopyVectorToSet(const std::vector<T>& from, std::set<T>* to) {
  *to = std::set<T>(from.begin(), from.end());
}
template <class From, class To>
void CopyVectorToVector(const std::vector<From>& from, std::vector<To>* to) {
  to->resize(from.size());
  std::transform(from.begin(), from.end(), to->begin(),
                 [](const From& value) { return static_cast<To>(value); });
}
template <class Key, class Value>
void CopyMapToVector(const std::map<Key, Value>& from, std::vector<std::pair<Key, Value>>* to) {
  to->assign(from.begin(), from.end());
}

/// Copies a map's keys, or its values, in the same way.
template <class Key, class Value>
void CopyMapKeysToVector(const std::map<Key, Value>& from, std::vector<Key>* to) {
  to->clear();
  for (const auto& entry : from) to->push_back(entry.first);
}
template <class Key, class Value>
void CopyMapValuesToVector(const std::map<Key, Value>& from, std::vector<Value>* to) {
  to->clear();
  for (const auto& entry : from) to->push_back(entry.second);
}
template <class Key, class Value>
void CopyMapKeysToSet(const std::map<Key, Value>& from, std::set<Key>* to) {
  to->clear();
  for (const auto& entry : from) to->insert(to->end(), entry.first);
}
template <class Key, class Value>
void CopyMapValuesToSet(const std::map<Key, Value>& from, std::set<Value>* to) {
  to->clear();
  for (const auto& entry : from) to->insert(entry.second);
}

/// Deletes each pointer, and leaves it null.
template <class T>
void DeletePointers(std::vector<T*>* pointers) {
  for (T*& pointer : *pointers) delete std::exchange(pointer, nullptr);
}

/// Whether any pointer is null.
template <class T>
bool ContainsNullPointers(const std::vector<T*>& pointers) {
  return std::find(pointers.begin(), pointers.end(), nullptr) != pointers.end();
}

/// Orders pairs by their first members alone.
template <class First, class Second>
struct CompareFirstMemberOfPair {
  bool operator()(const std::pair<First, Second>& a, const std::pair<First, Second>& b) const {
    return a.first < b.first;
  }
};

/// Sorts pairs of an index and a value by index, sums the values of each index, and drops the sums
/// that are zero.
template <class Index, class Value>
void MergePairVectorSumming(std::vector<std::pair<Index, Value>>* pairs) {
  // A stable sort would add in another order than Kaldi's, and so round differently.
  std::sort(pairs->begin(), pairs->end(), CompareFirstMemberOfPair<Index, Value>());
  size_t kept = 0;
  for (size_t next = 0; next < pairs->size();) {
    auto [index, sum] = (*pairs)[next++];
    while (next < pairs->size() && (*pairs)[next].first == index) sum += (*pairs)[next++].second;
    if (sum != Value(0)) (*pairs)[kept++] = {index, sum};
  }
  pairs->resize(kept);
}

// The hashes have Kaldi's values, since they decide the order of an unordered container, and with
// it what some programs write.

namespace internal {

constexpr int kHashBase = 7853;

/// The elements as the digits of a number in that base.
template <class Sequence>
size_t HashOfSequence(const Sequence& sequence) noexcept {
  size_t hash = 0;
  for (const auto element : sequence) hash = hash * kHashBase + static_cast<size_t>(element);
  return hash;
}

}  // namespace internal

/// Hashes a vector of integers. All three hashers give Kaldi's values, so an unordered container
/// has the same order as it does there.
template <class Int>
struct VectorHasher {
  static_assert(std::is_integral_v<Int>);
  size_t operator()(const std::vector<Int>& values) const noexcept {
    return internal::HashOfSequence(values);
  }
};

/// Hashes a string.
struct StringHasher {
  size_t operator()(const std::string& text) const noexcept {
    return internal::HashOfSequence(text);
  }
};

/// Hashes a pair of integers.
template <class First, class Second = First>
struct PairHasher {
  static_assert(std::is_integral_v<First> && std::is_integral_v<Second>);
  /// Computes `first + 7853 * second`, where each step wraps around in the type that C++ gives it.
  size_t operator()(const std::pair<First, Second>& pair) const noexcept {
    using Product = decltype(pair.second * internal::kHashBase);
    using Sum = decltype(pair.first + Product());
    const auto product =
        static_cast<Product>(static_cast<size_t>(pair.second) * internal::kHashBase);
    return static_cast<Sum>(static_cast<size_t>(pair.first) + static_cast<size_t>(product));
  }
};

}  // namespace kaldi
