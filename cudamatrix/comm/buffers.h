// Moves parts of matrices between ranks. They may be on any device, and ranks may differ in that.
#pragma once

#include <functional>
#include <vector>

#include "cudamatrix/comm/communicator.h"
#include "matrix/device.h"

namespace kaldi::internal::comm {

/// A Span of any type.
struct Block {
  template <class T>
  Block(const Span<T>& span)
      : data(reinterpret_cast<char*>(span.data)),
        rows(span.rows),
        row_bytes(span.cols * int64{sizeof(T)}),
        pitch(span.stride * int64{sizeof(T)}),
        device(span.device) {}

  int64 Bytes() const { return rows * row_bytes; }

  char* data;
  int64 rows, row_bytes, pitch;
  const Device* device;
};

/// What goes to a rank, or comes from it.
struct Parcel {
  int32 rank;
  Block block;
};

/// Parcels between two ranks arrive in their order, and empty ones are left out. Every rank must
/// call it, even with none.
void Exchange(const Communicator& ranks, std::vector<Parcel> sends, std::vector<Parcel> receives);

/// Each rank has filled its own stripe of the rows, and gets all the others. By default the stripes
/// are StripeOf's, and in any case they follow each other.
void GatherRows(const Communicator& ranks, const Block& all,
                const std::function<Stripe(int32 rank)>& stripe_of = nullptr);

/// A vector as a matrix of one column, so that its elements can be gathered.
template <class T>
Span<T> AsColumn(const Span<T>& vector) {
  return {vector.data, vector.cols, 1, 1, vector.device};
}

/// Some of a matrix's rows and columns.
struct Region {
  Stripe rows, cols;
};

template <class T>
Span<T> PartOf(const Span<T>& all, const Region& part) {
  if (part.rows.count == 0 || part.cols.count == 0) return {};
  return {all.Row(part.rows.first) + part.cols.first, static_cast<int32>(part.rows.count),
          static_cast<int32>(part.cols.count), all.stride, all.device};
}

}  // namespace kaldi::internal::comm
