// What the components in Kaldi's nnet1 files have in common.
#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "cudamatrix/cu-matrix.h"

namespace kaldi::internal::rbm {

/// Ignores case.
bool IsName(const std::string& word, const char* name);

/// Reads the field <Version>, and throws unless it is from 1 to `newest`.
int32 ReadVersion(std::istream& is, bool binary, const char* what, int32 newest);

struct ComponentHead {
  std::string name;  ///< With its angle brackets.
  int32 outputs, inputs;

  bool Is(const char* other) const { return IsName(name, other); }
  void Write(std::ostream& os, bool binary) const;
};

/// The next component's head, or nothing after the last. The tags around components are optional.
std::optional<ComponentHead> ReadComponentHead(std::istream& is, bool binary);

// These throw, naming `what`, unless the object has that size and is finite.
void ReadSized(std::istream& is, bool binary, const char* what, int32 rows, int32 cols,
               CuMatrix<float>* matrix);
void ReadSized(std::istream& is, bool binary, const char* what, int32 length,
               CuVector<float>* vector);

}  // namespace kaldi::internal::rbm
