#include "util/kaldi-holder.h"

#include "base/number-text.h"

namespace kaldi {

bool TokenVectorHolder::Write(std::ostream& os, bool /*binary*/, const T& tokens) {
  for (const std::string& token : tokens) WriteToken(os, false, token);
  internal::CheckWritten(os << '\n');
  return true;
}

bool TokenVectorHolder::Read(std::istream& is) {
  value_.clear();
  internal::CheckLineFollows(is);
  while (!internal::TakeLineEnd(is)) {
    if (is.peek() == '\0') CUMATRIX_THROW << "expected words, found a binary object";
    value_.push_back(internal::ReadWord(is, "a word"));
  }
  return true;
}

bool TokenHolder::Write(std::ostream& os, bool /*binary*/, const T& token) {
  if (token.empty() || std::any_of(token.begin(), token.end(), internal::IsSpace)) {
    CUMATRIX_THROW << internal::Quoted(token) << " is not one word";
  }
  internal::CheckWritten(os << token << '\n');
  return true;
}

bool TokenHolder::Read(std::istream& is) {
  TokenVectorHolder line;
  line.Read(is);
  if (line.Value().size() != 1) {
    CUMATRIX_THROW << "expected one word on the line, found " << line.Value().size();
  }
  value_ = std::move(line.Value()[0]);
  return true;
}

}  // namespace kaldi
