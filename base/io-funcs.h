// The primitives of Kaldi's file formats, each in a binary and a text form.
#pragma once

#include <iosfwd>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi {

/// Writes the marker that starts a binary object, if `binary`.
void InitKaldiOutputStream(std::ostream& os, bool binary);
/// Takes the marker if it is there, and says so in `binary`. False if the marker is damaged.
bool InitKaldiInputStream(std::istream& is, bool* binary);

/// A token is a word with no white space, such as "<Rbm>".
void WriteToken(std::ostream& os, bool binary, const std::string& token);
void ReadToken(std::istream& is, bool binary, std::string* token);
void ExpectToken(std::istream& is, bool binary, const std::string& token);

/// T is int32, int64, uint32, uint64, float or double.
template <class T>
void WriteBasicType(std::ostream& os, bool binary, T value);
template <class T>
void ReadBasicType(std::istream& is, bool binary, T* value);

namespace internal {

inline bool IsSpace(int c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Reads `count` raw values (float, double or uint32). Memory grows only as data arrives, so a
/// false count in a damaged file costs little. Throws if the input ends early.
template <class T>
std::vector<T> ReadRawValues(std::istream& is, int64 count);

/// Throws if writing to `os` has failed.
void CheckWritten(const std::ostream& os);

}  // namespace internal
}  // namespace kaldi
