// The shapes that a seed gives.
#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <string>
#include <vector>

#include "base/kaldi-types.h"

namespace kaldi::bench {

/// Every matrix of a case lies in a parent that is `margin` columns wider.
struct Shape {
  std::string kind;
  bool is_double = false;
  int32 rows = 0, cols = 0, margin = 0;
  int64 input_offset = 0, output_offset = 0;  ///< In elements, from the start of the parent.
  int32 group = 2;                            ///< The columns in a group, for calls that have them.
  std::string only_call = {};                 ///< Empty unless the case is a named one.

  int64 Elements() const { return int64{rows} * cols; }
  int64 Bytes() const { return Elements() * (is_double ? 8 : 4); }
};

/// It avoids the distributions of <random>, whose values differ between libraries.
class ShapeDrawer {
 public:
  ShapeDrawer(uint64 seed, double most_bytes) : words_(seed), most_bytes_(most_bytes) {}

  /// The kinds take turns, so that a short run has them all.
  Shape Next() {
    Shape shape;
    shape.is_double = Chance(0.5);
    const double large = most_bytes_ / 8;
    const double bytes =
        Chance(0.625) ? LogUniform(large, most_bytes_) : LogUniform(large / 64, large);
    const double elements = bytes / (shape.is_double ? 8 : 4);
    DrawWidth(elements, &shape);
    shape.rows = static_cast<int32>(std::ceil(elements / shape.cols));
    shape.group = std::min(shape.cols, OneOf({2, 3, 4, 5, 8, 10}));
    if (shape.kind == "view" || (shape.kind != "plain" && Chance(0.25))) DrawView(&shape);
    return shape;
  }

 private:
  void DrawWidth(double elements, Shape* shape) {
    // The most that a permutation in float and PyTorch's multinomial take.
    constexpr double kLongestRow = 1 << 24;
    const double widest = std::min(32768.0, elements / 4);
    const auto set = [&](const char* kind, double cols) {
      shape->kind = kind;
      shape->cols = static_cast<int32>(std::clamp(cols, 2.0, kLongestRow));
    };
    switch (drawn_++ % 6) {
      case 0:
        return set("plain", std::exp2(std::floor(std::log2(LogUniform(64, widest)))));
      case 1:
        return set("odd width", static_cast<int32>(LogUniform(33, widest)) | 1);
      case 2:
        return set("view", LogUniform(33, widest));
      case 3:
        return set("long rows", std::ceil(elements / std::floor(LogUniform(1, 65))));
      case 4:
        return set("short rows", Chance(0.5) ? Between(2, 8) : Between(9, 40));
      default:
        return set("vocabulary", OneOf({30522, 32000, 50257, 65537, 100277, 128256, 151936}));
    }
  }

  void DrawView(Shape* shape) {
    shape->margin = Chance(0.2) ? 0 : Between(1, std::min(shape->cols, 64));
    for (int64* offset : {&shape->input_offset, &shape->output_offset}) {
      *offset = int64{Between(0, 3)} * (shape->cols + shape->margin);
      *offset += Between(0, shape->margin);
    }
  }

  double Fraction() { return static_cast<double>(words_() >> 11) * 0x1p-53; }
  bool Chance(double p) { return Fraction() < p; }
  double LogUniform(double low, double high) { return low * std::pow(high / low, Fraction()); }
  int32 Between(int32 low, int32 high) {
    return low + static_cast<int32>(words_() % (high - low + 1));
  }
  int32 OneOf(const std::vector<int32>& values) { return values[words_() % values.size()]; }

  std::mt19937_64 words_;
  double most_bytes_;
  int32 drawn_ = 0;
};

/// `count` drawn shapes, smallest first, and then the named cases.
inline std::vector<Shape> ShapesOf(uint64 seed, int32 count, double most_bytes) {
  ShapeDrawer drawer(seed, most_bytes);
  std::vector<Shape> shapes(count);
  for (Shape& shape : shapes) shape = drawer.Next();
  std::stable_sort(shapes.begin(), shapes.end(),
                   [](const Shape& a, const Shape& b) { return a.Bytes() < b.Bytes(); });
  const auto name = [&](const char* call, int32 rows, int32 cols) {
    shapes.push_back({.kind = "named", .rows = rows, .cols = cols, .only_call = call});
  };
  name("RandMultinomial", 4, 1 << 20);
  name("AddRowSumMat", 8191, 8193);
  name("AddRowSumMat", 16, 4000037);
  name("SoftMaxPerRow", 1024, 50257);
  name("SoftMaxPerRow", 16, 4000037);
  name("CopyFromMat(kTrans)", 5000000, 13);
  name("CopyFromMat(kTrans)", 13, 5000000);
  return shapes;
}

}  // namespace kaldi::bench
