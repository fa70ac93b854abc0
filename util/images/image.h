#pragma once

#include <iosfwd>
#include <string_view>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::internal {

struct Colour {
  uint8 red, green, blue;
};

struct Box {
  int64 left, top, width, height;
};

class Image {
 public:
  static constexpr int64 kMaxSide = 1 << 14;
  /// Of a character of Print, with the space after it.
  static constexpr int64 kLetterWidth = 8, kLetterHeight = 10;

  /// Throws past kMaxSide.
  Image(int64 width, int64 height, Colour background);

  /// The box lies inside the image.
  void Fill(const Box& box, Colour colour);
  /// It has the characters of numbers only.
  void Print(int64 left, int64 top, std::string_view number, Colour colour);

  void WritePng(std::ostream& os) const;

 private:
  int64 width_, height_;
  std::vector<Colour> pixels_;
};

}  // namespace kaldi::internal
