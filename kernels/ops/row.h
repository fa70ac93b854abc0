// What a RowWise program is given for each row:
//   row.index, row.is_leader  its number, and true for one of the threads that share it;
//   row.Total(reducer)        a total over its inputs;
//   row.Write(functor)        functor(output, inputs...) at each column;
//   row.Through(function)     the same row, with function(inputs...) as its only input. The output
//                             must not be read, and may be written only last.
#pragma once

#include "base/host-device.h"
#include "base/kaldi-types.h"

namespace kaldi::internal {

template <class Reducer, class Function>
struct ReducerThrough : Reducer {
  using Total = typename Reducer::Total;
  Function function;
  template <class... Values>
  CUMATRIX_HOST_DEVICE Total Add(Total total, Values... values) const {
    return Reducer::Add(total, function(values...));
  }
};

template <class Functor, class Function>
struct FunctorThrough {
  Functor functor;
  Function function;
  template <class Output, class... Values>
  CUMATRIX_HOST_DEVICE void operator()(Output& y, Values... values) const {
    functor(y, function(values...));
  }
};

template <class Row, class Function>
struct RowThrough {
  int64 index;
  bool is_leader;
  Row row;
  Function function;

  template <class Reducer>
  CUMATRIX_HOST_DEVICE typename Reducer::Total Total(Reducer reducer) const {
    return row.Total(ReducerThrough<Reducer, Function>{reducer, function});
  }
  template <class Functor>
  CUMATRIX_HOST_DEVICE void Write(Functor functor) const {
    row.Write(FunctorThrough<Functor, Function>{functor, function});
  }
};

/// A row that is read again at each step.
template <class Reduce, class Map>
struct StreamedRow {
  int64 index;
  bool is_leader;
  Reduce reduce;
  Map map;

  CUMATRIX_CALLS_ONE_DEVICE
  template <class Reducer>
  CUMATRIX_HOST_DEVICE typename Reducer::Total Total(Reducer reducer) const {
    return reduce(reducer);
  }
  CUMATRIX_CALLS_ONE_DEVICE
  template <class Functor>
  CUMATRIX_HOST_DEVICE void Write(Functor functor) const {
    map(functor);
  }
  template <class Function>
  CUMATRIX_HOST_DEVICE RowThrough<StreamedRow, Function> Through(Function function) const {
    return {index, is_leader, *this, function};
  }
};

template <class Reduce, class Map>
StreamedRow(int64, bool, Reduce, Map) -> StreamedRow<Reduce, Map>;

/// What SearchEachRow gives a program.
template <class Reduce>
struct SearchedRow {
  int64 index;
  bool is_leader;
  int32 length;
  Reduce reduce;

  CUMATRIX_HOST_DEVICE int32 Length() const { return length; }
  CUMATRIX_CALLS_ONE_DEVICE
  template <class Reducer>
  CUMATRIX_HOST_DEVICE typename Reducer::Total Total(Reducer reducer, int64 begin,
                                                     int64 end) const {
    return reduce(reducer, begin, end);
  }
};

}  // namespace kaldi::internal
