#pragma once

#include <algorithm>
#include <cassert>
#include <limits>
#include <memory>
#include <set>
#include <utility>
#include <vector>

#include "util/stl-utils.h"

namespace kaldi {

/// A linked list with a hash table over its integer keys, which holds a decoder's tokens for one
/// frame. Include `util/hash-list.h`.
///
/// The order of the list decides what a decoder prunes, and is Kaldi's. A key's bucket is `key %
/// Size()`. Buckets follow each other in the order of their first use, and a new key goes last in
/// its bucket.
template <class Key, class Value>
class HashList {
 public:
  /// An element of the list, with its `key` and its value, `val`.
  struct Elem {
    Key key;
    Value val;
    Elem* tail;  ///< The next in the list, or null.
  };

  HashList() = default;
  KALDI_DISALLOW_COPY_AND_ASSIGN(HashList);
  /// Warns of any elements that were never given to Delete.
  ~HashList() {
    size_t in_use = blocks_.size() * kElemsPerBlock;
    for (const Elem* elem = unused_; elem != nullptr; elem = elem->tail) --in_use;
    if (in_use != 0) KALDI_WARN << "A HashList ends with " << in_use << " elements not deleted";
  }

  /// Sets the number of buckets. Call it before the first use, and only while the list is empty.
  /// Twice the number of keys is a good size.
  void SetSize(size_t size) {
    if (!used_.empty()) CUMATRIX_THROW << "HashList::SetSize needs an empty list; call Clear()";
    if (size > buckets_.size()) buckets_.resize(size);
    size_ = size;
  }
  /// The number of buckets.
  size_t Size() const { return size_; }

  /// The first element, or null.
  const Elem* GetList() const { return used_.empty() ? nullptr : used_.front()->first; }

  /// Empties the table and hands over its list, so that you can walk the last frame while you
  /// insert the next. Give each of its elements to Delete.
  Elem* Clear() {
    Elem* const list = used_.empty() ? nullptr : used_.front()->first;
    for (Bucket* bucket : used_) *bucket = {};
    used_.clear();
    return list;
  }

  /// The first element with that key, or null.
  Elem* Find(Key key) { return BucketOf(key).Find(key); }

  /// Returns the key's element. It makes one only if there is none, so an existing one keeps its
  /// value.
  Elem* Insert(Key key, Value val) {
    Bucket& bucket = BucketOf(key);
    if (Elem* const found = bucket.Find(key)) return found;
    if (bucket.first != nullptr) return bucket.last = NewAfter(bucket.last, key, std::move(val));
    Elem* const elem = NewAfter(used_.empty() ? nullptr : used_.back()->last, key, std::move(val));
    bucket = {elem, elem};
    used_.push_back(&bucket);
    return elem;
  }

  /// Adds another element for a key that already has one. It goes last in the bucket if the key is
  /// last there, and otherwise right after the key's first element.
  void InsertMore(Key key, Value val) {
    Bucket& bucket = BucketOf(key);
    Elem* const first = bucket.Find(key);
    if (first == nullptr) CUMATRIX_THROW << "HashList::InsertMore needs a key that is in the list";
    if (bucket.last->key == key) {
      bucket.last = NewAfter(bucket.last, key, std::move(val));
    } else {
      NewAfter(first, key, std::move(val));
    }
  }

  /// Allocates an element that is in no list.
  Elem* New() {
    if (unused_ == nullptr) AddBlock();
    return std::exchange(unused_, unused_->tail);
  }
  /// Takes back an element from Clear() or New(), and overwrites its `tail`.
  void Delete(Elem* elem) { elem->tail = std::exchange(unused_, elem); }

 private:
  static constexpr size_t kElemsPerBlock = 1024;

  /// A stretch of the list.
  struct Bucket {
    Elem* first = nullptr;
    Elem* last = nullptr;

    Elem* Find(Key key) const {
      Elem* elem = first;
      while (elem != nullptr && elem->key != key) elem = elem == last ? nullptr : elem->tail;
      return elem;
    }
  };

  Bucket& BucketOf(Key key) {
    if (size_ == 0) ThrowNoBuckets();
    return buckets_[static_cast<size_t>(key) % size_];
  }
  // The rare paths stay out of line, so that the others are small enough to be inlined.
  [[noreturn, gnu::noinline]] static void ThrowNoBuckets() {
    CUMATRIX_THROW << "the HashList has no buckets; call SetSize first";
  }
  [[gnu::noinline]] void AddBlock() {
    Elem* const block = blocks_.emplace_back(std::make_unique<Elem[]>(kElemsPerBlock)).get();
    for (size_t i = kElemsPerBlock; i > 0; --i) Delete(&block[i - 1]);
  }

  /// `before` is null for the start of an empty list.
  Elem* NewAfter(Elem* before, Key key, Value val) {
    Elem* const elem = New();
    *elem = {key, std::move(val), before == nullptr ? nullptr : std::exchange(before->tail, elem)};
    return elem;
  }

  size_t size_ = 0;
  std::vector<Bucket> buckets_;
  std::vector<Bucket*> used_;  ///< In the order of the list.
  std::vector<std::unique_ptr<Elem[]>> blocks_;
  Elem* unused_ = nullptr;
};

}  // namespace kaldi
