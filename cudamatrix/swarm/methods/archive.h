// Writes a search's state to a checkpoint, or reads it back, by the same calls.
#pragma once

#include <istream>

#include "base/fields.h"
#include "cudamatrix/swarm/methods/space.h"
#include "matrix/kaldi-matrix.h"

namespace kaldi::internal::swarm {

class SearchArchive {
 public:
  SearchArchive(std::ostream* os, bool binary) : os_(os), binary_(binary) {}
  SearchArchive(std::istream* is, bool binary) : is_(is), binary_(binary) {}

  bool IsReading() const { return is_ != nullptr; }
  /// Throws unless what was read is sound.
  void Require(bool holds, const char* name) const {
    if (IsReading() && !holds)
      CUMATRIX_THROW << "the saved search's " << name << " is out of range";
  }

  void Token(const char* name) {
    IsReading() ? ExpectToken(*is_, binary_, name) : WriteToken(*os_, binary_, name);
  }
  template <class T>
  void Field(const char* name, T* value) {
    Token(name);
    IsReading() ? ReadBasicType(*is_, binary_, value) : WriteBasicType(*os_, binary_, *value);
  }
  template <class T>
  void Count(const char* name, T* value, int64 most = int64{1} << 62) {
    auto count = static_cast<int64>(*value);
    Field(name, &count);
    Require(count >= 0 && count <= most, name);
    *value = static_cast<T>(count);
  }
  template <class T>
  void Object(const char* name, T* object) {
    Token(name);
    IsReading() ? object->Read(*is_, binary_) : object->Write(*os_, binary_);
  }

  /// A `size` of -1 allows any.
  void List(const char* name, Numbers* numbers, int64 size = -1) {
    Vector<double> list(static_cast<int32>(numbers->size()));
    std::ranges::copy(*numbers, list.Data());
    Object(name, &list);
    Require(size < 0 || list.Dim() == size, name);
    numbers->assign(list.Data(), list.Data() + list.Dim());
  }
  /// Calls transfer(&item) for each. Memory follows the data, and not the count.
  template <class Items, class Transfer>
  void Each(const char* name, Items* items, const Transfer& transfer) {
    size_t count = items->size();
    Count(name, &count);
    if (IsReading()) items->clear();
    for (size_t i = 0; i < count; ++i)
      transfer(IsReading() ? &items->emplace_back() : &(*items)[i]);
  }
  /// One that is not finite may have no coordinates.
  void Place(const char* name, Point* point, const Space& space) {
    List(name, &point->x);
    Field("<Value>", &point->value);
    Field("<Violation>", &point->violation);
    List("<Constraints>", &point->constraints);
    Require(point->violation >= 0 && point->IsFinite() == (point->violation < HUGE_VAL), name);
    if (point->x.empty() && !point->IsFinite()) return;
    Require(std::ssize(point->x) == space.Dim(), name);
    for (int32 i = 0; i < space.Dim(); ++i)
      Require(point->x[i] >= space.lower[i] && point->x[i] <= space.upper[i], name);
  }

 private:
  std::ostream* os_ = nullptr;
  std::istream* is_ = nullptr;
  bool binary_;
};

}  // namespace kaldi::internal::swarm
