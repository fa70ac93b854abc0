#include "matrix/formats/element-type.h"

#include <array>
#include <bit>
#include <optional>
#include <ostream>
#include <span>

#include "base/kaldi-error.h"
#include "base/number-text.h"
#include "kernels/functions/narrow-types.h"
#include "matrix/dense-io.h"

namespace kaldi::internal {
namespace {

constexpr bool kHostIsBigEndian = std::endian::native == std::endian::big;

// An element type needs ToReal and FromReal, which gives nothing for a value that it cannot hold.
struct Bool {
  uint8 byte;
};

template <class Real>
Real ToReal(Float16 half, int64 /*index*/) {
  return portable::Widened<Real>(half);
}

template <class Real>
Real ToReal(Bool flag, int64 /*index*/) {
  return flag.byte != 0 ? 1 : 0;
}

template <class Stored>
std::optional<Stored> FromReal(double value) {
  if constexpr (std::is_floating_point_v<Stored>) {
    const auto rounded = static_cast<Stored>(value);
    return std::isinf(rounded) && !std::isinf(value) ? std::nullopt : std::optional(rounded);
  } else {
    constexpr double kLeast = std::numeric_limits<Stored>::min();
    constexpr Stored kHalfOfEnd = std::numeric_limits<Stored>::max() / 2 + 1;
    const bool fits = value >= kLeast && value < 2.0 * kHalfOfEnd && value == std::trunc(value);
    return fits ? std::optional(static_cast<Stored>(value)) : std::nullopt;
  }
}

template <>
std::optional<Bool> FromReal(double value) {
  return value == 0 || value == 1 ? std::optional(Bool{static_cast<uint8>(value)}) : std::nullopt;
}

template <>
std::optional<Float16> FromReal(double value) {
  const auto half = portable::Narrowed<Float16>(value);
  const bool overflows = std::isinf(portable::Widened<float>(half)) && !std::isinf(value);
  return overflows ? std::nullopt : std::optional(half);
}

template <class Real, class Stored>
Real ToReal(Stored value, int64 index) {
  if constexpr (std::is_floating_point_v<Stored>) {
    return CheckedCast<Real>(value, index);
  } else {
    const auto real = static_cast<Real>(value);
    if (sizeof(Stored) == 8 && sizeof(Real) == 8 && FromReal<Stored>(real) != value) {
      CUMATRIX_THROW << "value " << index + 1 << " is " << value << ", which a double would round";
    }
    return real;
  }
}

template <class Stored>
Stored InOrder(Stored value, bool is_reversed) {
  if (is_reversed) ReverseBytes(&value, sizeof value);
  return value;
}

/// Calls use(a value of the C++ type), and says whether there is one.
template <class Use>
bool WithStoredType(const ElementType& type, const Use& use) {
  const auto by_size = [&](auto... candidates) {
    return ((type.bytes == sizeof candidates && (use(candidates), true)) || ...);
  };
  if (type.kind == 'f') return by_size(Float16{}, float{}, double{});
  if (type.kind == 'i') return by_size(int8{}, int16{}, int32{}, int64{});
  if (type.kind == 'u') return by_size(uint8{}, uint16{}, uint32{}, uint64{});
  return type.kind == 'b' && by_size(Bool{});
}

template <class Stored, class Real>
void WriteConverted(std::ostream& os, const Span<Real>& span, const ElementType& type) {
  std::array<Stored, 4096> part;
  size_t held = 0;
  const auto flush = [&] {
    os.write(reinterpret_cast<const char*>(part.data()), std::exchange(held, 0) * sizeof(Stored));
  };
  ForEachHostBlock<Real>(span, [&](const Span<Real>& block) {
    for (int64 row = 0; row < block.rows; ++row) {
      for (const Real value : std::span(block.Row(row), block.cols)) {
        const std::optional<Stored> stored = FromReal<Stored>(value);
        if (!stored)
          CUMATRIX_THROW << type.Name() << " cannot hold the value " << NumberText(value);
        part[held++] = InOrder(*stored, type.is_big_endian != kHostIsBigEndian);
        if (held == part.size()) flush();
      }
    }
  });
  flush();
}

}  // namespace

ElementType ElementType::Named(std::string_view name) {
  for (const char kind : {'f', 'i', 'u', 'b'}) {
    for (const int bytes : {1, 2, 4, 8}) {
      ElementType type{kind, bytes,
                       name.starts_with('>') || (kHostIsBigEndian && !name.starts_with('<'))};
      if (!WithStoredType(type, [](auto /*value*/) {})) continue;
      const bool has_order = name.find_first_of("<>|=") == 0;
      if (name == type.Name() || name.substr(has_order ? 1 : 0) == type.Code().substr(1))
        return type;
    }
  }
  CUMATRIX_THROW << "the type " << Quoted(name, 40)
                 << " is not float16, float32, float64, an integer type or bool";
}

std::string ElementType::Name() const {
  if (kind == 'b') return "bool";
  return (kind == 'f' ? "float" : kind == 'i' ? "int" : "uint") + std::to_string(8 * bytes);
}

std::string ElementType::Code() const {
  return std::string{bytes == 1 ? '|' : is_big_endian ? '>' : '<', kind} + std::to_string(bytes);
}

double ElementType::Rounded(double value) const {
  if (bytes == sizeof(float)) return static_cast<float>(value);
  return portable::Widened<double>(portable::Narrowed<Float16>(value));
}

template <class Real>
HostValues<Real> ReadElementsAs(std::istream& is, const ElementType& type, int64 count) {
  const bool is_reversed = type.is_big_endian != kHostIsBigEndian;
  if (type.kind == 'f' && type.bytes > 2 && !is_reversed) {
    return ReadBinaryValues<Real>(is, count, type.bytes == sizeof(double));
  }
  HostValues<Real> values;
  WithStoredType(type, [&]<class Stored>(Stored) {
    values = ReadConverted<Real, Stored>(is, count, [is_reversed](Stored value, int64 index) {
      return ToReal<Real>(InOrder(value, is_reversed), index);
    });
  });
  return values;
}

template <class Real>
void WriteElements(std::ostream& os, const Span<Real>& span, const ElementType& type) {
  if (type.IsHeldAs<Real>()) {
    return WriteRawValues(os, span);
  }
  WithStoredType(type, [&]<class Stored>(Stored) { WriteConverted<Stored>(os, span, type); });
}

template HostValues<float> ReadElementsAs(std::istream&, const ElementType&, int64);
template HostValues<double> ReadElementsAs(std::istream&, const ElementType&, int64);
template void WriteElements(std::ostream&, const Span<float>&, const ElementType&);
template void WriteElements(std::ostream&, const Span<double>&, const ElementType&);

}  // namespace kaldi::internal
